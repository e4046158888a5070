//! Mesh entities into parts: merged if they stand still and are used once, instanced otherwise.

use std::collections::HashMap;

use hecs::{Entity, Or, World};

use super::attributes::link_textures;
use super::draft::{Draft, visible};
use super::mesh_emitters::add_triangle_emitters;
use super::objects::ObjectWriter;
use super::trees;
use crate::diagnostic::{Error, Result};
use crate::geometry::{Meshes, Part};
use crate::math::Vec3;
use crate::query::TriangleBvh;
use crate::scene::{GlobalTransform, MaterialRef, MeshRef, label};
use crate::shape::Mesh;

pub(super) fn flatten_meshes(world: &World, old: Meshes, draft: &mut Draft) -> Result<()> {
    let (mut query, sources) = (
        world.query::<(Entity, Option<&GlobalTransform>, (Or<&Mesh, &MeshRef>, Option<&MaterialRef>))>(),
        world.view::<&Mesh>(),
    );
    let (mut new, mut numbers, mut uses) = (Meshes::default(), HashMap::new(), Vec::new());
    let (found, mut last) = (visible(query.iter()), (0, 0));
    let mut users = Vec::with_capacity(found.len());
    for (entity, place, (source, material)) in &found {
        let mesh = match *source {
            Or::Left(mesh) | Or::Both(mesh, _) => mesh,
            Or::Right(&MeshRef(owner)) => sources.get(owner).ok_or_else(|| {
                Error::new(format!(
                    "{} uses the mesh of {}, which has none",
                    label(world, *entity),
                    label(world, owner)
                ))
            })?,
        };
        if mesh.triangle_count() == 0 || !place.transform.is_invertible() {
            continue;
        }
        if last.0 != mesh.identity() {
            last = (mesh.identity(), *numbers.entry(mesh.identity()).or_insert(new.meshes.len()));
        }
        if last.1 == new.meshes.len() {
            new.meshes.push(mesh.clone());
            uses.push(0);
        }
        // Whatever moves counts as shared.
        uses[last.1] += if place.dynamic || place.motion != Vec3::zero() { 2 } else { 1_u64 };
        users.push((last.1, *entity, *place, *material));
    }
    if new.meshes.iter().map(Mesh::triangle_count).sum::<usize>() > TriangleBvh::MAX_TRIANGLES {
        return Err(Error::new(format!(
            "the scene is past the limit of {} stored triangles",
            TriangleBvh::MAX_TRIANGLES
        )));
    }

    users.sort_by_key(|user| uses[user.0] > 1);
    let (mut writer, mut merged_triangles) = (ObjectWriter::new(world), 0);
    new.parts.reserve(users.len());
    for (mesh, entity, &GlobalTransform { transform, motion, visibility, .. }, material) in users {
        let transform = new.meshes[mesh].placed(&transform);
        writer.add(draft, entity, (&transform, motion, visibility), material)?;
        let first_triangle = if uses[mesh] == 1 { merged_triangles } else { 0 };
        new.parts.push(Part { mesh: mesh as u32, first_triangle, transform, motion });
        if uses[mesh] == 1 {
            new.merged_parts += 1;
            merged_triangles += new.meshes[mesh].triangle_count() as u32;
        }
    }
    new.smooth = new.meshes.iter().any(|mesh| mesh.normals().is_some());
    new.any_tangents = new.meshes.iter().any(|mesh| mesh.tangents().is_some());
    draft.scene.is_mapped |= new.meshes.iter().any(|mesh| mesh.colors().is_some());
    trees::update(&mut new, old, &draft.scene.geometry.objects, &mut draft.work);
    draft.scene.geometry.meshes = new;
    // Weighing the emitters reads their textures.
    link_textures(world, draft)?;
    add_triangle_emitters(&writer.emitters, draft)
}
