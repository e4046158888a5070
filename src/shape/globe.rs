//! Texture coordinates by latitude and longitude, for spheres and for shapes that have none of their own.

use std::f32::consts::{FRAC_1_PI, PI, TAU};

use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};

/// The texture coordinates and tangents at `normal` on a sphere.
#[inline(always)]
pub(super) fn latitude_longitude(normal: Vec3x8, radius: f32x8) -> (Vec2x8, [Vec3x8; 2]) {
    let ring = normal.x.mul_add(normal.x, normal.z * normal.z).sqrt().fast_max(splat(1e-12));
    let uv = Vec2x8::new(splat(0.5) - normal.z.atan2(normal.x) * (0.5 * FRAC_1_PI), ring.atan2(normal.y) * FRAC_1_PI);
    let south = Vec3x8::new(normal.x * normal.y / ring, -ring, normal.z * normal.y / ring);
    (uv, [Vec3x8::new(normal.z, splat(0.0), -normal.x) * (radius * TAU), south * (radius * PI)])
}
