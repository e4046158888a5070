//! A point light that shines in a cone.

use super::point::PointLight8;
use super::{Incident8, Light, PointLight};
use crate::math::{Transform, Vec3, dot, pow, splat3};
use crate::params::rule::{direction, falloff, not_negative};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// A point light that shines in a cone.
    #[derive(Copy, PartialEq)]
    pub struct SpotLight {
        /// Where it is.
        pub position: Vec3 = Vec3::zero(),
        /// The cone's axis.
        pub direction: Vec3 = -Vec3::unit_z() => direction,
        /// Its radiant intensity inside the inner angle.
        pub intensity: Vec3 = Vec3::one(),
        /// The intensity is divided by a + b × distance + c × distance².
        pub falloff: Vec3 = Vec3::unit_z() => falloff,
        /// Degrees off the axis up to which it shines fully.
        pub inner_angle: f32 = 20.0 => not_negative,
        /// Degrees off the axis beyond which it is dark.
        pub outer_angle: f32 = 30.0 => not_negative,
        /// Between the two it fades with this power of the way from one cosine to the other.
        pub edge_power: f32 = 2.0 => not_negative,
    }
}

impl SpotLight {
    fn bulb(&self) -> PointLight {
        PointLight { position: self.position, intensity: self.intensity, falloff: self.falloff }
    }
}

fn cosine(degrees: f32) -> f32 {
    degrees.min(180.0).to_radians().cos()
}

crate::lanes! {
    /// Eight spot lights.
    pub struct SpotLight8 { bulb: PointLight8, backwards: Vec3x8, outer: f32x8, edge_rate: f32x8, edge_power: f32x8 }
}

impl Light for SpotLight {
    type Wide = SpotLight8;

    fn wide(&self, transform: &Transform) -> SpotLight8 {
        SpotLight8 {
            bulb: self.bulb().wide(transform),
            backwards: splat3(-transform.vector(self.direction).normalized()),
            outer: splat(cosine(self.outer_angle)),
            edge_rate: splat(1.0 / (cosine(self.inner_angle) - cosine(self.outer_angle)).max(1e-20)),
            edge_power: splat(self.edge_power),
        }
    }

    #[inline(always)]
    fn illuminate(spots: &SpotLight8, points: Vec3x8, random: Vec2x8) -> Incident8 {
        let bare = PointLight::illuminate(&spots.bulb, points, random);
        let inwards = (dot(bare.direction, spots.backwards) - spots.outer) * spots.edge_rate;
        Incident8 {
            light: bare.light * inwards.gt(0.0).keep(pow(inwards.fast_min(splat(1.0)), spots.edge_power)),
            ..bare
        }
    }

    fn power(&self, radius: f32) -> f32 {
        self.bulb().power(radius) * (1.0 - cosine(self.outer_angle)) / 2.0
    }
}
