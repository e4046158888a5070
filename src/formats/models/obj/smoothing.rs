//! Normals from smoothing groups.

use std::collections::HashMap;

use crate::diagnostic::Result;
use crate::formats::models::faces::attribute;
use crate::formats::models::parts::runs;
use crate::math::Vec3;
use crate::shape::Mesh;

/// Gives each corner the area-weighted mean normal of the triangles of its group around its vertex.
/// `changes` holds the first triangle of each run and its group. Group 0 stays flat.
pub(super) fn smooth(mesh: Mesh, changes: impl IntoIterator<Item = (usize, u32)>) -> Result<Mesh> {
    let runs: Vec<_> = runs(changes, mesh.triangle_count()).filter(|run| run.1 != 0).collect();
    if runs.is_empty() || mesh.normals().is_some() {
        return Ok(mesh);
    }
    // The first group to use a vertex gets the normal with the vertex's own number. Only seams need the map.
    let (positions, flat) = (mesh.positions(), mesh.positions().values.len());
    let (mut owners, mut seams, mut normals) = (vec![0; flat], HashMap::new(), vec![Vec3::zero(); flat + 1]);
    let mut indices = vec![[flat as u32; 3]; mesh.triangle_count()];
    for (run, group) in runs {
        for triangle in run {
            let [a, b, c] = positions.corners(triangle);
            indices[triangle] = positions.indices[triangle].map(|vertex| {
                let (owner, mut number) = (&mut owners[vertex as usize], vertex);
                if *owner == 0 || *owner == group {
                    *owner = group;
                } else {
                    number = *seams.entry((vertex, group)).or_insert(normals.len() as u32);
                    normals.resize(normals.len().max(number as usize + 1), Vec3::zero());
                }
                normals[number as usize] += (b - a).cross(c - a);
                number
            });
        }
    }
    for normal in &mut normals {
        let unit = (*normal / normal.abs().component_max()).normalized();
        *normal = if unit.mag_sq().is_finite() { unit } else { Vec3::zero() };
    }
    let normals = attribute(&mesh, normals, indices);
    mesh.with_normals(normals)
}
