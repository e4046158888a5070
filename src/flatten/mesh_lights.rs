//! Glowing meshes into lights.

use std::f32::consts::PI;

use super::Draft;
use super::objects::Glow;
use crate::diagnostic::{Error, Result, check_memory};
use crate::flat::{Emission8, TriangleLights};
use crate::light::brightness;
use crate::math::{cross, dot, splat3};
use crate::sampling::Distribution;
use crate::simd::{Compare, LANE_NUMBERS, splat, u32x8};

/// The most triangles that may be sampled as lights, counting each instance's.
const MAX_GLOWING_TRIANGLES: usize = 20_000_000;

pub(super) fn add_triangle_lights(glows: &[Glow], draft: &mut Draft) -> Result<()> {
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
        lights.add_source(glow.entity.to_bits().get(), first_row as u32, rows, true);
        glow.carry(first_row as u32..triangles.len() as u32, lights);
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
