//! Light from a point.

use super::{Incident8, Light, brightness};
use crate::math::{Transform, Vec3, splat3};
use crate::params::rule::falloff;
use crate::simd::{Vec2x8, Vec3x8, splat};

crate::element! {
    /// A light that shines equally in all directions from one point.
    #[derive(Copy, PartialEq)]
    pub struct PointLight {
        /// Where it is.
        pub position: Vec3 = Vec3::zero(),
        /// Its radiant intensity: the irradiance at a distance of 1.
        pub intensity: Vec3 = Vec3::one(),
        /// The intensity is divided by a + b × distance + c × distance².
        pub falloff: Vec3 = Vec3::unit_z() => falloff,
    }
}

impl PointLight {
    /// A light that fades with the square of the distance.
    pub fn new(position: impl Into<Vec3>, intensity: impl Into<Vec3>) -> Self {
        Self { position: position.into(), intensity: intensity.into(), ..Self::default() }
    }
}

crate::lanes! {
    /// Eight point lights.
    pub struct PointLight8 { position: Vec3x8, intensity: Vec3x8, falloff: Vec3x8 }
}

impl Light for PointLight {
    type Wide = PointLight8;

    fn wide(&self, transform: &Transform) -> PointLight8 {
        let position = splat3(transform.point(self.position));
        PointLight8 { position, intensity: splat3(self.intensity), falloff: splat3(self.falloff) }
    }

    #[inline(always)]
    fn illuminate(lights: &PointLight8, points: Vec3x8, _: Vec2x8) -> Incident8 {
        let way = Incident8::from_point(lights.position, points);
        let divisor = lights.falloff.z.mul_add(way.distance, lights.falloff.y).mul_add(way.distance, lights.falloff.x);
        Incident8 { light: lights.intensity * (splat(1.0) / divisor), ..way }
    }

    fn power(&self, radius: f32) -> f32 {
        let divisor = self.falloff.dot(Vec3::new(1.0, radius, radius * radius));
        4.0 * std::f32::consts::PI * radius * radius * brightness(self.intensity) / divisor
    }
}
