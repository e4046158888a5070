//! Meshes that are made from others: moved, turned inside out, or with normals weighted by angle.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Attribute, Mesh};
use crate::diagnostic::Result;
use crate::math::{Transform, Vec3};

impl Mesh {
    /// Applies `add`, such as [`with_normals`](Self::with_normals), to one value for each position, unless there are none.
    pub(crate) fn with_any<T>(self, values: Vec<T>, add: fn(Self, Attribute<T>) -> Result<Self>) -> Result<Self> {
        let attribute = self.per_vertex(values);
        if attribute.values.is_empty() { Ok(self) } else { add(self, attribute) }
    }

    /// With its front on the other side.
    pub fn inverted(mut self) -> Self {
        self.normals_mut().into_iter().flatten().for_each(|normal| *normal = -*normal);
        self.rewound()
    }

    /// The mesh that `transform` makes of it, with the same side in front. It must have no tangents.
    pub(crate) fn baked(mut self, transform: &Transform) -> Self {
        if *transform == Transform::IDENTITY {
            // This makes it no clone, and so no instance, of the other.
            return self.with_origin(Vec3::zero());
        }
        self.positions_mut().iter_mut().for_each(|position| *position = transform.point(*position));
        // A mesh that is pressed flat is left with zero normals, which shade it flat.
        let for_normals = transform.inverse().unwrap_or(Transform::scaling(Vec3::zero())).linear.transposed();
        for normal in self.normals_mut().into_iter().flatten().filter(|normal| **normal != Vec3::zero()) {
            *normal = unit(for_normals * *normal);
        }
        if transform.mirrors() { self.rewound() } else { self }
    }

    /// Gives each vertex the mean of its triangles' normals, weighted by their angles there (Thürmer and Wüthrich 1998).
    /// A vertex with several texture coordinates counts as several.
    pub(crate) fn smoothed_by_angle(self) -> Self {
        let (mut groups, mut count) = (self.positions().indices.clone(), self.positions().values.len());
        if let Some(uvs) = self.uvs().filter(|uvs| !Arc::ptr_eq(&uvs.indices, &groups)) {
            // Most vertices have one, and keep their number.
            let (mut first, mut others) = (vec![u32::MAX; count], HashMap::new());
            let pairs = Arc::make_mut(&mut groups).as_flattened_mut().iter_mut().zip(uvs.indices.as_flattened());
            for (vertex, &uv) in pairs {
                let own = &mut first[*vertex as usize];
                *own = if *own == u32::MAX { uv } else { *own };
                if *own != uv {
                    let next = (count + others.len()) as u32;
                    *vertex = *others.entry((*vertex, uv)).or_insert(next);
                }
            }
            count += others.len();
        }
        let mut normals = vec![Vec3::zero(); count];
        for (triangle, numbers) in groups.iter().enumerate() {
            let [a, b, c] = self.positions().corners(triangle);
            let sides = [b - a, c - b, a - c].map(unit);
            let normal = unit(sides[0].cross(sides[1]));
            for corner in 0..3 {
                let cosine = -sides[corner].dot(sides[(corner + 2) % 3]);
                normals[numbers[corner] as usize] += normal * cosine.clamp(-1.0, 1.0).acos();
            }
        }
        let values = Arc::new(normals.into_iter().map(unit).collect());
        self.with_normals(Attribute { values, indices: groups }).expect("each corner's number has a normal")
    }
}

/// Zero for a vector that has no direction.
fn unit(vector: Vec3) -> Vec3 {
    let scale = 1.0 / vector.mag();
    if scale.is_normal() { vector * scale } else { Vec3::zero() }
}
