//! The checks of a light.

use std::f64::consts::PI;

use super::independence::{PACKETS, check_lanes};
use super::random::{in_cube, on_sphere, stratified};
use super::verdict::{
    are_close, ensure, examine, is_amount, is_unit, label, number, require, total_brightness, vector,
};
use crate::diagnostic::Result;
use crate::light::{Incident8, Light};
use crate::math::{Aabb, Transform, any_positive, dot, lane3, length, max_component, splat3};
use crate::sampling::Sampler8;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, splat};

const POINT_PACKETS: u32 = 256;
/// Enough to find a beam that is two degrees wide.
const FLUX_PACKETS: u32 = 8192;
/// How far off `power` may be. It only steers sampling, and a spot light's leaves out the soft edge.
const POWER_FACTOR: f64 = 4.0;

/// Checks a light, both as it is and moved by a transform:
///
/// - Its light is finite and not negative, and has no pdf, since rays cannot hit it.
/// - Directions have length 1, and lead over `distance` to `source`.
/// - Unless it is `EXTENDED` it ignores its random numbers, and if it is `DISTANT` it lights all points alike.
/// - `power` is within a factor of 4 of the flux through a sphere around it.
/// - No lane depends on another.
///
/// # Errors
/// The first of these that does not hold, with the point that shows it.
pub fn check_light<L: Light>(light: &L) -> Result<()> {
    examine(&label(light), || {
        light.check_rules()?;
        check_placed(light, &Transform::default())?;
        let moved = Transform::translation([1.0, -2.0, 3.0]) * Transform::rotation([1.0, 2.0, 3.0], 40.0);
        check_placed(light, &moved).map_err(|error| error.context("moved and turned"))
    })
}

fn check_placed<L: Light>(light: &L, transform: &Transform) -> Result<()> {
    let types = [light.wide(transform), L::default().wide(&Transform::default())];
    let (center, radius) = surroundings::<L>(&types[0]);
    let points = |sampler: &Sampler8| center + in_cube(sampler, 1) * splat(radius);
    for sampler in (0..POINT_PACKETS).map(stratified) {
        check_incident::<L>(&types[0], points(&sampler), &sampler)?;
    }
    check_power(light, &types[0], center, radius)?;
    let answer = |wide: &L::Wide, points, random, _| {
        let Incident8 { direction, distance, source, light, .. } = lit::<L>(wide, points, random);
        let distance = Vec3x8::broadcast(distance);
        vec![("the light", light), ("the direction", direction), ("the distance", distance), ("the source", source)]
    };
    (0..PACKETS).map(stratified).try_for_each(|sampler| {
        let input = (points(&sampler), sampler.pair(0));
        check_lanes(&types, input, answer, |lane| format!("at {}", vector(input.0, lane)))
    })
}

/// What reaches `points`, with all that the renderer ignores cleared.
fn lit<L: Light>(wide: &L::Wide, points: Vec3x8, random: Vec2x8) -> Incident8 {
    let incident = L::illuminate(wide, points, random);
    let source = incident.distance.lt(f32::INFINITY).keep(incident.source);
    Incident8 { light: incident.light, ..any_positive(incident.light).keep(Incident8 { source, ..incident }) }
}

/// The centre and radius of a sphere that is well clear of the light.
fn surroundings<L: Light>(wide: &L::Wide) -> (Vec3x8, f32) {
    let sources = (0..POINT_PACKETS).map(stratified).flat_map(|sampler| {
        let incident = L::illuminate(wide, in_cube(&sampler, 1) * splat(10.0), sampler.pair(0));
        let is_placed = incident.distance.gt(0.0) & incident.distance.lt(f32::INFINITY);
        is_placed.lanes().map(move |lane| lane3(&incident.source, lane))
    });
    let bounds = Aabb::of_points(sources);
    (splat3(bounds.center()), (2.0 * bounds.size().mag()).max(4.0))
}

fn check_incident<L: Light>(wide: &L::Wide, points: Vec3x8, sampler: &Sampler8) -> Result<()> {
    let incident @ Incident8 { direction, distance, source, light, density } = lit::<L>(wide, points, sampler.pair(0));
    let at_points = |holds: Mask8, fault: &str| {
        require(holds, |lane| {
            let [point, light, direction, source] = [points, light, direction, source].map(|own| vector(own, lane));
            let distance = number(distance, lane);
            format!(
                "{fault}: {point} gets {light} from the direction {direction}, distance {distance}, source {source}"
            )
        })
    };
    let (is_dark, is_endless) = (!any_positive(light), distance.equals(f32::INFINITY));
    at_points(is_amount(light), "the light is negative or not finite")?;
    at_points(density.equals(0.0), "`density` is not 0, though rays cannot hit the light")?;
    at_points(is_dark | is_unit(direction), "the direction does not have length 1")?;
    let slack = distance * 1e-3 + max_component(points.abs()) * 1e-5;
    let arrives = distance.gt(0.0) & length(points + direction * distance - source).le(slack);
    at_points(is_dark | is_endless | arrives, "the direction and distance do not lead to the source")?;
    if !L::EXTENDED {
        let again = lit::<L>(wide, points, sampler.pair(3));
        at_points(are_close(incident, again, 0.0, 0.0), "it reads its random numbers, but is not `EXTENDED`")?;
    }
    if L::DISTANT {
        let is_alike = are_close(incident, lit::<L>(wide, Vec3x8::zero(), sampler.pair(0)), 1e-4, 1e-6);
        at_points(is_alike, "it is `DISTANT`, but lights the origin otherwise")?;
    }
    Ok(())
}

/// Counts what leaves the sphere, which serves for light from within it and from afar alike.
fn check_power<L: Light>(light: &L, wide: &L::Wide, center: Vec3x8, radius: f32) -> Result<()> {
    let leaving = |sampler: Sampler8| {
        let outwards = on_sphere(&sampler, 1);
        let incident = lit::<L>(wide, center + outwards * splat(radius), sampler.pair(0));
        total_brightness(incident.light * (-dot(incident.direction, outwards)).max(splat(0.0)))
    };
    let mean = (0..FLUX_PACKETS).map(stratified).map(leaving).sum::<f64>() / f64::from(8 * FLUX_PACKETS);
    let (flux, power) = (mean * 4.0 * PI * f64::from(radius).powi(2), f64::from(light.power(radius)));
    ensure(power <= flux * POWER_FACTOR && flux <= power * POWER_FACTOR, || {
        format!("`power` is {power:.4} for a radius of {radius}, but a flux of {flux:.4} was measured")
    })
}
