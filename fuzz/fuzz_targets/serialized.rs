//! Mitsuba's meshes.
#![no_main]

const SCENE: &[u8] = b"<scene version='3'><shape type='serialized'><string name='filename' value='a'/></shape></scene>";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    raypack_fuzz::write("a", bytes);
    raypack_fuzz::render("a.xml", SCENE);
});
