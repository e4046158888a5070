//! Interference in a thin film (Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of
//! Varying Iridescence", 2017), in the form that glTF specifies.

use std::f32::consts::TAU;

use crate::material::optics::{far_cosine, head_on, schlick};
use crate::math::{Vec3, exp, mix, sin_cos_turns, splat3, to_axes};
use crate::simd::{Compare, Vec3x8, clamp, f32x8, splat};

/// The colour-matching functions as Gaussians over the wave number in 1/nm: each one's column of the matrix from XYZ to
/// RGB, its integral, its mean and its variance. X has two.
const OBSERVER: [([f32; 3], f32, f32, f32); 4] = [
    ([3.240_454, -0.969_266, 0.055_643], 0.846_59, 1.681e-3, 4.3278e-9),
    ([3.240_454, -0.969_266, 0.055_643], 0.153_87, 2.2399e-3, 4.5282e-9),
    ([-1.537_139, 1.876_011, -0.204_026], 1.000_22, 1.7953e-3, 9.3046e-9),
    ([-0.498_531, 0.041_556, 1.057_225], 1.001_12, 2.2084e-3, 6.6121e-9),
];

/// The colour of the cosine of the phase between two waves, one of which has gone `path` nanometres further.
fn fringe(path: f32x8) -> Vec3x8 {
    OBSERVER.iter().fold(Vec3x8::zero(), |sum, &(color, area, mean, variance)| {
        let response = sin_cos_turns(path * mean).1 * exp(path * path * (-TAU * TAU * variance));
        sum + splat3(Vec3::from(color) * area) * response
    })
}

/// A film in air, seen at one angle.
pub(super) struct Film8 {
    ior: f32x8,
    /// The cosine within it, and what its top reflects.
    inner_cosine: f32x8,
    top: f32x8,
    /// For light that has been to its bottom once, and twice.
    fringes: [Vec3x8; 2],
}

impl Film8 {
    /// `thickness` is in nanometres.
    pub fn new(ior: f32x8, thickness: f32x8, cosine: f32x8) -> Self {
        // A film of no thickness is no film.
        let ior = mix(splat(1.0), ior, clamp(thickness * (1.0 / 0.03), 0.0, 1.0));
        let inner_cosine = far_cosine(cosine, splat(1.0) / ior);
        let path = ior * thickness * inner_cosine * 2.0;
        Self { ior, inner_cosine, top: schlick(head_on(ior), cosine), fringes: [fringe(path), fringe(path * 2.0)] }
    }

    /// What it reflects on a base that would itself reflect `bare` head on.
    pub fn over(&self, bare: Vec3x8) -> Vec3x8 {
        let (one, fringes) = (splat(1.0), self.fringes.map(to_axes));
        let channel = |channel: usize| {
            let amplitude = clamp(to_axes(bare)[channel], 0.0, 0.9999).sqrt();
            let base_ior = (one + amplitude) / (one - amplitude);
            let (bottom, passed) = (schlick(head_on(base_ior / self.ior), self.inner_cosine), one - self.top);
            let round_trip = clamp(self.top * bottom, 0.0, 0.9999);
            let returned = passed * passed * bottom / (one - round_trip);
            // Each reflection at a lower index turns the wave over.
            let echo = (self.ior.gt(1.0) ^ base_ior.lt(self.ior)).select(-round_trip.sqrt(), round_trip.sqrt());
            let interference = echo * (fringes[0][channel] + echo * fringes[1][channel]);
            clamp(self.top + returned + (returned - passed) * interference * 2.0, 0.0, 1.0)
        };
        Vec3x8::new(channel(0), channel(1), channel(2))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::lane3;

    fn on_glass(ior: f32, thickness: f32) -> Vec3 {
        lane3(&Film8::new(splat(ior), splat(thickness), splat(1.0)).over(Vec3x8::broadcast(splat(0.04))), 0)
    }

    #[test]
    fn films_on_glass_reflect_as_the_textbooks_say() {
        // A quarter of a green wave at the root of the index cancels the reflection, and half a wave restores it.
        let root = 1.5_f32.sqrt();
        assert!(on_glass(root, 545.0 / 4.0 / root).y < 0.002);
        assert!((on_glass(root, 545.0 / 2.0 / root).y - 0.04).abs() < 0.003);
        // A quarter wave of index 2 reflects ((1.5 - 4) / (1.5 + 4))².
        assert!((on_glass(2.0, 545.0 / 8.0).y - 0.2066).abs() < 0.01);
        // A thick film has no fringes, and its two faces add up as a pane's do.
        assert!((on_glass(2.0, 1e5) - Vec3::broadcast(0.127_27)).mag() < 1e-3);
        assert!((on_glass(2.0, 0.0) - Vec3::broadcast(0.04)).mag() < 1e-3);
    }
}
