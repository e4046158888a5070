//! Open cylinders.

use std::f32::consts::TAU;

use super::revolved::{Sweep8, first_root, is_sweep};
use super::{Patch8, Shape};
use crate::math::{Aabb, Ray8, Vec3, normalize};
use crate::params::rule::not_negative;
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// A cylinder without ends that rises from the origin along +y. Texture u runs around it from -x towards +z, and v
    /// downwards.
    #[derive(Copy, PartialEq)]
    pub struct Tube {
        /// Its radius.
        pub radius: f32 = 1.0 => not_negative,
        /// Its length.
        pub length: f32 = 1.0 => not_negative,
        /// How many degrees it goes around.
        pub sweep: f32 = 360.0 => is_sweep,
        /// Makes it face inwards.
        pub inverted: bool = false,
    }
}

crate::lanes! {
    /// Eight tubes.
    pub struct Tube8 { radius: f32x8, length: f32x8, sweep: Sweep8 }
}

#[inline(always)]
fn level(vector: Vec3x8) -> Vec3x8 {
    Vec3x8 { y: splat(0.0), ..vector }
}

impl Shape for Tube {
    type Wide = Tube8;
    const IS_SHEET: bool = true;

    fn wide(&self) -> Tube8 {
        Tube8 { radius: splat(self.radius), length: splat(self.length), sweep: Sweep8::new(self.sweep, self.inverted) }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Aabb::around(Vec3::unit_y() * self.length / 2.0, Vec3::new(self.radius, self.length / 2.0, self.radius)))
    }

    #[inline(always)]
    fn intersect(tubes: &Tube8, rays: &Ray8) -> f32x8 {
        first_root(level(rays.origin), level(rays.direction), tubes.radius, |t| {
            let point = rays.at(t);
            point.y.ge(0.0) & point.y.le(tubes.length) & tubes.sweep.covers(point)
        })
    }

    #[inline(always)]
    fn patch(tubes: &Tube8, points: Vec3x8) -> Patch8 {
        let outwards = normalize(level(points));
        tubes.sweep.patch(Vec3x8 { y: points.y, ..outwards * tubes.radius }, outwards)
    }

    #[inline(always)]
    fn mapping(tubes: &Tube8, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let (u, around) = tubes.sweep.progress(patch.position);
        (Vec2x8::new(u, splat(1.0) - patch.position.y / tubes.length), [around, Vec3x8::unit_y() * -tubes.length])
    }

    fn spread_point(tubes: &Tube8, random: Vec2x8) -> Option<(Vec3x8, f32x8)> {
        let area = tubes.radius * tubes.length * tubes.sweep.turns * TAU;
        Some((tubes.sweep.point(random.y, tubes.radius, tubes.length * random.x), area))
    }
}
