//! Refusing the size that an image file declares, before any memory is set aside for it.

use super::check_size;
use crate::diagnostic::{Error, Result};

/// More pixels per byte than any of the older codecs achieves.
pub(super) const BEST_COMPRESSION: usize = 16_384;

/// The most pixels that a WebP or Basis file may have. They store a texture of one colour in next to nothing.
pub(super) fn most_pixels_if_flat(bytes: &[u8]) -> usize {
    (bytes.len() * BEST_COMPRESSION).max(4096 * 4096)
}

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
