//! The files, shared textures and meshes, and named entities of a scene that is being read.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hecs::Entity;

use crate::diagnostic::{Error, Result, Span};
use crate::params::{Entry, Value};
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::texture::TextureRef;

pub(super) struct Assets<'a, 'l> {
    pub scene: &'a Path,
    pub loading: &'a mut Loading<'l>,
    pub entities: HashMap<&'a str, (Entity, &'a Value)>,
    pub materials: HashMap<&'a str, Entity>,
    pub textures: HashMap<&'a str, TextureRef>,
    pub meshes: HashMap<&'a str, Mesh>,
    /// Geometry by file, so that naming one twice makes two instances.
    pub mesh_files: HashMap<(PathBuf, Option<bool>), Mesh>,
    /// Where a texture that needs texture coordinates was last named.
    pub mapped: Option<Span>,
}

/// The entries of an optional section.
pub(super) fn section<'a>(root: &'a Value, name: &str) -> Result<&'a [Entry]> {
    root.get(name).map_or(Ok(&[]), Value::table)
}

/// An error about a name that is not among `known`, which may come in any order.
pub(super) fn unknown<'a>(what: &str, name: &Value, known: impl Iterator<Item = &'a &'a str>) -> Error {
    let mut known: Vec<_> = known.copied().collect();
    known.sort_unstable();
    let text = name.text().unwrap_or_default();
    let error = Error::unknown(name.span.clone(), what, text, known);
    match what {
        "texture" if text.contains('.') => error.help("for a file, write `{ image.file = \"…\" }`"),
        "mesh" if text.contains('.') => {
            error.help("for a file, use `model`, or `mesh.file` to leave its materials out")
        }
        _ => error,
    }
}

impl<'a, 'l> Assets<'a, 'l> {
    pub fn new(scene: &'a Path, loading: &'a mut Loading<'l>) -> Self {
        let (textures, meshes, mesh_files, entities, materials) = Default::default();
        Self { scene, loading, textures, meshes, mesh_files, entities, materials, mapped: None }
    }

    pub fn path(&self, name: &Value) -> Result<PathBuf> {
        name.text().map(|name| self.loading.finder.same(self.scene, name))
    }

    /// As [`entity`](Self::entity), where having none is no fault, and so must not cost a search for a likely name.
    pub fn entity_if_any(&self, name: &Value) -> Option<(Entity, &'a Value)> {
        self.entities.get(name.text().ok()?).copied()
    }

    /// The entity that a value names, and its table.
    pub fn entity(&self, name: &Value) -> Result<(Entity, &'a Value)> {
        self.entities.get(name.text()?).copied().ok_or_else(|| unknown("entity", name, self.entities.keys()))
    }
}
