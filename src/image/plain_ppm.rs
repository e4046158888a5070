//! PPM files that hold their levels as text (P3). They are large, and the general decoder takes them a byte at a time.

use rayon::prelude::*;

use crate::diagnostic::{Error, Result};
use crate::files::{line_end, pieces};

/// What a P3 file holds.
pub(super) struct PlainPpm {
    pub size: [u32; 2],
    /// The level of white.
    pub white: u32,
    numbers: Vec<u16>,
}

impl PlainPpm {
    /// `None` if `bytes` is not a P3 file.
    pub fn read(bytes: &[u8]) -> Option<Result<Self>> {
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).strip_prefix(b"P3").map(Self::read_body)
    }

    fn read_body(text: &[u8]) -> Result<Self> {
        let numbers = pieces(text, 0).into_par_iter().map(|piece| numbers(&text[piece])).collect::<Option<Vec<_>>>();
        let numbers = numbers.ok_or_else(|| Error::new("expected only whole numbers up to 65535 in a P3 image"))?;
        let numbers = numbers.concat();
        let [width, height, white @ 1..=u16::MAX, ref levels @ ..] = numbers[..] else {
            return Err(Error::new("expected a width, a height and a highest level above 0 after `P3`"));
        };
        let size = [width, height].map(u32::from);
        super::check_size(size)?;
        if levels.len() / 3 < usize::from(width) * usize::from(height) {
            return Err(Error::new(format!("the file is cut off before the end of its {width} x {height} pixels")));
        }
        Ok(Self { size, white: white.into(), numbers })
    }

    /// Each texel's channels, as `convert` makes them of its levels, followed by `opaque`.
    pub fn texels<T: Copy>(&self, opaque: T, convert: impl Fn(u16) -> T) -> Vec<[T; 4]> {
        let levels = self.numbers[3..].as_chunks().0.iter().take(self.size[0] as usize * self.size[1] as usize);
        levels.map(|&[red, green, blue]| [convert(red), convert(green), convert(blue), opaque]).collect()
    }
}

/// The numbers in whole lines, which may have comments.
fn numbers(mut text: &[u8]) -> Option<Vec<u16>> {
    let mut numbers = Vec::with_capacity(text.len() / 3);
    while let [byte, rest @ ..] = text {
        match byte {
            b'0'..=b'9' => {
                let mut value = 0_u16;
                while let [digit @ b'0'..=b'9', rest @ ..] = text {
                    (value, text) = (value.checked_mul(10)?.checked_add((digit - b'0').into())?, rest);
                }
                numbers.push(value);
            }
            b'#' => text = &rest[line_end(rest, 0)..],
            ..=b' ' => text = rest,
            _ => return None,
        }
    }
    Some(numbers)
}
