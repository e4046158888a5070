//! A plain sky.

use super::{Environment, brightness};
use crate::math::{Vec3, splat3};
use crate::params::rule::not_negative;
use crate::simd::Vec3x8;

crate::element! {
    /// An environment that changes evenly with height.
    #[derive(Copy, PartialEq)]
    pub struct Sky {
        /// The radiance straight up.
        pub top: Vec3 = Vec3::new(0.5, 0.7, 1.0) => not_negative,
        /// The radiance straight down.
        pub bottom: Vec3 = Vec3::one() => not_negative,
    }
}

impl Environment for Sky {
    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        splat3((self.top + self.bottom) / 2.0) + splat3((self.top - self.bottom) / 2.0) * directions.y
    }

    fn mean(&self) -> f32 {
        brightness(self.top + self.bottom) / 2.0
    }
}
