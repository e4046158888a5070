//! Closed cylinders.

use std::f32::consts::{FRAC_1_PI, TAU};

use super::{Patch8, Shape};
use crate::math::{Aabb, Frame8, Ray8, Vec3, dot, length, max_component, splat3};
use crate::params::rule::{direction, not_negative};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

/// How far an endless cylinder reaches.
const ENDLESS: f32 = 1e18;

crate::element! {
    /// A cylinder that is closed at both ends. Texture u runs around it, and v from its far end to its base.
    #[derive(Copy, PartialEq)]
    pub struct Cylinder {
        /// The middle of its base.
        pub base: Vec3 = Vec3::zero(),
        /// The way it extends from there.
        pub axis: Vec3 = Vec3::unit_y() => direction,
        /// Its radius.
        pub radius: f32 = 1.0 => not_negative,
        /// Its length.
        pub length: f32 = 1.0 => not_negative,
        /// Makes it go on for ever, both ways.
        pub endless: bool = false,
    }
}

crate::lanes! {
    /// Eight cylinders.
    pub struct Cylinder8 { base: Vec3x8, axis: Vec3x8, radius: f32x8, ends: [f32x8; 2], length: f32x8 }
}

impl Cylinder8 {
    /// A vector's part along the axis, and the rest of it.
    #[inline(always)]
    fn split(&self, vector: Vec3x8) -> (f32x8, Vec3x8) {
        let along = dot(vector, self.axis);
        (along, vector - self.axis * along)
    }
}

impl Shape for Cylinder {
    type Wide = Cylinder8;

    fn wide(&self) -> Cylinder8 {
        let ends = if self.endless { [-ENDLESS, ENDLESS] } else { [0.0, self.length] }.map(splat);
        let (base, axis) = (splat3(self.base), splat3(self.axis.normalized()));
        Cylinder8 { base, axis, radius: splat(self.radius), ends, length: splat(self.length.max(1e-20)) }
    }

    fn bounds(&self) -> Option<Aabb> {
        let axis = self.axis.normalized();
        let rim = axis.map(|part| (1.0 - part * part).max(1e-6).sqrt() * self.radius);
        (!self.endless).then(|| Aabb::around(self.base, rim).union(Aabb::around(self.base + axis * self.length, rim)))
    }

    fn volume(&self) -> f32 {
        if self.endless { f32::INFINITY } else { 0.5 * TAU * self.radius * self.radius * self.length }
    }

    /// Overlaps the stretch of the ray inside the tube with the stretch between the two ends.
    #[inline(always)]
    fn intersect(cylinders: &Cylinder8, rays: &Ray8) -> f32x8 {
        let ((height, start), (climb, drift)) =
            (cylinders.split(rays.origin - cylinders.base), cylinders.split(rays.direction));
        let scale = splat(1.0) / dot(drift, drift).fast_max(splat(1e-24));
        let middle = -dot(start, drift) * scale;
        let passing = start + drift * middle;
        let squared_half = (cylinders.radius * cylinders.radius - dot(passing, passing)) * scale;
        // Adding 0 turns -0 into 0.
        let rate = splat(1.0) / climb.abs().fast_max(splat(1e-18)).copysign(climb + 0.0);
        let [low, high] = cylinders.ends.map(|end| (end - height) * rate);
        let enter = low.fast_min(high).fast_max(middle - squared_half.sqrt());
        let leave = low.fast_max(high).fast_min(middle + squared_half.sqrt());
        let t = enter.gt(0.0).select(enter, leave);
        (squared_half.gt(0.0) & enter.le(leave) & t.lt(1e10)).keep(t)
    }

    #[inline(always)]
    fn patch(cylinders: &Cylinder8, points: Vec3x8) -> Patch8 {
        let (height, outwards) = cylinders.split(points - cylinders.base);
        let (below, above, distance) = (cylinders.ends[0] - height, height - cylinders.ends[1], length(outwards));
        let end = above.gt(below).select((above, cylinders.axis), (below, -cylinders.axis));
        let (excess, normal) =
            end.0.gt(distance - cylinders.radius).select(end, (distance - cylinders.radius, outwards / distance));
        let error = (max_component(cylinders.base.abs()) + height.abs() + cylinders.radius) * (8.0 * f32::EPSILON);
        Patch8 { position: points - normal * excess, normal, error }
    }

    #[inline(always)]
    fn mapping(cylinders: &Cylinder8, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let frame = Frame8::aligned(cylinders.axis);
        let local = frame.to_local(patch.position - cylinders.base);
        let uv = Vec2x8::new(local.y.atan2(local.x) * (0.5 * FRAC_1_PI) + 0.5, splat(1.0) - local.z / cylinders.length);
        (uv, [(frame.y * local.x - frame.x * local.y) * splat(TAU), -cylinders.axis * cylinders.length])
    }
}
