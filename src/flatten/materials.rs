//! Materials into tables.

use std::any::TypeId;

use hecs::{Component, Entity, World};

use super::Draft;
use crate::diagnostic::{Error, Result};
use crate::flat::{Finishes, FlatScene};
use crate::material::{BumpMap, Cutout, Diffuse, Material, NormalMap};
use crate::scene::label;
use crate::simd::Table;
use crate::texture::Textures;

/// [`Diffuse`] must run first: its first row is the default material.
pub(crate) fn flatten_materials<M: Material>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, &M)>();
    let mut found: Vec<_> = query.iter().collect();
    found.sort_by_key(|(entity, _)| entity.id());
    let (scene, mut table) = (&mut draft.scene, Table::default());
    if TypeId::of::<M>() == TypeId::of::<Diffuse>() {
        table.push(&M::default().wide(&mut scene.textures));
    }
    let slots = found.last().map_or(0, |(entity, _)| entity.id() as usize + 1);
    draft.material_numbers.resize(slots.max(draft.material_numbers.len()), 0);
    for (entity, material) in found {
        let number = scene.materials.count() as u32 + table.push(&material.wide(&mut scene.textures));
        if std::mem::replace(&mut draft.material_numbers[entity.id() as usize], number) != 0 {
            return Err(Error::new(format!("{} has more than one material", label(world, entity))));
        }
        scene.materials.finishes.add_interior(number, material.medium(), material.shadow_passage());
    }
    if !table.is_empty() {
        scene.materials.add::<M>(table);
    }
    Ok(())
}

pub(super) fn flatten_finishes(world: &World, draft: &mut Draft) -> Result<()> {
    add_all::<NormalMap>(world, draft, Finishes::add_normal_map)?;
    add_all::<BumpMap>(world, draft, Finishes::add_bump_map)?;
    add_all::<Cutout>(world, draft, Finishes::add_cutout)
}

fn add_all<F: Component>(
    world: &World,
    draft: &mut Draft,
    add: fn(&mut Finishes, u32, &F, &mut Textures),
) -> Result<()> {
    let mut query = world.query::<(Entity, &F)>();
    let numbered = |(entity, finish)| {
        let stray =
            || Error::new(format!("{} has a map or a cutout, but no material of its own", label(world, entity)));
        Ok((draft.material_of(entity).ok_or_else(stray)?, finish))
    };
    let mut found: Vec<_> = query.iter().map(numbered).collect::<Result<_>>()?;
    found.sort_by_key(|&(number, _)| number);
    for (number, finish) in found {
        add(&mut draft.scene.materials.finishes, number, finish, &mut draft.scene.textures);
    }
    Ok(())
}

impl Draft {
    /// The number of a live entity's own material.
    #[inline]
    pub(super) fn material_of(&self, entity: Entity) -> Option<u32> {
        self.material_numbers.get(entity.id() as usize).copied().filter(|&number| number != 0)
    }
}

pub(super) fn count_used_types(scene: &mut FlatScene) {
    let mut first = 0;
    let is_used = |&end: &u32| {
        let own = std::mem::replace(&mut first, end)..end;
        scene.geometry.objects.list.iter().any(|object| own.contains(&object.material))
    };
    scene.materials.used_types = scene.materials.type_ends().filter(is_used).count();
}
