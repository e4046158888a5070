//! 3MF, the 3D Manufacturing Format: XML models in a ZIP archive.

mod build;
mod model;
mod package;
mod paint;
mod properties;
mod xml;

use super::finish::{Up, finish};
use crate::diagnostic::Result;
use crate::registry::{Format, Loading, SceneFile};

/// 3MF, with its materials and production extensions. Each item of the build and each component becomes an entity.
pub(super) struct ThreeMf;

impl Format for ThreeMf {
    fn name(&self) -> &'static str {
        "3MF"
    }

    fn extensions(&self) -> &[&str] {
        &["3mf"]
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        build::spawn(file, loading)?;
        finish(file, loading, Up::Z)
    }
}
