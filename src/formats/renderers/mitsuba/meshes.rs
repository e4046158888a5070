//! Meshes as Mitsuba has them: its rectangle and cube, and its normals, texture coordinates and attributes.

use std::path::Path;
use std::sync::Arc;

use super::serialized;
use crate::diagnostic::Result;
use crate::formats::models::read_mesh;
use crate::image::linear_to_srgb;
use crate::math::{Vec2, Vec3};
use crate::shape::{Attribute, Mesh, VertexValues};

/// Squares of side 2, each from its middle, and its ways along u and v.
fn squares(all: &[[[f32; 3]; 3]]) -> Result<Mesh> {
    let uvs = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from);
    let corners = |[middle, u, v]: [Vec3; 3]| uvs.map(|uv| middle + u * (2.0 * uv.x - 1.0) + v * (2.0 * uv.y - 1.0));
    let all: Vec<_> = all.iter().map(|square| square.map(Vec3::from)).collect();
    let halves = |(number, [middle, u, v]): (u32, &[Vec3; 3])| {
        let faces_in = u.cross(*v).dot(*middle) < 0.0;
        if faces_in { [[0, 2, 1], [0, 3, 2]] } else { [[0, 1, 2], [0, 2, 3]] }
            .map(|half| half.map(|corner| 4 * number + corner))
    };
    let mesh = Mesh::new(
        all.iter().copied().flat_map(corners).collect::<Vec<_>>(),
        (0..).zip(&all).flat_map(halves).collect::<Vec<_>>(),
    )?;
    mesh.with_any(uvs.repeat(all.len()), Mesh::with_uvs)
}

pub(super) fn rectangle() -> Result<Mesh> {
    squares(&[[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]])
}

pub(super) fn cube() -> Result<Mesh> {
    let [x, y, z] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let [left, down, back] = [x, y, z].map(|axis: [f32; 3]| axis.map(|part| -part));
    squares(&[[down, z, x], [y, left, back], [x, y, back], [z, y, x], [left, y, z], [back, down, x]])
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// OBJ or PLY.
    Model,
    Serialized(u32),
}

/// What a shape asks of its file.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    pub source: Source,
    /// Whether the file's v grows down the image.
    pub v_is_down: bool,
    pub is_faceted: bool,
    pub is_inverted: bool,
    pub is_mirrored: bool,
}

impl Reading {
    pub fn key(&self) -> [usize; 2] {
        let flags = [self.v_is_down, self.is_faceted, self.is_inverted, self.is_mirrored];
        let source = if let Source::Serialized(index) = self.source { index as usize + 1 } else { 0 };
        [source, flags.into_iter().fold(0, |bits, flag| bits << 1 | usize::from(flag))]
    }

    /// `attributes` are those that the scene's textures name.
    pub fn read(&self, path: &Path, bytes: &[u8], attributes: &[&str]) -> Result<Mesh> {
        let mut mesh = match self.source {
            Source::Model => read_mesh(path, bytes)?,
            Source::Serialized(index) => serialized::read(bytes, index)?,
        };
        if let Some(uvs) = mesh.uvs().filter(|_| self.v_is_down && self.source == Source::Model) {
            let flipped = changed(uvs, |uv| Vec2::new(uv.x, 1.0 - uv.y));
            mesh = mesh.with_uvs(flipped)?;
        }
        for name in attributes {
            if let Some(values) = self.attribute(&mesh, name) {
                mesh = mesh.with_attribute(name, values)?;
            }
        }
        let mesh = if self.is_faceted { mesh.uncolored().faceted() } else { mesh.uncolored() };
        // Without stored normals, the front goes by the winding after the transform.
        let is_inverted = self.is_inverted ^ (self.is_mirrored && mesh.normals().is_none());
        let mesh = if self.is_faceted || mesh.normals().is_some() { mesh } else { mesh.smoothed_by_angle() };
        Ok(if is_inverted { mesh.inverted() } else { mesh })
    }

    /// `vertex_heat` is a PLY file's `heat_0`, or three properties such as `heat_x`, `heat_y` and `heat_z`.
    fn attribute(&self, mesh: &Mesh, name: &str) -> Option<VertexValues> {
        if name == "vertex_color" || name == "face_color" {
            // Mitsuba takes the numbers as linear, and the readers of models as sRGB.
            let undo = |color: Vec3| if self.source == Source::Model { color.map(linear_to_srgb) } else { color };
            return Some(changed(mesh.colors()?, undo).into());
        }
        let stem = name.strip_prefix("vertex_")?.to_lowercase();
        let part = |suffix: &str| match mesh.attribute(&format!("{stem}_{suffix}"))? {
            VertexValues::Numbers(numbers) => Some(numbers),
            VertexValues::Vectors(_) => None,
        };
        let suffixes = [["x", "y", "z"], ["r", "g", "b"], ["0", "1", "2"], ["1", "2", "3"]];
        match suffixes.iter().map(|all| all.map(part)).find(|parts| parts[0].is_some())? {
            [Some(x), Some(y), Some(z)] => {
                let values = (0..x.values.len()).map(|at| Vec3::from([x, y, z].map(|part| part.values[at])));
                Some(mesh.per_vertex(values.collect::<Vec<_>>()).into())
            }
            [first, ..] => first.cloned().map(Into::into),
        }
    }
}

fn changed<T: Copy>(attribute: &Attribute<T>, change: impl Fn(T) -> T) -> Attribute<T> {
    Attribute {
        values: Arc::new(attribute.values.iter().copied().map(change).collect()),
        indices: attribute.indices.clone(),
    }
}
