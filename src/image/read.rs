//! Image files as textures.

use std::io::Cursor;
use std::sync::LazyLock;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::plain_ppm::PlainPpm;
use super::{Picture, check_size};
use crate::diagnostic::{Error, Result};
use crate::simd::{Vec3x8, f32x8, gather, per_lane, splat, to_float, u32x8};

/// A grid of texels, with row 0 at the top.
#[derive(Clone, PartialEq)]
pub struct Image {
    size: [u32; 2],
    texels: Texels,
}

#[derive(Clone, PartialEq)]
enum Texels {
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

impl Image {
    /// Decodes a PNG, JPEG, PPM, TGA, BMP, Radiance HDR or EXR file, whatever its name.
    ///
    /// # Errors
    /// If it is none of those, is damaged or cut off, or is too large.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if bytes.starts_with(&exr::meta::magic_number::BYTES) {
            return Picture::read_exr(bytes).map(|(picture, _)| Self::from(&picture));
        }
        if let Some(ppm) = PlainPpm::read(bytes).transpose()? {
            let texels = match ppm.white {
                255 => Texels::Bytes(ppm.texels(255, |level| level.min(255) as u8)),
                white => Texels::Floats(ppm.texels(1.0, |level| (f32::from(level) / white as f32).min(1.0)), true),
            };
            return Ok(Self { size: ppm.size, texels });
        }
        let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the image: {cause}"));
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| damaged(&cause))?;
        // TGA has no signature, only a colour map flag and a known kind of image.
        if reader.format().is_none() && matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]) {
            reader.set_format(ImageFormat::Tga);
        }
        let format =
            reader.format().ok_or_else(|| damaged(&"it is not a PNG, JPEG, PPM, TGA, BMP, HDR or EXR file"))?;
        // The decoder paints the missing part of a JPEG grey instead of failing.
        let last_scan = memchr::memmem::rfind(bytes, b"\xff\xda").unwrap_or(0);
        if format == ImageFormat::Jpeg && memchr::memmem::find(&bytes[last_scan..], b"\xff\xd9").is_none() {
            return Err(damaged(&"the JPEG file is cut off"));
        }
        reader.no_limits();
        let decoder = reader.into_decoder().map_err(|cause| damaged(&cause))?;
        let size = decoder.dimensions().into();
        check_declared(size, bytes.len() * if format == ImageFormat::Pnm { 8 } else { BEST_COMPRESSION })?;
        let image = DynamicImage::from_decoder(decoder).map_err(|cause| damaged(&cause))?;
        let texels = if image.color().bytes_per_pixel() == image.color().channel_count() {
            Texels::Bytes(bytemuck::pod_collect_to_vec(image.into_rgba8().as_raw()))
        } else {
            Texels::Floats(bytemuck::pod_collect_to_vec(image.into_rgba32f().as_raw()), format != ImageFormat::Hdr)
        };
        Ok(Self { size, texels })
    }

    /// An image of linear colours, made by a function of column and row.
    ///
    /// # Panics
    /// If the size is 0.
    pub fn from_fn([width, height]: [u32; 2], texel: impl Fn(u32, u32) -> [f32; 4]) -> Self {
        assert!(width > 0 && height > 0, "an image needs at least one texel");
        let texels = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| texel(x, y));
        let finite = |texel: [f32; 4]| texel.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e18, 1e18) });
        Self { size: [width, height], texels: Texels::Floats(texels.map(finite).collect(), false) }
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

    /// The colour and alpha of eight texels, which must be inside the image. With `srgb`, levels are made linear.
    #[inline(always)]
    pub fn texels(&self, x: u32x8, y: u32x8, srgb: bool) -> (Vec3x8, f32x8) {
        static LINEAR: LazyLock<[f32; 256]> =
            LazyLock::new(|| std::array::from_fn(|level| srgb_to_linear(splat(level as f32 / 255.0)).to_array()[0]));
        let places = (y * u32x8::splat(self.size[0]) + x).to_array();
        match &self.texels {
            Texels::Bytes(texels) => {
                let words = u32x8::new(per_lane(|lane| u32::from_le_bytes(texels[places[lane] as usize])));
                let byte = |shift: u32| words >> shift & u32x8::splat(255);
                let level = |shift: u32| to_float(byte(shift)) / 255.0;
                let channel = |shift: u32| if srgb { gather(&*LINEAR, byte(shift)) } else { level(shift) };
                (Vec3x8::new(channel(0), channel(8), channel(16)), level(24))
            }
            Texels::Floats(texels, levels) => {
                let texels = per_lane(|lane| &texels[places[lane] as usize]);
                let raw = |channel: usize| f32x8::new(per_lane(|lane| texels[lane][channel]));
                let channel =
                    |channel: usize| if srgb && *levels { srgb_to_linear(raw(channel)) } else { raw(channel) };
                (Vec3x8::new(channel(0), channel(1), channel(2)), raw(3))
            }
        }
    }
}

/// More pixels per byte than any supported codec achieves.
const BEST_COMPRESSION: usize = 16_384;

/// Refuses a declared size before any memory is set aside for it.
fn check_declared(size: [u32; 2], most_pixels: usize) -> Result<()> {
    check_size(size)?;
    if size[0] as usize * size[1] as usize > most_pixels {
        return Err(Error::new(format!(
            "the file is too short for the {} x {} pixels that it declares",
            size[0], size[1]
        )));
    }
    Ok(())
}

impl From<&Picture> for Image {
    fn from(picture: &Picture) -> Self {
        let alpha = picture.channel("A");
        Self::from_fn(picture.size, |x, y| {
            let color = picture.pixel(x, y);
            [color.x, color.y, color.z, alpha.map_or(1.0, |alpha| alpha[(y * picture.size[0] + x) as usize])]
        })
    }
}

impl Picture {
    /// Reads every channel of an EXR file's first layer, and its text attributes.
    pub(crate) fn read_exr(bytes: &[u8]) -> Result<(Self, Vec<(String, String)>)> {
        use exr::prelude::{AttributeValue, MetaData, ReadChannels, ReadLayers};
        let damaged = |cause: exr::error::Error| Error::new(format!("cannot read the EXR image: {cause}"));
        for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
            let size = [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
            check_declared(size, bytes.len() * BEST_COMPRESSION / header.channels.list.len().max(1))?;
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;
        let channels = layer.channel_data.list.into_iter();
        let mut rest: Vec<_> = channels
            .map(|own| super::Channel { name: own.name.to_string(), values: own.sample_data.values_as_f32().collect() })
            .collect();
        let grey = rest.iter().find(|channel| channel.name == "Y").map(|channel| channel.values.clone());
        let planes = ["R", "G", "B"].map(|name| {
            rest.iter()
                .position(|channel| channel.name == name)
                .map(|at| rest.remove(at).values)
                .or_else(|| grey.clone())
        });
        let [Some(red), Some(green), Some(blue)] = planes else {
            return Err(Error::new("the EXR image has no R, G and B channels"));
        };
        let size = [layer.size.0 as u32, layer.size.1 as u32];
        let mut picture = Self::from_planes(size, [red, green, blue], super::Display::default());
        picture.channels.append(&mut rest);
        let notes = layer.attributes.other.into_iter().filter_map(|(name, value)| match value {
            AttributeValue::Text(text) => Some((name.to_string(), text.to_string())),
            _ => None,
        });
        Ok((picture, notes.collect()))
    }
}
