//! Textures in every format.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(raypack::image::Image::decode(bytes)));
