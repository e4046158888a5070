//! The native TOML format, which mirrors the world: an entity is a table of components under their registered names.

mod assets;
mod coats;
mod document;
mod entities;
mod keyframes;
mod keys;
mod meshes;
mod models;
mod piecewise;
mod placement;
mod resolver;

use self::keys::SECTIONS;
use crate::diagnostic::{Error, Result};
use crate::params::{Param, Value};
use crate::registry::{Format, Loading, Registry, SceneFile};

/// The newest version of the format. A file without a `version` is version 1.
pub const VERSION: u32 = 1;

struct Native;

pub(super) fn register(registry: Registry) -> Registry {
    registry.format(Native)
}

/// The tables that the format itself adds to the registered types: each one's key, description and parameters.
#[cfg(feature = "cli")]
pub fn own_tables() -> [(&'static str, &'static str, Vec<crate::params::Parameter>); 2] {
    use crate::params::Element;
    [
        ("transform", placement::Placement::DOC, placement::Placement::parameters()),
        ("mesh", meshes::MeshTable::DOC, meshes::MeshTable::parameters()),
    ]
}

impl Format for Native {
    fn name(&self) -> &'static str {
        "native TOML"
    }

    fn holds_models(&self) -> bool {
        false
    }

    fn extensions(&self) -> &[&str] {
        &["toml"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.lines().any(|line| line.trim_start().starts_with("[[entity]]"))
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let source = file.source();
        let root = piecewise::parse(&source.text).map_or_else(|| document::parse(&source.text, 0), Ok);
        root.and_then(|root| read(&root, file, loading)).map_err(|error| source.locate(error))
    }
}

fn read(root: &Value, file: SceneFile, loading: &mut Loading) -> Result<()> {
    if let Some(value) = root.get("version") {
        let version = u32::read(value, &mut ())?;
        if !(1..=VERSION).contains(&version) {
            let error = Error::at(
                value.span.clone(),
                format!("this raypack reads scenes up to version {VERSION}, not version {version}"),
            );
            return Err(error.help("a newer raypack may read it"));
        }
    }
    if let Some(stray) = root.table()?.iter().find(|entry| !SECTIONS.contains(&entry.key.as_str())) {
        return Err(Error::unknown(stray.span.clone(), "section", &stray.key, SECTIONS));
    }
    entities::spawn_all(root, assets::Assets::new(file.path, loading))
}
