//! Parts of spheres.

use std::f32::consts::{PI, TAU};

use super::globe::latitude_longitude;
use super::revolved::{Sweep8, first_root, is_sweep};
use super::{Patch8, Shape};
use crate::math::{Aabb, Ray8, Vec3, mix, normalize};
use crate::params::rule::{not_negative, require};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// An open part of a sphere around the origin. Texture u runs around it from -x towards +z, and v downwards.
    #[derive(Copy, PartialEq)]
    pub struct Dome {
        /// Its radius.
        pub radius: f32 = 1.0 => not_negative,
        /// The heights that it lies between, as shares of the radius.
        pub heights: [f32; 2] = [0.0, 1.0]
            => |&[low, high]: &[f32; 2]| require(-1.0 <= low && low < high && high <= 1.0, "two rising numbers from -1 to 1"),
        /// How many degrees it goes around.
        pub sweep: f32 = 360.0 => is_sweep,
        /// Makes it face inwards.
        pub inverted: bool = false,
    }
}

crate::lanes! {
    /// Eight domes.
    pub struct Dome8 {
        radius: f32x8,
        heights: [f32x8; 2],
        /// A whole sphere's v at those heights.
        latitudes: [f32x8; 2],
        sweep: Sweep8,
    }
}

impl Shape for Dome {
    type Wide = Dome8;
    const IS_SHEET: bool = true;

    fn wide(&self) -> Dome8 {
        let (heights, latitudes) = (self.heights.map(splat), self.heights.map(|height| splat(height.acos() / PI)));
        Dome8 { radius: splat(self.radius), heights, latitudes, sweep: Sweep8::new(self.sweep, self.inverted) }
    }

    fn bounds(&self) -> Option<Aabb> {
        let corner = |side: f32, height: f32| Vec3::new(side, height, side) * self.radius;
        Some(Aabb { min: corner(-1.0, self.heights[0]), max: corner(1.0, self.heights[1]) })
    }

    #[inline(always)]
    fn intersect(domes: &Dome8, rays: &Ray8) -> f32x8 {
        // Rounding must not open a pole.
        let [low, high] = domes.heights.map(|height| height.abs().ge(1.0).select(height * 2.0, height) * domes.radius);
        first_root(rays.origin, rays.direction, domes.radius, |t| {
            let point = rays.at(t);
            point.y.ge(low) & point.y.le(high) & domes.sweep.covers(point)
        })
    }

    #[inline(always)]
    fn patch(domes: &Dome8, points: Vec3x8) -> Patch8 {
        domes.sweep.patch(normalize(points) * domes.radius, normalize(points))
    }

    #[inline(always)]
    fn mapping(domes: &Dome8, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let ((uv, [east, south]), [bottom, top]) =
            (latitude_longitude(patch.position / domes.radius, domes.radius), domes.latitudes);
        (
            Vec2x8::new(uv.x / domes.sweep.turns, (uv.y - top) / (bottom - top)),
            [east * domes.sweep.turns, south * (bottom - top)],
        )
    }

    fn spread_point(domes: &Dome8, random: Vec2x8) -> Option<(Vec3x8, f32x8)> {
        let ([low, high], radius) = (domes.heights, domes.radius);
        let height = mix(low, high, random.x);
        let point = domes.sweep.point(random.y, height.mul_neg_add(height, splat(1.0)).abs().sqrt(), height);
        Some((point * radius, (high - low) * radius * radius * domes.sweep.turns * TAU))
    }
}
