//! Sums of Perlin's noise over several octaves (Ebert et al., "Texturing and Modeling", 2002).

use super::noise::gradient_noise;
use super::{Space, Texture};
use crate::math::{Surface8, Vec3, gather3, log2, mix, sin_cos_turns};
use crate::params::rule::require;
use crate::simd::{Compare, Mask8, Vec3x8, clamp, f32x8, i32x8, per_lane, splat, to_float, to_index};

/// From Perlin's "Improving Noise", 2002.
const PERMUTATION: [u8; 256] = [
    151, 160, 137, 91, 90, 15, 131, 13, 201, 95, 96, 53, 194, 233, 7, 225, 140, 36, 103, 30, 69, 142, 8, 99, 37, 240,
    21, 10, 23, 190, 6, 148, 247, 120, 234, 75, 0, 26, 197, 62, 94, 252, 219, 203, 117, 35, 11, 32, 57, 177, 33, 88,
    237, 149, 56, 87, 174, 20, 125, 136, 171, 168, 68, 175, 74, 165, 71, 134, 139, 48, 27, 166, 77, 146, 158, 231, 83,
    111, 229, 122, 60, 211, 133, 230, 220, 105, 92, 41, 55, 46, 245, 40, 244, 102, 143, 54, 65, 25, 63, 161, 1, 216,
    80, 73, 209, 76, 132, 187, 208, 89, 18, 169, 200, 196, 135, 130, 116, 188, 159, 86, 164, 100, 109, 198, 173, 186,
    3, 64, 52, 217, 226, 250, 124, 123, 5, 202, 38, 147, 118, 126, 255, 82, 85, 212, 207, 206, 59, 227, 47, 16, 58, 17,
    182, 189, 28, 42, 223, 183, 170, 213, 119, 248, 152, 2, 44, 154, 163, 70, 221, 153, 101, 155, 167, 43, 172, 9, 129,
    22, 39, 253, 19, 98, 108, 110, 79, 113, 224, 232, 178, 185, 112, 104, 218, 246, 97, 228, 251, 34, 242, 193, 238,
    210, 144, 12, 191, 179, 162, 241, 81, 51, 145, 235, 249, 14, 239, 107, 49, 192, 214, 31, 181, 199, 106, 157, 184,
    84, 204, 176, 115, 121, 50, 45, 127, 4, 150, 254, 138, 236, 205, 93, 222, 114, 67, 29, 24, 72, 243, 141, 128, 195,
    78, 66, 215, 61, 156, 180,
];

/// The directions to the twelve edges of a cube, four of them twice, by axis.
const GRADIENTS: [[[f32; 8]; 2]; 3] = [
    [[1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0], [0.0, 0.0, 0.0, 0.0, 1.0, -1.0, 0.0, 0.0]],
    [[1.0, 1.0, -1.0, -1.0, 0.0, 0.0, 0.0, 0.0], [1.0, -1.0, 1.0, -1.0, 1.0, 1.0, 1.0, -1.0]],
    [[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, -1.0, -1.0], [1.0, 1.0, -1.0, -1.0, 0.0, 0.0, -1.0, -1.0]],
];

/// Noise that repeats only after 256 cells.
pub(super) fn noise(point: Vec3x8) -> f32x8 {
    let shuffle =
        |numbers: i32x8| i32x8::new(per_lane(|lane| PERMUTATION[numbers.as_array_ref()[lane] as usize % 256].into()));
    gradient_noise(point, &GRADIENTS, |[x, y, z]| shuffle(shuffle(shuffle(x) + y) + z))
}

crate::choice! {
    /// What is made of the octaves.
    pub enum Grain {
        /// Their sum, which lies around 0: fractional Brownian motion.
        Clouds = "clouds",
        /// The sum of their absolute values.
        Turbulence = "turbulence",
        /// Waves around 0, whose height varies from place to place.
        Waves = "waves",
        /// Grey and blue layers along y, which the sum bends.
        Marble = "marble",
    }
}

crate::element! {
    /// Noise with detail at many sizes. Detail that is finer than a ray's cone is left out.
    pub struct Fractal {
        /// What is made of the octaves.
        pub grain: Grain = Grain::Clouds,
        /// How many there are. Each is about half the size of the last.
        pub octaves: u32 = 8 => |count: &u32| require(*count <= 32, "a number within the limit of 32"),
        /// Each one's strength over that of the last.
        pub gain: f32 = 0.5,
        /// The first one's features per unit of length.
        pub scale: f32 = 1.0,
        /// How far marble's layers are bent.
        pub variation: f32 = 0.2,
        /// The coordinates that it is laid out in.
        pub space: Space = Space::Local,
    }
}

impl Fractal {
    fn sum(&self, (mut point, width): (Vec3x8, f32x8), octaves: u32, on: Mask8) -> f32x8 {
        let (is_turbulent, visible) = (self.grain == Grain::Turbulence, -log2(width.fast_max(splat(1e-20))) - 1.0);
        // The mean of an octave stands in for it.
        let (mean, mut sum, mut strength) = (splat(if is_turbulent { 0.2 } else { 0.0 }), splat(0.0), 1.0);
        for octave in 0..octaves {
            let share = on.keep(clamp((visible - (octave as f32 + 0.3)) * 2.5, 0.0, 1.0));
            let own = if share.gt(0.0).any() { noise(point) } else { mean };
            sum += mix(mean, if is_turbulent { own.abs() } else { own }, share) * strength;
            (point, strength) = (point * splat(1.99), strength * self.gain);
        }
        sum
    }
}

/// The colour at a share of the way through a layer of marble, along a chain of Bézier curves.
fn marble(share: f32x8) -> Vec3x8 {
    let [pale, grey, warm, vein] =
        [[0.87, 0.87, 0.9], [0.75; 3], [0.9, 0.885, 0.87], [0.3, 0.3, 0.495]].map(Vec3::from);
    let (colors, first) = ([pale, pale, pale, grey, warm, pale, pale, vein, pale], to_index(share * 6.0, 5));
    let mut points = [0, 1, 2, 3].map(|step| gather3(|lane| colors[first.as_array_ref()[lane] as usize + step]));
    for at in [0, 1, 2, 0, 1, 0] {
        points[at] += (points[at + 1] - points[at]) * (share * 6.0 - to_float(first));
    }
    points[0]
}

impl Texture for Fractal {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        // The samples of a pixel resolve more than one of them does.
        let (point, width) = on.keep((self.space.point(surface), surface.arrival.footprint * 0.25));
        let sum = |scale: f32, octaves| self.sum((point * splat(scale), width * scale.abs()), octaves, on);
        let own = sum(self.scale, self.octaves);
        match self.grain {
            Grain::Clouds | Grain::Turbulence => Vec3x8::broadcast(own),
            Grain::Waves => Vec3x8::broadcast(own * sum(self.scale * 0.1, self.octaves / 2).abs()),
            Grain::Marble => {
                let angle = own.mul_add(splat(self.variation), point.y * self.scale);
                marble(sin_cos_turns(angle / std::f32::consts::TAU).0 * 0.5 + 0.5)
            }
        }
    }
}
