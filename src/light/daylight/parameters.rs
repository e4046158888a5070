//! What scenes and programs set.

use std::sync::Arc;

use super::model::{Air, SunAndSky};
use crate::light::Environment;
use crate::math::Vec3;
use crate::params::rule::{direction, fraction, not_negative, opening_angle, require};
use crate::simd::{Vec2x8, Vec3x8, f32x8};

crate::element! {
    /// The sun in a clear sky, after Hosek and Wilkie, with +y up. Once the sun has set it is black. A transform turns it.
    #[derive(Copy, PartialEq)]
    pub struct Daylight {
        /// At 1, radiance is in W / (m² sr nm). At the default, a white surface that faces a high sun is about white.
        pub strength: f32 = 2.2 => not_negative,
        /// The way to the sun.
        pub sun: Vec3 = Vec3::new(-0.5, 0.707, 0.5) => direction,
        /// Haze, from 1, none, through 3, a clear day, to 10.
        pub turbidity: f32 = 3.0 => |own: &f32| require((1.0..=10.0).contains(own), "a value from 1 to 10"),
        /// The share of light that the ground returns, which brightens the sky.
        pub ground_albedo: Vec3 = Vec3::broadcast(0.3) => fraction,
        /// Whether that ground lights the scene from below, while the camera sees haze there. If not, both are black.
        pub ground: bool = true,
        /// How many degrees wide the sun is. A wider one gives as much light, and softer shadows.
        pub sun_size: f32 = Self::SUN_SIZE => opening_angle,
        /// Multiplies the sun's light.
        pub sun_strength: f32 = 1.0 => not_negative,
        /// Multiplies the sky's.
        pub sky_strength: f32 = 1.0 => not_negative,
    }
}

impl Daylight {
    /// How many degrees wide the real sun is.
    pub const SUN_SIZE: f32 = 0.5358;

    fn model(&self) -> SunAndSky {
        let air = Air { sun: self.sun.normalized(), turbidity: self.turbidity, albedo: self.ground_albedo };
        let strengths = [self.sun_strength, self.sky_strength].map(|own| own * self.strength);
        SunAndSky::new(&air, strengths, [self.sun_size, Self::SUN_SIZE], self.ground)
    }
}

/// Each of these works the model out anew. Renders ask the [`prepared`](Environment::prepared) one.
impl Environment for Daylight {
    fn prepared(&self) -> Option<Arc<dyn Environment>> {
        Some(Arc::new(self.model()))
    }

    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        self.model().radiance(directions)
    }

    fn backdrop(&self, directions: Vec3x8) -> Vec3x8 {
        self.model().backdrop(directions)
    }

    fn mean(&self) -> f32 {
        self.model().mean()
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        self.model().sample(random)
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        self.model().density(directions)
    }
}
