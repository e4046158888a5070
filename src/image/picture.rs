//! A rendered image in linear radiance.

use rayon::prelude::*;

use super::{Display, Encoder};
use crate::math::Vec3;
use crate::simd::{Vec3x8, f32x8, splat};

/// One number for each pixel, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// As in an EXR file: `R`, `G`, `B`, `A`, or a layer's name, a dot and a letter.
    pub name: String,
    /// The numbers.
    pub values: Vec<f32>,
}

/// Linear radiance, any extra layers, and how to show them.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Width and height.
    pub size: [u32; 2],
    /// `R`, `G` and `B` come first. With an `A` channel they are already multiplied by it.
    pub channels: Vec<Channel>,
    /// How 8-bit formats encode it.
    pub display: Display,
}

/// Up to eight values from `start` on, padded with zeros.
#[inline(always)]
fn eight(values: &[f32], start: usize) -> f32x8 {
    match values[start..].first_chunk::<8>() {
        Some(whole) => f32x8::new(*whole),
        None => f32x8::new(std::array::from_fn(|lane| values.get(start + lane).copied().unwrap_or(0.0))),
    }
}

impl Picture {
    /// A picture of red, green and blue planes.
    pub fn from_planes(size: [u32; 2], planes: [Vec<f32>; 3], display: Display) -> Self {
        let channels =
            ["R", "G", "B"].into_iter().zip(planes).map(|(name, values)| Channel { name: name.into(), values });
        Self { size, channels: channels.collect(), display }
    }

    /// The radiance at a column and a row, counted from the top left.
    ///
    /// # Panics
    /// If that is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Vec3 {
        assert!(x < self.size[0] && y < self.size[1], "pixel {x}, {y} is outside the picture");
        let index = y as usize * self.size[0] as usize + x as usize;
        Vec3::from([0, 1, 2].map(|channel| self.channels[channel].values[index]))
    }

    /// The mean radiance.
    pub fn mean(&self) -> Vec3 {
        let mean = |values: &[f32]| (values.iter().copied().map(f64::from).sum::<f64>() / values.len() as f64) as f32;
        Vec3::from([0, 1, 2].map(|channel| mean(&self.channels[channel].values)))
    }

    /// The values of the channel with a name.
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.channels.iter().find(|channel| channel.name == name).map(|channel| channel.values.as_slice())
    }

    /// Eight pixels from `start` on; black past the end.
    #[inline(always)]
    pub(super) fn colors(&self, start: usize) -> Vec3x8 {
        let plane = |channel: usize| eight(&self.channels[channel].values, start);
        Vec3x8::new(plane(0), plane(1), plane(2))
    }

    /// The picture as it is displayed: three bytes a pixel, or four if it has alpha.
    pub fn to_bytes(&self) -> Vec<u8> {
        const CHUNK: usize = 1 << 14;
        let (encoder, alpha) = (Encoder::for_picture(self), self.channel("A"));
        let depth = 3 + usize::from(alpha.is_some());
        let mut bytes = vec![0; self.channels[0].values.len() * depth];
        bytes.par_chunks_mut(CHUNK * depth).enumerate().for_each(|(chunk, bytes)| {
            for (packet, bytes) in bytes.chunks_mut(8 * depth).enumerate() {
                let start = chunk * CHUNK + packet * 8;
                let pixels = encoder.encode(self.colors(start), alpha.map_or(splat(1.0), |alpha| eight(alpha, start)));
                for (bytes, pixel) in bytes.chunks_exact_mut(depth).zip(pixels.to_array()) {
                    bytes[..3].copy_from_slice(&pixel.to_le_bytes()[..3]);
                    bytes[3..].fill(pixel.to_le_bytes()[3]);
                }
            }
        });
        bytes
    }
}
