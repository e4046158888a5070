//! Maps from the unit square to other domains. Directions are around +z.

use crate::math::sin_cos_turns;
use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};

/// A uniform point of the unit disc.
#[inline(always)]
pub fn uniform_disc(random: Vec2x8) -> Vec2x8 {
    let (sin, cos) = sin_cos_turns(random.y);
    Vec2x8::new(cos, sin) * random.x.sqrt()
}

/// A direction with density cos θ / π.
#[inline(always)]
pub fn cosine_hemisphere(random: Vec2x8) -> Vec3x8 {
    let disc = uniform_disc(random);
    Vec3x8::new(disc.x, disc.y, (splat(1.0) - random.x).sqrt())
}

/// A uniform direction within the cone where 1 - cos θ is below `drop`; 2 is the whole sphere.
/// The density is 1 / (2π × `drop`).
#[inline(always)]
pub fn uniform_cone(random: Vec2x8, drop: f32x8) -> Vec3x8 {
    let (fall, (sin, cos)) = (random.x * drop, sin_cos_turns(random.y));
    let radius = (fall * (splat(2.0) - fall)).sqrt();
    Vec3x8::new(cos * radius, sin * radius, splat(1.0) - fall)
}
