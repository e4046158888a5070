//! Decoding image files.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::plain_ppm::PlainPpm;
use super::texels::{Image, Texels};
use super::{Picture, check_size};
use crate::diagnostic::{Error, Result};
use crate::simd::collect_large;
use rayon::prelude::*;

impl Picture {
    /// Reads an EXR or a PFM file with its values as they are. Returns `None` for any other format.
    pub(crate) fn read_linear(bytes: &[u8]) -> Option<Result<Self>> {
        if bytes.starts_with(&exr::meta::magic_number::BYTES) {
            return Some(Self::read_exr(bytes).map(|(picture, _)| picture));
        }
        Self::read_pfm(bytes)
    }
}

impl Image {
    /// Decodes a PNG, JPEG, PPM, TGA, BMP, Radiance HDR, PFM or EXR file, whatever its name.
    ///
    /// # Errors
    /// If it is none of those, is damaged or cut off, or is too large.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if let Some(picture) = Picture::read_linear(bytes) {
            return Ok(Self::from(&picture?));
        }
        if let Some(ppm) = PlainPpm::read(bytes).transpose()? {
            let texels = match ppm.white {
                255 => Texels::Bytes(ppm.texels(255, |level| level.min(255) as u8)),
                white => Texels::Floats(ppm.texels(1.0, |level| (f32::from(level) / white as f32).min(1.0)), true),
            };
            return Ok(Self::new(ppm.size, texels));
        }
        let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the image: {cause}"));
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|cause| damaged(&cause))?;
        // TGA has no signature, only a colour map flag and a known kind of image.
        if reader.format().is_none() && matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]) {
            reader.set_format(ImageFormat::Tga);
        }
        let format =
            reader.format().ok_or_else(|| damaged(&"it is not a PNG, JPEG, PPM, TGA, BMP, HDR, PFM or EXR file"))?;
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
            Texels::Bytes(in_fours(image.into_rgba8().into_raw()))
        } else if let Some(radiance) = image.as_rgb32f() {
            let texels = radiance.as_raw().as_chunks().0.par_iter().map(|&[red, green, blue]| [red, green, blue, 1.0]);
            Texels::Floats(collect_large(texels), false)
        } else {
            Texels::Floats(in_fours(image.into_rgba32f().into_raw()), true)
        };
        Ok(Self::new(size, texels))
    }
}

fn in_fours<T: bytemuck::Pod>(mut channels: Vec<T>) -> Vec<[T; 4]> {
    channels.shrink_to_fit();
    bytemuck::cast_vec(channels)
}

/// More pixels per byte than any supported codec achieves.
pub(super) const BEST_COMPRESSION: usize = 16_384;

/// Refuses a declared size before any memory is set aside for it.
pub(super) fn check_declared(size: [u32; 2], most_pixels: usize) -> Result<()> {
    check_size(size)?;
    if size[0] as usize * size[1] as usize > most_pixels {
        return Err(Error::new(format!(
            "the file is too short for the {} x {} pixels that it declares",
            size[0], size[1]
        )));
    }
    Ok(())
}
