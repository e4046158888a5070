//! A chequered solid.

use super::{Space, Texture};
use crate::math::{Surface8, Vec3, splat3};
use crate::params::rule::not_levels;
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, i32x8};

crate::element! {
    /// Cubes of two colours that fill space.
    pub struct Checker {
        /// The colour where the cube's three numbers have an even sum.
        pub even: Vec3 = Vec3::broadcast(0.8) => not_levels,
        /// The other colour.
        pub odd: Vec3 = Vec3::broadcast(0.2) => not_levels,
        /// Cubes per unit of length.
        pub scale: f32 = 1.0,
        /// Is added to the point first. The default keeps planes at whole coordinates off the cubes' faces.
        pub offset: Vec3 = Vec3::broadcast(0.001),
        /// The coordinates that it is laid out in.
        pub space: Space = Space::World,
        /// Numbers the cubes by dropping fractions, which doubles those that touch an axis plane.
        pub truncate: bool = false,
    }
}

impl Texture for Checker {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        let point = self.space.point(surface) + splat3(self.offset);
        let cube = |at: f32x8| if self.truncate { at * self.scale } else { (at * self.scale).floor() }.fast_trunc_int();
        let odd = ((cube(point.x) + cube(point.y) + cube(point.z)) & i32x8::splat(1)).gt(0);
        odd.select(splat3(self.odd), splat3(self.even))
    }
}
