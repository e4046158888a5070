//! A tree over triangles that are packed eight to a leaf.

use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;

use super::flight::{self, PackedLeaves};
use super::schedule::Crossing8;
use super::triangle::{Facet8, Rotation8, range};
use super::{Counter, Hooks, Kernels, Pass, silhouette};
use crate::bvh::{Beam, Bounds, Bvh, PADDING};
use crate::diagnostic::{Error, Result};
use crate::math::{Aabb, Hit8, Ray8, Vec3, any_positive, dot, gather3, splat3};
use crate::simd::{
    Compare, LANE_NUMBERS, Mask8, Offset, Vec3x8, collect_large, f32x8, inlined, per_lane, prefetch, reduce_each,
    set_bits, splat, u32x8,
};

/// Triangles per task, below which handing work to another thread costs more than it saves.
const PARALLEL_TRIANGLES: usize = 4096;

/// Meshes past this size outgrow the second-level cache by enough that prefetching their leaves pays.
const UNCACHED_TRIANGLES: usize = 50_000;

/// Anything that can hand over the corners of its triangles, eight at a time.
pub(crate) trait Triangles: Sync {
    fn count(&self) -> usize;
    fn corners(&self, triangles: u32x8) -> [Vec3x8; 3];
}

impl Triangles for (&[Vec3], &[[u32; 3]]) {
    fn count(&self) -> usize {
        self.1.len()
    }

    #[inline(always)]
    fn corners(&self, triangles: u32x8) -> [Vec3x8; 3] {
        let (vertices, indices) = *self;
        let indices = per_lane(
            #[inline(always)]
            |lane| &indices[triangles.as_array_ref()[lane] as usize],
        );
        gather_corners(
            #[inline(always)]
            |lane, corner| vertices[indices[lane][corner] as usize],
        )
    }
}

/// A vector for each lane and each of three corners, as three wide ones.
#[inline(always)]
pub(crate) fn gather_corners(value: impl Fn(usize, usize) -> Vec3) -> [Vec3x8; 3] {
    let corner = inlined(
        #[inline(always)]
        |corner: usize| {
            gather3(
                #[inline(always)]
                |lane| value(lane, corner),
            )
        },
    );
    [corner(0), corner(1), corner(2)]
}

/// Eight triangles in five cache lines. Padding and triangles without area have NaN corners, which nothing hits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Pack {
    /// Indexed by axis first, so that rotating the axes is only a choice of address.
    coordinates: [[f32x8; 3]; 3],
    ids: u32x8,
}

impl Pack {
    #[inline(always)]
    fn new(source: &impl Triangles, ids: u32x8) -> Self {
        let used = !ids.equals(u32x8::splat(PADDING));
        let [a, b, c] = source.corners(used.fill(ids));
        // The unfused cross product is exactly zero for repeated and collinear corners.
        let solid = used & finite([a, b, c]) & any_positive((b - a).cross(c - a).abs());
        let [a, b, c] = solid.select([a, b, c], [Vec3x8::broadcast(splat(f32::NAN)); 3]);
        Self { coordinates: [[a.x, b.x, c.x], [a.y, b.y, c.y], [a.z, b.z, c.z]], ids }
    }

    /// The triangles with their axes rotated so that `major` comes last.
    #[inline(always)]
    fn facets(&self, major: usize) -> Facet8 {
        use Offset::{V0, V3, V6};
        static AXES: [[Offset; 4]; 4] = [[V3, V6, V0, V0], [V6, V0, V3, V0], [V0, V3, V6, V0], [V0; 4]];
        let (axes, vectors) = (&AXES[major % 4], self.coordinates.as_flattened());
        let corner = inlined(
            #[inline(always)]
            |corner: usize| {
                let vectors = &vectors[corner..];
                Vec3x8::new(axes[0].of(vectors), axes[1].of(vectors), axes[2].of(vectors))
            },
        );
        Facet8::new([corner(0), corner(1), corner(2)])
    }

    #[inline(always)]
    fn solid(&self) -> Mask8 {
        self.coordinates[0][0].equals(self.coordinates[0][0])
    }

    fn bounds(&self) -> Bounds {
        let ([x, y, z], solid) = (&self.coordinates, self.solid());
        let (x, y, z) = (range(*x), range(*y), range(*z));
        let ends = solid.select([x[0], y[0], z[0], -x[1], -y[1], -z[1]], [splat(Bounds::EMPTY.0.to_array()[0]); 6]);
        Bounds(reduce_each([ends[0], ends[1], ends[2], ends[2], ends[3], ends[4], ends[5], ends[5]], f32x8::fast_min))
    }
}

#[inline(always)]
fn finite([a, b, c]: [Vec3x8; 3]) -> Mask8 {
    (dot(a, a) + dot(b, b) + dot(c, c)).lt(f32::MAX)
}

