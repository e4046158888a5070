//! Light from one direction.

use super::{Incident8, Light, brightness};
use crate::math::{Transform, Vec3, splat3};
use crate::params::rule::direction;
use crate::simd::{Vec2x8, Vec3x8};

crate::element! {
    /// Parallel light, as from the sun.
    #[derive(Copy, PartialEq)]
    pub struct DirectionalLight {
        /// The way the light travels.
        pub direction: Vec3 = -Vec3::unit_y() => direction,
        /// What falls on a surface that faces it.
        pub irradiance: Vec3 = Vec3::one(),
    }
}

impl Light for DirectionalLight {
    type Wide = [Vec3x8; 2];

    const DISTANT: bool = true;

    fn wide(&self, transform: &Transform) -> [Vec3x8; 2] {
        [-transform.vector(self.direction).normalized(), self.irradiance].map(splat3)
    }

    #[inline(always)]
    fn illuminate(&[to_light, irradiance]: &[Vec3x8; 2], _: Vec3x8, _: Vec2x8) -> Incident8 {
        Incident8::from_afar(to_light, irradiance)
    }

    fn power(&self, radius: f32) -> f32 {
        std::f32::consts::PI * radius * radius * brightness(self.irradiance)
    }
}
