//! The shapes that are meshes. These run on any thread.

use std::sync::Arc;

use super::syntax::Parameter;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::texts::span;
use crate::math::{Transform, Vec2, Vec3};
use crate::shape::{Attribute, Mesh, check_indices};

/// The attribute that holds 1 over the area of each face, for lights whose `power` is that of a face.
pub(super) const INVERSE_AREA: &str = "inverse_area";
/// A bilinear patch that is not flat becomes a grid with so many squares along each side.
const STEPS: u32 = 8;

/// A mesh's lists, as they are written.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    pub positions: Parameter<'a>,
    pub indices: Option<Parameter<'a>>,
    pub normals: Option<Parameter<'a>>,
    pub uvs: Option<Parameter<'a>>,
}

/// One value for each of `count` vertices, or none.
fn per_vertex<const N: usize, T: From<[f32; N]>>(list: Option<Parameter>, count: usize) -> Result<Vec<T>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let values = list.vectors()?;
    if values.len() == count {
        Ok(values)
    } else {
        Err(list.expected(&format!("as many as the {count} vertices, and not {}", values.len())))
    }
}

fn downwards(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

impl Lists<'_> {
    /// The faces of `N` corners among `count` vertices.
    fn faces<const N: usize>(&self, count: usize) -> Result<Vec<[u32; N]>> {
        let Some(list) = self.indices else {
            let lone = (count == N).then(|| vec![std::array::from_fn(|corner| corner as u32)]);
            return lone.ok_or_else(|| self.positions.expected(&format!("{N} points, since there are no `indices`")));
        };
        let indices = list.whole_numbers()?;
        let (faces, []) = indices.as_chunks() else { return Err(list.expected(&format!("a multiple of {N} numbers"))) };
        let largest = indices.iter().max().map(|&index| [index; 3]);
        check_indices(largest.as_slice(), count, "vertex").map_err(|error| error.or_at(span(list.name)))?;
        Ok(faces.to_vec())
    }

    pub fn triangles(&self) -> Result<Mesh> {
        let positions: Vec<Vec3> = self.positions.vectors()?;
        let (count, faces) = (positions.len(), self.faces::<3>(positions.len())?);
        let uvs = per_vertex(self.uvs, count)?.into_iter().map(downwards).collect();
        Mesh::new(positions, faces)?
            .with_any(per_vertex(self.normals, count)?, Mesh::with_normals)?
            .with_any(uvs, Mesh::with_uvs)
    }

    /// With each face's first triangle.
    pub fn patches(&self) -> Result<(Mesh, Vec<usize>)> {
        fn blend<T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>>(corners: [T; 4], at: Vec2) -> T {
            (corners[0] * (1.0 - at.x) + corners[1] * at.x) * (1.0 - at.y)
                + (corners[2] * (1.0 - at.x) + corners[3] * at.x) * at.y
        }
        let points: Vec<Vec3> = self.positions.vectors()?;
        let (given_normals, given_uvs): (Vec<Vec3>, Vec<Vec2>) =
            (per_vertex(self.normals, points.len())?, per_vertex(self.uvs, points.len())?);
        let (mut positions, mut normals, mut uvs, mut triangles, mut starts) = (vec![], vec![], vec![], vec![], vec![]);
        for face in self.faces::<4>(points.len())?.into_iter().map(|face| face.map(|index| index as usize)) {
            let corners @ [a, b, c, d] = face.map(|index| points[index]);
            let (area, twist) = ((b - a).cross(c - a), a - b - c + d);
            let is_flat = twist.dot(area).abs() <= 1e-4 * area.mag() * (d - a).mag() && area != Vec3::zero();
            let (steps, first) = (if is_flat { 1 } else { STEPS }, positions.len() as u32);
            for at in (0..=steps).flat_map(|v| (0..=steps).map(move |u| Vec2::new(u as f32, v as f32) / steps as f32)) {
                positions.push(blend(corners, at));
                uvs.push(downwards(if given_uvs.is_empty() {
                    at
                } else {
                    blend(face.map(|index| given_uvs[index]), at)
                }));
                let own = || (b - a + twist * at.y).cross(c - a + twist * at.x);
                normals.push(if given_normals.is_empty() {
                    own() / own().mag().max(1e-30)
                } else {
                    blend(face.map(|index| given_normals[index]), at)
                });
            }
            starts.push(triangles.len());
            for low in (0..steps).flat_map(|v| (0..steps).map(move |u| first + v * (steps + 1) + u)) {
                triangles.extend([[low, low + 1, low + steps + 2], [low, low + steps + 2, low + steps + 1]]);
            }
            if triangles.len() > 1 << 26 {
                return Err(Error::new(format!("the curved patches are past the limit of {} triangles", 1 << 26)));
            }
        }
        Ok((
            Mesh::new(positions, triangles)?.with_any(normals, Mesh::with_normals)?.with_any(uvs, Mesh::with_uvs)?,
            starts,
        ))
    }
}

/// Gives each triangle the texture coordinates that pbrt does, if it has none.
pub(super) fn with_default_uvs(mesh: Mesh) -> Result<Mesh> {
    if mesh.uvs().is_some() {
        return Ok(mesh);
    }
    let values = Arc::new([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]].map(|uv| downwards(uv.into())).to_vec());
    let indices = Arc::new(vec![[0, 1, 2]; mesh.triangle_count()]);
    mesh.with_uvs(Attribute { values, indices })
}

/// Adds [`INVERSE_AREA`]. `starts` are the faces' first triangles; without any, each triangle is a face.
pub(super) fn with_inverse_areas(mesh: Mesh, starts: &[usize], to_world: &Transform) -> Result<Mesh> {
    let face = |triangle: usize| {
        if starts.is_empty() { triangle } else { starts.partition_point(|&start| start <= triangle) - 1 }
    };
    let mut areas = vec![0.0_f32; mesh.triangle_count()];
    for triangle in 0..mesh.triangle_count() {
        let [a, b, c] = mesh.positions().corners(triangle);
        areas[face(triangle)] += to_world.vector(b - a).cross(to_world.vector(c - a)).mag() / 2.0;
    }
    let values =
        Arc::new(areas.into_iter().map(|area| if area > 1e-20 { 1.0 / area } else { 0.0 }).collect::<Vec<f32>>());
    let indices = Arc::new((0..mesh.triangle_count()).map(|triangle| [face(triangle) as u32; 3]).collect());
    mesh.with_attribute(INVERSE_AREA, Attribute { values, indices })
}
