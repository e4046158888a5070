//! Portable float maps: three lines of text, then rows of floats from the bottom up.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use super::limits::check_declared;
use super::{Display, Picture};
use crate::diagnostic::{Error, Result};

impl Picture {
    pub(super) fn write_pfm(&self, file: &File) -> io::Result<()> {
        let ([width, height], mut file) = (self.size, BufWriter::with_capacity(1 << 16, file));
        write!(file, "PF\n{width} {height}\n{}\n", if cfg!(target_endian = "little") { "-1.0" } else { "1.0" })?;
        for y in (0..height).rev() {
            let [red, green, blue] =
                [0, 1, 2].map(|at| &self.channels[at].values[y as usize * width as usize..][..width as usize]);
            let row: Vec<_> = red.iter().zip(green).zip(blue).map(|((&r, &g), &b)| [r, g, b]).collect();
            file.write_all(bytemuck::cast_slice(&row))?;
        }
        file.flush()
    }

    /// Reads a colour or grey PFM file. Returns `None` for any other format.
    ///
    /// # Errors
    /// If its header is damaged, or it is cut off or too large.
    pub fn read_pfm(bytes: &[u8]) -> Option<Result<Self>> {
        let channels = match bytes {
            [b'P', b'F', b'\n' | b'\r' | b' ', ..] => 3,
            [b'P', b'f', b'\n' | b'\r' | b' ', ..] => 1,
            _ => return None,
        };
        Some(read(bytes, channels))
    }
}

fn read(bytes: &[u8], channels: usize) -> Result<Picture> {
    let mut words = bytes[2..].split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let mut word = || str::from_utf8(words.next()?).ok();
    let mut header = || {
        let (size, scale) = ([word()?.parse().ok()?, word()?.parse().ok()?], word()?);
        Some((size, scale.parse::<f32>().ok()?, scale.as_ptr().addr() - bytes.as_ptr().addr() + scale.len()))
    };
    let (size, scale, end) = header().ok_or_else(|| Error::new("expected a width, a height and a scale after `PF`"))?;
    let ([b'\r', b'\n', data @ ..] | [_, data @ ..] | data) = &bytes[end..];
    check_declared(size, data.len() / (4 * channels))?;
    let row = size[0] as usize * channels;
    let values = &data.as_chunks().0[..row * size[1] as usize];
    let number = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let plane = |channel: usize| {
        let rows = values.chunks(row).rev();
        rows.flat_map(|row| row[channel % channels..].iter().step_by(channels).copied().map(number)).collect()
    };
    Ok(Picture::from_planes(size, [0, 1, 2].map(plane), Display::default()))
}
