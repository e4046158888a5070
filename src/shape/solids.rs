//! Meshes of simple solids.

use std::collections::HashMap;

use super::{Attribute, Mesh};
use crate::math::{Vec2, Vec3};

impl Mesh {
    /// A box around the origin with sides of `size`. A texture covers each face once.
    pub fn cuboid(size: impl Into<Vec3>) -> Self {
        const FACES: [[u32; 4]; 6] =
            [[4, 5, 7, 6], [1, 0, 2, 3], [5, 1, 3, 7], [0, 4, 6, 2], [6, 7, 3, 2], [0, 1, 5, 4]];
        let size = size.into().abs();
        let corner = |number: u32| Vec3::from([1, 2, 4].map(|bit| if number & bit == 0 { -0.5 } else { 0.5 })) * size;
        let halves = |[a, b, c, d]: [u32; 4]| [[a, b, c], [a, c, d]];
        let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(Vec2::from).to_vec();
        let uvs = Attribute { values: uvs.into(), indices: halves([0, 1, 2, 3]).repeat(6).into() };
        let mesh =
            Self::new((0..8).map(corner).collect::<Vec<_>>(), FACES.into_iter().flat_map(halves).collect::<Vec<_>>());
        mesh.and_then(|mesh| mesh.with_uvs(uvs)).expect("the indices above are in range")
    }

    /// A flat-shaded unit sphere of 20 × 4^`subdivisions` nearly equal triangles.
    pub fn icosphere(subdivisions: u32) -> Self {
        let ring = |step: u32, height: f32| {
            let (sin, cos) = (step as f32 * std::f32::consts::PI / 5.0).sin_cos();
            Vec3::new(2.0 * sin, height, 2.0 * cos).normalized()
        };
        // Ten corners zigzag around the middle, and two are poles.
        let mut positions: Vec<_> = (0..10).map(|step| ring(step, if step % 2 == 0 { 1.0 } else { -1.0 })).collect();
        positions.extend([Vec3::unit_y(), -Vec3::unit_y()]);
        let around = |first: u32| {
            let [a, b, c, d] = [0, 1, 2, 3].map(|step| (2 * first + step) % 10);
            [[10, a, c], [a, b, c], [c, b, d], [11, d, b]]
        };
        let mut triangles: Vec<_> = (0..5).flat_map(around).collect();
        for _ in 0..subdivisions {
            let mut middles = HashMap::new();
            let mut middle = |a: u32, b: u32| {
                *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                    positions.push((positions[a as usize] + positions[b as usize]).normalized());
                    positions.len() as u32 - 1
                })
            };
            let quarters = |[a, b, c]: [u32; 3]| {
                let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
                [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
            };
            triangles = triangles.into_iter().flat_map(quarters).collect();
        }
        Self::new(positions, triangles).expect("every index is that of a position added above")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn solids_are_closed_and_face_outwards() {
        let volume = |mesh: Mesh| {
            (0..mesh.triangle_count())
                .map(|at| mesh.positions().corners(at))
                .map(|[a, b, c]| a.dot(b.cross(c)) / 6.0)
                .sum::<f32>()
        };
        assert_eq!(volume(Mesh::cuboid([1.0, 2.0, 3.0])), 6.0);
        assert!((volume(Mesh::icosphere(0)) - 2.536_15).abs() < 1e-4);
        assert!((volume(Mesh::icosphere(4)) - 4.18).abs() < 0.01);
    }
}
