//! A rendered image in linear radiance.

use std::ops::Range;

use rayon::prelude::*;

use super::{Display, Encoder};
use crate::math::{Vec3, log2, luminance};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat, three_bytes_each};

/// One number for each pixel, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    /// As in an EXR file: `R`, `G`, `B`, `A`, or a layer's name, a dot and a letter.
    pub name: String,
    /// The numbers.
    pub values: Vec<f32>,
}

impl Channel {
    /// The name of the AOV that it belongs to.
    pub(crate) fn layer(&self) -> Option<&str> {
        self.name.rsplit_once('.').map(|(layer, _)| layer)
    }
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

    /// Whether it has the channels of an AOV.
    pub(crate) fn has_layer(&self, name: &str) -> bool {
        self.channels.iter().any(|channel| channel.layer() == Some(name))
    }

    /// Eight pixels from `start` on; black past the end.
    #[inline(always)]
    pub(super) fn colors(&self, start: usize) -> Vec3x8 {
        let plane = |channel: usize| eight(&self.channels[channel].values, start);
        Vec3x8::new(plane(0), plane(1), plane(2))
    }

    /// Whether it has alpha, and no backdrop to fill what is clear.
    pub fn is_transparent(&self) -> bool {
        self.channel("A").is_some() && self.display.backdrop.is_none()
    }

    /// The radiance over its backdrop, with no alpha left; `None` if there is no backdrop.
    pub(super) fn over_backdrop(&self) -> Option<Self> {
        let (backdrop, alpha, mut picture) = (self.display.backdrop?, self.channel("A")?, self.clone());
        picture.channels.retain(|channel| channel.name != "A");
        for (channel, behind) in picture.channels.iter_mut().zip(backdrop.as_slice()) {
            channel.values.iter_mut().zip(alpha).for_each(|(value, alpha)| *value += behind * (1.0 - alpha));
        }
        Some(picture)
    }

    /// The picture as it is displayed: three bytes a pixel, or four if it [is transparent](Self::is_transparent).
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encode(&Encoder::for_picture(self), 0..self.channels[0].values.len(), self.is_transparent())
    }

    /// Some pixels as they are displayed, in four bytes each if `with_alpha`.
    pub(super) fn encode(&self, encoder: &Encoder, pixels: Range<usize>, with_alpha: bool) -> Vec<u8> {
        const CHUNK: usize = 1 << 13;
        let (alpha, depth) = (self.channel("A"), 3 + usize::from(with_alpha));
        let mut bytes = vec![0; pixels.len().next_multiple_of(8) * depth];
        bytes.par_chunks_mut(CHUNK * depth).enumerate().for_each(|(chunk, bytes)| {
            for (packet, bytes) in bytes.chunks_exact_mut(8 * depth).enumerate() {
                let start = pixels.start + chunk * CHUNK + packet * 8;
                let words = encoder.encode(self.colors(start), alpha.map_or(splat(1.0), |alpha| eight(alpha, start)));
                if with_alpha {
                    bytes.copy_from_slice(words.to_array().map(u32::to_le_bytes).as_flattened());
                } else {
                    bytes.copy_from_slice(&three_bytes_each(words));
                }
            }
        });
        bytes.truncate(pixels.len() * depth);
        bytes
    }
}

impl Encoder {
    /// The encoder for a picture's own display.
    pub fn for_picture(picture: &Picture) -> Self {
        let display = picture.display;
        Self::new(display).unwrap_or_else(|| {
            let (size, alpha) = (picture.channels[0].values.len(), picture.channel("A"));
            // What is clear has no say in the exposure. It is marked as infinite, and so sorts last.
            let level = |packet: usize| {
                let is_covered = alpha.map_or(Mask8::first(size - 8 * packet), |own| eight(own, 8 * packet).gt(0.99));
                is_covered.select(luminance(picture.colors(packet * 8)).max(splat(0.0)), splat(f32::INFINITY))
            };
            let mut levels: Vec<_> = (0..size.div_ceil(8)).into_par_iter().with_min_len(2048).map(level).collect();
            let count = levels.iter().map(|own| own.lt(f32::INFINITY).count() as usize).sum::<usize>().max(1);
            // Fixed chunks, summed in order, keep the mean the same on any number of threads.
            let sum_chunk = |levels: &[f32x8]| {
                let logs = levels.iter().map(|level| level.lt(f32::INFINITY).keep(log2(*level + 1e-6)));
                f64::from(logs.fold(splat(0.0), |sum, log| sum + log).reduce_add())
            };
            let sums: Vec<_> = levels.par_chunks(256).map(sum_chunk).collect();
            let scale = f64::from(display.key) / (sums.iter().sum::<f64>() / count as f64).exp2();
            let rank = ((count - 1) as f64 * (1.0 - f64::from(display.burn) / 100.0)) as usize;
            let levels = bytemuck::cast_slice_mut::<_, u32>(&mut levels);
            let white = f64::from(f32::from_bits(*levels.select_nth_unstable(rank.min(count - 1)).1)) * scale;
            Self::scaled(display, scale, if display.burn > 0.0 { white.powi(-2).min(1e30) as f32 } else { 0.0 })
        })
    }
}
