//! Giving a bare model its camera.

use hecs::{Entity, World};

use super::framing::{Shot, aim, stand_back, upright};
use super::room;
use super::survey::Survey;
use crate::diagnostic::{Error, Result};
use crate::engine::Scene;
use crate::light::{PointLight, SpotLight};
use crate::math::{Aabb, Transform, Vec3};
use crate::registry::{LoadOptions, Loading};
use crate::scene::{GlobalTransform, Hidden, Name, Subject};
use crate::settings::RenderSettings;

/// At how many moments an animation is looked at.
const MOMENTS: u32 = 24;

/// The model as it first is, with the points and the bounds of its whole animation. `back` stands it along y.
fn survey(scene: &mut Scene, back: &Transform) -> Result<Survey> {
    let frames = scene.loaded.frames.unwrap_or(1);
    let at = |step: u32| {
        scene.time.frame =
            (u64::from(step) * u64::from(frames - 1) / u64::from((frames.min(MOMENTS) - 1).max(1))) as f32;
        scene.run_systems().map(|()| Survey::of(&scene.world, back))
    };
    let mut moments = (0..frames.min(MOMENTS)).map(at);
    let mut all = moments.next().unwrap_or_else(|| Err(Error::new("the animation has no frames")))?;
    for moment in moments {
        let moment = moment?;
        all.bounds = all.bounds.union(moment.bounds);
        all.points.extend(moment.points);
    }
    Ok(all)
}

/// Moves a far model to the origin, and adds a camera unless it has its own. Returns whether that stands in a room.
pub(crate) fn frame(scene: &mut Scene, shot: &Shot) -> Result<bool> {
    let (upright, options) = (upright(shot.up), LoadOptions::default());
    let back = Transform { linear: upright.linear.transposed(), ..upright };
    let mut model = survey(scene, &back)?;
    if model.bounds.is_empty() {
        return Err(Error::new("the model has nothing to show, since all its meshes are hidden or have a scale of 0"));
    }
    if Loading::new(&mut scene.world, &scene.registry, &options, &mut scene.loaded)
        .center_on(model.bounds.transformed(&upright))?
    {
        model = survey(scene, &back)?;
    }
    let lit_within = model.emits_inwards() || lamps(&scene.world).into_iter().any(|lamp| model.holds(back.point(lamp)));
    scene.loaded.is_room = model.is_walled() && (lit_within || model.is_furnished());
    let mut query = scene.world.query::<(Entity, Option<&GlobalTransform>)>().with::<&RenderSettings>();
    let cameras: Vec<_> = query.iter().filter(|own| own.1.is_none_or(|place| !place.hidden)).map(|own| own.0).collect();
    drop(query);
    if !cameras.is_empty() && !shot.replaces_cameras {
        return Ok(false);
    }
    cameras.into_iter().for_each(|camera| _ = scene.world.insert_one(camera, Hidden));

    let mut settings = RenderSettings::for_models();
    settings.size = shot.size.unwrap_or(settings.size);
    let turn = aim(&model, shot, lit_within);
    let lens = shot.lens(settings.size, turn.is_none());
    let (place, ahead) = match turn {
        Some(turn) => {
            let slopes = [lens.half_height() * settings.size[0] as f32 / settings.size[1] as f32, lens.half_height()];
            stand_back(&model.points, model.bounds.center(), turn, shot.sweep, slopes)
        }
        None => room::inside(scene.update()?, &upright, model.bounds, shot),
    };
    scene.world.spawn((Name::from("camera"), upright * place, Subject(-Vec3::unit_z() * ahead), lens, settings));
    scene.loaded.is_framed = true;
    Ok(turn.is_none())
}

/// Where the point and spot lights are.
fn lamps(world: &World) -> Vec<Vec3> {
    let mut query = world.query::<(&GlobalTransform, Option<&PointLight>, Option<&SpotLight>)>();
    let position = |point: Option<&PointLight>, spot: Option<&SpotLight>| {
        point.map(|own| own.position).or(spot.map(|own| own.position))
    };
    query.iter().filter_map(|(place, point, spot)| Some(place.transform.point(position(point, spot)?))).collect()
}

/// How far along `up`, of length 1, the scene's lowest point ever is.
pub(crate) fn lowest_level(scene: &mut Scene, up: Vec3) -> Result<f32> {
    let back = Transform { linear: upright(up).linear.transposed(), translation: Vec3::zero() };
    let bounds: Aabb = match scene.loaded.model_up {
        Some(_) => survey(scene, &back)?.bounds,
        None => {
            scene.time.frame = 0.0;
            scene.update()?.bounds().transformed(&back)
        }
    };
    Ok(if bounds.min.y.is_finite() && !bounds.is_empty() { bounds.min.y } else { 0.0 })
}
