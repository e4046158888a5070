//! A fair day out of doors.

use std::sync::LazyLock;

use super::rig::{Panel, Rig, rigged};
use crate::math::{Vec3, splat3};
use crate::params::rule::not_negative;
use crate::simd::{Vec3x8, clamp, splat};

crate::element! {
    /// A blue sky over pale ground, with the sun 45 degrees up, between -x and +z. A transform turns it.
    #[derive(Copy, PartialEq)]
    pub struct Daylight {
        /// At 1, a white surface that faces the sun is about white.
        pub strength: f32 = 1.0 => not_negative,
    }
}

fn sky_and_ground(directions: Vec3x8) -> Vec3x8 {
    let [zenith, horizon, ground] =
        [[0.14, 0.26, 0.56], [0.62, 0.68, 0.76], [0.36, 0.34, 0.31]].map(|own| splat3(Vec3::from(own)));
    let (height, depth) = (clamp(directions.y, 0.0, 1.0), clamp(directions.y * -8.0, 0.0, 1.0));
    let haze = (splat(1.0) - height) * (splat(1.0) - height) * (splat(1.0) - height);
    let sky = zenith + (horizon - zenith) * haze;
    sky + (ground - sky) * (depth * (splat(2.0) - depth))
}

/// The sun is 3 degrees wide, as through thin haze, which softens the edges of shadows.
static RIG: LazyLock<Rig> = LazyLock::new(|| {
    let sun =
        Panel { direction: [-0.5, 0.707, 0.5], reach: [0.027; 2], radiance: [1400.0, 1260.0, 1000.0], roundness: 1.0 };
    Rig::new(sky_and_ground, &[sun])
});

/// A camera that looks down at a model would see only flat ground, so it sees the horizon's haze there.
fn sky_and_haze(directions: Vec3x8) -> Vec3x8 {
    RIG.radiance_and_density(Vec3x8 { y: directions.y.fast_max(splat(0.0)), ..directions }).0
}

rigged!(Daylight, RIG, sky_and_haze);
