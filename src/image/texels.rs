//! Images as textures hold them.

use std::sync::{LazyLock, OnceLock};

use rayon::prelude::*;

use super::Picture;
use crate::math::Vec3;
use crate::simd::{Vec3x8, collect_large, f32x8, gather, per_lane, splat, to_float, transpose4, u32x8};

/// A grid of texels, with row 0 at the top.
#[derive(Clone)]
pub struct Image {
    pub(super) size: [u32; 2],
    pub(super) texels: Texels,
    /// The smaller levels of its mipmap, averaged as numbers and as sRGB colours. Each is made when it is first read.
    pub(super) reductions: [OnceLock<Reductions>; 2],
}

/// Each level after the first, at half the size of the one before.
#[derive(Clone)]
pub(super) struct Reductions {
    pub texels: Texels,
    /// Where each starts, by its number.
    pub starts: Vec<u32>,
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        self.size == other.size && self.texels == other.texels
    }
}

#[derive(Clone, PartialEq)]
pub(super) enum Texels {
    Bytes(Vec<[u8; 4]>),
    /// With whether the values are display levels, as in a 16-bit PNG, and not radiance.
    Floats(Vec<[f32; 4]>, bool),
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({} x {})", self.size[0], self.size[1])
    }
}

/// Undoes the sRGB curve on levels from 0 to 1.
pub fn srgb_to_linear(level: f32x8) -> f32x8 {
    use crate::simd::Compare;
    level.le(0.04045).select(level * (1.0 / 12.92), crate::math::pow((level + 0.055) * (1.0 / 1.055), splat(2.4)))
}

/// The sRGB curve.
pub(crate) fn linear_to_srgb(light: f32) -> f32 {
    if light < 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}

impl Image {
    pub(super) fn new(size: [u32; 2], texels: Texels) -> Self {
        Self { size, texels, reductions: Default::default() }
    }

    /// An image of linear colours, made by a function of column and row.
    ///
    /// # Panics
    /// If the size is 0.
    pub fn from_fn([width, height]: [u32; 2], texel: impl Fn(u32, u32) -> [f32; 4]) -> Self {
        assert!(width > 0 && height > 0, "an image needs at least one texel");
        let texels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| texel(x, y));
        Self::new([width, height], Texels::Floats(texels.map(finite).collect(), false))
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Whether it holds radiance, as HDR and EXR files do, and not levels from 0 to 1.
    pub fn is_radiance(&self) -> bool {
        matches!(self.texels, Texels::Floats(_, false))
    }

    /// Whether any texel is less than opaque.
    pub fn has_alpha(&self) -> bool {
        match &self.texels {
            Texels::Bytes(texels) => texels.iter().any(|texel| texel[3] < 255),
            Texels::Floats(texels, _) => texels.iter().any(|texel| texel[3] < 1.0),
        }
    }

    /// Radiance over black, as its file had it; `None` if that changes nothing.
    pub(crate) fn premultiplied(&self) -> Option<Self> {
        let Texels::Floats(texels, false) = &self.texels else { return None };
        let is_partial = |alpha: f32| 0.0 < alpha && alpha < 1.0;
        let over_black = |&texel: &[f32; 4]| match texel {
            [red, green, blue, alpha] if is_partial(alpha) => [red * alpha, green * alpha, blue * alpha, 1.0],
            _ => texel,
        };
        let changes = texels.iter().any(|texel| is_partial(texel[3]));
        changes.then(|| Self::new(self.size, Texels::Floats(texels.iter().map(over_black).collect(), false)))
    }

    /// With each radiance changed. An image of bytes stays as it is.
    pub(crate) fn recolored(&self, change: impl Fn(Vec3) -> Vec3) -> Self {
        let Texels::Floats(texels, levels) = &self.texels else { return self.clone() };
        let changed = |&[red, green, blue, alpha]: &[f32; 4]| {
            let Vec3 { x, y, z } = change(Vec3::new(red, green, blue));
            [x, y, z, alpha]
        };
        Self::new(self.size, Texels::Floats(texels.iter().map(changed).collect(), *levels))
    }

    /// The colour and alpha of eight texels, which must be inside the image. With `srgb`, levels are made linear.
    #[inline(always)]
    pub fn texels(&self, x: u32x8, y: u32x8, srgb: bool) -> (Vec3x8, f32x8) {
        self.texels.at((y * u32x8::splat(self.size[0]) + x).to_array(), None, srgb)
    }
}

fn finite(texel: [f32; 4]) -> [f32; 4] {
    texel.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e18, 1e18) })
}

/// The linear value of each sRGB byte.
pub(super) static LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(splat(level as f32 / 255.0)).to_array()[0]));

impl Texels {
    /// The texels at eight places. `others` gives some lanes another list, of the same kind, to read from.
    #[inline(always)]
    pub fn at(&self, places: [u32; 8], others: Option<(u8, &Self)>, srgb: bool) -> (Vec3x8, f32x8) {
        #[inline(always)]
        fn pick<T>(lists: [&[T]; 2], lanes: u8, places: [u32; 8]) -> [&T; 8] {
            per_lane(
                #[inline(always)]
                |lane| &lists[usize::from(lanes >> lane & 1)][places[lane] as usize],
            )
        }
        let (lanes, others) = others.unwrap_or((0, self));
        match (self, others) {
            (Self::Bytes(own), Self::Bytes(others)) => {
                let texels = pick([own, others], lanes, places);
                let words = u32x8::new(per_lane(|lane| u32::from_le_bytes(*texels[lane])));
                let byte = |shift: u32| words >> shift & u32x8::splat(255);
                let level = |shift: u32| to_float(byte(shift)) / 255.0;
                let channel = |shift: u32| if srgb { gather(&*LINEAR, byte(shift)) } else { level(shift) };
                (Vec3x8::new(channel(0), channel(8), channel(16)), level(24))
            }
            (Self::Floats(own, levels), Self::Floats(others, _)) => {
                let texels = pick([own, others], lanes, places);
                let [red, green, blue, alpha] = transpose4(texels);
                let channel = |raw: f32x8| if srgb && *levels { srgb_to_linear(raw) } else { raw };
                (Vec3x8::new(channel(red), channel(green), channel(blue)), alpha)
            }
            _ => unreachable!("an image's levels are all of one kind"),
        }
    }
}

impl From<&Picture> for Image {
    fn from(picture: &Picture) -> Self {
        let alpha = picture.channel("A");
        let [red, green, blue] = [0, 1, 2].map(|channel| &picture.channels[channel].values[..]);
        let texel = |at: usize| finite([red[at], green[at], blue[at], alpha.map_or(1.0, |alpha| alpha[at])]);
        Self::new(picture.size, Texels::Floats(collect_large((0..red.len()).into_par_iter().map(texel)), false))
    }
}
