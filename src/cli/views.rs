//! Loading a scene and picking its cameras.

use std::path::Path;

use super::args::{SceneArgs, ViewArgs};
use super::overrides::overridden;
use super::{Failure, Outcome, tell, usage};
use crate::Scene;
use crate::diagnostic::Error;
use crate::flat::View;
use crate::light::{EnvironmentMap, Sky};
use crate::math::Vec3;
use crate::registry::{LoadOptions, Loading};
use crate::scene::Entity;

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

/// A black picture is the right one for a scene without light, but seldom what was meant.
pub(super) fn warn_if_black(scene: &Scene, path: &Path, views: &[View]) {
    let shows_nothing =
        |View { settings, .. }: &View| settings.background.color == Vec3::zero() && settings.depth_cue.is_none();
    if scene.flat().is_dark() && views.iter().any(shows_nothing) {
        let warning = Error::new("nothing in the scene gives light, so the picture is black");
        tell(warning.help("add a light, a sky or something that glows, or pass --env").in_file(path).as_warning());
    }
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
