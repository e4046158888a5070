//! MTL libraries.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    raypack_fuzz::write("a.mtl", bytes);
    raypack_fuzz::render("a.obj", b"mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
});