/// A triangle mesh, ready for [ray queries](super::Trace). It keeps its own copy of the corners.
#[derive(Clone, Debug)]
pub struct TriangleBvh {
    tree: Bvh,
    packs: Vec<Pack>,
    count: usize,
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
    match indices.as_flattened().iter().copied().max() {
        Some(index) if index as usize >= vertices.len() => {
            Err(Error::new(format!("a triangle uses vertex {index}, but there are only {}", vertices.len())))
        }
        _ => Ok(()),
    }
}

impl TriangleBvh {
    /// With `SHARED`, all rays start at the beam's reference point, so each triangle is moved there only once.
    #[inline(never)]
    fn walk_beam<H: Hooks + ?Sized, const ANY: bool, const SHARED: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        (rays, hits): (&[Ray8], &mut [Hit8]),
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        beam.walk(
            &self.tree,
            budget,
            pass,
            #[inline(always)]
            |leaf, beam, pass| {
                let pack = &self.packs[leaf];
                let facets = pack.facets(beam.axes[2]);
                let targets = facets.seen_from(splat3(beam.reference.into()));
                let pairs = silhouette::pairs::<SHARED>(beam, &targets);
                pass.tested_primitives(pack.solid().count());
                if pairs == 0 {
                    return 2;
                }
                for pair in set_bits(pairs) {
                    let (lane, packet) = (pair / 8 % 8, pair % 8);
                    let (id, hits) = (u32x8::splat(pack.ids.as_array_ref()[lane]), &mut hits[packet]);
                    pass.tested_primitives((beam.members[packet] & hits.open()).count());
                    let target = if SHARED {
                        targets.splat(lane)
                    } else {
                        let (Vec3x8 { x, y, z }, [a, b, c]) = (&rays[packet].origin, beam.axes);
                        facets.splat(lane).seen_from(Vec3x8::new(*[x, y, z][a], *[x, y, z][b], *[x, y, z][c]))
                    };
                    pass.record(packet, target.cross(beam.shears[packet], id, pass.filters()), hits);
                }
                beam.shorten(hits);
                5 + pairs.count_ones() as i32 * 2 / 3
            },
        )
    }
}

impl Kernels for TriangleBvh {
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    fn is_tiny(&self) -> bool {
        self.count <= 2
    }

    fn trace_packet<H: Hooks + ?Sized, const ANY: bool>(&self, rays: &Ray8, hits: &mut Hit8, pass: &mut Pass<H, ANY>) {
        let rotation = Rotation8::of(rays.direction);
        let (origin, shear) = (rotation.apply(rays.origin), rotation.shear(rays.direction));
        self.tree.walk_packet(rays, hits, pass, &mut |leaf, reached, hits, pass| {
            let pack = &self.packs[leaf];
            let facets = pack.facets(2);
            for lane in pack.solid().lanes() {
                pass.tested_primitives(reached.count());
                let Facet8 { corners: [a, b, c], normal } = facets.splat(lane);
                let corners = [rotation.apply(a), rotation.apply(b), rotation.apply(c)];
                let target = Facet8 { corners, normal: rotation.apply(normal) }.seen_from(origin);
                pass.record(0, target.cross(shear, u32x8::splat(pack.ids.as_array_ref()[lane]), pass.filters()), hits);
            }
        });
    }

    fn trace_beam<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        rays: &[Ray8],
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        // Filters are slow enough that a second copy of the code would not repay its size.
        if beam.shared_origin && !pass.filters() {
            self.walk_beam::<H, ANY, true>(beam, budget, (rays, hits), pass)
        } else {
            self.walk_beam::<H, ANY, false>(beam, budget, (rays, hits), pass)
        }
    }

    fn trace_scattered<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        waiting: &[u8],
        in_flight: usize,
        pass: &mut Pass<H, ANY>,
    ) {
        flight::trace_scattered(self, (rays, hits, waiting), in_flight, pass);
    }
}

impl PackedLeaves for TriangleBvh {
    #[inline(always)]
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    #[inline(always)]
    fn describe(rays: &Ray8) -> [f32x8; 7] {
        let rotation = Rotation8::of(rays.direction);
        let (origin, [slope_x, slope_y, along]) = (rotation.apply(rays.origin), rotation.shear(rays.direction));
        let major = rotation.major_is_y.select(u32x8::splat(1), (!rotation.major_is_x).keep(u32x8::splat(2)));
        [origin.x, origin.y, origin.z, slope_x, slope_y, along, cast(major)]
    }

    #[inline(always)]
    fn expect(&self, leaf: usize) {
        if self.count > UNCACHED_TRIANGLES {
            prefetch(&self.packs[leaf]);
        }
    }

    #[inline(always)]
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, filtered: bool) -> Crossing8 {
        let pack = &self.packs[leaf];
        counter.tested_primitives(pack.solid().count());
        let facets = pack.facets(ray[6].to_bits() as usize);
        let target = facets.seen_from(splat3(Vec3::new(ray[0], ray[1], ray[2])));
        target.cross([splat(ray[3]), splat(ray[4]), splat(ray[5])], pack.ids, filtered)
    }
}
