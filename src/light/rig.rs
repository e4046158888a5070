//! Environments that are worked out and not looked up: a smooth dome with a few bright panels in it.

use std::f32::consts::PI;

use crate::math::{Transform, Vec2, Vec3, dot, normalize, splat3};
use crate::sampling::{Sampler8, uniform_cone};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Vec2x8, Vec3x8, clamp, f32x8, splat, u32x8};

/// The share of the samples that go evenly to all directions, for integrators that find the dome no other way.
const DOME_CHANCE: f32 = 0.125;

/// A light at a distance of 1 that faces the middle.
pub(super) struct Panel {
    pub direction: [f32; 3],
    /// Half its width and height.
    pub reach: [f32; 2],
    pub radiance: [f32; 3],
}

struct Placed {
    /// Right and up, each as long as the panel reaches, and towards it.
    axes: [Vec3; 3],
    /// The same, over their squared lengths.
    inverse: [Vec3; 3],
    radiance: Vec3,
    chance: f32,
    area: f32,
}

pub(super) struct Rig {
    dome: fn(Vec3x8) -> Vec3x8,
    panels: Vec<Placed>,
    /// The mean brightness.
    pub mean: f32,
}

impl Rig {
    pub fn new(dome: fn(Vec3x8) -> Vec3x8, panels: &[Panel]) -> Self {
        let power = |panel: &Panel| panel.reach[0] * panel.reach[1] * super::brightness(panel.radiance.into());
        let total: f32 = panels.iter().map(power).sum();
        let place = |panel: &Panel| {
            let ([right, up, back], reach) =
                (Transform::looking_at(Vec3::zero(), panel.direction).linear.cols, Vec2::from(panel.reach));
            let axes = [right * reach.x, up * reach.y, -back];
            Placed {
                axes,
                inverse: axes.map(|axis| axis / axis.mag_sq()),
                radiance: panel.radiance.into(),
                chance: (1.0 - DOME_CHANCE) * power(panel) / total,
                area: 4.0 * reach.x * reach.y,
            }
        };
        let rig = Self { dome, panels: panels.iter().map(place).collect(), mean: 0.0 };
        let sample = |packet: u32| {
            let random = Sampler8::new(0, u32x8::ZERO, LANE_NUMBERS + u32x8::splat(8 * packet)).pair(0);
            let (radiance, pdf) = rig.radiance_and_density(rig.sample(random));
            (dot(radiance, Vec3x8::one()) / pdf).reduce_add()
        };
        Self { mean: (0..64).map(sample).sum::<f32>() / (3.0 * 512.0 * 4.0 * PI), ..rig }
    }

    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        let within = |start: f32, width: f32| clamp((random.x - start) * (1.0 / width), 0.0, 1.0);
        let (mut direction, mut start) =
            (uniform_cone(Vec2x8::new(within(0.0, DOME_CHANCE), random.y), splat(2.0)), DOME_CHANCE);
        for Placed { axes: [right, up, out], chance, .. } in &self.panels {
            let [x, y] = [within(start, *chance), random.y].map(|share| share.mul_sub(splat(1.9998), splat(0.9999)));
            direction.assign_where(random.x.ge(start), &(splat3(*out) + splat3(*right) * x + splat3(*up) * y));
            start += chance;
        }
        normalize(direction)
    }

    #[inline]
    pub fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        let (mut radiance, mut pdf) = ((self.dome)(directions), splat(DOME_CHANCE / (4.0 * PI)));
        for panel in &self.panels {
            let [right, up, out] = panel.inverse.map(|axis| dot(splat3(axis), directions));
            let is_on = right.abs().fast_max(up.abs()).lt(out);
            if is_on.none() {
                continue;
            }
            let distance = splat(1.0) / out;
            let [x, y] = [right, up].map(|own| own * own * distance * distance);
            // It fades over its outer part, as the cloth of a soft box does.
            let outwards = x.fast_max(y);
            radiance += is_on.keep(splat3(panel.radiance) * clamp((splat(1.0) - outwards) * 3.0, 0.0, 1.0));
            pdf += is_on.keep(distance * distance * distance * (panel.chance / panel.area));
        }
        (radiance, pdf)
    }
}
