//! Linking textures to the attributes that they read.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use hecs::{Entity, World};

use super::draft::Draft;
use crate::diagnostic::{Error, Result};
use crate::math::Vec3;
use crate::scene::{Attributes, MeshRef, MovedOrigin, Parent};
use crate::shape::Mesh;
use crate::texture::{AttributeFinder, Holder, Holders};

/// Links the textures that have been added since the last call.
pub(super) fn link_textures(world: &World, draft: &mut Draft) -> Result<()> {
    let found = RefCell::new(HashMap::<String, Holders>::new());
    let index = std::cell::LazyCell::new(|| Index::of(world));
    let find = |name: &str| {
        let known = found.borrow().get(name).cloned();
        known
            .map_or_else(|| index.holders(name), Ok)
            .inspect(|own| _ = found.borrow_mut().insert(name.to_owned(), own.clone()))
    };
    let origin = world.query::<&MovedOrigin>().iter().next().map_or(Vec3::zero(), |origin| origin.0);
    draft.scene.textures.link(&AttributeFinder(&find), origin)
}

/// Who has which attribute, so that each name costs only as much as its holders.
#[derive(Default)]
struct Index {
    /// The entities whose mesh has it.
    of_vertices: HashMap<String, Vec<(u32, Holder)>>,
    /// The entities that have it themselves.
    of_entities: HashMap<String, HashMap<Entity, Vec3>>,
    children: HashMap<Entity, Vec<Entity>>,
}

impl Index {
    fn of(world: &World) -> Self {
        let (mut index, meshes) = (Self::default(), world.view::<&Mesh>());
        let mut query = world.query::<(Entity, Option<&MeshRef>, Option<&Attributes>, Option<&Parent>)>();
        for (entity, shared, attributes, parent) in query.iter() {
            let mesh = meshes.get(entity).or_else(|| meshes.get(shared?.0));
            for (name, values) in mesh.into_iter().flat_map(Mesh::attributes) {
                index
                    .of_vertices
                    .entry(name.to_owned())
                    .or_default()
                    .push((entity.id(), Holder::Vertices(values.clone())));
            }
            for (name, &value) in attributes.into_iter().flat_map(|own| &own.0) {
                index.of_entities.entry(name.clone()).or_default().insert(entity, value);
            }
            parent.into_iter().for_each(|parent| index.children.entry(parent.0).or_default().push(entity));
        }
        index
    }

    fn holders(&self, name: &str) -> Result<Holders> {
        let (mut found, owners) = (self.of_vertices.get(name).cloned().unwrap_or_default(), self.of_entities.get(name));
        let mut pending: Vec<_> = owners.into_iter().flatten().map(|(&entity, &value)| (entity, value)).collect();
        while let Some((entity, value)) = pending.pop() {
            found.push((entity.id(), Holder::Entity(value)));
            let children = self.children.get(&entity).into_iter().flatten();
            let heirs = children.filter(|child| owners.is_none_or(|owners| !owners.contains_key(child)));
            pending.extend(heirs.map(|&heir| (heir, value)));
        }
        // The sort is stable, so a mesh's own attribute wins.
        found.sort_by_key(|own| own.0);
        found.dedup_by_key(|own| own.0);
        if found.is_empty() {
            let known: BTreeSet<_> =
                self.of_vertices.keys().chain(self.of_entities.keys()).map(String::as_str).collect();
            return Err(Error::unknown_name("attribute", name, known));
        }
        Ok(found.into())
    }
}
