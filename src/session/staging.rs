//! What a request changes in the world once it is loaded: the environment, the ground, and a bare model's camera and light.

use std::path::Path;

use hecs::{Entity, World};

use super::orbit::vertical_of;
use super::{Overrides, Request, cameras};
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::engine::stage::{self, BuiltIn, Lighting, Shot, Sweep, scale_environments, upright};
use crate::light::{Daylight, EnvironmentMap, Sky, Studio};
use crate::math::{Transform, Vec3};
use crate::registry::{LoadOptions, Loading};
use crate::scene::{GlobalTransform, Parent, ShadowCatcher, propagate_transforms};
use crate::settings::RenderSettings;

pub(super) fn stage(scene: &mut Scene, path: &Path, request: &Request) -> Result<()> {
    let overrides = &request.overrides;
    let changes_env = overrides.env.is_some() || overrides.env_rotation.or(overrides.env_strength).is_some();
    if scene.loaded.model_up.is_none() && !changes_env && !overrides.ground {
        return Ok(());
    }
    let up =
        overrides.vertical(&scene.loaded).map_or_else(|| first_cameras_vertical(&mut scene.world), Ok)?.normalized();
    if overrides.env.is_some() {
        replace_environment(scene, overrides, up)?;
    }
    match scene.loaded.model_up {
        Some(_) => stage_model(scene, path, request, up)?,
        None if changes_env => turn_and_scale(scene, overrides, up)?,
        None => {}
    }
    if overrides.ground && scene.world.query_mut::<&ShadowCatcher>().into_iter().next().is_none() {
        let point = up * stage::lowest_level(scene, up)?;
        scene.world.spawn((ShadowCatcher { point, normal: up },));
    }
    Ok(())
}

fn first_cameras_vertical(world: &mut World) -> Result<Vec3> {
    propagate_transforms(world)?;
    let cameras = world.query_mut::<(Entity, &GlobalTransform)>().with::<&RenderSettings>().into_iter();
    Ok(cameras.min_by_key(|own| own.0.id()).map_or(Vec3::unit_y(), |own| vertical_of(&own.1.transform)))
}

/// A bare model's built-in environment is added later, when its strength is known.
fn replace_environment(scene: &mut Scene, overrides: &Overrides, up: Vec3) -> Result<()> {
    for entity in scale_environments(&mut scene.world, 1.0) {
        _ = (scene.world.remove_one::<Sky>(entity), scene.world.remove_one::<EnvironmentMap>(entity));
        _ = (scene.world.remove_one::<Studio>(entity), scene.world.remove_one::<Daylight>(entity));
    }
    match (overrides.built_in_env(), overrides.env_file()) {
        (Some(name), _) if scene.loaded.model_up.is_none() => {
            name.spawn(&mut scene.world, up, overrides.env_rotation.unwrap_or(0.0))
        }
        (None, Some(path)) => {
            let options = LoadOptions::default();
            let map = EnvironmentMap::new(
                Loading::new(&mut scene.world, &scene.registry, &options, &mut scene.loaded).image(path)?,
            );
            let entity = scene.world.spawn((map,));
            if scene.loaded.model_up.is_some() && up != Vec3::unit_y() {
                _ = scene.world.insert_one(entity, upright(up));
                scene.loaded.revised.insert("model_lighting");
            }
        }
        _ => {}
    }
    // An environment's 1 is white, whatever radiance the scene calls white.
    let white = scene.world.query_mut::<&RenderSettings>().into_iter().next().map_or(1.0, |own| own.display.white);
    scale_environments(&mut scene.world, white);
    Ok(())
}

/// Applies `env_strength`, and `env_rotation` to an environment that is not turned with the camera.
fn turn_and_scale(scene: &mut Scene, overrides: &Overrides, up: Vec3) -> Result<()> {
    let (world, Overrides { env_rotation, env_strength, .. }) = (&mut scene.world, overrides);
    let environments = scale_environments(world, env_strength.unwrap_or(1.0));
    if environments.is_empty() && env_rotation.or(*env_strength).is_some() {
        return Err(Error::usage(
            "there is no environment for --env-rotation or --env-strength to change; add one with --env",
        ));
    }
    let is_turned = overrides.built_in_env().is_some() || scene.loaded.model_up.is_some() && overrides.env.is_none();
    for (entity, degrees) in
        environments.into_iter().filter_map(|own| Some((own, env_rotation.filter(|_| !is_turned)?)))
    {
        // A new parent leaves the entity's own transform to its keyframes.
        let turn = world.spawn((Transform::rotation(up, degrees),));
        world.remove_one::<Parent>(entity).into_iter().for_each(|parent| _ = world.insert_one(turn, parent));
        _ = world.insert_one(entity, Parent(turn));
    }
    Ok(())
}

fn stage_model(scene: &mut Scene, path: &Path, request: &Request, up: Vec3) -> Result<()> {
    let overrides @ Overrides { size, fov, orbit, eye, look_at, .. } = &request.overrides;
    let sweep = match (request.views, request.turntable) {
        (Some(_), _) => Sweep::Hemisphere,
        (None, Some(_)) => Sweep::Turntable,
        (None, None) => Sweep::Still,
    };
    let replaces_cameras = (orbit.is_some() || request.views.is_some()) && overrides.camera.is_none();
    let is_inside = stage::frame(scene, &Shot { up, size: *size, fov: *fov, orbit: *orbit, sweep, replaces_cameras })?;
    if scene.loaded.is_framed && (eye.and(*look_at).is_none() || fov.is_none() && is_inside) {
        scene.loaded.revised.insert("framing");
    }

    let rotation = overrides.env_rotation.unwrap_or(0.0);
    let asks_for_env = overrides.env_rotation.or(overrides.env_strength).map(|_| BuiltIn::Studio);
    let lighting = match overrides.built_in_env() {
        None if overrides.env.is_some() => Lighting::Given,
        named => {
            named.or(asks_for_env).map_or(Lighting::Automatic { up }, |name| Lighting::Named { name, up, rotation })
        }
    };
    // The light must not depend on which cameras and frames are asked for this time.
    let mut all = request.clone();
    (all.overrides.camera, all.is_in_batch) = (None, false);
    let frames = request.turntable.or(request.views).or(scene.loaded.frames).unwrap_or(1);
    stage::light(scene, lighting, frames, &|scene, frame| cameras::at(scene, path, &all, frame))?;
    turn_and_scale(scene, overrides, up)
}
