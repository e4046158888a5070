//! A tree over triangles that are packed eight to a leaf.

use bytemuck::{Pod, Zeroable, cast};
use rayon::prelude::*;

use super::flight::{self, PackedLeaves};
use super::schedule::Crossing8;
use super::triangle::{Facet8, Rotation8, Target8, range};
use super::{Counter, Hooks, Kernels, Pass};
use crate::bvh::{Beam, Bounds, Bvh, Outline8, PADDING};
use crate::diagnostic::{Error, Result};
use crate::math::{Hit8, Ray8, Vec3, any_positive, dot, gather3, splat3, to_axes};
use crate::simd::{Compare, LANE_NUMBERS, Mask8, Vec3x8, f32x8, per_lane, reduce, set_bits, splat, u32x8};

/// Triangles per task, below which handing work to another thread costs more than it saves.
const PARALLEL_TRIANGLES: usize = 4096;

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
        let indices = per_lane(
            #[inline(always)]
            |lane| &self.1[triangles.as_array_ref()[lane] as usize],
        );
        let corner = |corner: usize| {
            gather3(per_lane(
                #[inline(always)]
                |lane| self.0[indices[lane][corner] as usize],
            ))
        };
        [corner(0), corner(1), corner(2)]
    }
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

    #[inline(always)]
    fn facets(&self, [x, y, z]: [usize; 3]) -> Facet8 {
        let (x, y, z) = (&self.coordinates[x], &self.coordinates[y], &self.coordinates[z]);
        Facet8::new([Vec3x8::new(x[0], y[0], z[0]), Vec3x8::new(x[1], y[1], z[1]), Vec3x8::new(x[2], y[2], z[2])])
    }

    #[inline(always)]
    fn solid(&self) -> Mask8 {
        self.coordinates[0][0].equals(self.coordinates[0][0])
    }

    fn bounds(&self) -> Bounds {
        let solid = self.solid();
        let [x, y, z] = self.coordinates.map(|axis| {
            let [low, high] = solid.select(range(axis), [splat(f32::MAX), splat(f32::MIN)]);
            [reduce(low, f32x8::fast_min), reduce(high, f32x8::fast_max)].map(|end| end.to_array()[0])
        });
        Bounds::new(crate::math::Aabb { min: Vec3::new(x[0], y[0], z[0]), max: Vec3::new(x[1], y[1], z[1]) }, 0)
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
        let mut boxes = boxes.collect::<Vec<_>>().into_flattened();
        boxes.truncate(count);
        let (tree, leaves) = Bvh::build(boxes, 8);
        let packs =
            leaves.into_par_iter().with_min_len(PARALLEL_TRIANGLES / 8).map(|ids| Pack::new(source, ids.into()));
        Self { packs: packs.collect(), count, cost_when_built: tree.cost(), tree }
    }

    pub(crate) fn refit_to(&mut self, source: &impl Triangles) {
        let leaves = self.packs.par_iter_mut().with_min_len(PARALLEL_TRIANGLES / 8).map(|pack| {
            *pack = Pack::new(source, pack.ids);
            pack.bounds()
        });
        let leaves: Vec<_> = leaves.collect();
        self.tree.refit(|leaf| leaves[leaf]);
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

/// The pairs of a packet and a triangle that are worth testing, as from [`Beam::pairs`].
#[inline(always)]
fn cull(beam: &Beam, triangles: &Target8) -> u64 {
    let [a, b, c] = triangles.facet.corners;
    let [a, b, c] = [beam.project(a), beam.project(b), beam.project(c)];
    let mut outline =
        Outline8 { across: [range([a.x, b.x, c.x]), range([a.y, b.y, c.y])], depth: range([a.z, b.z, c.z]) };
    let ([width, height], meets) = beam.clip(&mut outline);
    // The beam's rectangle must not lie wholly outside any edge.
    let winding = (b.x - a.x).mul_sub(c.y - a.y, (b.y - a.y) * (c.x - a.x));
    let clearance = |from: Vec3x8, to: Vec3x8| {
        let (run, rise) = (to.x - from.x, to.y - from.y);
        rise.abs().mul_add(width, run.abs().mul_add(height, from.x.mul_sub(rise, from.y * run).flip_signs(winding)))
    };
    let chosen = meets & range([clearance(a, b), clearance(b, c), clearance(c, a)])[0].ge(0.0);
    if chosen.any() { beam.pairs(&outline, chosen) } else { 0 }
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
            let facets = pack.facets([0, 1, 2]);
            for lane in pack.solid().lanes() {
                pass.tested_primitives(reached.count());
                let Facet8 { corners: [a, b, c], normal } = facets.splat(lane);
                let corners = [rotation.apply(a), rotation.apply(b), rotation.apply(c)];
                let target = Facet8 { corners, normal: rotation.apply(normal) }.seen_from(origin);
                pass.record(0, target.cross(shear, u32x8::splat(pack.ids.as_array_ref()[lane]), pass.filters()), hits);
            }
        });
    }

    #[inline(never)]
    fn trace_beam<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        rays: &[Ray8],
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        beam.walk(
            &self.tree,
            budget,
            pass,
            #[inline(always)]
            |leaf, beam, pass| {
                let pack = &self.packs[leaf];
                let facets = pack.facets(beam.axes);
                let targets = facets.seen_from(splat3(beam.reference.into()));
                let pairs = cull(beam, &targets);
                pass.tested_primitives(pack.solid().count());
                if pairs == 0 {
                    return 2;
                }
                for pair in set_bits(pairs) {
                    let (packet, lane) = (pair / 8 % 8, pair % 8);
                    let (id, hits) = (u32x8::splat(pack.ids.as_array_ref()[lane]), &mut hits[packet]);
                    pass.tested_primitives((beam.members[packet] & hits.open()).count());
                    let target = if beam.shared_origin {
                        targets.splat(lane)
                    } else {
                        let (origin, [x, y, z]) = (to_axes(rays[packet].origin), beam.axes);
                        facets.splat(lane).seen_from(Vec3x8::new(origin[x], origin[y], origin[z]))
                    };
                    pass.record(packet, target.cross(beam.shears[packet], id, pass.filters()), hits);
                }
                beam.shorten(hits);
                4 + pairs.count_ones() as i32 / 2
            },
        )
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
        let order = |axes: [u8; 4]| u32x8::splat(u32::from_ne_bytes(axes));
        let axes = rotation.major_is_y.select(order([2, 0, 1, 0]), order([0, 1, 2, 0]));
        [
            origin.x,
            origin.y,
            origin.z,
            slope_x,
            slope_y,
            along,
            cast(rotation.major_is_x.select(order([1, 2, 0, 0]), axes)),
        ]
    }

    #[inline(always)]
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, filtered: bool) -> Crossing8 {
        let (pack, axes): (_, &[u8; 4]) = (&self.packs[leaf], bytemuck::cast_ref(&ray[6]));
        counter.tested_primitives(pack.solid().count());
        let facets = pack.facets([axes[0].into(), axes[1].into(), axes[2].into()]);
        let target = facets.seen_from(splat3(Vec3::new(ray[0], ray[1], ray[2])));
        target.cross([splat(ray[3]), splat(ray[4]), splat(ray[5])], pack.ids, filtered)
    }
}
