//! What a bare model lacks to make a picture: a camera and some light.

mod framing;
mod survey;

use std::f32::consts::PI;

use hecs::{Component, World};

use self::survey::Survey;
use crate::camera::{Orthographic, Perspective};
use crate::diagnostic::{Error, Result};
use crate::image::{Display, Image, ToneMap};
use crate::light::{DirectionalLight, Emissive, EnvironmentMap, PointLight, Sky, SpotLight, brightness};
use crate::math::{Transform, Vec3};
use crate::registry::Loading;
use crate::scene::{GlobalTransform, Name, propagate_transforms};
use crate::settings::RenderSettings;

/// Lights that put more than this irradiance on a model are in real units, and would burn the picture out.
const GLARE: f32 = 30.0;

/// How models are rendered unless the user says otherwise.
pub(super) fn default_settings() -> RenderSettings {
    RenderSettings { display: Display { tonemap: ToneMap::Soft, ..Display::default() }, ..RenderSettings::default() }
}

/// The axis that a format's models stand along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Up {
    Y,
    /// With the front towards -y, as CAD programs and slicers have it.
    Z,
}

/// Adds a camera if the world has none, and an environment if nothing in it gives light.
pub(super) fn complete(loading: &mut Loading, _up: Up) -> Result<()> {
    propagate_transforms(loading.world)?;
    let mut survey = Survey::of(loading.world);
    if loading.center_on(survey.bounds)? {
        survey = Survey::of(loading.world);
    }
    let world = &mut *loading.world;
    if survey.bounds.is_empty() {
        return Err(Error::new("the model has no triangles to show"));
    }
    let lamps = lamps(world);
    let is_lit = !lamps.is_empty() || has::<DirectionalLight>(world) || has::<Emissive>(world);
    if !has::<Perspective>(world) && !has::<Orthographic>(world) {
        let mut settings = default_settings();
        settings.size = loading.options.size.unwrap_or(settings.size);
        let lit_within = survey.emits_inwards() || lamps.iter().any(|&(position, _)| survey.holds(position));
        let (place, camera) = framing::frame(&survey, settings.size, lit_within);
        world.spawn((Name::from("camera"), place, camera, settings));
        propagate_transforms(world)?;
    }
    if !is_lit && !loading.options.lit {
        add_sky(world);
    }
    expose(world, &survey, &lamps);
    Ok(())
}

fn has<C: Component>(world: &World) -> bool {
    world.query::<&C>().iter().next().is_some()
}

/// The position and intensity of each point and spot light.
fn lamps(world: &World) -> Vec<(Vec3, Vec3)> {
    let mut lamps = Vec::new();
    for (place, light) in world.query::<(&GlobalTransform, &PointLight)>().iter() {
        lamps.push((place.transform.point(light.position), light.intensity));
    }
    for (place, light) in world.query::<(&GlobalTransform, &SpotLight)>().iter() {
        lamps.push((place.transform.point(light.position), light.intensity));
    }
    lamps
}

/// A grey sky with a soft key light, both brightest over the viewer's left shoulder, so that the sides of a shape differ.
fn add_sky(world: &mut World) {
    let view = world.query_mut::<&GlobalTransform>().with::<&RenderSettings>().into_iter().next().copied();
    let brightest = view.unwrap_or_default().transform.vector(Vec3::new(-0.5, 0.65, 0.6)).normalized();
    // Looking along a direction points -z that way. A quarter turn first brings the sky's top to -z.
    let tilt = Transform::rotation(Vec3::unit_x(), -90.0).then(Transform::looking_at(Vec3::zero(), brightest));
    // The top rows of the image are a disc about 45 degrees wide, which gives an irradiance of about 1.8.
    let key = Image::from_fn([4, 32], |_, row| if row < 4 { [4.0, 4.0, 4.0, 1.0] } else { [0.0, 0.0, 0.0, 1.0] });
    let fill = Sky { top: Vec3::broadcast(0.62), bottom: Vec3::zero() };
    world.spawn((Name::from("sky"), tilt, fill, EnvironmentMap::new(key.into())));
}

/// Stops the cameras down until a white surface in the middle of the model shows as white.
fn expose(world: &mut World, survey: &Survey, lamps: &[(Vec3, Vec3)]) {
    let nearest = survey.bounds.size().mag_sq() / 16.0;
    let from_lamp = |&(position, intensity): &(Vec3, Vec3)| {
        brightness(intensity) / (position - survey.bounds.center()).mag_sq().max(nearest)
    };
    let from_afar = world.query_mut::<&DirectionalLight>().into_iter().map(|light| brightness(light.irradiance));
    let irradiance: f32 = from_afar.chain(lamps.iter().map(from_lamp)).sum();
    if irradiance > GLARE && irradiance.is_finite() {
        for settings in world.query_mut::<&mut RenderSettings>() {
            settings.display.exposure = (PI / irradiance).log2();
        }
    }
}
