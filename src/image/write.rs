//! The output formats.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock};

use image::ExtendedColorType;
use image::codecs::{jpeg::JpegEncoder, webp::WebPEncoder};

use super::{Encoder, GifWriter, Picture};
use crate::diagnostic::{Error, Result};
use crate::files::{Links, write_atomically};

const JPEG_QUALITY: u8 = 92;

crate::choice! {
    /// A kind of image file, named by its extension.
    #[non_exhaustive]
    pub enum FileFormat {
        /// 8 bits a channel, with alpha if the picture has it.
        Png = "png",
        /// 8 bits a channel as text (P3), one pixel a line.
        Ppm = "ppm",
        /// 8 bits a channel, lossy.
        Jpeg = "jpg",
        /// 8 bits a channel, lossless, with alpha if the picture has it.
        Webp = "webp",
        /// 256 colours, with each pixel clear or opaque.
        Gif = "gif",
        /// Linear 32-bit floats, with every channel.
        Exr = "exr",
        /// Linear 32-bit floats, colour only.
        Pfm = "pfm",
    }
}

impl FileFormat {
    pub(crate) const EXTENSIONS: &str = ".png, .jpg, .webp, .gif, .ppm, .exr or .pfm";

    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        crate::params::Choice::named(&path.extension()?.to_str()?.to_ascii_lowercase().replace("jpeg", "jpg"))
    }

    /// As [`of`](Self::of), with an error that lists the extensions.
    pub fn required_of(path: &Path) -> Result<Self> {
        Self::of(path).ok_or_else(|| Error::new(format!("the name must end in {}", Self::EXTENSIONS)).in_file(path))
    }

    /// Whether it holds radiance, not display levels.
    pub fn is_linear(self) -> bool {
        matches!(self, Self::Exr | Self::Pfm)
    }

    /// Whether it can leave pixels clear.
    pub fn has_alpha(self) -> bool {
        matches!(self, Self::Png | Self::Webp | Self::Gif | Self::Exr)
    }

    /// Whether a [`RowWriter`] can write it.
    pub fn is_streamed(self) -> bool {
        matches!(self, Self::Png | Self::Ppm)
    }

    /// The most pixels that it holds along a side.
    pub(crate) fn longest_side(self) -> u32 {
        if self == Self::Webp { 16_383 } else { super::MAX_SIDE }
    }
}

/// Writes a PNG or PPM file from the top, a few rows at a time.
pub struct RowWriter(Sink);

