//! Choosing a bare model's light and exposure from what its views receive. Every step is continuous, and one choice
//! holds for all frames and cameras.

use super::environment::{BuiltIn, Follower, follow_camera, scale_environments};
use super::meter::{Meter, ramp};
use crate::diagnostic::Result;
use crate::engine::Scene;
use crate::flat::{FlatScene, View};
use crate::light::{AmbientLight, PointLight};
use crate::math::{Ray8, Transform, Vec3};
use crate::query::Schedule;
use crate::scene::Name;
use crate::settings::RenderSettings;

/// How many frames are metered, and how many cameras at each.
const MOMENTS: u32 = 4;
const CAMERAS: usize = 4;
/// Light below this does not count as lighting a model: it is more likely the spill of something that glows.
const FAINT: f32 = 0.15;
/// A room is lit from the second of these mean levels on, and not at all below the first.
const DIM_ROOM: [f32; 2] = [0.003, 0.012];
/// Light from the user's own image shows as it is while its level is within these.
const ORDINARY: [f32; 2] = [0.4, 2.5];
/// The most that such an image is brightened.
const MOST_GAIN: f32 = 64.0;

/// Where a model's light comes from besides itself.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lighting {
    /// The studio, as far as its own lights leave it dark.
    Automatic { up: Vec3 },
    /// One that the user has asked for, turned by `rotation` degrees.
    Named { name: BuiltIn, up: Vec3, rotation: f32 },
    /// An image that is in the world already.
    Given,
}

/// Updates a scene to a frame, and returns its views.
type Views<'a> = &'a dyn Fn(&mut Scene, u32) -> Result<Vec<View>>;

fn measure(scene: &mut Scene, frames: u32, views: Views) -> Result<Meter> {
    let (mut meter, moments) = (Meter::default(), frames.min(MOMENTS));
    for moment in (0..moments).rev() {
        for view in views(scene, moment * frames / moments)?.iter().take(CAMERAS) {
            meter.read(scene.flat(), view)?;
        }
    }
    Ok(meter)
}

/// Adds what light a model needs over so many `frames`, and sets its cameras' exposure.
pub(crate) fn light(scene: &mut Scene, lighting: Lighting, frames: u32, views: Views) -> Result<()> {
    let camera = views(scene, 0)?.first().map(|view| view.transform).unwrap_or_default();
    let own = if scene.flat().is_dark() { Meter::default() } else { measure(scene, frames, views)? };
    let (mut level, mut lit) = (own.level(), ramp(own.lit_share(FAINT), 0.55, 0.85));
    if scene.loaded.is_room {
        // A turntable also shows the outside of a lit room.
        (level, lit) = (level.max(own.mean_light()), ramp(own.least_mean_light(), DIM_ROOM[0], DIM_ROOM[1]));
    }
    let (name, weight, up, rotation) = match lighting {
        Lighting::Automatic { up } => (BuiltIn::Studio, 1.0 - lit, up, 0.0),
        Lighting::Named { name, up, rotation } => (name, if name == BuiltIn::None { 0.0 } else { 1.0 }, up, rotation),
        Lighting::Given => {
            expose(
                scene,
                if level > 0.0 { (level.clamp(ORDINARY[0], ORDINARY[1]) / level).min(MOST_GAIN) } else { 1.0 },
            );
            return Ok(());
        }
    };
    // The model's own light leaves room for the environment, which is as bright in the picture whatever their units.
    let white = (level + 0.6 * weight * own.light()).max(weight);
    let gain = expose(scene, if white.is_normal() { 1.0 / white } else { 1.0 });
    let strength = weight / gain;
    if strength > 0.0 {
        name.spawn(&mut scene.world, up, rotation);
        scale_environments(&mut scene.world, strength);
        follow_camera(&mut scene.world, &camera);
        scene.loaded.revised.insert("model_lighting");
        // The side that the sun misses is meant to be dim.
        let shade = if name == BuiltIn::Daylight { 0.15 } else { 0.4 };
        add_fill(scene, (weight, 1.0 / gain, shade), (&camera, up), &|scene| measure(scene, frames, views))?;
    }
    Ok(())
}

/// Sets the cameras' exposure, and returns the gain that it has. It goes in steps too small to see, so that builds which
/// round differently seldom disagree.
fn expose(scene: &mut Scene, gain: f32) -> f32 {
    let stops = (gain.log2().clamp(-100.0, 100.0) * 32.0).round() / 32.0 + 0.0;
    scene.world.query_mut::<&mut RenderSettings>().into_iter().for_each(|own| own.display.exposure = stops);
    stops.exp2()
}

/// Where walls or a sky box keep the environment out, adds a lamp beside the camera and some ambient light.
/// A level of `shade` times white needs none.
fn add_fill(
    scene: &mut Scene,
    (weight, white, shade): (f32, f32, f32),
    (camera, up): (&Transform, Vec3),
    measure: &dyn Fn(&mut Scene) -> Result<Meter>,
) -> Result<()> {
    let before = measure(scene)?;
    let (lacking, distance) = (weight * (1.0 - ramp(before.level() / white, shade / 4.0, shade)), before.distance());
    if lacking <= 0.0 || !before.has_surfaces() || !distance.powi(2).is_normal() {
        return Ok(());
    }
    // Its light levels off towards it, so that nothing near burns out.
    let falloff = Vec3::new(1.0, 0.0, distance.powi(-2));
    let lamp = PointLight {
        position: beside(scene.flat(), camera, distance),
        intensity: Vec3::broadcast(2.5 * white),
        falloff,
    };
    let ambient = AmbientLight { radiance: Vec3::broadcast(0.06 * white) };
    let follower = Follower { up, rotation: 0.0, stays_level: false };
    let fill = scene.world.spawn((Name::from("fill light"), Transform::IDENTITY, follower, lamp, ambient));
    follow_camera(&mut scene.world, camera);
    let added = measure(scene)?.level() - before.level();
    let factor = lacking * (0.9 * white - before.level()) / added.max(0.05 * white);
    if let Ok((lamp, ambient)) = scene.world.query_one_mut::<(&mut PointLight, &mut AmbientLight)>(fill) {
        (lamp.intensity, ambient.radiance) = (lamp.intensity * factor, ambient.radiance * factor);
    }
    Ok(())
}

/// In the camera's space, a place above and to its left that is clear of the walls.
fn beside(scene: &FlatScene, camera: &Transform, distance: f32) -> Vec3 {
    let (way, mut hits) = (Vec3::new(-0.78, 0.6, -0.18), Vec::new());
    scene.closest_hits(
        &Ray8::pack(&[(camera.translation, camera.vector(way).normalized())]),
        &mut hits,
        Schedule::Auto,
        None,
    );
    way * (0.3 * distance).min(0.5 * hits[0].t.to_array()[0])
}
