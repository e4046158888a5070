//! Mesh entities into parts: merged if they stand still and are used once, instanced otherwise.

use std::collections::HashMap;
use std::f32::consts::PI;

use hecs::{Entity, Or, World};

use super::objects::{Extras, Glow, ObjectWriter};
use super::{Draft, trees, visible};
use crate::diagnostic::{Error, Result, check_memory};
use crate::flat::{Emission8, Meshes, Part, Source, TriangleLights};
use crate::light::brightness;
use crate::math::{Vec3, cross, dot, splat3};
use crate::query::TriangleBvh;
use crate::sampling::Distribution;
use crate::scene::{GlobalTransform, MeshRef, label};
use crate::shape::Mesh;
use crate::simd::{Compare, LANE_NUMBERS, splat, u32x8};

/// The most triangles that may be sampled as lights, counting each instance's.
const MAX_GLOWING_TRIANGLES: usize = 20_000_000;

pub(super) fn flatten_meshes(world: &World, old: Meshes, draft: &mut Draft) -> Result<()> {
    let (mut query, sources) =
        (world.query::<(Entity, Option<&GlobalTransform>, (Or<&Mesh, &MeshRef>, Extras))>(), world.view::<&Mesh>());
    let (mut new, mut numbers, mut uses) = (Meshes::default(), HashMap::new(), Vec::new());
    let (found, mut last) = (visible(query.iter()), (0, 0));
    let mut users = Vec::with_capacity(found.len());
    for (entity, place, (source, extras)) in &found {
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
        uses[last.1] += if place.dynamic || extras.motion() != Vec3::zero() { 2 } else { 1_u64 };
        users.push((last.1, *entity, &place.transform, *extras));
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
    for (mesh, entity, &transform, extras) in users {
        writer.add(draft, entity, &transform, extras)?;
        let first_triangle = if uses[mesh] == 1 { merged_triangles } else { 0 };
        new.parts.push(Part { mesh: mesh as u32, first_triangle, transform, motion: extras.motion() });
        if uses[mesh] == 1 {
            new.merged_parts += 1;
            merged_triangles += new.meshes[mesh].triangle_count() as u32;
        }
    }
    new.smooth = new.meshes.iter().any(|mesh| mesh.normals().is_some());
    new.colored = new.meshes.iter().any(|mesh| mesh.colors().is_some());
    trees::update(&mut new, old, &draft.scene.geometry.objects, &mut draft.work);
    draft.scene.geometry.meshes = new;
    add_triangle_lights(&writer.glows, draft)
}

fn add_triangle_lights(glows: &[Glow], draft: &mut Draft) -> Result<()> {
    let (geometry, lights, mut triangles) = (&draft.scene.geometry, &mut draft.scene.lights, TriangleLights::default());
    let part_of = |glow: &Glow| &geometry.meshes.parts[glow.object as usize];
    let mesh_of = |glow: &Glow| &geometry.meshes.meshes[part_of(glow).mesh as usize];
    let total: usize = glows.iter().map(|glow| mesh_of(glow).triangle_count()).sum();
    if total > MAX_GLOWING_TRIANGLES {
        return Err(Error::new(format!("the scene is past the limit of {MAX_GLOWING_TRIANGLES} glowing triangles")));
    }
    // A table row and its share of two distributions, with room for the table to double.
    check_memory(total * 150, "sampling the glowing triangles")?;
    for glow in glows {
        let (part, mesh, first_row) = (part_of(glow), mesh_of(glow), triangles.len());
        let (count, per_area) =
            (mesh.triangle_count(), brightness(glow.radiance) * PI * if glow.two_sided { 2.0 } else { 1.0 });
        for first in (0..count).step_by(8) {
            let own = (LANE_NUMBERS + u32x8::splat(first as u32)).min(u32x8::splat(count as u32 - 1));
            let (parts, numbers) = (u32x8::splat(glow.object), own + u32x8::splat(part.first_triangle));
            let mut side = splat(if glow.two_sided {
                0.0
            } else if part.transform.mirrors() {
                -1.0
            } else {
                1.0
            });
            // As in shading, vertex normals overrule the winding.
            if let Some(normals) = mesh.normals() {
                let [a, b, c] = geometry.meshes.local_corners(parts, numbers);
                let sums = own.to_array().map(|triangle| normals.corners(triangle as usize).into_iter().sum());
                side = dot(cross(b - a, c - a), crate::math::gather3(|lane| sums[lane])).lt(0.0).select(-side, side);
            }
            let (corners, used) =
                (geometry.meshes.world_corners(&geometry.objects, parts, numbers), (count - first).min(8));
            draft
                .powers
                .extend(&(triangles.push(corners, used, splat3(glow.radiance), side) * per_area).to_array()[..used]);
        }
        let rows = Some(Distribution::new(&draft.powers[first_row..], count));
        lights.sources.push(Source {
            entity: glow.entity.to_bits().get(),
            group: Some(0),
            first_row: first_row as u32,
            rows,
            extended: true,
        });
        draft.glowing_meshes.push((glow.emitter, per_area));
    }
    if !glows.is_empty() {
        let count = triangles.len() as u32;
        lights.groups.push((Box::new(triangles), count));
    }
    Ok(())
}

/// Now that the total power is known, tells each glowing mesh how likely sampling is to pick a unit of its area.
pub(super) fn share_out_power(draft: &mut Draft, total: f32) {
    let emissions = &mut draft.scene.lights.emissions;
    for &(row, power_per_area) in &draft.glowing_meshes {
        emissions.set(row, &Emission8 { per_area: splat(power_per_area / total), ..emissions.splat(row) });
    }
}
