//! Building and refitting a tree over triangles.

use rayon::prelude::*;

use super::pack::{Pack, Triangles, finite};
use super::triangle::range;
use crate::bvh::{Bounds, Bvh};
use crate::diagnostic::{Error, Result};
use crate::math::{Aabb, Vec3};
use crate::simd::{LANE_NUMBERS, Vec3x8, collect_large, u32x8};

/// Triangles per task, below which handing work to another thread costs more than it saves.
const PARALLEL_TRIANGLES: usize = 4096;

/// A refitted tree is rebuilt once the expected work per ray has grown by this factor.
pub(crate) const WORST_DEGRADATION: f32 = 1.5;

/// A triangle mesh, ready for [ray queries](super::Trace). It keeps its own copy of the corners.
#[derive(Clone, Debug)]
pub struct TriangleBvh {
    pub(super) tree: Bvh,
    pub(super) packs: Vec<Pack>,
    pub(super) count: usize,
    cost_when_built: f32,
    /// Unlike the tree's padded box, this does not depend on the tree's shape.
    pub(super) exact_bounds: Aabb,
}

impl TriangleBvh {
    /// The most triangles in one tree.
    pub const MAX_TRIANGLES: usize = 1_000_000_000;

    /// Builds the tree on rayon's threads. Triangles without area, or with corners that are not finite, are never hit.
    ///
    /// # Errors
    /// If an index is not that of a vertex, or there are too many triangles.
    pub fn new(vertices: &[Vec3], indices: &[[u32; 3]]) -> Result<Self> {
        check(vertices, indices)?;
        Ok(Self::build(&(vertices, indices)))
    }

    /// Moves the corners and keeps the tree's shape, which is several times faster than building.
    /// Tracing slows as the mesh strays from its built form: see [`degradation`](Self::degradation).
    ///
    /// # Errors
    /// If the number of triangles has changed, or an index is not that of a vertex.
    pub fn refit(&mut self, vertices: &[Vec3], indices: &[[u32; 3]]) -> Result<()> {
        if indices.len() != self.count {
            return Err(Error::new(format!("cannot refit {} triangles to a tree of {}", indices.len(), self.count)));
        }
        check(vertices, indices)?;
        self.refit_to(&(vertices, indices));
        Ok(())
    }

    /// The expected work per ray, relative to when the tree was built.
    pub fn degradation(&self) -> f32 {
        self.tree.cost() / self.cost_when_built
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.count
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.tree.node_count()
    }

    /// Memory held by the tree and the packed triangles.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(self.packs.as_slice())
    }

    pub(crate) fn build(source: &impl Triangles) -> Self {
        let count = source.count();
        let boxes = (0..count.div_ceil(8)).into_par_iter().with_min_len(PARALLEL_TRIANGLES / 8).map(|first| {
            let ids = (LANE_NUMBERS + u32x8::splat(8 * first as u32)).min(u32x8::splat(count as u32 - 1));
            let [a, b, c] = source.corners(ids);
            let [x, y, z] = [range([a.x, b.x, c.x]), range([a.y, b.y, c.y]), range([a.z, b.z, c.z])];
            Bounds::from_lanes(Vec3x8::new(x[0], y[0], z[0]), Vec3x8::new(x[1], y[1], z[1]), ids, finite([a, b, c]))
        });
        let mut boxes = collect_large(boxes).into_flattened();
        boxes.truncate(count);
        let (tree, leaves) = Bvh::build(boxes, 8);
        let packs =
            leaves.into_par_iter().with_min_len(PARALLEL_TRIANGLES / 8).map(|ids| Pack::new(source, ids.into()));
        let packs = collect_large(packs);
        let boxes = packs.par_iter().with_min_len(PARALLEL_TRIANGLES).map(Pack::bounds);
        let exact_bounds = boxes.reduce(|| Bounds::EMPTY, Bounds::union).into();
        Self { packs, exact_bounds, count, cost_when_built: tree.cost(), tree }
    }

    pub(crate) fn refit_to(&mut self, source: &impl Triangles) {
        let leaves = self.packs.par_iter_mut().with_min_len(PARALLEL_TRIANGLES / 8).map(|pack| {
            *pack = Pack::new(source, pack.ids);
            pack.bounds()
        });
        let leaves: Vec<_> = leaves.collect();
        self.tree.refit(|leaf| leaves[leaf]);
        self.exact_bounds = leaves.into_iter().fold(Bounds::EMPTY, Bounds::union).into();
    }
}

fn check(vertices: &[Vec3], indices: &[[u32; 3]]) -> Result<()> {
    if indices.len() > TriangleBvh::MAX_TRIANGLES {
        return Err(Error::new(format!("a mesh may have at most {} triangles", TriangleBvh::MAX_TRIANGLES)));
    }
    crate::shape::check_indices(indices, vertices.len(), "vertex")
}
