//! Seeded random numbers for the checks.

use crate::sampling::{Sampler8, hash, uniform_cone, unit_float};
use crate::simd::{LANE_NUMBERS, Vec2x8, Vec3x8, splat, u32x8};

fn indices(packet: u32) -> u32x8 {
    LANE_NUMBERS + u32x8::splat(8 * packet)
}

/// One packet of a stratified sequence, for integrals that converge quickly.
pub(super) fn stratified(packet: u32) -> Sampler8 {
    Sampler8::new(1, u32x8::splat(0), indices(packet))
}

/// Points of the unit square that are independent of each other, as the chi-square distribution assumes.
pub(super) fn independent(packet: u32) -> Vec2x8 {
    let [x, y] = [0x9e37_79b9, 0x85eb_ca6b].map(|seed| unit_float(hash(hash(indices(packet)) ^ u32x8::splat(seed))));
    Vec2x8::new(x, y)
}

/// Directions with a pdf of 1 / 4π.
pub(super) fn on_sphere(sampler: &Sampler8, dimension: u32) -> Vec3x8 {
    uniform_cone(sampler.pair(dimension), splat(2.0))
}

/// Points with each coordinate in `-1..1`, from two dimensions.
pub(super) fn in_cube(sampler: &Sampler8, dimension: u32) -> Vec3x8 {
    let square = sampler.pair(dimension);
    Vec3x8::new(square.x, square.y, sampler.single(dimension + 1)) * splat(2.0) - Vec3x8::one()
}
