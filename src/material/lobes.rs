//! Picking one of a BSDF's lobes with the numbers that then sample it, and the diffuse lobe that many have.

use std::f32::consts::FRAC_1_PI;

use crate::math::{Frame8, dot};
use crate::sampling::cosine_hemisphere;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};

/// Whether `random.x` is below `chance`, and the numbers stretched to be uniform again in either case.
#[inline(always)]
pub(super) fn decide(random: Vec2x8, chance: f32x8) -> (Mask8, Vec2x8) {
    let is_below = random.x.lt(chance);
    (is_below, stretched(random, is_below.select((splat(0.0), chance), (chance, splat(1.0) - chance))))
}

#[inline(always)]
pub(super) fn stretched(random: Vec2x8, (start, width): (f32x8, f32x8)) -> Vec2x8 {
    Vec2x8::new(clamp((random.x - start) / width, 0.0, 1.0 - f32::EPSILON), random.y)
}

/// Chances in proportion to `weights`. They are all 0 where the weights are.
#[inline(always)]
pub(super) fn chances<const N: usize>(weights: [f32x8; N]) -> [f32x8; N] {
    let total = weights.into_iter().fold(splat(0.0), |sum, weight| sum + weight);
    let scale = total.gt(1e-20).keep(splat(1.0) / total);
    weights.map(|weight| weight * scale)
}

/// A direction from one of the `lobes`, each of which is picked with its chance.
#[inline(always)]
pub(super) fn sample_one(lobes: &[(f32x8, &dyn Fn(Vec2x8) -> Vec3x8)], random: Vec2x8) -> Vec3x8 {
    let (mut direction, mut start) = (Vec3x8::zero(), splat(0.0));
    for &(chance, lobe) in lobes {
        let lanes = random.x.ge(start) & random.x.lt(start + chance);
        if lanes.any() {
            direction = lanes.select(lobe(stretched(random, (start, chance))), direction);
        }
        start += chance;
    }
    direction
}

#[inline(always)]
pub(super) fn sample_diffuse(normal: Vec3x8, random: Vec2x8) -> Vec3x8 {
    Frame8::around(normal).to_world(cosine_hemisphere(random))
}

/// The pdf of [`sample_diffuse`], which is also a white Lambertian BSDF times the cosine.
#[inline(always)]
pub(super) fn diffuse_pdf(normal: Vec3x8, direction: Vec3x8) -> f32x8 {
    dot(normal, direction).fast_max(splat(0.0)) * FRAC_1_PI
}
