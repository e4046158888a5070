//! The pinhole camera.

use super::Camera;
use crate::math::{Ray8, Vec2};
use crate::params::rule::{opening_angle, positive};
use crate::simd::{Lanes, Vec2x8, Vec3x8, splat};

crate::element! {
    /// A perspective camera.
    #[derive(Copy, PartialEq)]
    pub struct Perspective {
        /// The full vertical angle of view, in degrees.
        pub fov: f32 = 40.0 => opening_angle,
        /// Slides the picture right and up, in halves of its height.
        pub shift: Vec2 = Vec2::zero(),
        /// A pixel's width divided by its height.
        pub pixel_aspect: f32 = 1.0 => positive,
    }
}

impl Perspective {
    /// With a vertical angle of view in degrees.
    pub fn new(fov: f32) -> Self {
        Self { fov, ..Self::default() }
    }

    /// With a horizontal angle of view in degrees, for a picture of `[width, height]`.
    pub fn horizontal(fov: f32, [width, height]: [u32; 2]) -> Self {
        Self::of_half_height((f64::from(fov) / 2.0).to_radians().tan() * f64::from(height) / f64::from(width))
    }

    /// Sees `half_height` up and down at a distance of 1.
    pub fn of_half_height(half_height: f64) -> Self {
        Self::new((2.0 * half_height.atan()).to_degrees() as f32)
    }

    /// How far up it sees at a distance of 1.
    pub fn half_height(&self) -> f32 {
        (f64::from(self.fov) / 2.0).to_radians().tan() as f32
    }
}

impl Camera for Perspective {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        let depth = splat(-1.0 / self.half_height());
        for (ray, film) in rays.iter_mut().zip(film) {
            *ray = Ray8::new(
                Vec3x8::ZERO,
                Vec3x8::new(film.x * self.pixel_aspect + self.shift.x, film.y + self.shift.y, depth),
            );
        }
    }
}
