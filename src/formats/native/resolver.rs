//! What the values of parameters can name.

use std::any::{Any, TypeId};

use hecs::Entity;

use super::assets::{Assets, section, unknown};
use super::meshes::MeshTable;
use crate::diagnostic::{Error, Result};
use crate::params::{Data, Entry, Resolver, Value};
use crate::registry::{FileResolver, Kind};
use crate::settings::Integrator;
use crate::shape::Mesh;
use crate::texture::TextureRef;

impl<'a> Assets<'a, '_> {
    /// Reads `[meshes]` and `[textures]`.
    pub fn read_shared(&mut self, root: &'a Value) -> Result<()> {
        for Entry { key, value, .. } in section(root, "meshes")? {
            let mesh = MeshTable::build(value, self)?;
            self.meshes.insert(key, mesh);
        }
        for Entry { key, value, .. } in section(root, "textures")? {
            let texture = self.texture(value)?;
            self.textures.insert(key, texture);
        }
        Ok(())
    }

    /// A shared mesh's name, or a `mesh` table.
    fn mesh(&mut self, value: &Value) -> Result<Mesh> {
        let Data::Text(name) = &value.data else { return MeshTable::build(value, self) };
        self.meshes.get(name.as_str()).cloned().ok_or_else(|| unknown("mesh", value, self.meshes.keys()))
    }

    /// An entity's name, or a shared material's.
    fn entity_or_material(&self, name: &Value) -> Result<Entity> {
        let text = name.text()?;
        let found = self.entities.get(text).map(|own| own.0).or(self.materials.get(text).copied());
        found.ok_or_else(|| unknown("entity", name, self.entities.keys().chain(self.materials.keys())))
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
        Some(if wanted == TypeId::of::<TextureRef>() {
            // A texture that is made of others answers for them.
            let (earlier, texture) = (self.mapped.take(), self.texture(value));
            let needs_uvs = texture.as_ref().is_ok_and(|texture| texture.needs_uvs());
            self.mapped = if needs_uvs { Some(value.span.clone()) } else { earlier };
            texture.map(boxed)
        } else if wanted == TypeId::of::<Mesh>() {
            self.mesh(value).map(boxed)
        } else if wanted == TypeId::of::<Entity>() {
            self.entity_or_material(value).map(boxed)
        } else if wanted == TypeId::of::<Integrator>() {
            value.text().and_then(|name| self.loading.registry.integrator_named(name)).map(boxed)
        } else {
            return FileResolver { scene: self.scene, loading: self.loading }.resolve(wanted, value);
        })
    }
}
