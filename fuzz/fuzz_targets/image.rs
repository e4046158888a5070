//! Textures in every format.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = raypack::image::Image::decode(bytes));
