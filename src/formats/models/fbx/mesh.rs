//! A mesh in its pose, as triangles.

use ufbx::{Material, Ref};

use crate::diagnostic::Result;
use crate::formats::models::faces::{Faces, attribute, fan};
use crate::formats::models::numbers::{known, linear_colors};
use crate::formats::models::parts;
use crate::math::{Vec2, Vec3};
use crate::shape::Mesh;

/// The texture coordinates that the colour texture of one of `materials` names, or else the first.
fn uv_set<'a>(own: &'a ufbx::Mesh, materials: &[Ref<Material>]) -> &'a ufbx::VertexVec2 {
    let mut textures = materials.iter().filter_map(|material| material.pbr.base_color.texture.as_ref());
    let named = textures.find_map(|texture| own.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
    named.map_or(&own.vertex_uv, |set| &set.vertex_uv)
}

/// The triangles of each material, with its place among the node's.
pub(super) fn read(own: &ufbx::Mesh, materials: &[Ref<Material>]) -> Result<Vec<(usize, Mesh)>> {
    let (mut faces, mut changes, mut corners) = (Faces::default(), Vec::new(), Vec::new());
    for (number, face) in own.faces.iter().enumerate() {
        let slot = own.face_material.get(number).map_or(0, |&slot| slot as usize);
        if changes.last().is_none_or(|&(_, last)| last != slot) {
            changes.push((faces.triangles.len(), slot));
        }
        corners.clear();
        corners.extend(face.index_begin..face.index_begin + face.num_indices);
        // Each attribute has an index for each corner, so this one list serves them all.
        faces.uvs.extend(fan(&corners));
        faces.push(&own.vertex_indices.as_ref()[face.index_begin as usize..][..corners.len()]);
    }
    let points: &[ufbx::Vec3] = &own.skinned_position.values;
    let mut mesh = faces.take_mesh(points.len(), |index| [points[index].x, points[index].y, points[index].z])?;
    let indices = |all: &[u32]| faces.uvs.iter().map(|three| three.map(|corner| all[corner as usize])).collect();
    let vector = |numbers: [f64; 3]| Vec3::from(known(numbers.map(|number| number as f32)));

    let normals = &own.skinned_normal;
    if own.vertex_normal.exists {
        let values = normals.values.iter().map(|own| vector([own.x, own.y, own.z])).collect();
        mesh = mesh.clone().with_normals(attribute(&mesh, values, indices(&normals.indices)))?;
    }
    let uvs = uv_set(own, materials);
    if uvs.exists {
        let values = uvs.values.iter().map(|own| Vec2::from(known([own.x as f32, 1.0 - own.y as f32]))).collect();
        mesh = mesh.clone().with_uvs(attribute(&mesh, values, indices(&uvs.indices)))?;
    }
    let colors = &own.vertex_color;
    let values: Vec<_> = colors.values.iter().map(|own| vector([own.x, own.y, own.z])).collect();
    // A set that was made and never painted is black.
    if colors.exists && values.iter().any(|&color| color != Vec3::zero()) {
        mesh = mesh.clone().with_colors(attribute(&mesh, linear_colors(values), indices(&colors.indices)))?;
    }
    parts::split(&mesh, changes)
}
