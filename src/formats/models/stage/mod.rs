//! What a bare model lacks to make a picture: a camera and some light.

mod framing;
mod survey;

use std::f32::consts::PI;

use hecs::{Component, Entity, Or, World};

use self::survey::Survey;
use crate::camera::{Orthographic, Perspective};
use crate::diagnostic::{Error, Result};
use crate::formats::part::Part;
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

/// Adds a camera if the world has none, and an environment if nothing in it gives light.
pub(super) fn complete(loading: &mut Loading) -> Result<()> {
    let world = &mut *loading.world;
    propagate_transforms(world)?;
    let all = Part::default();
    let survey = Survey::of(world, &all);
    if survey.bounds.is_empty() {
        return Err(Error::new("the model has no triangles to show"));
    }
    let lamps = lamps(world, &all);
    let is_lit = !lamps.is_empty() || has::<DirectionalLight>(world) || has::<Emissive>(world);
    if !has::<Perspective>(world) && !has::<Orthographic>(world) {
        let mut settings = default_settings();
        settings.size = loading.options.size.unwrap_or(settings.size);
        let lit_within = survey.glows_inwards() || lamps.iter().any(|&(position, _)| survey.holds(position));
        let (place, camera) = framing::frame(&survey, settings.size, lit_within);
        world.spawn((Name::from("camera"), place, camera, settings));
        propagate_transforms(world)?;
    }
    if !is_lit && !loading.options.lit {
        add_sky(world);
    }
    if let Some(factor) = glare(world, &all, &survey) {
        world.query_mut::<&mut RenderSettings>().into_iter().for_each(|own| own.display.exposure = factor.log2());
    }
    Ok(())
}

/// Dims the lights of a part of a scene by as much as its cameras would be stopped down if it stood alone.
pub(super) fn soften(part: &Part, world: &mut World) -> Result<()> {
    let mut lights = world.query::<Entity>().with::<Or<Or<&PointLight, &SpotLight>, &DirectionalLight>>();
    if !lights.iter().any(|light| part.has(light)) {
        return Ok(());
    }
    drop(lights);
    propagate_transforms(world)?;
    glare(world, part, &Survey::of(world, part)).inspect(|&factor| part.dim(world, factor));
    Ok(())
}

fn has<C: Component>(world: &World) -> bool {
    world.query::<&C>().iter().next().is_some()
}

/// The position and intensity of each point and spot light.
fn lamps(world: &World, part: &Part) -> Vec<(Vec3, Vec3)> {
    let mut query = world.query::<(Entity, &GlobalTransform, Or<&PointLight, &SpotLight>)>();
    let placed = |(_, place, light): (_, &GlobalTransform, Or<&PointLight, &SpotLight>)| match light {
        Or::Left(own) | Or::Both(own, _) => (place.transform.point(own.position), own.intensity),
        Or::Right(own) => (place.transform.point(own.position), own.intensity),
    };
    query.iter().filter(|found| part.has(found.0)).map(placed).collect()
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

/// If the lights are too strong, the factor that makes a white surface in the middle of the model show as white.
fn glare(world: &World, part: &Part, survey: &Survey) -> Option<f32> {
    let nearest = survey.bounds.size().mag_sq() / 16.0;
    let from_lamp = |(position, intensity): (Vec3, Vec3)| {
        brightness(intensity) / (position - survey.bounds.center()).mag_sq().max(nearest)
    };
    let mut suns = world.query::<(Entity, &DirectionalLight)>();
    let from_afar = suns.iter().filter(|found| part.has(found.0)).map(|(_, light)| brightness(light.irradiance));
    let irradiance: f32 = from_afar.chain(lamps(world, part).into_iter().map(from_lamp)).sum();
    (irradiance > GLARE && irradiance.is_finite()).then(|| PI / irradiance)
}
