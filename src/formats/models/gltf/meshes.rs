//! The meshes that a glTF scene uses, each primitive with the entity of its material.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use gltf::json::{self, Index};
use hecs::Entity;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::animation::{MATERIALS, Playing};
use super::buffers::Buffers;
use super::document::{Document, extension};
use super::material::{self, Needs, VERTEX_ALPHA};
use super::{primitive, texture};
use crate::diagnostic::{Error, Result};
use crate::formats::models::parts;
use crate::light::Emissive;
use crate::material::{Cutout, SingleSided};
use crate::registry::Loading;
use crate::scene::Deformable;

/// How many of [`Buffers::spend`]'s values an entity counts as.
pub(super) const ENTITY_COST: usize = 16;

/// By the numbers of the meshes.
pub(super) type Meshes = HashMap<usize, Vec<(Deformable, Option<Entity>)>>;

/// Reads the meshes on all threads, and spawns their materials.
pub(super) fn read(
    used: BTreeSet<Index<json::Mesh>>,
    playing: &Playing,
    buffers: &Buffers,
    loading: &mut Loading,
) -> Result<Meshes> {
    let (document, mut primitives, mut needs) = (buffers.document, Vec::new(), BTreeMap::new());
    let variant = picked_variant(document, loading);
    for &index in &used {
        document.meshes.with(index, |mesh| {
            buffers.spend(mesh.primitives.len() * ENTITY_COST)?;
            for primitive in &mesh.primitives {
                let material = material_of(primitive, variant)?;
                if let Some(material) = material.filter(|material| !needs.contains_key(material)) {
                    needs.insert(material, document.materials.with(material, material::needs)?);
                }
                primitives.push((index, primitive, material));
            }
            Ok(())
        })?;
    }
    let textures = needs.values().flat_map(|own| own.textures.iter().copied()).collect();
    let (textures, lists, none) =
        (Arc::new(texture::read(&textures, buffers, loading)?), Default::default(), Needs::default());
    let read = |&(mesh, own, material): &(_, _, Option<_>)| {
        document
            .meshes
            .with(mesh, |_| primitive::read(own, material.map_or(&none, |own| &needs[&own]), buffers, &lists))
    };
    let shapes: Vec<_> = primitives.par_iter().map(read).collect();

    let (mut meshes, mut spawned) =
        (used.iter().map(|index| (index.value(), Vec::new())).collect::<Meshes>(), HashMap::new());
    for ((mesh, _, material), shape) in primitives.into_iter().zip(shapes) {
        let Some(shape) = shape? else {
            loading.warn(document.source, Error::new(parts::NO_SURFACE));
            continue;
        };
        let key = material.map(|index| (index, shape.rest.attribute(VERTEX_ALPHA).is_some()));
        if let Some(key @ (index, vertex_alpha)) = key.filter(|key| !spawned.contains_key(key)) {
            let mut entity = document.materials.with(index, |json| material::read(json, &textures, vertex_alpha))?;
            let textures = textures.clone();
            playing.animate_item(
                (MATERIALS, index),
                document.materials.get(index)?,
                &mut entity,
                move |json, world, own| {
                    _ = (
                        world.remove_one::<Emissive>(own),
                        world.remove_one::<Cutout>(own),
                        world.remove_one::<SingleSided>(own),
                    );
                    material::read(json, &textures, vertex_alpha)
                },
            );
            spawned.insert(key, loading.world.spawn(entity.build()));
        }
        meshes.entry(mesh.value()).or_default().push((shape, key.map(|key| spawned[&key])));
    }
    Ok(meshes)
}

/// Lists the file's variants in `loading`, and finds the one that its options name.
fn picked_variant(Document { variants, .. }: &Document, loading: &mut Loading) -> Option<usize> {
    let names = || variants.indices().filter_map(|index| variants.get(index).ok()).map(|own| &own.name);
    loading.loaded.variants.extend(names().cloned());
    names().position(|name| Some(name) == loading.options.variant.as_ref())
}

fn material_of(primitive: &json::mesh::Primitive, variant: Option<usize>) -> Result<Option<Index<Value>>> {
    #[derive(Deserialize)]
    struct Variants {
        mappings: Vec<Mapping>,
    }
    #[derive(Deserialize)]
    struct Mapping {
        material: Index<Value>,
        variants: Vec<usize>,
    }
    let own = primitive.material.map(|index| Index::new(index.value() as u32));
    let Some(variant) = variant else { return Ok(own) };
    let all = extension::<Variants>(primitive.extensions.as_ref().map(|more| &more.others), "KHR_materials_variants")?;
    Ok(all
        .iter()
        .flat_map(|all| &all.mappings)
        .find(|own| own.variants.contains(&variant))
        .map(|own| own.material)
        .or(own))
}
