//! The checks of an environment.

use std::f32::consts::PI;

use super::chi_square::check_sampling;
use super::independence::{PACKETS, check_lanes};
use super::random::{on_sphere, stratified};
use super::verdict::{are_close, ensure, examine, is_amount, number, require, total_brightness, type_name, vector};
use crate::diagnostic::Result;
use crate::light::Environment;
use crate::math::{Vec3, any_positive, dot, gather3};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, splat};

const DIRECTION_PACKETS: u32 = 2048;

/// Checks an environment:
///
/// - Its radiance and pdf are finite and not negative, and `radiance_and_density` agrees with its two parts.
/// - If it has `sample`, that follows `density` by a chi-square test, and the pdf is above 0 wherever the radiance is.
/// - `mean` is within 10% of the measured mean.
/// - No lane depends on another.
///
/// # Errors
/// The first of these that does not hold.
pub fn check_environment<E: Environment>(environment: &E) -> Result<()> {
    examine(type_name::<E>(), || check(environment))
}

fn check(environment: &dyn Environment) -> Result<()> {
    let is_sampled = environment.sample(Vec2x8::broadcast(splat(0.5))).is_some();
    let sample = |random| environment.sample(random).unwrap_or(Vec3x8::zero());
    // Poles and seams lie on the axes.
    let axes = gather3(|lane| [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()][lane % 3] * [1.0, -1.0][lane % 2]);
    let directions = (0..DIRECTION_PACKETS).map(|packet| on_sphere(&stratified(packet), 0));
    directions.chain([axes]).try_for_each(|directions| check_answers(environment, directions, is_sampled))?;
    if is_sampled {
        check_sampling(Vec3::unit_y(), &sample, &|directions| environment.density(directions))?;
    }

    let (stated, measured) = (f64::from(environment.mean()), measured_mean(environment, sample, is_sampled));
    ensure((stated - measured).abs() <= 0.1 * measured, || {
        format!("`mean` is {stated:.4}, but {measured:.4} was measured")
    })?;

    let answer = |_: &Mask8, directions, random, _| {
        let (radiance, pdf) = environment.radiance_and_density(directions);
        vec![("the radiance", radiance), ("the pdf", Vec3x8::broadcast(pdf)), ("`sample`", sample(random))]
    };
    (0..PACKETS).map(stratified).try_for_each(|sampler| {
        let input = (on_sphere(&sampler, 0), sampler.pair(1));
        // An environment has no wide form, so any stands in for it.
        check_lanes(&[Mask8::NONE], input, answer, |lane| format!("along {}", vector(input.0, lane)))
    })
}

fn check_answers(environment: &dyn Environment, directions: Vec3x8, is_sampled: bool) -> Result<()> {
    let both @ (radiance, pdf) = environment.radiance_and_density(directions);
    let along = |holds: Mask8, fault: &str| {
        require(holds, |lane| {
            let (direction, radiance, pdf) = (vector(directions, lane), vector(radiance, lane), number(pdf, lane));
            format!("{fault}: along {direction} the radiance is {radiance} and the pdf {pdf}")
        })
    };
    along(is_amount(both), "an answer is negative or not finite")?;
    let parts = (environment.radiance(directions), environment.density(directions));
    along(are_close(both, parts, 1e-3, 1e-7), "`radiance_and_density` differs from `radiance` and `density`")?;
    along(!Mask8::splat(is_sampled) | !any_positive(radiance) | pdf.gt(0.0), "some light is never sampled")
}

/// Combines uniform directions with the environment's own by the balance heuristic, so that a small sun is found.
fn measured_mean(environment: &dyn Environment, sample: impl Fn(Vec2x8) -> Vec3x8, is_sampled: bool) -> f64 {
    let weighted = |directions: Vec3x8| {
        let (radiance, pdf) = environment.radiance_and_density(directions);
        let both_pdfs = Mask8::splat(is_sampled).keep(pdf) * (4.0 * PI) + 1.0;
        total_brightness(dot(directions, directions).gt(0.5).keep(radiance / both_pdfs))
    };
    let samplers = (0..DIRECTION_PACKETS).map(stratified);
    let sum: f64 = samplers.map(|own| weighted(on_sphere(&own, 0)) + weighted(sample(own.pair(1)))).sum();
    sum / f64::from(8 * DIRECTION_PACKETS)
}
