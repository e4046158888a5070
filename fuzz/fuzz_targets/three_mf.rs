//! 3MF models: a whole archive, or else the text of a model part, which an archive's checksum would shield.
#![no_main]

use std::io::{Cursor, Write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"PK") {
        return raypack_fuzz::render("a.3mf", bytes);
    }
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("3D/3dmodel.model", zip::write::SimpleFileOptions::default()).expect("a new entry");
    archive.write_all(bytes).expect("room in memory");
    raypack_fuzz::render("a.3mf", archive.finish().expect("a whole archive").get_ref());
});
