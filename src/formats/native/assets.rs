//! What values can name: image files, and the scene's shared textures and meshes.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Error, Result, Span};
use crate::image::Image;
use crate::params::{Data, Entry, Resolver, Value};
use crate::registry::{Kind, Loading};
use crate::settings::Integrator;
use crate::shape::Mesh;
use crate::texture::TextureRef;

pub(super) struct Assets<'a, 'l> {
    scene: &'a Path,
    pub loading: &'a mut Loading<'l>,
    textures: HashMap<&'a str, TextureRef>,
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
    pub fn new(scene: &'a Path, loading: &'a mut Loading<'l>, root: &'a Value) -> Result<Self> {
        let mut assets = Self {
            scene,
            loading,
            textures: HashMap::new(),
            meshes: HashMap::new(),
            mesh_files: HashMap::new(),
            mapped: None,
        };
        for Entry { key, value, .. } in section(root, "textures")? {
            let texture = assets.texture(value)?;
            assets.textures.insert(key, texture);
        }
        Ok(assets)
    }

    pub fn path(&self, name: &Value) -> Result<PathBuf> {
        name.text().map(|name| Loading::asset_path(self.scene, name))
    }

    /// A shared texture's name, or a table with one key, which is a texture type.
    fn texture(&mut self, value: &Value) -> Result<TextureRef> {
        if let Data::Text(name) = &value.data {
            return self
                .textures
                .get(name.as_str())
                .cloned()
                .ok_or_else(|| unknown("texture", value, self.textures.keys()));
        }
        let Ok([Entry { key, span, value: table }]) = value.table() else {
            return Err(
                value.expected("a texture's name, or a table with one texture type, such as `{ checker = {} }`")
            );
        };
        let registry = self.loading.registry;
        registry.texture_type(key).and_then(|known| known.texture(table, self)).unwrap_or_else(|| {
            let known = registry.types().iter().filter(|known| known.kind == Kind::Texture);
            Err(Error::unknown(
                span.clone(),
                "texture type",
                key,
                known.map(|known| known.name).chain(["color", "texture"]),
            ))
        })
    }
}

impl Resolver for Assets<'_, '_> {
    fn resolve(&mut self, wanted: TypeId, value: &Value) -> Option<Result<Box<dyn Any>>> {
        fn boxed(found: impl Any) -> Box<dyn Any> {
            Box::new(found)
        }
        if wanted == TypeId::of::<TextureRef>() {
            let texture = self.texture(value);
            if texture.as_ref().is_ok_and(|texture| texture.needs_uvs()) {
                self.mapped = Some(value.span.clone());
            }
            return Some(texture.map(boxed));
        }
        if wanted == TypeId::of::<Integrator>() {
            return Some(value.text().and_then(|name| self.loading.registry.integrator_named(name)).map(boxed));
        }
        (wanted == TypeId::of::<Arc<Image>>()).then(|| self.loading.image(&self.path(value)?).map(boxed))
    }
}
