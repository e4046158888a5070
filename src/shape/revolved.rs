//! What discs, tubes and domes share: they go around y from -x towards +z, as a sphere's u does, perhaps only part of
//! the way.

use std::f32::consts::TAU;

use super::Patch8;
use crate::math::{dot, max_component, sin_cos_turns};
use crate::params::rule::{Verdict, require};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat};

pub(super) fn is_sweep(degrees: &f32) -> Verdict {
    require(*degrees > 0.0 && *degrees <= 360.0, "an angle above 0 and up to 360 degrees")
}

crate::lanes! {
    pub(super) struct Sweep8 {
        /// The share of a whole turn.
        pub turns: f32x8,
        /// -1 where the front is on the other side.
        side: f32x8,
    }
}

impl Sweep8 {
    pub fn new(degrees: f32, is_inverted: bool) -> Self {
        Self { turns: splat(degrees / 360.0), side: splat(if is_inverted { -1.0 } else { 1.0 }) }
    }

    /// How far around points are, from 0 to 1 at the end of the sweep, and how they move as that grows.
    #[inline(always)]
    pub fn progress(&self, points: Vec3x8) -> (f32x8, Vec3x8) {
        let share = (splat(0.5) - points.z.atan2(points.x) / TAU) / self.turns;
        (share, Vec3x8::new(points.z, splat(0.0), -points.x) * (self.turns * TAU))
    }

    #[inline(always)]
    pub fn covers(&self, points: Vec3x8) -> Mask8 {
        let is_whole = self.turns.ge(1.0);
        if is_whole.all() { is_whole } else { is_whole | self.progress(points).0.le(1.0) }
    }

    /// The point at a `radius` and a `height`, a `share` of the way around.
    #[inline(always)]
    pub fn point(&self, share: f32x8, radius: f32x8, height: f32x8) -> Vec3x8 {
        let (sin, cos) = sin_cos_turns(share * self.turns);
        Vec3x8::new(-cos * radius, height, sin * radius)
    }

    #[inline(always)]
    pub fn patch(&self, position: Vec3x8, outwards: Vec3x8) -> Patch8 {
        Patch8 { position, normal: outwards * self.side, error: max_component(position.abs()) * (8.0 * f32::EPSILON) }
    }
}

/// The least positive t that `accepts`, at which a line is `radius` from the origin (Haines et al., "Precision
/// Improvements for Ray/Sphere Intersection", 2019).
#[inline(always)]
pub(super) fn first_root(origin: Vec3x8, direction: Vec3x8, radius: f32x8, accepts: impl Fn(f32x8) -> Mask8) -> f32x8 {
    let scale = splat(1.0) / dot(direction, direction);
    let middle = -dot(origin, direction) * scale;
    let passing = origin + direction * middle;
    let far = middle + (radius.mul_sub(radius, dot(passing, passing)) * scale).sqrt().copysign(middle);
    let near = radius.mul_neg_add(radius, dot(origin, origin)) * scale / far;
    let [first, second] = [near.fast_min(far), near.fast_max(far)];
    (first.gt(0.0) & accepts(first)).select(first, accepts(second).select(second, splat(-1.0)))
}
