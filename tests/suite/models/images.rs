//! Texture files, as programs write them.

use std::io::Cursor;

use exr::prelude::{
    AnyChannel, AnyChannels, Encoding, FlatSamples, ImageAttributes, IntegerBounds, Layer, LayerAttributes,
    WritableImage,
};
use image::ImageFormat;
use raypack::image::Image;
use raypack::light::{Environment, EnvironmentMap};
use raypack::simd::{Vec3x8, u32x8};

#[track_caller]
fn texel(bytes: &[u8], x: u32, y: u32) -> [f32; 4] {
    let (color, alpha) = Image::decode(bytes).unwrap().texels(u32x8::splat(x), u32x8::splat(y), false);
    [color.x, color.y, color.z, alpha].map(|lanes| lanes.to_array()[0])
}

#[track_caller]
fn assert_refused(bytes: &[u8], phrase: &str) {
    let error = Image::decode(bytes).unwrap_err();
    assert!(error.message().contains(phrase), "{error}");
}

fn encoded(image: impl Into<image::DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn webp_keeps_its_alpha_however_well_it_compresses() {
    let whole = encoded(image::RgbaImage::from_pixel(2048, 2048, [255, 0, 51, 102].into()), ImageFormat::WebP);
    assert_eq!(texel(&whole, 2047, 2047), [1.0, 0.0, 0.2, 0.4]);
    assert_refused(&whole[..24], "cannot read");
}

/// A row of UASTC blocks that have one colour each.
fn ktx2(width: u32, colors: &[[u8; 4]]) -> Vec<u8> {
    const UASTC: u32 = 166;
    const SOLID_MODE: u128 = 0x17;
    let length = 16 * colors.len() as u32;
    let header = [0, 1, width, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 148, 0, length, 0, length, 0];
    let descriptor = [44, 0, 2 | 40 << 16, UASTC | 1 << 8 | 2 << 16, 3 | 3 << 8, 16, 0, 127 << 16 | 3 << 24, 0, 0, !0];
    let words = header.into_iter().chain(descriptor).flat_map(u32::to_le_bytes);
    let blocks =
        colors.iter().flat_map(|&color| (SOLID_MODE | u128::from(u32::from_le_bytes(color)) << 5).to_le_bytes());
    b"\xabKTX 20\xbb\r\n\x1a\n".iter().copied().chain(words).chain(blocks).collect()
}

#[test]
fn ktx2_is_transcoded_once_its_sizes_are_checked() {
    let whole = ktx2(7, &[[255, 0, 51, 255], [0, 255, 0, 102]]);
    assert_eq!(Image::decode(&whole).unwrap().size(), [7, 4]);
    assert_eq!([texel(&whole, 3, 3), texel(&whole, 4, 0)], [[1.0, 0.0, 0.2, 1.0], [0.0, 1.0, 0.0, 0.4]]);
    (12..whole.len()).for_each(|length| assert_refused(&whole[..length], "cut off"));
    let with = |at: usize, bytes: &[u8]| [&whole[..at], bytes, &whole[at + bytes.len()..]].concat();
    assert_refused(&with(20, &[0, 64, 0, 0, 0, 64]), "too short");
    assert_refused(&with(96, &[255; 8]), "more data");
    assert_refused(&with(80, &[255; 8]), "cut off");
    assert_refused(&with(36, &[6]), "cube map");
}

#[test]
fn a_jpeg_ends_at_its_own_end_mark() {
    let plain = encoded(image::RgbImage::from_fn(64, 64, |x, y| [(x * y) as u8, 9, 9].into()), ImageFormat::Jpeg);
    let with_thumbnail = [&plain[..2], b"\xff\xe5\x00\x06\xff\xda\xff\xd9", &plain[2..]].concat();
    let with_video = [&with_thumbnail[..], b"ftyp\xff\xda\x00\x01"].concat();
    assert_eq!(Image::decode(&with_video).unwrap(), Image::decode(&plain).unwrap());
    for length in [20, with_thumbnail.len() - 40] {
        assert_refused(&with_thumbnail[..length], "cut off");
    }
}

#[test]
fn hdr_takes_any_signature_and_every_orientation() {
    // The picture is 1 2 3 above 4 5 6.
    for (resolution, order) in [
        ("-Y 2 +X 3", [1, 2, 3, 4, 5, 6]),
        ("+Y 2 +X 3", [4, 5, 6, 1, 2, 3]),
        ("-Y 2 -X 3", [3, 2, 1, 6, 5, 4]),
        ("+X 3 -Y 2", [1, 4, 2, 5, 3, 6]),
        ("-X 3 +Y 2", [6, 3, 5, 2, 4, 1]),
    ] {
        let header = format!("#?RGBE\r\nGAMMA=1\r\nEXPOSURE= 1.0 x\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n{resolution}\r\n");
        let file = [header.as_bytes(), order.map(|red| [red, 200, 0, 136]).as_flattened()].concat();
        assert_eq!([0, 1, 2, 3, 4, 5].map(|at| texel(&file, at % 3, at / 3)[0]), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        assert_refused(&file[..file.len() - 1], "cannot read");
    }
}

/// One pixel, in parts that each have some channels.
fn exr(parts: &[&[(&str, f32)]]) -> Vec<u8> {
    let part = |(number, channels): (usize, &&[(&str, f32)])| {
        let channels = channels.iter().map(|&(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value])));
        let attributes = LayerAttributes::named(format!("part{number}").as_str());
        Layer::new((1, 1), attributes, Encoding::UNCOMPRESSED, AnyChannels::sort(channels.collect()))
    };
    let parts: Vec<_> = parts.iter().enumerate().map(part).collect();
    let image = exr::prelude::Image::from_layers(ImageAttributes::new(IntegerBounds::from_dimensions((1, 1))), parts);
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

#[test]
fn an_exr_shows_its_main_layer_without_the_alpha_in_its_colours() {
    let pass = [("View.AO.R", 9.0), ("View.AO.G", 9.0), ("View.AO.B", 9.0)];
    let main = [("View.Combined.R", 0.1), ("View.Combined.G", 0.2), ("View.Combined.B", 0.4), ("View.Combined.A", 0.5)];
    for file in [exr(&[&[&pass[..], &main].concat()]), exr(&[&[("Z", 7.0)], &pass, &main])] {
        assert_eq!(texel(&file, 0, 0), [0.2, 0.4, 0.8, 0.5]);
    }
    assert_eq!(texel(&exr(&[&pass]), 0, 0), [9.0, 9.0, 9.0, 1.0]);
    assert_eq!(texel(&exr(&[&[("height", 3.0)]]), 0, 0), [3.0, 3.0, 3.0, 1.0]);
    assert_eq!(texel(&exr(&[&[("Y", 3.0), ("A", 0.0)]]), 0, 0), [3.0, 3.0, 3.0, 0.0]);
    assert_refused(&exr(&[&[("N.X", 0.0), ("N.Y", 0.0), ("N.Z", 1.0)]]), "no R, G and B");
}

#[test]
fn a_half_clear_exr_sky_gives_the_light_that_its_file_holds() {
    let channels = [("R", 0.25), ("G", 0.25), ("B", 0.25), ("A", 0.5)]
        .map(|(name, value)| AnyChannel::new(name, FlatSamples::F32(vec![value; 2])));
    let mut bytes = Cursor::new(Vec::new());
    let file = exr::prelude::Image::from_channels((2, 1), AnyChannels::sort(channels.to_vec().into()));
    file.write().to_buffered(&mut bytes).unwrap();
    let sky = EnvironmentMap::new(Image::decode(bytes.get_ref()).unwrap().into());
    assert_eq!(sky.radiance(Vec3x8::unit_x()).x.to_array(), [0.25; 8]);
}
