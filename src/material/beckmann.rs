//! Beckmann's distribution of facets, whose slopes are Gaussian. Directions are in the surface's frame, stretched so
//! that α is 1.

use std::f32::consts::{FRAC_2_SQRT_PI, LN_2};

use crate::math::{exp, log2, polynomial};
use crate::simd::{Compare, Vec2x8, Vec3x8, clamp, f32x8, splat};

const FRAC_1_SQRT_PI: f32 = FRAC_2_SQRT_PI / 2.0;

/// 1 - erf(x) for x ≥ 0, given exp(-x²) (Abramowitz and Stegun, 7.1.26).
#[inline(always)]
fn erfc(x: f32x8, bell: f32x8) -> f32x8 {
    let t = splat(1.0) / x.mul_add(splat(0.327_591_1), splat(1.0));
    polynomial(t, [1.061_405_4, -1.453_152, 1.421_413_8, -0.284_496_72, 0.254_829_6]) * t * bell
}

/// Giles, "Approximating the erfinv function", 2011.
#[inline(always)]
fn inverse_erf(x: f32x8) -> f32x8 {
    const MIDDLE: [f32; 7] =
        [-3.523_387_7e-6, -4.391_506_5e-6, 2.185_808_7e-4, -1.253_725e-3, -4.177_681_6e-3, 0.246_640_73, 1.501_409_4];
    const TAIL: [f32; 7] =
        [1.349_343_2e-3, -3.673_428_4e-3, 5.739_507_7e-3, -7.622_461e-3, 9.438_870_5e-3, 1.001_674, 2.832_976_8];
    let x = clamp(x, -0.999_999, 0.999_999);
    let w = log2((splat(1.0) - x) * (splat(1.0) + x)) * -LN_2;
    let (is_tail, mut factor) = (w.gt(5.0), polynomial(w - 2.5, MIDDLE));
    if is_tail.any() {
        factor = is_tail.select(polynomial(w.sqrt() - 3.0, TAIL), factor);
    }
    factor * x
}

/// The cotangent of a direction's angle from the normal, up to where nothing is masked any more.
#[inline(always)]
fn cotangent(direction: Vec3x8) -> f32x8 {
    let sine = direction.x.mul_add(direction.x, direction.y * direction.y).sqrt();
    clamp(direction.z.abs() / sine.fast_max(splat(1e-20)), 1e-6, 1e4)
}

/// The area that the facets show to a direction, over that which the surface shows, and erf of its `cotangent`.
#[inline(always)]
fn shown(cotangent: f32x8) -> (f32x8, f32x8) {
    let bell = exp(-cotangent * cotangent);
    let tail = erfc(cotangent, bell);
    ((bell * FRAC_1_SQRT_PI / cotangent - tail).mul_add(splat(0.5), splat(1.0)), splat(1.0) - tail)
}

/// Smith's G1.
#[inline(always)]
pub(super) fn masking(direction: Vec3x8) -> f32x8 {
    splat(1.0) / shown(cotangent(direction)).0
}

/// The slopes of a facet that `view` sees, by Newton's method on their distribution (Jakob, "An Improved Visible Normal
/// Sampling Routine for the Beckmann Distribution", 2014).
#[inline]
pub(super) fn visible_slopes(view: Vec3x8, random: Vec2x8) -> Vec2x8 {
    let (cotangent, share) = (cotangent(view), clamp(random.x, 1e-6, 1.0 - 1e-6));
    let ((area, most), tangent) = (shown(cotangent), splat(1.0) / cotangent);
    let start = log2(share) * -LN_2;
    // The unknown is erf of the slope, in which the distribution is nearly straight.
    let mut level = most - (most + 1.0) * (splat(1.0) - erfc(start.abs().sqrt(), share));
    for _ in 0..3 {
        let slope = inverse_erf(level);
        let excess = (tangent * FRAC_1_SQRT_PI).mul_add(exp(-slope * slope), level + 1.0) - share * area * 2.0;
        level = (level - excess / slope.mul_neg_add(tangent, splat(1.0)).fast_max(splat(1e-6))).fast_min(most);
    }
    let (along, across) = (inverse_erf(level), inverse_erf(random.y * 2.0 - 1.0));
    let sine = view.x.mul_add(view.x, view.y * view.y).sqrt();
    let (cos, sin) = sine.gt(1e-12).select((view.x / sine, view.y / sine), (splat(1.0), splat(0.0)));
    Vec2x8::new(cos * along - sin * across, sin * along + cos * across)
}
