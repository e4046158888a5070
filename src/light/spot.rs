//! A point light that shines in a cone.

use super::point::PointLight8;
use super::{Incident8, Light, PointLight};
use crate::math::{Transform, Vec3, dot, pow, splat3};
use crate::params::rule::{direction, falloff, not_negative};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};

crate::choice! {
    /// What a spot light's fading goes by, between its two angles.
    pub enum SpotEdge {
        /// The way from one cosine to the other.
        Cosine = "cosine",
        /// The way from one angle to the other.
        Angle = "angle",
        /// A smooth step from one cosine to the other.
        Smooth = "smooth",
    }
}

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
        /// What its fading between the two goes by.
        pub edge: SpotEdge = SpotEdge::Cosine,
        /// It fades with this power of that.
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
    pub struct SpotLight8 { bulb: PointLight8, backwards: Vec3x8, outer: f32x8, edge_rate: f32x8, edge_power: f32x8, by_angle: Mask8, is_smooth: Mask8 }
}

impl Light for SpotLight {
    type Wide = SpotLight8;

    fn wide(&self, transform: &Transform) -> SpotLight8 {
        let by_angle = self.edge == SpotEdge::Angle;
        // Both measures grow towards the axis.
        let [inner, outer] =
            [self.inner_angle, self.outer_angle].map(|own| if by_angle { -own.to_radians() } else { cosine(own) });
        SpotLight8 {
            by_angle: Mask8::splat(by_angle),
            is_smooth: Mask8::splat(self.edge == SpotEdge::Smooth),
            bulb: self.bulb().wide(transform),
            backwards: splat3(-transform.vector(self.direction).normalized()),
            outer: splat(outer),
            edge_rate: splat(1.0 / (inner - outer).max(1e-20)),
            edge_power: splat(self.edge_power),
        }
    }

    #[inline(always)]
    fn illuminate(spots: &SpotLight8, points: Vec3x8, random: Vec2x8) -> Incident8 {
        let bare = PointLight::illuminate(&spots.bulb, points, random);
        let mut measure = dot(bare.direction, spots.backwards);
        if spots.by_angle.any() {
            measure = spots.by_angle.select(-clamp(measure, -1.0, 1.0).acos(), measure);
        }
        let inwards = ((measure - spots.outer) * spots.edge_rate).fast_min(splat(1.0));
        let share = spots.is_smooth.select(inwards * inwards * (splat(3.0) - inwards * 2.0), inwards);
        Incident8 { light: bare.light * inwards.gt(0.0).keep(pow(share, spots.edge_power)), ..bare }
    }

    fn power(&self, radius: f32) -> f32 {
        self.bulb().power(radius) * (1.0 - cosine(self.outer_angle)) / 2.0
    }
}
