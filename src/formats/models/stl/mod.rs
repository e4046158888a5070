//! STL, as text or binary.
//!
//! The `stl_io` crate takes every file that starts with "solid " for text, reads one solid, and drops colours.

mod binary;
mod text;

use super::finish::{Up, finish};
use super::parts;
use crate::diagnostic::{Result, Source};
use crate::registry::{Format, Loading, SceneFile};

/// STL. A file becomes one entity, shaded flat.
pub(super) struct Stl;

impl Format for Stl {
    fn name(&self) -> &'static str {
        "STL"
    }

    fn extensions(&self) -> &[&str] {
        &["stl"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.trim_start().starts_with("solid") && head.contains("outer loop")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        if binary::is_binary(file) {
            let (mesh, warning) = binary::read(file.bytes)?;
            warning.into_iter().for_each(|warning| loading.warn(&Source::decode(file.path, &[]), warning));
            parts::spawn_plain(mesh, loading);
        } else {
            let source = file.source();
            let (mesh, names) = text::read(&source).map_err(|error| source.locate(error))?;
            let entity = parts::spawn_plain(mesh, loading);
            _ = loading.world.insert_one(entity, names);
        }
        finish(file, loading, Up::Z)
    }
}
