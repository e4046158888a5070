//! The parallel projection.

use super::Camera;
use crate::math::{Ray8, Vec3, splat3};
use crate::params::rule::positive;
use crate::simd::{Vec2x8, Vec3x8, splat};

crate::element! {
    /// A camera whose rays are parallel.
    #[derive(Copy, PartialEq)]
    pub struct Orthographic {
        /// How much of the scene it sees from bottom to top.
        pub height: f32 = 2.0 => positive,
    }
}

impl Camera for Orthographic {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        for (ray, film) in rays.iter_mut().zip(film) {
            *ray =
                Ray8::new(Vec3x8::new(film.x, film.y, splat(0.0)) * splat(self.height / 2.0), splat3(-Vec3::unit_z()));
        }
    }
}
