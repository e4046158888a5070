//! The longer tone curves, from multiples of white to linear display values.

use crate::math::{Vec3, dot, log2, map3, max_component, pow, splat3};
use crate::simd::{Compare, Vec3x8, clamp, splat};

/// Keeps colours whose peak is below `knee`, and eases brighter ones towards white.
#[inline(always)]
pub(super) fn roll_off(color: Vec3x8, knee: f64) -> Vec3x8 {
    let (peak, one, room) = (max_component(color), splat(1.0), 1.0 - knee);
    let eased = one - splat((room * room) as f32) / (peak - (knee - room) as f32);
    let whitening = one - one / (peak - eased).mul_add(splat(0.15), one);
    peak.gt(knee as f32).select(map3(color, |part| (part / peak * (one - whitening) + whitening) * eased), color)
}

/// Khronos PBR Neutral. It first takes away the 4% that a dielectric's coat adds to its colour.
#[inline(always)]
pub(super) fn neutral(color: Vec3x8) -> Vec3x8 {
    let least = color.x.fast_min(color.y).fast_min(color.z).fast_min(splat(0.08));
    roll_off(color - Vec3x8::broadcast(least - least * least * 6.25), 0.76)
}

/// AgX's base look, with Wrensch's polynomial for its curve: a sigmoid over 16.5 stops, in a narrowed gamut.
pub(super) fn agx(color: Vec3x8) -> Vec3x8 {
    const INSET: [[f32; 3]; 3] =
        [[0.842_479, 0.078_434, 0.079_224], [0.042_328, 0.878_469, 0.079_166], [0.042_376, 0.078_434, 0.879_143]];
    const OUTSET: [[f32; 3]; 3] =
        [[1.196_879, -0.098_021, -0.099_03], [-0.052_897, 1.151_903, -0.098_961], [-0.052_972, -0.098_043, 1.151_074]];
    const CURVE: [f32; 7] = [15.5, -40.14, 31.96, -6.868, 0.4298, 0.1191, -0.00232];
    let times = |rows: [[f32; 3]; 3], color| {
        let [red, green, blue] = rows.map(|row| dot(splat3(Vec3::from(row)), color));
        Vec3x8::new(red, green, blue)
    };
    let curved = map3(times(INSET, color), |part| {
        let place = clamp((log2(part) + 12.473_93) / 16.5, 0.0, 1.0);
        CURVE.iter().fold(splat(0.0), |sum, &term| sum.mul_add(place, splat(term)))
    });
    map3(times(OUTSET, curved), |level| pow(level, splat(2.2)))
}
