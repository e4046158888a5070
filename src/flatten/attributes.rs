//! Linking textures to the attributes that they read.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use hecs::{Entity, World};

use super::draft::Draft;
use crate::diagnostic::{Error, Result};
use crate::math::Vec3;
use crate::scene::{Attributes, MeshRef, Parent};
use crate::shape::Mesh;
use crate::texture::{AttributeFinder, Holder, Holders};

/// Links the textures that have been added since the last call.
pub(super) fn link_textures(world: &World, draft: &mut Draft) -> Result<()> {
    let found = RefCell::new(HashMap::<String, Holders>::new());
    let find = |name: &str| {
        let known = found.borrow().get(name).cloned();
        known
            .map_or_else(|| holders(world, name), Ok)
            .inspect(|own| _ = found.borrow_mut().insert(name.to_owned(), own.clone()))
    };
    draft.scene.textures.link(&AttributeFinder(&find))
}

fn holders(world: &World, name: &str) -> Result<Holders> {
    let (meshes, attributes, parents) = (world.view::<&Mesh>(), world.view::<&Attributes>(), world.view::<&Parent>());
    // Parents have been checked for cycles.
    let inherited = |entity: Entity| -> Option<Vec3> {
        let mut line = std::iter::successors(Some(entity), |&own| Some(parents.get(own)?.0));
        line.find_map(|own| attributes.get(own)?.0.get(name).copied())
    };
    let holder = |(entity, shared): (Entity, Option<&MeshRef>)| {
        let mesh = meshes.get(entity).or_else(|| meshes.get(shared?.0));
        let own = mesh.and_then(|mesh| mesh.attribute(name)).map(|values| Holder::Vertices(values.clone()));
        Some((entity.id(), own.or_else(|| inherited(entity).map(Holder::Entity))?))
    };
    let mut found: Vec<_> = world.query::<(Entity, Option<&MeshRef>)>().iter().filter_map(holder).collect();
    found.sort_unstable_by_key(|own| own.0);
    if found.is_empty() {
        let mut known = BTreeSet::new();
        world.query::<&Attributes>().iter().for_each(|own| known.extend(own.0.keys().cloned()));
        world.query::<&Mesh>().iter().for_each(|own| known.extend(own.attributes().map(|(name, _)| name.to_owned())));
        return Err(Error::unknown_name("attribute", name, known.iter().map(String::as_str)));
    }
    Ok(found.into())
}
