//! The endless plane.

use super::{Patch8, Shape};
use crate::math::{Aabb, Ray8, Vec3, cross, dot, normalize, splat3};
use crate::params::rule::direction;
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// An endless plane. A texture repeats on it once per unit of length, upright on a wall and towards -z on a floor.
    #[derive(Copy, PartialEq)]
    pub struct Plane {
        /// Any point of it.
        pub point: Vec3 = Vec3::zero(),
        /// The way it faces.
        pub normal: Vec3 = Vec3::unit_y() => direction,
    }
}

impl Shape for Plane {
    type Wide = [Vec3x8; 2];

    fn wide(&self) -> [Vec3x8; 2] {
        [self.point, self.normal.normalized()].map(splat3)
    }

    fn bounds(&self) -> Option<Aabb> {
        None
    }

    #[inline(always)]
    fn intersect(&[point, normal]: &[Vec3x8; 2], rays: &Ray8) -> f32x8 {
        dot(point - rays.origin, normal) / dot(rays.direction, normal)
    }

    #[inline(always)]
    fn patch(&[point, normal]: &[Vec3x8; 2], points: Vec3x8) -> Patch8 {
        let error = dot(point.abs(), normal.abs()) * (4.0 * f32::EPSILON);
        Patch8 { position: points - normal * dot(points - point, normal), normal, error }
    }

    #[inline(always)]
    fn mapping(&[point, normal]: &[Vec3x8; 2], patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let (on_floor, on_wall) =
            (splat3(Vec3::unit_x()) - normal * normal.x, Vec3x8::new(normal.z, splat(0.0), -normal.x));
        let right = normalize(normal.y.abs().gt(0.8).select(on_floor, on_wall));
        let (down, offset) = (cross(right, normal), patch.position - point);
        (Vec2x8::new(dot(offset, right), dot(offset, down)), [right, down])
    }
}
