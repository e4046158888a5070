//! Loading a scene, picking its cameras and applying the flags that override them.

use std::path::Path;
use std::sync::Arc;

use super::args::{SceneArgs, ViewArgs};
use super::{Failure, Outcome, tell, usage};
use crate::Scene;
use crate::camera::Perspective;
use crate::diagnostic::Error;
use crate::flat::{FlatScene, View};
use crate::light::{EnvironmentMap, Sky};
use crate::math::{Ray8, Transform, Vec3};
use crate::query::Schedule;
use crate::registry::{LoadOptions, Loading};
use crate::scene::Entity;
use crate::settings::Integrator;

/// Samples per pixel when a flag brings randomness to a scene that asks for one.
const SAMPLES_FOR_EFFECTS: u32 = 64;

/// Reads the scene's file into `scene`, and reports its warnings.
pub(super) fn load(scene: &mut Scene, args: &SceneArgs, view: Option<&ViewArgs>) -> Outcome {
    let environment = view.and_then(|view| view.env.as_deref());
    let options =
        LoadOptions { rules: args.rules.clone(), lit: environment.is_some(), size: view.and_then(|view| view.size) };
    let outcome = scene.open(&args.scene, &options);
    scene.loaded.warnings.iter().for_each(|warning| tell(warning.as_warning()));
    outcome?;
    if args.rules.is_some() && !scene.loaded.used_rules {
        return Err(usage("--rules applies only to scenes in the line-based text format"));
    }
    if let Some(path) = environment {
        let image = Loading::new(&mut scene.world, &scene.registry, &options, &mut scene.loaded).image(path)?;
        let lit = scene.world.query_mut::<Entity>().with::<hecs::Or<&Sky, &EnvironmentMap>>();
        for entity in lit.into_iter().collect::<Vec<_>>() {
            _ = (scene.world.remove_one::<Sky>(entity), scene.world.remove_one::<EnvironmentMap>(entity));
        }
        // An image's 1 is white, whatever radiance the scene calls white.
        let white = scene
            .world
            .query_mut::<&crate::settings::RenderSettings>()
            .into_iter()
            .next()
            .map_or(1.0, |own| own.display.white);
        scene.world.spawn((EnvironmentMap { scale: Vec3::broadcast(white), ..EnvironmentMap::new(image) },));
    }
    Ok(())
}

/// Flattens the scene for one frame.
pub(super) fn update(scene: &mut Scene, path: &Path, frame: u32) -> Outcome {
    scene.time.frame = frame as f32;
    Ok(scene.update().map(|_| ()).map_err(|error| error.in_file(path))?)
}

/// The last part of a path that a scene file gives, in either platform's spelling.
pub(super) fn last_part(name: &str) -> &str {
    name.trim().rsplit(['/', '\\', ':']).next().unwrap_or_default()
}

/// The cameras that `--camera` selects, with the flags applied.
pub(super) fn select(scene: &Scene, path: &Path, args: &ViewArgs) -> Outcome<Vec<View>> {
    let all = scene.flat().views();
    if all.is_empty() {
        return Err(Error::new("the scene has no camera")
            .help("add an entity with a `perspective` component")
            .in_file(path)
            .into());
    }
    let mut chosen: Vec<_> = all.iter().collect();
    if let Some(name) = args.camera.as_deref().map(str::trim) {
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
            Failure::Usage(
                Error::unknown(0..0, "camera", name, all.iter().map(|view| view.name.as_str())).in_file(path),
            )
        };
        chosen = found.ok_or_else(unknown)?.into_iter().map(|(_, view)| view).collect();
    }
    chosen.into_iter().map(|view| overridden(view.clone(), scene, args)).collect()
}

/// How far away the thing in the middle of the picture is.
fn distance_ahead(scene: &FlatScene, camera: &Transform) -> Option<f32> {
    let mut hits = Vec::new();
    let rays = Ray8::pack(&[(camera.translation, camera.vector(-Vec3::unit_z()).normalized())]);
    scene.closest_hits(&rays, &mut hits, Schedule::Auto, None);
    hits[0].found().any().then(|| hits[0].t.to_array()[0])
}

