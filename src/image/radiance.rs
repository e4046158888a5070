//! Radiance HDR files. The `image` crate reads their pixels, but only one of the forms that their header takes.

use std::io::Read;

use image::DynamicImage;
use image::codecs::hdr::HdrDecoder;

use super::limits::{BEST_COMPRESSION, check_declared};
use crate::diagnostic::{Error, Result};

/// The name of the program that wrote the file follows it.
pub(super) const SIGNATURE: &[u8] = b"#?";

pub(super) fn read(bytes: &[u8]) -> Result<DynamicImage> {
    let (mut lines, mut header_length) = (bytes.split_inclusive(|&byte| byte == b'\n'), 0);
    let resolution = loop {
        let line = lines.next().ok_or_else(|| Error::new("the HDR file is cut off in its header"))?;
        header_length += line.len();
        match line.trim_ascii() {
            b"FORMAT=32-bit_rle_xyze" => return Err(Error::new("the HDR file holds XYZ colours, and not RGB")),
            line @ [b'-' | b'+', b'X' | b'Y', ..] => break String::from_utf8_lossy(line),
            _ => {}
        }
    };
    let words: Vec<_> = resolution.split_ascii_whitespace().collect();
    let layout = || match words[..] {
        [outer @ ("-Y" | "+Y"), lines, inner @ ("-X" | "+X"), length]
        | [outer @ ("-X" | "+X"), lines, inner @ ("-Y" | "+Y"), length] => {
            Some(([outer, inner], lines.parse().ok()?, length.parse().ok()?))
        }
        _ => None,
    };
    let (axes, lines, length) =
        layout().ok_or_else(|| Error::new("expected a size such as `-Y 512 +X 1024` in the HDR file's header"))?;
    check_declared([length, lines], bytes.len() * BEST_COMPRESSION)?;
    let usual_header = format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {lines} +X {length}\n");
    let decoder = HdrDecoder::new(usual_header.as_bytes().chain(&bytes[header_length..]));
    let mut image = decoder
        .and_then(DynamicImage::from_decoder)
        .map_err(|cause| Error::new(format!("cannot read the image: {cause}")))?;
    // Each line of the file is a column.
    if axes[0].ends_with('X') {
        image = image.rotate90().fliph();
    }
    if axes.contains(&"-X") {
        image = image.fliph();
    }
    Ok(if axes.contains(&"+Y") { image.flipv() } else { image })
}
