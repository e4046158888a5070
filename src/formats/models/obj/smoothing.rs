//! Normals from smoothing groups.

use std::collections::HashMap;
use std::sync::Arc;

use crate::formats::models::parts::runs;
use crate::shape::Mesh;

/// Gives each corner the area-weighted mean normal of the triangles of its group around its vertex.
/// `changes` holds the first triangle of each run and its group. Group 0 stays flat.
pub(super) fn smooth(mesh: Mesh, changes: impl IntoIterator<Item = (usize, u32)>) -> Mesh {
    let runs: Vec<_> = runs(changes, mesh.triangle_count()).collect();
    if runs.iter().all(|run| run.1 == 0) || mesh.normals().is_some() {
        return mesh;
    }
    // The first group to use a vertex gets the normal with the vertex's own number. Only seams need the map.
    let (mut indices, vertices) = (mesh.positions().indices.clone(), mesh.positions().values.len());
    let (mut owners, mut seams) = (vec![0; vertices], HashMap::new());
    for (run, group) in runs.iter().filter(|run| run.1 != 0) {
        for corner in 3 * run.start..3 * run.end {
            let vertex = indices.as_flattened()[corner];
            let owner = &mut owners[vertex as usize];
            if *owner == 0 || owner == group {
                *owner = *group;
            } else {
                let next = (vertices + seams.len()) as u32;
                Arc::make_mut(&mut indices).as_flattened_mut()[corner] = *seams.entry((vertex, group)).or_insert(next);
            }
        }
    }
    let count = vertices + seams.len();
    for (run, _) in runs.iter().filter(|run| run.1 == 0) {
        Arc::make_mut(&mut indices)[run.clone()].fill([count as u32; 3]);
    }
    mesh.smoothed_in_groups(indices, count)
}
