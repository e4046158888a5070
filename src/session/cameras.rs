//! Picking a scene's cameras, and taking them around it.

use std::path::Path;

use super::Overrides;
use super::outputs::last_part;
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::flat::{FlatScene, View};
use crate::math::{Transform, Vec3};

/// The cameras that `overrides` select, as those change them.
pub(super) fn select(scene: &Scene, path: &Path, overrides: &Overrides) -> Result<Vec<View>> {
    let all = scene.flat().views();
    if all.is_empty() {
        return Err(Error::new("the scene has no camera")
            .help("add an entity with a `perspective` component")
            .in_file(path));
    }
    let mut chosen: Vec<_> = all.iter().collect();
    if let Some(name) = overrides.camera.as_deref().map(str::trim) {
        let image = |view: &View| view.settings.output.as_deref().map(last_part).map(Path::new).map(Path::to_owned);
        type Test<'a> = &'a dyn Fn(usize, &View) -> bool;
        let tests: [Test; 4] = [
            &|_, view| view.name == name,
            &|_, view| image(view).is_some_and(|image| image == Path::new(name)),
            &|_, view| image(view).is_some_and(|image| image.file_stem() == Some(name.as_ref())),
            &|index, _| name.parse() == Ok(index + 1),
        ];
        let matching = |test: &Test| (0..).zip(all).filter(|(index, view)| test(*index, view)).collect::<Vec<_>>();
        let found = tests.iter().map(matching).find(|found| !found.is_empty());
        let unknown = || {
            Error::unknown_name("camera", name, all.iter().map(|view| view.name.as_str())).in_file(path).into_usage()
        };
        chosen = found.ok_or_else(unknown)?.into_iter().map(|(_, view)| view).collect();
    }
    chosen.into_iter().map(|view| overrides.apply(view.clone(), scene)).collect()
}

/// Takes a camera to where it is at `frame` of a turntable of `count` frames.
pub(super) fn turn(view: &mut View, scene: &FlatScene, given_up: Option<Vec3>, [frame, count]: [u32; 2]) {
    let pivot = view.subject(scene);
    // The camera's right is level, so the scene's vertical is the axis most like its up.
    let (up, axes) = (view.transform.vector(Vec3::unit_y()), [Vec3::unit_z(), Vec3::unit_y()]);
    let level = |axis: &Vec3| view.transform.vector(Vec3::unit_x()).dot(*axis).abs() < 1e-3 && up.dot(*axis) > 0.5;
    let vertical = given_up.or(axes.into_iter().rfind(level)).unwrap_or(Vec3::unit_y());
    let turn = Transform::rotation(vertical, 360.0 * (frame % count) as f32 / count as f32);
    view.transform = Transform::translation(pivot) * turn * Transform::translation(-pivot) * view.transform;
}
