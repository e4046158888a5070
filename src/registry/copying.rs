//! Copying entities, for scenes that use one file many times.

use std::collections::HashMap;

use hecs::{Entity, EntityBuilderClone};

use super::Loading;
use super::types::{Copier, copy};
use crate::diagnostic::{Error, Result};
use crate::scene::{
    Animation, Dynamic, Hidden, MaterialRef, MeshRef, Name, Parent, PartNames, Subject, Transform, Vetted,
};
use crate::shape::Mesh;

/// How many entities copying may add to a scene, which a few small files could otherwise make astronomical.
const MAX_COPIED: usize = 1_000_000;

/// The components that are not registered types.
const OWN: [Copier; 12] = [
    copy::<Mesh>,
    copy::<Transform>,
    copy::<Subject>,
    copy::<Name>,
    copy::<PartNames>,
    copy::<Parent>,
    copy::<MaterialRef>,
    copy::<MeshRef>,
    copy::<Hidden>,
    copy::<Dynamic>,
    copy::<Animation>,
    copy::<Vetted>,
];

impl Loading<'_> {
    /// Spawns `count` copies of a group of entities. References within the group lead to the same copy, and meshes
    /// become instances. Returns `None`, having spawned nothing, if a component's type is not known to the registry,
    /// or has a parameter that names an entity.
    ///
    /// # Errors
    /// Past the limit of a million copied entities.
    pub fn duplicate(&mut self, group: &[Entity], count: usize) -> Result<Option<Vec<Vec<Entity>>>> {
        let copyable = self.registry.types.iter().filter(|known| count > 0 && !known.names_entities());
        let (world, copiers): (_, Vec<_>) = (&mut *self.world, copyable.map(|known| known.copy).chain(OWN).collect());
        let copied = self.copied.saturating_add(group.len().saturating_mul(count));
        if copied > MAX_COPIED {
            return Err(Error::new(format!("repeated models are past the limit of {MAX_COPIED} entities")));
        }
        let pattern_of = |&entity: &Entity| {
            let (original, mut pattern) = (world.entity(entity).ok()?, EntityBuilderClone::new());
            copiers.iter().for_each(|copy| copy(original, &mut pattern));
            (pattern.component_types().count() == original.len()).then(|| pattern.build())
        };
        let Some(patterns) = group.iter().filter(|_| count > 0).map(pattern_of).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        self.copied = copied;
        let copies: Vec<Vec<_>> =
            (0..count).map(|_| patterns.iter().map(|pattern| world.spawn(pattern)).collect()).collect();
        let places: HashMap<_, usize> = group.iter().copied().zip(0..).collect();
        let mut references = world.view_mut::<(Option<&mut Parent>, Option<&mut MaterialRef>, Option<&mut MeshRef>)>();
        for (copy, &entity) in copies.iter().flat_map(|copy| copy.iter().map(move |entity| (copy, entity))) {
            let Some((parent, material, mesh)) = references.get_mut(entity) else { continue };
            for target in [parent.map(|own| &mut own.0), material.map(|own| &mut own.0), mesh.map(|own| &mut own.0)]
                .into_iter()
                .flatten()
            {
                *target = places.get(target).map_or(*target, |&place| copy[place]);
            }
        }
        drop(references);
        Ok(Some(copies))
    }
}
