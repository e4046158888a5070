//! Owen-scrambled Sobol points, after Burley, "Practical Hash-based Owen Scrambling" (2020).
//!
//! Every pair of dimensions is the first two Sobol dimensions, shuffled and scrambled by its own seed. The lanes here
//! are eight different pixels or samples, which the scalar `sobol_burley` crate cannot vectorise over.

use crate::simd::{Vec2x8, f32x8, reverse_bits, to_float, u32x8};

crate::lanes! {
    /// The source of all random numbers for eight samples. A value depends only on seed, pixel, sample and dimension.
    pub struct Sampler8 {
        pixel: u32x8,
        reversed_index: u32x8,
    }
}

/// Mixes the bits of each lane thoroughly.
#[inline(always)]
pub fn hash(mut bits: u32x8) -> u32x8 {
    bits = (bits ^ bits >> 16_u32) * u32x8::splat(0x21f0_aaad);
    bits = (bits ^ bits >> 15_u32) * u32x8::splat(0x735a_2d97);
    bits ^ bits >> 15_u32
}

/// The top 24 bits as a number in `0..1`.
#[inline(always)]
pub fn unit_float(bits: u32x8) -> f32x8 {
    to_float(bits >> 8_u32) * (1.0 / 16_777_216.0)
}

/// A third number in `0..1` that is unrelated to the two given, for a choice that they must not bias.
#[inline(always)]
pub fn derive(random: Vec2x8) -> f32x8 {
    unit_float(hash(hash(bytemuck::cast(random.x)) ^ bytemuck::cast::<_, u32x8>(random.y)))
}

/// A random permutation in which each bit depends only on those below it: Owen's scrambling, on reversed bits.
#[inline(always)]
fn scramble(mut bits: u32x8, seed: u32x8) -> u32x8 {
    bits ^= bits * u32x8::splat(0x3d20_adea);
    bits = (bits + seed) * (seed >> 16_u32 | u32x8::splat(1));
    bits ^= bits * u32x8::splat(0x0552_6c56);
    bits ^ (bits * u32x8::splat(0x53a2_2864))
}

/// Sobol's second dimension, with its bits reversed. Its matrix is Pascal's triangle modulo 2.
#[inline(always)]
fn second_dimension(mut index: u32x8) -> u32x8 {
    for (shift, mask) in [(16_u32, 0x0000_ffff), (8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)]
    {
        index ^= index >> shift & u32x8::splat(mask);
    }
    index
}

impl Sampler8 {
    /// For sample number `index` of eight pixels.
    #[inline(always)]
    pub fn new(seed: u32, pixels: u32x8, index: u32x8) -> Self {
        Self { pixel: hash(hash(pixels) + u32x8::splat(seed)), reversed_index: reverse_bits(index) }
    }

    /// Another sequence for the same samples, unrelated to this one.
    #[inline(always)]
    pub fn fork(&self, which: u32) -> Self {
        self.fork_each(u32x8::splat(which))
    }

    /// As [`fork`](Self::fork), with a number for each lane.
    #[inline(always)]
    pub(crate) fn fork_each(&self, which: u32x8) -> Self {
        Self { pixel: hash(self.pixel ^ (which * u32x8::splat(0x85eb_ca6b)) ^ u32x8::splat(0x68bc_21eb)), ..*self }
    }

    #[inline(always)]
    fn shuffled(&self, dimension: u32) -> (u32x8, u32x8) {
        let seed = hash(self.pixel + u32x8::splat(dimension.wrapping_mul(0x9e37_79b9)));
        (reverse_bits(scramble(self.reversed_index, seed)), seed)
    }

    #[inline(always)]
    fn finish(reversed: u32x8, seed: u32x8, salt: u32) -> f32x8 {
        unit_float(reverse_bits(scramble(reversed, (seed ^ seed >> 13_u32) * u32x8::splat(salt))))
    }

    /// A number in `0..1`.
    #[inline(always)]
    pub fn single(&self, dimension: u32) -> f32x8 {
        let (index, seed) = self.shuffled(dimension);
        Self::finish(index, seed, 0xa511_e9b3)
    }

    /// A point in the unit square.
    #[inline(always)]
    pub fn pair(&self, dimension: u32) -> Vec2x8 {
        let (index, seed) = self.shuffled(dimension);
        Vec2x8::new(Self::finish(index, seed, 0xa511_e9b3), Self::finish(second_dimension(index), seed, 0x63d8_3595))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::simd::LANE_NUMBERS;

    #[test]
    fn every_elementary_interval_holds_one_of_64_points() {
        for dimension in 0..20 {
            let points: Vec<_> =
                (0..64).map(|index| Sampler8::new(7, LANE_NUMBERS, u32x8::splat(index)).pair(dimension)).collect();
            for (lane, columns) in (0..8).flat_map(|lane| (0..=6).map(move |power| (lane, 1 << power))) {
                let cell = |point: &Vec2x8| {
                    (
                        (point.x.to_array()[lane] * columns as f32) as u32,
                        (point.y.to_array()[lane] * (64 / columns) as f32) as u32,
                    )
                };
                assert_eq!(points.iter().map(cell).collect::<HashSet<_>>().len(), 64);
            }
        }
    }

    #[test]
    fn dimensions_are_uncorrelated() {
        let mut sum = 0.0;
        for (pixels, index) in (0..64).flat_map(|pixels| (0..64).map(move |index| (pixels, index))) {
            let sampler = Sampler8::new(0, LANE_NUMBERS + u32x8::splat(8 * pixels), u32x8::splat(index));
            sum += (sampler.pair(0).x * sampler.pair(1).y * sampler.single(2) * sampler.fork(0).single(2)).reduce_add();
        }
        assert!((sum / 32768.0 - 1.0 / 16.0).abs() < 1.5e-3);
    }
}
