//! Reflection and refraction at smooth boundaries, for materials to share.

use crate::math::{Frame8, normalize};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

/// Snell's law: the cosine on the far side, given `ratio`, the near index over the far one. 0 if no light passes.
#[inline(always)]
pub fn far_cosine(cosine: f32x8, ratio: f32x8) -> f32x8 {
    (ratio * ratio).mul_add(cosine.mul_sub(cosine, splat(1.0)), splat(1.0)).fast_max(splat(0.0)).sqrt()
}

/// The refracted direction, for a `normal` on the side of `to_viewer`.
#[inline(always)]
pub fn refract(to_viewer: Vec3x8, normal: Vec3x8, [near, far]: [f32x8; 2], ratio: f32x8) -> Vec3x8 {
    normal * ratio.mul_sub(near, far) - to_viewer * ratio
}

/// The share of unpolarised light that a dielectric reflects, from the cosines on the near and the far side.
#[inline(always)]
pub fn dielectric([near, far]: [f32x8; 2], ratio: f32x8) -> f32x8 {
    let across = ratio.mul_sub(near, far) / ratio.mul_add(near, far);
    let along = ratio.mul_sub(far, near) / ratio.mul_add(far, near);
    far.gt(0.0).select(across.mul_add(across, along * along) * 0.5, splat(1.0))
}

/// The share that a conductor reflects, in the approximation for a large complex index.
#[inline(always)]
pub fn conductor(cosine: f32x8, ior: f32x8, extinction: f32x8) -> f32x8 {
    let (size, mixed) = (ior.mul_add(ior, extinction * extinction), ior * cosine * 2.0);
    let share = |base: f32x8| (base - mixed) / (base + mixed).fast_max(splat(1e-20));
    (share(cosine.mul_add(cosine, size)) + share((size * cosine).mul_add(cosine, splat(1.0)))) * 0.5
}

/// The share that a boundary with this `ratio` of indices reflects head on.
#[inline(always)]
pub fn head_on(ratio: f32x8) -> f32x8 {
    let amplitude = (ratio - 1.0) / (ratio + 1.0);
    amplitude * amplitude
}

/// (1 - cosine)⁵: how far Schlick's approximation has gone from the head-on reflectance towards 1.
#[inline(always)]
pub fn grazing(cosine: f32x8) -> f32x8 {
    let rest = splat(1.0) - cosine;
    (rest * rest) * (rest * rest) * rest
}

/// Schlick's approximation of the reflected share.
#[inline(always)]
pub fn schlick(head_on: f32x8, cosine: f32x8) -> f32x8 {
    (splat(1.0) - head_on).mul_add(grazing(cosine), head_on)
}

/// Aims `direction` at a random point of a square, of side `roughness`, one unit along it.
#[inline(always)]
pub fn roughen(direction: Vec3x8, roughness: f32x8, random: impl Fn() -> Vec2x8) -> Vec3x8 {
    if roughness.gt(0.0).none() {
        return direction;
    }
    let spot = (random() - Vec2x8::broadcast(splat(0.5))) * roughness;
    roughness
        .gt(0.0)
        .select(normalize(Frame8::aligned(direction).to_world(Vec3x8::new(spot.x, spot.y, splat(1.0)))), direction)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn glass(degrees: f32, ratio: f32) -> f32 {
        let (near, ratio) = (splat(degrees.to_radians().cos()), splat(ratio));
        dielectric([near, far_cosine(near, ratio)], ratio).to_array()[0]
    }

    #[test]
    fn glass_reflects_as_the_textbooks_say() {
        assert!((glass(0.0, 1.0 / 1.5) - 0.04).abs() < 1e-6);
        // At Brewster's angle only one polarisation is left: ((1 - 2.25) / (1 + 2.25))² / 2.
        assert!((glass(1.5_f32.atan().to_degrees(), 1.0 / 1.5) - 0.073_964).abs() < 1e-5);
        assert!(glass(41.7, 1.5) < 1.0);
        assert_eq!(glass(41.9, 1.5), 1.0);
    }

    #[test]
    fn gold_reflects_head_on() {
        // ((0.37 - 1)² + 2.82²) / ((0.37 + 1)² + 2.82²)
        assert!((conductor(splat(1.0), splat(0.37), splat(2.82)).to_array()[0] - 0.849_43).abs() < 1e-5);
    }
}
