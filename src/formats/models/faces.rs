//! Polygons into triangles.

use std::ops::Range;
use std::sync::Arc;

use earcut::Earcut;
use rayon::prelude::*;

use super::numbers::{far_center, linear_colors};
use crate::diagnostic::{Error, Result};
use crate::math::{Vec3, relative};
use crate::shape::{Attribute, Mesh};
use crate::simd::collect_large;

/// The triangles of a fan from the first corner.
#[inline(always)]
pub fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]])
}

/// The triangles of a strip, all wound like the first. Those that only join two strips are left out.
pub(super) fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    let triangles = corners.windows(3).enumerate().map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]]);
    triangles.filter(|[a, b, c]| a != b && b != c && a != c)
}

/// Triangles that came from polygons. Each starts as a fan, because its vertices may not have been read yet.
#[derive(Default)]
pub struct Faces {
    /// Each triangle's positions.
    pub triangles: Vec<[u32; 3]>,
    /// Each triangle's texture coordinates, or nothing.
    pub uvs: Vec<[u32; 3]>,
    /// Each triangle's normals, or nothing.
    pub normals: Vec<[u32; 3]>,
    /// The fans of more than one triangle.
    fans: Vec<Range<u32>>,
}

impl Faces {
    /// Adds a polygon's positions.
    #[inline(always)]
    pub fn push(&mut self, corners: &[u32]) {
        if let &[a, b, c] = corners {
            return self.triangles.push([a, b, c]);
        }
        let first = self.triangles.len() as u32;
        self.triangles.extend(fan(corners));
        if corners.len() > 3 {
            self.fans.push(first..self.triangles.len() as u32);
        }
    }

    /// Makes the triangles a mesh over `count` points, with an origin of its own if they are far from zero. Their
    /// indices must have been checked. The lists of attributes stay.
    pub(super) fn take_mesh(&mut self, count: usize, point: impl Fn(usize) -> [f64; 3] + Sync) -> Result<Mesh> {
        if self.triangles.is_empty() {
            return Err(Error::new("the file has no faces"));
        }
        let around = |origin| {
            collect_large((0..count).into_par_iter().with_min_len(1 << 14).map(|index| relative(point(index), origin)))
        };
        let mut positions = around(Vec3::zero());
        if let Some(index) = positions.iter().position(|own| !own.as_array().iter().all(|number| number.is_finite())) {
            return Err(Error::new(format!("vertex {} of {count}: expected finite numbers", index + 1)));
        }
        let origin = far_center(&positions, &self.triangles);
        origin.into_iter().for_each(|origin| positions = around(origin));
        self.recut_concave(&positions);
        Ok(Mesh::new(positions, std::mem::take(&mut self.triangles))?.with_origin(origin.unwrap_or_default()))
    }

    /// Cuts again each polygon that its fan does not cover exactly. The number of triangles stays the same.
    pub fn recut_concave(&mut self, positions: &[Vec3]) {
        let recut = |fan: &Range<u32>| {
            let range = fan.start as usize..fan.end as usize;
            ears(&self.triangles[range.clone()], positions).map(|order| (range, order))
        };
        let cuts: Vec<_> = std::mem::take(&mut self.fans).par_iter().with_min_len(4096).filter_map(recut).collect();
        for (range, order) in cuts {
            for list in [&mut self.triangles, &mut self.uvs, &mut self.normals] {
                let Some(triangles) = list.get_mut(range.clone()) else { continue };
                let corners: Vec<_> = outline(triangles).collect();
                // Corners in a line give fewer triangles. The spare ones shrink to a point.
                triangles.fill([corners[0]; 3]);
                for (slot, &corner) in triangles.as_flattened_mut().iter_mut().zip(&order) {
                    *slot = corners[corner as usize];
                }
            }
        }
    }
}

/// The corners of the polygon that a fan was made from.
fn outline(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    [fan[0][0], fan[0][1]].into_iter().chain(fan.iter().map(|triangle| triangle[2]))
}

/// If some of a fan's triangles face backwards: better ones, as places in its outline.
fn ears(fan: &[[u32; 3]], positions: &[Vec3]) -> Option<Vec<u32>> {
    let offset = |index: u32| positions[index as usize] - positions[fan[0][0] as usize];
    let areas = fan.iter().map(|triangle| offset(triangle[1]).cross(offset(triangle[2])));
    let normal = areas.clone().fold(Vec3::zero(), |sum, area| sum + area);
    if areas.clone().all(|area| area.dot(normal) >= 0.0) || !normal.mag_sq().is_finite() {
        return None;
    }
    let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs()))?;
    let flatten = |point: Vec3| [point[(axis + 1) % 3], point[(axis + 2) % 3] * normal[axis].signum()];
    let points: Vec<_> = outline(fan).map(|index| flatten(offset(index)).map(f64::from)).collect();
    let mut order = Vec::<u32>::new();
    Earcut::new().earcut_slice(&points, &[], &mut order);
    for triangle in order.chunks_exact_mut(3) {
        let [a, b, c] = [0, 1, 2].map(|corner| points[triangle[corner] as usize]);
        if (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]) {
            triangle.swap(1, 2);
        }
    }
    Some(order)
}

/// An attribute for `mesh`, which shares the mesh's own indices if they are the same.
pub(super) fn attribute<T>(mesh: &Mesh, values: Vec<T>, indices: Vec<[u32; 3]>) -> Attribute<T> {
    if **mesh.positions().indices == *indices {
        mesh.per_vertex(values)
    } else {
        Attribute { values: Arc::new(values), indices: Arc::new(indices) }
    }
}

/// Adds the sRGB colours of the vertices or of the triangles. Either list may be empty, and the second may be short.
pub(super) fn colored(mesh: Mesh, of_vertices: Vec<Vec3>, mut of_triangles: Vec<Vec3>) -> Result<Mesh> {
    // Programs that write both kinds of colour fill the unused kind with one value.
    if !of_triangles.is_empty() && of_vertices.iter().all(|color| *color == of_vertices[0] || color.x.is_nan()) {
        of_triangles.resize(mesh.triangle_count(), Vec3::broadcast(f32::NAN));
        let indices = (0..mesh.triangle_count() as u32).map(|triangle| [triangle; 3]).collect();
        mesh.clone().with_colors(attribute(&mesh, linear_colors(of_triangles), indices))
    } else if of_vertices.is_empty() {
        Ok(mesh)
    } else {
        mesh.clone().with_colors(mesh.per_vertex(linear_colors(of_vertices)))
    }
}
