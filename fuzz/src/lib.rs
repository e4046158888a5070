//! What the fuzz targets share. Any input may be refused, but none may panic or hang.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use raypack::prelude::*;

/// A place in a folder of this process's own, so that names in an input find nothing else.
pub fn scratch(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().expect("a temporary folder").keep());
    FOLDER.join(name)
}

/// Writes a file there.
pub fn write(name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    std::fs::write(scratch(name), bytes).expect("a writable temporary folder");
    scratch(name)
}

/// A request for a tiny picture.
pub fn request() -> Request {
    let mut request = Request::default();
    (request.overrides.size, request.overrides.spp, request.overrides.max_depth) = (Some([8, 8]), Some(2), Some(2));
    request.output = Some(scratch("out.exr"));
    request
}

/// Loads a scene in the format that its name tells, and renders it.
pub fn render(name: &str, bytes: &[u8]) {
    if let Ok(scene) = Scene::from_bytes(scratch(name), bytes) {
        _ = Session::new(scene, Path::new(name), request()).picture(0, &Progress::default());
    }
}
