//! Decoding image files.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::limits::{BEST_COMPRESSION, check_declared, most_pixels_if_flat};
use super::plain_ppm::PlainPpm;
use super::texels::{Image, Texels};
use super::{Picture, ktx2, radiance};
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

    /// Divides the colours by the alpha that they have been multiplied by. A clear pixel keeps what it has.
    fn with_straight_alpha(mut self) -> Self {
        let (colors, rest) = self.channels.split_at_mut(3);
        let Some(alpha) = rest.iter().find(|channel| channel.name == "A") else { return self };
        for plane in colors {
            let partial = plane.values.iter_mut().zip(&alpha.values).filter(|pixel| 0.0 < *pixel.1 && *pixel.1 < 1.0);
            partial.for_each(|(color, alpha)| *color /= alpha);
        }
        self
    }
}

impl Image {
    /// Whether a file starts like one that [`decode`](Self::decode) reads. An empty one counts as cut off.
    pub(crate) fn recognizes(bytes: &[u8]) -> bool {
        let own =
            [&exr::meta::magic_number::BYTES, ktx2::SIGNATURE, radiance::SIGNATURE, b"PF", b"Pf", b"\xef\xbb\xbfP3"];
        bytes.is_empty() || own.iter().any(|signature| bytes.starts_with(signature)) || common_format(bytes).is_some()
    }

    /// Decodes a PNG, JPEG, WebP, KTX2, PPM, TGA, BMP, Radiance HDR, PFM or EXR file, whatever its name.
    /// The colours are never premultiplied by the alpha.
    ///
    /// # Errors
    /// If it is none of those, is damaged or cut off, or is too large.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        if let Some(picture) = Picture::read_linear(bytes) {
            return Ok(Self::from(&picture?.with_straight_alpha()));
        }
        if let Some(ppm) = PlainPpm::read(bytes).transpose()? {
            let texels = match ppm.white {
                255 => Texels::Bytes(ppm.texels(255, |level| level.min(255) as u8)),
                white => Texels::Floats(ppm.texels(1.0, |level| (f32::from(level) / white as f32).min(1.0)), true),
            };
            return Ok(Self::new(ppm.size, texels));
        }
        if bytes.starts_with(ktx2::SIGNATURE) {
            return ktx2::read(bytes).map(|(size, channels)| Self::new(size, Texels::Bytes(in_fours(channels))));
        }
        let image = if bytes.starts_with(radiance::SIGNATURE) { radiance::read(bytes) } else { read_common(bytes) }?;
        let size = [image.width(), image.height()];
        let texels = if let Some(levels) = image.as_rgb8() {
            let texels = levels.as_raw().as_chunks().0.par_iter().map(|&[red, green, blue]| [red, green, blue, 255]);
            Texels::Bytes(collect_large(texels))
        } else if image.color().bytes_per_pixel() == image.color().channel_count() {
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

fn common_format(bytes: &[u8]) -> Option<ImageFormat> {
    // TGA has no signature, only a colour map flag and a known kind of image.
    let tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]).then_some(ImageFormat::Tga);
    image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled).or(tga)
}

fn read_common(bytes: &[u8]) -> Result<DynamicImage> {
    let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("cannot read the image: {cause}"));
    let unknown = || damaged(&"it is not a PNG, JPEG, WebP, KTX2, PPM, TGA, BMP, HDR, PFM or EXR file");
    let format = common_format(bytes).ok_or_else(unknown)?;
    let most_pixels = match format {
        // The decoder paints the missing part of a JPEG grey instead of failing.
        ImageFormat::Jpeg if jpeg_trailer(bytes).is_none() => return Err(damaged(&"the JPEG file is cut off")),
        ImageFormat::Pnm => bytes.len() * 8,
        ImageFormat::WebP => most_pixels_if_flat(bytes),
        _ => bytes.len() * BEST_COMPRESSION,
    };
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(|cause| damaged(&cause))?;
    check_declared(decoder.dimensions().into(), most_pixels)?;
    DynamicImage::from_decoder(decoder).map_err(|cause| damaged(&cause))
}

/// What follows a JPEG file's end mark, if it has one. Searching for the mark would not do: a thumbnail has its own,
/// and a video after it may hold any bytes.
fn jpeg_trailer(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        rest = &rest[memchr::memchr(0xff, rest)? + 1..];
        match *rest {
            [0xd9, ..] => return Some(&rest[1..]),
            // An escaped byte of a scan, padding, and the marks that have no segment.
            [0 | 1 | 0xd0..=0xd8 | 0xff, ..] => {}
            [_, high, low, ..] => rest = rest.get(1 + usize::from(u16::from_be_bytes([high, low]))..)?,
            _ => return None,
        }
    }
}

fn in_fours<T: bytemuck::Pod>(mut channels: Vec<T>) -> Vec<[T; 4]> {
    channels.shrink_to_fit();
    bytemuck::cast_vec(channels)
}
