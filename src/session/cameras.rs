//! Picking a scene's cameras, and taking them around it.

use std::path::Path;

use super::orbit::{handedness, on_hemisphere, orbiting, turned};
use super::outputs::last_part;
use super::{Overrides, Request};
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::engine::stage::follow_camera;
use crate::flat::View;
use crate::math::Transform;

/// The cameras that `overrides` select, as those change them.
fn select(scene: &Scene, path: &Path, overrides: &Overrides) -> Result<Vec<View>> {
    let all = scene.flat().views();
    if all.is_empty() {
        return Err(Error::new("the scene has no camera")
            .help("add an entity with a `perspective` component")
            .in_file(path));
    }
    let mut chosen: Vec<_> = all.iter().take(if scene.loaded.has_main_camera { 1 } else { all.len() }).collect();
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

/// Updates to a frame, and returns the cameras that `request` selects, as it changes them and takes them around.
pub(super) fn at(scene: &mut Scene, path: &Path, request: &Request, frame: u32) -> Result<Vec<View>> {
    // Views are all of one moment.
    scene.time.frame = if request.views.is_some() { 0.0 } else { frame as f32 };
    scene.update().map_err(|error| error.in_file(path))?;
    let (mut views, vertical) = (select(scene, path, &request.overrides)?, request.overrides.vertical(&scene.loaded));
    views.truncate(if request.is_in_batch { 1 } else { usize::MAX });
    let unswept = views[0].transform;
    for view in views.iter_mut().filter(|_| request.turntable.or(request.views).is_some()) {
        let pivot = view.subject(scene.flat());
        view.transform = match request.views {
            Some(count) => orbiting(view, pivot, vertical, on_hemisphere([frame, count])) * handedness(view),
            None => turned(view, pivot, vertical, [frame, request.turntable.unwrap_or(1)]),
        };
    }
    light_for(scene, if request.views.is_some() { &unswept } else { &views[0].transform }).map(|()| views)
}

/// Brings the lights that follow the camera to this one.
pub(super) fn light_for(scene: &mut Scene, camera: &Transform) -> Result<()> {
    if follow_camera(&mut scene.world, camera) { scene.update().map(drop) } else { Ok(()) }
}
