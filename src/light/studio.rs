//! A photographer's studio.

use std::sync::LazyLock;

use super::Environment;
use super::rig::{Panel, Rig};
use crate::math::mix;
use crate::params::rule::not_negative;
use crate::simd::{Vec2x8, Vec3x8, clamp, f32x8, splat};

crate::element! {
    /// Soft boxes in a grey room, for a camera that looks along -z. It sees only a pale backdrop. A transform turns it.
    #[derive(Copy, PartialEq)]
    pub struct Studio {
        /// At 1, a white surface that faces the key light is about white.
        pub strength: f32 = 1.0 => not_negative,
    }
}

const PAPER: f32 = 1.3;

/// The backdrop's paper hangs behind the model, where glass and grazing reflections show it. The rest of the room darkens
/// towards its floor.
fn room(directions: Vec3x8) -> Vec3x8 {
    let ahead = clamp((-directions.z - 0.35) * (1.0 / 0.42), 0.0, 1.0);
    let share = ahead * ahead * (splat(3.0) - ahead * 2.0);
    Vec3x8::broadcast(mix(directions.y.mul_add(splat(0.11), splat(0.22)), splat(PAPER), share))
}

static RIG: LazyLock<Rig> = LazyLock::new(|| {
    let key = Panel { direction: [-0.62, 0.56, 0.55], reach: [0.42, 0.32], radiance: [6.2; 3] };
    let fill = Panel { direction: [0.8, -0.02, 0.6], reach: [0.17, 0.6], radiance: [1.8; 3] };
    let rim = Panel { direction: [0.3, 0.93, -0.15], reach: [0.55, 0.12], radiance: [2.5; 3] };
    Rig::new(room, &[key, fill, rim])
});

impl Environment for Studio {
    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        self.radiance_and_density(directions).0
    }

    fn backdrop(&self, _: Vec3x8) -> Vec3x8 {
        Vec3x8::broadcast(splat(PAPER * self.strength))
    }

    fn mean(&self) -> f32 {
        RIG.mean * self.strength
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        Some(RIG.sample(random))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        self.radiance_and_density(directions).1
    }

    fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        let (radiance, pdf) = RIG.radiance_and_density(directions);
        (radiance * splat(self.strength), pdf)
    }
}
