//! Transcendental functions at the precision that shading needs, about 1e-6, in a third of `wide`'s instructions.

use std::f32::consts::{LN_2, LOG2_E, TAU};

use bytemuck::cast;

use crate::simd::{Compare, clamp, f32x8, i32x8, splat};

/// Evaluates a polynomial, highest power first. Its even and its odd terms are summed side by side, since shading waits
/// on long chains of dependent instructions.
#[inline(always)]
pub(crate) fn polynomial<const N: usize>(x: f32x8, coefficients: [f32; N]) -> f32x8 {
    let (square, mut sums) = (x * x, [splat(coefficients[0]), splat(coefficients[1])]);
    for term in 2..N {
        sums[term % 2] = sums[term % 2].mul_add(square, splat(coefficients[term]));
    }
    sums[N % 2].mul_add(x, sums[1 - N % 2])
}

/// 2 to the power `x`. Results below 2⁻⁶⁰ become zero, so that products of them never turn denormal.
#[inline(always)]
pub fn exp2(x: f32x8) -> f32x8 {
    let held = clamp(x, -60.0, 126.0);
    let whole = held.fast_round_int();
    let series = [1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let fraction = polynomial((held - whole.round_float()) * LN_2, series);
    x.gt(-60.0).keep(cast::<i32x8, f32x8>(cast::<_, i32x8>(fraction) + (whole << 23)))
}

/// e to the power `x`.
#[inline(always)]
pub fn exp(x: f32x8) -> f32x8 {
    exp2(x * LOG2_E)
}

/// The binary logarithm of a positive `x`; zero gives -127.
#[inline(always)]
pub fn log2(x: f32x8) -> f32x8 {
    // Splitting at √½ keeps the mantissa near 1, where the series for atanh converges fast.
    let bits: i32x8 = cast(x);
    let exponent: i32x8 = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: f32x8 = cast::<i32x8, _>(bits - (exponent << 23));
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let series = polynomial(ratio * ratio, [1.0 / 7.0, 0.2, 1.0 / 3.0, 1.0].map(|c| c * 2.0 * LOG2_E));
    series.mul_add(ratio, exponent.round_float())
}

/// `base` to the power `exponent`, with a negative base read as 0, and 0⁰ = 1.
#[inline(always)]
pub fn pow(base: f32x8, exponent: f32x8) -> f32x8 {
    let positive = base.gt(0.0);
    (positive | exponent.equals(0.0)).keep(exp2(log2(positive.keep(base)) * exponent))
}

/// The value `share` of the way from one to another.
#[inline(always)]
pub fn mix(from: f32x8, to: f32x8, share: f32x8) -> f32x8 {
    (to - from).mul_add(share, from)
}

/// The sine and cosine of an angle given in whole turns.
#[inline(always)]
pub fn sin_cos_turns(turns: f32x8) -> (f32x8, f32x8) {
    let halves = (turns * 2.0).fast_round_int();
    let angle = halves.round_float().mul_neg_add(splat(0.5), turns) * TAU;
    let (square, flip) = (angle * angle, cast::<i32x8, f32x8>(halves << 31));
    let sin = polynomial(square, [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0]);
    let cos = polynomial(square, [-1.0 / 3_628_800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0]);
    ((sin * angle) ^ flip, cos ^ flip)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agree_with_double_precision() {
        let first = |value: f32x8| f64::from(value.to_array()[0]);
        for step in 1..4000 {
            let x = step as f32 / 1000.0;
            let exact = f64::from(x);
            assert!((first(exp2(splat(x - 2.0))) / (exact - 2.0).exp2() - 1.0).abs() < 1e-6);
            assert!((first(log2(splat(x))) - exact.log2()).abs() < 1e-6);
            assert!((first(pow(splat(x / 4.0), splat(300.0))) - (exact / 4.0).powi(300)).abs() < 1e-6);
            let (sin, cos) = sin_cos_turns(splat(x));
            assert!((first(sin) - (exact * std::f64::consts::TAU).sin()).abs() < 1e-6);
            assert!((first(cos) - (exact * std::f64::consts::TAU).cos()).abs() < 1e-6);
        }
    }

    #[test]
    fn powers_of_zero() {
        assert_eq!(pow(splat(0.0), splat(0.0)), splat(1.0));
        assert_eq!(pow(splat(0.0), splat(0.01)), splat(0.0));
        assert_eq!(pow(splat(-0.5), splat(2.0)), splat(0.0));
    }
}
