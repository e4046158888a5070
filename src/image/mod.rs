//! Images in and out: texture files, rendered pictures, tone mapping and the output formats.

mod decode;
mod display;
mod exr_file;
mod gif_file;
mod ktx2;
mod layout;
mod limits;
mod mipmap;
mod pfm;
mod picture;
mod plain_ppm;
mod radiance;
pub(crate) mod seal;
mod texels;
mod tone_maps;
mod write;

pub use display::{Display, Encoder, Rounding, ToneMap};
pub(crate) use gif_file::GifWriter;
pub use layout::Layout;
pub(crate) use mipmap::Levels8;
pub use picture::{Channel, Picture};
pub(crate) use texels::linear_to_srgb;
pub use texels::{Image, srgb_to_linear};
pub use write::{FileFormat, RowWriter};

use crate::diagnostic::{Error, Result};

/// The most pixels along one side of any image.
pub const MAX_SIDE: u32 = 65_535;
/// The most pixels in any image: 32,768 × 16,384.
pub const MAX_PIXELS: u64 = 1 << 29;

/// Refuses sizes that are empty or past the limits.
pub fn check_size([width, height]: [u32; 2]) -> Result<()> {
    if width == 0 || height == 0 {
        Err(Error::new(format!("an image of {width} x {height} has no pixels")))
    } else if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
        let limit = format!("{MAX_SIDE} pixels a side and {MAX_PIXELS} in all");
        Err(Error::new(format!("an image of {width} x {height} is past the limit of {limit}")))
    } else {
        Ok(())
    }
}