/// The point that a camera is taken to be about: as near the scene's middle as its axis comes, unless that lies far
/// beyond what it sees.
pub(super) fn subject(scene: &FlatScene, camera: &Transform) -> Vec3 {
    let forward = camera.vector(-Vec3::unit_z()).normalized();
    let (middle, seen) = ((scene.bounds().center() - camera.translation).dot(forward), distance_ahead(scene, camera));
    let plausible = middle > 0.0 && seen.is_none_or(|seen| (0.5 * seen..2.0 * seen).contains(&middle));
    camera.translation + forward * if plausible { middle } else { seen.unwrap_or(1.0) }
}

fn overridden(mut view: View, scene: &Scene, args: &ViewArgs) -> Outcome<View> {
    if args.eye.or(args.look_at).or(args.up).is_some() {
        let (eye, target) = (
            args.eye.unwrap_or(view.transform.translation),
            args.look_at.unwrap_or_else(|| subject(scene.flat(), &view.transform)),
        );
        let upright = (eye != target && args.up.is_none()).then(|| Transform::looking_at(eye, target));
        let placed = upright.or_else(|| Transform::looking_along(eye, target - eye, args.up?));
        let handedness = Transform::scaling([if view.transform.mirrors() { -1.0 } else { 1.0 }, 1.0, 1.0]);
        view.transform = placed
            .ok_or_else(|| usage("--look-at must differ from --eye, and --up must not lie along the view"))?
            * handedness;
    }
    if let Some(fov) = args.fov {
        view.camera = Arc::new(Perspective::new(fov));
    }
    if args.aperture.or(args.focus).is_some() {
        let own = Some(view.lens).filter(|lens| lens.aperture > 0.0);
        let lens = own.or(scene.loaded.default_lens);
        let aperture = args.aperture.or(lens.map(|lens| lens.aperture));
        view.lens.aperture =
            aperture.ok_or_else(|| usage("--focus needs --aperture, since this camera has no lens"))?;
        let ahead = || (subject(scene.flat(), &view.transform) - view.transform.translation).mag();
        let seen = || distance_ahead(scene.flat(), &view.transform).unwrap_or_else(ahead);
        view.lens.focus = args.focus.or(lens.map(|lens| lens.focus)).unwrap_or_else(seen);
    }

    let settings = &mut view.settings;
    let becomes_path = args.integrator == Some(Integrator::Path) && settings.integrator != Integrator::Path;
    if becomes_path {
        settings.max_depth = settings.max_depth.max(crate::settings::RenderSettings::default().max_depth);
    }
    let turns_random = becomes_path
        || args.soft_shadows
        || args.env.is_some()
        || args.aperture.or(args.focus).is_some() && view.lens.aperture > 0.0;
    settings.samples =
        args.spp.unwrap_or(if turns_random && settings.samples == 1 { SAMPLES_FOR_EFFECTS } else { settings.samples });
    settings.size = args.size.unwrap_or(settings.size);
    settings.integrator = args.integrator.unwrap_or(settings.integrator);
    settings.max_depth = args.max_depth.unwrap_or(settings.max_depth);
    settings.seed = args.seed.unwrap_or(settings.seed);
    settings.filter = args.filter.unwrap_or(settings.filter);
    settings.clamp_indirect = args.clamp.or(settings.clamp_indirect);
    settings.display.exposure = args.exposure.unwrap_or(settings.display.exposure);
    settings.display.tonemap = args.tonemap.unwrap_or(settings.display.tonemap);
    settings.soft_shadows |= args.soft_shadows;
    settings.transparent |= args.transparent;
    if args.clamp.is_some() && settings.integrator != Integrator::Path {
        return Err(usage("--clamp applies only to path tracing; add --integrator path"));
    }
    Ok(view)
}
