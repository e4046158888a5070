//! All triangle geometry: one merged tree for what stands still, and instances for the rest.

use std::sync::Arc;

use super::Objects;
use crate::math::{Transform, Vec3, splat3};
use crate::query::{InstanceBvh, TriangleBvh, Triangles, gather_corners};
use crate::shape::{Attribute, Mesh};
use crate::simd::{Compare, Vec3x8, per_lane, u32x8};

/// An object that is a mesh. Its number here is its object number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    /// Its place in [`Meshes::meshes`].
    pub mesh: u32,
    /// For a merged part, the number of its first triangle in the merged tree.
    pub first_triangle: u32,
    pub transform: Transform,
    pub motion: Vec3,
}

#[derive(Default)]
pub(crate) struct Meshes {
    /// Each distinct mesh, and its own tree unless it is merged.
    pub meshes: Vec<Mesh>,
    pub trees: Vec<Option<Arc<TriangleBvh>>>,
    /// The merged parts, then the instances.
    pub parts: Vec<Part>,
    pub merged_parts: usize,
    /// The part of each merged triangle; empty if there is only one part.
    pub owners: Vec<u32>,
    pub merged: Option<TriangleBvh>,
    pub instances: Option<InstanceBvh>,
    pub smooth: bool,
    pub any_tangents: bool,
}

impl Meshes {
    #[inline(always)]
    pub fn owners_of(&self, merged_triangles: u32x8) -> u32x8 {
        if self.owners.is_empty() {
            return u32x8::splat(0);
        }
        u32x8::new(per_lane(|lane| self.owners[merged_triangles.as_array_ref()[lane] as usize]))
    }

    /// Each lane's mesh and its triangle's number there, given the part and the number that hits carry.
    #[inline(always)]
    pub fn locate(&self, parts: u32x8, primitives: u32x8) -> [(&Mesh, usize); 8] {
        per_lane(
            #[inline(always)]
            |lane| {
                let part = &self.parts[parts.as_array_ref()[lane] as usize];
                (&self.meshes[part.mesh as usize], (primitives.as_array_ref()[lane] - part.first_triangle) as usize)
            },
        )
    }

    /// The corners in each mesh's own space.
    #[inline(always)]
    pub fn local_corners(&self, parts: u32x8, primitives: u32x8) -> [Vec3x8; 3] {
        let first = parts.as_array_ref()[0];
        if parts.equals(u32x8::splat(first)).all() {
            let part = &self.parts[first as usize];
            let (positions, primitive) = (self.meshes[part.mesh as usize].positions(), primitives.as_array_ref()[0]);
            if primitives.equals(u32x8::splat(primitive)).all() {
                let [a, b, c] = positions.corners((primitive - part.first_triangle) as usize);
                return [splat3(a), splat3(b), splat3(c)];
            }
            return (&positions.values[..], &positions.indices[..])
                .corners(primitives - u32x8::splat(part.first_triangle));
        }
        corners_of(&self.locate(parts, primitives), |mesh| Some(mesh.positions()), &Vec3::zero())
    }

    /// The corners in the world at time 0.
    #[inline(always)]
    pub fn world_corners(&self, objects: &Objects, parts: u32x8, primitives: u32x8) -> [Vec3x8; 3] {
        let [a, b, c] = self.local_corners(parts, primitives);
        let Some(rows) = objects.placed(parts) else { return [a, b, c] };
        let to_world = objects.placements.gather(rows).to_world;
        [to_world.point(a), to_world.point(b), to_world.point(c)]
    }
}

/// An attribute of each lane's triangle, with `missing` for meshes that lack it.
#[inline(always)]
pub(super) fn corners_of(
    located: &[(&Mesh, usize); 8],
    attribute: impl Fn(&Mesh) -> Option<&Attribute<Vec3>>,
    missing: &Vec3,
) -> [Vec3x8; 3] {
    let lists = per_lane(
        #[inline(always)]
        |lane| {
            let (mesh, triangle) = located[lane];
            attribute(mesh)
                .map_or((std::slice::from_ref(missing), &[0; 3]), |own| (&own.values[..], &own.indices[triangle]))
        },
    );
    gather_corners(
        #[inline(always)]
        |lane, corner| lists[lane].0[lists[lane].1[corner] as usize],
    )
}

/// The merged parts, as the builder reads them.
impl Triangles for (&Meshes, &Objects) {
    fn count(&self) -> usize {
        let last = self.0.parts[..self.0.merged_parts].last();
        last.map_or(0, |last| last.first_triangle as usize + self.0.meshes[last.mesh as usize].triangle_count())
    }

    #[inline(always)]
    fn corners(&self, triangles: u32x8) -> [Vec3x8; 3] {
        self.0.world_corners(self.1, self.0.owners_of(triangles), triangles)
    }
}
