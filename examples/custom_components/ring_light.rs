//! A light.

use raypack::light::{Incident8, Light, brightness};
use raypack::math::{Transform, Transform8, Vec3, sin_cos_turns, splat3};
use raypack::simd::{Vec2x8, Vec3x8, splat};

raypack::element! {
    /// A thin luminous circle of radius 1 around the y axis.
    pub struct RingLight {
        /// The radiant intensity of the whole ring.
        pub intensity: Vec3 = Vec3::one(),
    }
}

impl Light for RingLight {
    type Wide = (Transform8, Vec3x8);
    const EXTENDED: bool = true;

    fn wide(&self, transform: &Transform) -> Self::Wide {
        (transform.wide(), splat3(self.intensity))
    }

    fn illuminate((transform, intensity): &Self::Wide, points: Vec3x8, random: Vec2x8) -> Incident8 {
        let (sin, cos) = sin_cos_turns(random.x);
        let way = Incident8::from_point(transform.point(Vec3x8::new(cos, splat(0.0), sin)), points);
        Incident8 { light: *intensity / (way.distance * way.distance), ..way }
    }

    fn power(&self, _: f32) -> f32 {
        4.0 * std::f32::consts::PI * brightness(self.intensity)
    }
}
