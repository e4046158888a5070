//! Materials into tables.

use std::any::TypeId;

use hecs::{Component, Entity, World};

use super::draft::Draft;
use super::stand_ins;
use crate::diagnostic::{Error, Result};
use crate::flat::{Cutout8, FlatScene, Materials};
use crate::material::{
    AsIfPolished, BumpMap, Cutout, Diffuse, Material, MaterialTable, NormalMap, Pbr, PlainPbr, Rules,
};
use crate::math::{Vec3, splat3};
use crate::scene::label;
use crate::simd::{Lanes, Mask8, Table, splat};
use crate::texture::{Paint, Purpose, Space, TextureRef, Textures};

/// [`Diffuse`] must run first: its first row is the default material, and its second is black if anything needs that.
pub(crate) fn flatten_materials<M: Material, R: Rules<M>>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, &M)>();
    add_type::<M, R>(world, query.iter().collect(), draft)
}

/// Those without layers get a table and code of their own, and so pay for none.
pub(crate) fn flatten_pbr(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, &Pbr)>();
    let (layered, plain): (Vec<_>, Vec<_>) = query.iter().partition(|(_, pbr)| pbr.has_layers());
    let plain: Vec<_> = plain.into_iter().map(|(entity, pbr)| (entity, PlainPbr { pbr: pbr.clone() })).collect();
    add_type::<_, AsIfPolished>(world, plain.iter().map(|(entity, own)| (*entity, own)).collect(), draft)?;
    add_type::<_, AsIfPolished>(world, layered, draft)
}

fn add_type<M: Material, R: Rules<M>>(world: &World, mut found: Vec<(Entity, &M)>, draft: &mut Draft) -> Result<()> {
    found.sort_by_key(|(entity, _)| entity.id());
    let (scene, mut table, mut revision) = (&mut draft.scene, Table::default(), 0);
    if TypeId::of::<M>() == TypeId::of::<Diffuse>() {
        table.push(&M::default().wide(&mut scene.textures));
        if stand_ins::need_black(world) {
            table.push(&Lanes::ZERO);
        }
    }
    let slots = found.last().map_or(0, |(entity, _)| entity.id() as usize + 1);
    draft.material_numbers.resize(slots.max(draft.material_numbers.len()), 0);
    for (entity, material) in found {
        let mut wide = material.wide(&mut scene.textures);
        material.link(&mut wide, &mut scene.textures).map_err(|error| error.context(label(world, entity)))?;
        let number = scene.materials.count() as u32 + table.push(&wide);
        revision = revision.max(material.revision());
        if std::mem::replace(&mut draft.material_numbers[entity.id() as usize], number) != 0 {
            return Err(Error::new(format!("{} has more than one material", label(world, entity))));
        }
        if let Some(medium) = material.medium() {
            draft.media.resize(number as usize, None);
            draft.media.push(Some((medium, !R::IS_COURSE)));
        }
        scene.is_mapped |= material.reads_mapping();
        material.relative_ior().into_iter().for_each(|ior| scene.materials.relative_iors.set(number, splat(ior)));
        if material.is_pane() {
            scene.materials.panes.set(number, Mask8::ALL);
        }
        if R::shadow_tint(material) != Vec3::zero() {
            scene.materials.shadow_tints.set(number, splat3(R::shadow_tint(material)));
        }
    }
    if !table.is_empty() {
        let end = (scene.materials.count() + table.len()) as u32;
        let name = R::name();
        scene.materials.revisions.extend((revision > 0).then(|| (name.to_lowercase().replace(' ', ""), revision)));
        scene.is_mapped |= M::READS_MAPPING;
        scene.materials.any_glows |= M::GLOWS;
        scene.materials.any_course |= R::IS_COURSE;
        scene.materials.groups.push((Box::new(MaterialTable::<M, R>::new(table)), end));
    }
    Ok(())
}

pub(super) fn flatten_surface_maps(world: &World, draft: &mut Draft) -> Result<()> {
    let carrying = |numbers: Vec3, texture: &Option<TextureRef>, purpose, textures: &mut Textures| {
        Paint { color: numbers, texture: texture.clone() }.wide_for(purpose, textures)
    };
    add_all(world, draft, |materials, number, map: &NormalMap, textures| {
        let strength = Vec3::new(map.strength.x, map.strength.y, 1.0);
        let strength = carrying(strength, &map.texture, Purpose::Numbers, textures);
        materials.normal_maps.set(number, (strength, Mask8::splat(map.right_handed)));
    })?;
    add_all(world, draft, |materials, number, map: &BumpMap, textures| {
        let height = carrying(Vec3::broadcast(map.height), &map.texture, Purpose::Numbers, textures);
        materials.bump_maps.set(number, (height, Mask8::splat(map.space == Space::Local)));
    })?;
    add_all(world, draft, |materials, number, cutout: &Cutout, textures| {
        let alpha = carrying(Vec3::broadcast(cutout.alpha), &cutout.texture, Purpose::Opacity, textures);
        let threshold = splat(cutout.threshold.unwrap_or(-1.0));
        materials.cutouts.set(number, Cutout8 { alpha, threshold, is_cut: Mask8::ALL });
    })
}

fn add_all<F: Component>(
    world: &World,
    draft: &mut Draft,
    add: impl Fn(&mut Materials, u32, &F, &mut Textures),
) -> Result<()> {
    let mut query = world.query::<(Entity, &F)>();
    let numbered = |(entity, map)| {
        let stray =
            || Error::new(format!("{} has a map or a cutout, but no material of its own", label(world, entity)));
        Ok((draft.material_of(entity).ok_or_else(stray)?, map))
    };
    let mut found: Vec<_> = query.iter().map(numbered).collect::<Result<_>>()?;
    found.sort_by_key(|&(number, _)| number);
    for (number, map) in found {
        add(&mut draft.scene.materials, number, map, &mut draft.scene.textures);
    }
    Ok(())
}

pub(super) fn count_used_types(scene: &mut FlatScene) {
    let mut first = 0;
    let is_used = |&end: &u32| {
        let own = std::mem::replace(&mut first, end)..end;
        scene.geometry.objects.list.iter().any(|object| own.contains(&object.material))
    };
    scene.materials.used_types = scene.materials.type_ends().filter(is_used).count();
}
