//! Flat discs and rings.

use std::f32::consts::PI;

use super::revolved::{Sweep8, is_sweep};
use super::{Patch8, Shape};
use crate::math::{Aabb, Ray8, Vec3, length, mix};
use crate::params::rule::{fraction, not_negative};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// A disc around the origin that faces +y. Texture u runs around it from -x towards +z, and v outwards.
    #[derive(Copy, PartialEq)]
    pub struct Disk {
        /// Its radius.
        pub radius: f32 = 1.0 => not_negative,
        /// The radius of a hole in its middle, as a share of that.
        pub hole: f32 = 0.0 => fraction,
        /// How many degrees it goes around.
        pub sweep: f32 = 360.0 => is_sweep,
        /// Makes it face -y.
        pub inverted: bool = false,
        /// Exchanges u and v.
        pub radial_u: bool = false,
    }
}

crate::lanes! {
    /// Eight discs.
    pub struct Disk8 { radii: [f32x8; 2], sweep: Sweep8, radial_u: Mask8 }
}

impl Disk8 {
    #[inline(always)]
    fn squares(&self) -> [f32x8; 2] {
        [self.radii[0] * self.radii[0], self.radii[1] * self.radii[1]]
    }
}

impl Shape for Disk {
    type Wide = Disk8;
    const IS_SHEET: bool = true;

    fn wide(&self) -> Disk8 {
        let (radii, sweep) =
            ([self.radius * self.hole, self.radius].map(splat), Sweep8::new(self.sweep, self.inverted));
        Disk8 { radii, sweep, radial_u: Mask8::splat(self.radial_u) }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Aabb::around(Vec3::zero(), Vec3::new(1.0, 1e-6, 1.0) * self.radius))
    }

    #[inline(always)]
    fn intersect(disks: &Disk8, rays: &Ray8) -> f32x8 {
        let t = -rays.origin.y / rays.direction.y;
        let (point, [least, most]) = (rays.at(t), disks.squares());
        let square = point.x.mul_add(point.x, point.z * point.z);
        (square.ge(least) & square.lt(most) & disks.sweep.covers(point)).select(t, splat(-1.0))
    }

    #[inline(always)]
    fn patch(disks: &Disk8, points: Vec3x8) -> Patch8 {
        disks.sweep.patch(Vec3x8 { y: splat(0.0), ..points }, Vec3x8::unit_y())
    }

    #[inline(always)]
    fn mapping(disks: &Disk8, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let (distance, width) = (length(patch.position).fast_max(splat(1e-20)), disks.radii[1] - disks.radii[0]);
        let (around, outwards) = (
            disks.sweep.progress(patch.position),
            ((distance - disks.radii[0]) / width, patch.position * (width / distance)),
        );
        let (u, v) = disks.radial_u.select((outwards, around), (around, outwards));
        (Vec2x8::new(u.0, v.0), [u.1, v.1])
    }

    fn spread_point(disks: &Disk8, random: Vec2x8) -> Option<(Vec3x8, f32x8)> {
        let [least, most] = disks.squares();
        Some((
            disks.sweep.point(random.y, mix(least, most, random.x).sqrt(), splat(0.0)),
            (most - least) * disks.sweep.turns * PI,
        ))
    }
}
