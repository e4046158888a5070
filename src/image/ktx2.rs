//! KTX2 files that hold a Basis Universal texture.

use basisu::{DecodeFlags, TargetFormat, Transcoder};

use super::limits::{check_declared, most_pixels_if_flat};
use crate::diagnostic::{Error, Result};

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";

/// The header, and the first entry of the index of levels, which is that of the largest.
type Head = [[u8; 4]; 26];

/// The size and the RGBA bytes of the largest level.
pub(super) fn read(bytes: &[u8]) -> Result<([u32; 2], Vec<u8>)> {
    let size = check_header(bytes)?;
    let unknown = |_| Error::new("the KTX2 file is damaged, or its texture is neither ETC1S nor UASTC");
    let texture = Transcoder::new(bytes).map_err(unknown)?;
    Ok((size, texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(unknown)?))
}

/// The transcoder allocates by the header's sizes, and adds its offsets up unchecked.
fn check_header(bytes: &[u8]) -> Result<[u32; 2]> {
    const BYTES_PER_BLOCK: u64 = 16;
    let cut_off = || Error::new("the KTX2 file is cut off");
    let head: &Head = bytes.as_chunks().0.first_chunk().ok_or_else(cut_off)?;
    let [width, height, depth, layers, faces] = [5, 6, 7, 8, 9].map(|at| u32::from_le_bytes(head[at]));
    let long = |at: usize| u64::from_le_bytes(bytemuck::cast([head[at], head[at + 1]]));
    let [codebooks, codebooks_length, level, level_length, inflated_length] = [16, 18, 20, 22, 24].map(long);
    if depth > 0 || layers > 1 || faces != 1 {
        return Err(Error::new("the KTX2 file holds a volume, an array or a cube map, and not one image"));
    }
    if codebooks.saturating_add(codebooks_length).max(level.saturating_add(level_length)) > bytes.len() as u64 {
        return Err(cut_off());
    }
    check_declared([width, height], most_pixels_if_flat(bytes))?;
    if inflated_length > u64::from(width.div_ceil(4) * height.div_ceil(4)) * BYTES_PER_BLOCK {
        return Err(Error::new(format!("the KTX2 file declares more data than {width} x {height} Basis texels take")));
    }
    Ok([width, height])
}