enum Sink {
    Png(Box<png::StreamWriter<'static, Watched>>, Arc<OnceLock<String>>),
    Ppm(File),
}

/// A file that remembers its first failure. The PNG encoder writes its last bytes while it is dropped, and loses
/// any error from that.
struct Watched(File, Arc<OnceLock<String>>);

impl Write for Watched {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes).map(|()| bytes.len()).inspect_err(|cause| _ = self.1.set(cause.to_string()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl RowWriter {
    /// Writes the header. Rows have four bytes a pixel with `alpha`, which only PNG can store, and otherwise three.
    pub fn new(file: &File, format: FileFormat, [width, height]: [u32; 2], alpha: bool) -> io::Result<Self> {
        if !format.is_streamed() {
            return Err(io::Error::other("only PNG and PPM files are written row by row"));
        }
        let mut file = file.try_clone()?;
        if format == FileFormat::Ppm {
            file.write_all(format!("P3\n{width} {height}\n255\n").as_bytes())?;
            return Ok(Self(Sink::Ppm(file)));
        }
        let failure = Arc::default();
        let mut encoder = png::Encoder::new(Watched(file, Arc::clone(&failure)), width, height);
        encoder.set_color(if alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        encoder.set_compression(png::Compression::Fastest);
        Ok(Self(Sink::Png(Box::new(encoder.write_header()?.into_stream_writer_with_size(1 << 16)?), failure)))
    }

    /// Appends whole rows.
    pub fn write(&mut self, rows: &[u8]) -> io::Result<()> {
        match &mut self.0 {
            Sink::Png(writer, _) => writer.write_all(rows),
            Sink::Ppm(file) => rows.chunks(3 << 13).try_for_each(|pixels| file.write_all(&as_text(pixels))),
        }
    }

    /// Ends the file.
    pub fn finish(self) -> io::Result<()> {
        match self.0 {
            Sink::Png(writer, failure) => {
                writer.finish()?;
                failure.get().map_or(Ok(()), |cause| Err(io::Error::other(cause.clone())))
            }
            Sink::Ppm(_) => Ok(()),
        }
    }
}

/// One `r g b` line for each pixel. Formatting numbers one by one would take longer than rendering them.
fn as_text(pixels: &[u8]) -> Vec<u8> {
    static WORDS: LazyLock<[([u8; 4], usize); 256]> = LazyLock::new(|| {
        std::array::from_fn(|level| {
            let word = format!("{level:<4}");
            (std::array::from_fn(|at| word.as_bytes()[at]), word.trim_end().len() + 1)
        })
    });
    let (words, mut text, mut end) = (&*WORDS, vec![0; pixels.len() * 4], 0);
    for pixel in pixels.chunks_exact(3) {
        for &level in pixel {
            let (word, length) = words[usize::from(level)];
            text[end..end + 4].copy_from_slice(&word);
            end += length;
        }
        text[end - 1] = b'\n';
    }
    text.truncate(end);
    text
}

impl Picture {
    /// Writes the picture in the format that the path's extension names.
    ///
    /// # Errors
    /// If the extension is not that of a [`FileFormat`], or the file cannot be written. An older file then stays.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = FileFormat::required_of(path)?;
        write_atomically((path, Links::Follow), false, |file| self.write(file, format, &[]))
    }

    /// `notes` become an EXR file's text attributes.
    pub(crate) fn write(&self, file: &File, format: FileFormat, notes: &[(&str, String)]) -> io::Result<()> {
        let composite = format.is_linear().then(|| self.over_backdrop()).flatten();
        match format {
            FileFormat::Exr => composite.as_ref().unwrap_or(self).write_exr(file, notes),
            FileFormat::Pfm => composite.as_ref().unwrap_or(self).write_pfm(file),
            FileFormat::Jpeg | FileFormat::Webp => self.write_compressed(file, format),
            FileFormat::Gif => {
                GifWriter::new(file, self.size, None).and_then(|mut gif| gif.add(self).and(gif.finish()))
            }
            FileFormat::Png | FileFormat::Ppm => self.write_levels(file, format),
        }
    }

    fn write_compressed(&self, mut file: &File, format: FileFormat) -> io::Result<()> {
        let (alpha, [width, height], mut bytes) = (format.has_alpha() && self.is_transparent(), self.size, Vec::new());
        let pixels = self.encode(&Encoder::for_picture(self), 0..self.channels[0].values.len(), alpha);
        let kind = if alpha { ExtendedColorType::Rgba8 } else { ExtendedColorType::Rgb8 };
        match format {
            FileFormat::Jpeg => {
                JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY).encode(&pixels, width, height, kind)
            }
            _ => WebPEncoder::new_lossless(&mut bytes).encode(&pixels, width, height, kind),
        }
        .map_err(io::Error::other)?;
        file.write_all(&bytes)
    }

    /// Each band of rows is written while the next is encoded.
    fn write_levels(&self, file: &File, format: FileFormat) -> io::Result<()> {
        let (encoder, alpha) = (Encoder::for_picture(self), format.has_alpha() && self.is_transparent());
        let (mut writer, mut ready) = (RowWriter::new(file, format, self.size, alpha)?, Vec::new());
        let (count, band) = (self.channels[0].values.len(), (1_usize << 16).next_multiple_of(self.size[0] as usize));
        for start in (0..count).step_by(band) {
            let (written, next) =
                rayon::join(|| writer.write(&ready), || self.encode(&encoder, start..count.min(start + band), alpha));
            ready = written.map(|()| next)?;
        }
        writer.write(&ready).and_then(|()| writer.finish())
    }
}
