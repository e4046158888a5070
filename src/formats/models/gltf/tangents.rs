//! Tangents for meshes that store none, as MikkTSpace makes them (Mikkelsen, "Simulation of Wrinkled Surfaces
//! Revisited", 2008). Normal maps are baked against those.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_vec};
use meshoptimizer_rs::{Positions, TANGENT_COMPATIBLE, TANGENT_ZERO_FALLBACK, generate_tangents};

use super::meshopt::workspace;
use crate::diagnostic::{Error, Result};
use crate::math::{Vec2, Vec3};
use crate::shape::{Attribute, Mesh};

/// `mapping` takes the mesh's texture coordinates to the map's own.
pub(super) fn generated(mesh: Mesh, mapping: [Vec3; 2]) -> Result<Mesh> {
    let Some(uvs) = mesh.uvs() else { return Ok(mesh) };
    // MikkTSpace counts v from the image's bottom.
    let place = |uv: &Vec2| [mapping[0], -mapping[1]].map(|row| row.dot(uv.into_homogeneous_point()));
    let (positions, triangles) = (mesh.positions(), 0..mesh.triangle_count());
    let (options, corners) = (TANGENT_COMPATIBLE | TANGENT_ZERO_FALLBACK, 3 * triangles.len());
    let generate = |indices, positions: &[Vec3], normals: &[Vec3], uvs: &[Vec2]| {
        let (positions, uvs) =
            (Positions::from_packed(cast_slice(positions)), uvs.iter().map(place).collect::<Vec<_>>());
        generate_tangents(indices, corners, positions, cast_slice(normals), &uvs, options, &mut workspace())
    };
    let count = positions.values.len();
    let tangents = match mesh.normals().filter(|own| own.values.len() == count && uvs.values.len() == count) {
        Some(normals) => {
            generate(Some(positions.indices.as_flattened()), &positions.values, &normals.values, &uvs.values)
        }
        None => {
            let points: Vec<_> = triangles.clone().map(|at| positions.corners(at)).collect();
            let unit = |normal: Vec3| if normal.mag_sq().is_normal() { normal.normalized() } else { Vec3::zero() };
            let flat: Vec<_> = points.iter().flat_map(|&[a, b, c]| [unit((b - a).cross(c - a)); 3]).collect();
            generate(
                None,
                points.as_flattened(),
                &flat,
                &triangles.clone().flat_map(|at| uvs.corners(at)).collect::<Vec<_>>(),
            )
        }
    };
    let values = cast_vec(tangents.map_err(|cause| Error::new(format!("cannot work out its tangents: {cause}")))?);
    let indices = triangles.map(|at| [0, 1, 2].map(|corner| 3 * at as u32 + corner)).collect();
    mesh.with_tangents(Attribute { values: Arc::new(values), indices: Arc::new(indices) })
}
