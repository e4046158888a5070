//! A tree over analytic shapes of one type.

use rayon::prelude::*;

use super::entry::{Entry8, describe_plainly, plain_rays};
use super::flight::{self, PackedLeaves};
use super::schedule::Crossing8;
use super::{Counter, Hooks, Kernels, Pass};
use crate::bvh::{Beam, Bounds, Boxes8, Bvh, PADDING};
use crate::math::{Aabb, Hit8, Ray8, Transform, Vec3, dot, max_component};
use crate::shape::Shape;
use crate::simd::{Compare, Lanes, Mask8, Table, collect_large, f32x8, per_lane, set_bits, splat, u32x8};

/// Up to this many shapes are tested one by one against whole packets, with no tree.
const FEW_SHAPES: usize = 8;

/// How often a ray may pass through one shape's holes. A torus needs four.
const MOST_CROSSINGS: usize = 16;

/// A shape in the world.
#[derive(Clone, PartialEq)]
pub(crate) struct Placed<S> {
    pub shape: S,
    /// The shape's transform and motion, unless it stands still in world coordinates.
    pub placement: Option<Box<(Transform, Vec3)>>,
}

struct Pack<S: Shape> {
    shapes: S::Wide,
    ids: u32x8,
    boxes: Boxes8,
}

pub(crate) struct ShapeBvh<S: Shape> {
    tree: Bvh,
    packs: Vec<Pack<S>>,
    pub shapes: Table<S::Wide>,
    /// One for each shape, and one for each pack; both are empty if no shape has a placement.
    pub entries: Table<Entry8>,
    packed_entries: Vec<Entry8>,
    /// Shapes without bounds, or all if there are few: every ray is tested against these.
    loose: Vec<u32>,
    pub moving: bool,
    pub bounds: Aabb,
}

impl<S: Shape> ShapeBvh<S> {
    pub fn new(placed: &[Placed<S>]) -> Self {
        let any_placed = placed.iter().any(|placed| placed.placement.is_some());
        let moving = placed.iter().flat_map(|placed| &placed.placement).any(|placement| placement.1 != Vec3::zero());
        let few = placed.len() <= FEW_SHAPES;
        let entry = |Placed { shape, placement }: &Placed<S>| {
            let (transform, motion) = placement.as_deref().copied().unwrap_or_default();
            Entry8::place(shape.bounds().unwrap_or(Aabb::EMPTY), &transform, motion)
        };
        // Working a box out again is cheaper than keeping a million of them.
        let world_box = |one: &Placed<S>| one.shape.bounds().map(|own| if any_placed { entry(one).1 } else { own });
        let numbered_box = |id: usize| Bounds::new(world_box(&placed[id]).unwrap_or(Aabb::EMPTY), id as u32);
        let build_tree = || {
            let count = if few { 0 } else { placed.len() };
            let mut boxes = collect_large((0..count).into_par_iter().with_min_len(4096).map(numbered_box));
            boxes.retain(|own| !own.is_empty());
            Bvh::build(boxes, 8)
        };
        let (mut entries, mut loose, mut bounds) = (Table::default(), Vec::new(), Aabb::EMPTY);
        let fill_tables = || {
            for (id, one) in placed.iter().enumerate() {
                if any_placed {
                    entries.push(&entry(one).0);
                }
                let own = world_box(one);
                bounds = bounds.union(own.unwrap_or(Aabb::EMPTY));
                if own.is_none() || few && !numbered_box(id).is_empty() {
                    loose.push(id as u32);
                }
            }
            placed.iter().map(|placed| placed.shape.wide()).collect()
        };
        let (shapes, (tree, leaves)): (Table<_>, _) = rayon::join(fill_tables, build_tree);
        let rows = |ids: u32x8| (!ids.equals(u32x8::splat(PADDING))).fill(ids);
        let packs = leaves.par_iter().with_min_len(512).map(|&ids| Pack {
            shapes: shapes.gather(rows(ids.into())),
            ids: ids.into(),
            boxes: Boxes8::new(
                ids.map(|id| if id == PADDING { Bounds::EMPTY } else { numbered_box(id as usize).padded() }),
            ),
        });
        let packed_entries =
            leaves.iter().filter(|_| any_placed).map(|&ids| entries.gather(rows(ids.into()))).collect();
        Self { tree, packs: collect_large(packs), shapes, entries, packed_entries, loose, moving, bounds }
    }

    pub fn bytes(&self) -> usize {
        let packs = size_of_val(self.packs.as_slice()) + size_of_val(self.packed_entries.as_slice());
        self.tree.bytes() + packs + self.shapes.bytes() + self.entries.bytes()
    }

    /// Traces the loose shapes, then the tree.
    pub fn trace_all<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        schedule: super::Schedule,
        pass: &mut Pass<H, ANY>,
    ) {
        for &id in &self.loose {
            let one = self.one(id);
            for (packet, (rays, hits)) in rays.iter().zip(hits.iter_mut()).enumerate() {
                one.test(packet, (rays, hits), Mask8::ALL, pass);
            }
        }
        if !self.packs.is_empty() {
            self.trace(rays, hits, schedule, pass);
        }
    }

    /// One ray, in the own space of each shape of a leaf.
    #[inline(always)]
    fn ray_in_leaf(&self, leaf: usize, ray: &[f32; 8], live: Mask8) -> Ray8 {
        let mut rays = plain_rays(per_lane(|field| splat(ray[field])));
        if let Some(entries) = self.packed_entries.get(leaf) {
            Ray8 { origin: rays.origin, direction: rays.direction, .. } = entries.enter(&rays, self.moving);
        }
        Ray8 { live, ..rays }
    }

    #[inline(always)]
    fn one(&self, id: u32) -> One<'_, S> {
        One { id, shape: self.shapes.splat(id), all: self }
    }
}

/// One shape in all lanes, to test packets against.
struct One<'a, S: Shape> {
    id: u32,
    shape: S::Wide,
    all: &'a ShapeBvh<S>,
}

impl<S: Shape> One<'_, S> {
    #[inline(always)]
    fn test<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        packet: usize,
        (rays, hits): (&Ray8, &mut Hit8),
        lanes: Mask8,
        pass: &mut Pass<H, ANY>,
    ) {
        let live = lanes & hits.open();
        pass.tested_primitives(live.count());
        let Ray8 { mut origin, mut direction, time, .. } = *rays;
        if !self.all.entries.is_empty() {
            Ray8 { origin, direction, .. } = self.all.entries.splat(self.id).enter(rays, self.all.moving);
        }
        let rays = Ray8 { origin, direction, t_max: hits.t, time, live };
        if S::may_hit(&self.shape, &rays).none() {
            return;
        }
        let t = S::intersect(&self.shape, &rays);
        if (live & t.le(hits.t)).any() {
            let mut first = crossing(live, t, u32x8::splat(self.id));
            pass.record(packet, first, hits);
            if pass.wants_far_sides() {
                let rejected = t.lt(hits.t);
                later_crossings::<S>(&self.shape, &rays, (&mut first, rejected), |later| {
                    pass.record(packet, *later, hits)
                });
            }
        }
    }
}

#[inline(always)]
fn crossing(inside: Mask8, t: f32x8, primitive: u32x8) -> Crossing8 {
    Crossing8 { inside, hit: Hit8 { t, primitive, ..Hit8::ZERO }, repeated: Mask8::NONE }
}

/// As [`PackedLeaves::look_further`]: a shape's far side shows where a filter has cut its near one away.
#[inline(never)]
fn later_crossings<S: Shape>(
    shapes: &S::Wide,
    rays: &Ray8,
    (crossing, rejected): (&mut Crossing8, Mask8),
    mut offer: impl FnMut(&Crossing8) -> Mask8,
) -> Mask8 {
    let (mut open, mut accepted) = (crossing.inside & rejected & crossing.hit.t.gt(0.0), Mask8::NONE);
    for _ in 1..MOST_CROSSINGS {
        if open.none() {
            break;
        }
        let (t, patch) = (crossing.hit.t, S::patch(shapes, rays.at(crossing.hit.t)));
        let clearance = max_component(patch.position.abs()).mul_add(splat(4.0 * f32::EPSILON), patch.error * 2.0);
        let origin = patch.position + patch.normal * clearance.copysign(dot(patch.normal, rays.direction));
        let later = t + S::intersect(shapes, &Ray8 { origin, live: open, ..*rays });
        open &= later.gt(t) & later.lt(f32::MAX);
        (crossing.inside, crossing.repeated, crossing.hit.t) = (open, Mask8::ALL, open.select(later, t));
        accepted |= offer(crossing);
        open &= !accepted;
    }
    accepted
}

impl<S: Shape> Kernels for ShapeBvh<S> {
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    fn trace_packet<H: Hooks + ?Sized, const ANY: bool>(&self, rays: &Ray8, hits: &mut Hit8, pass: &mut Pass<H, ANY>) {
        self.tree.walk_packet(rays, hits, pass, &mut |leaf, reached, hits, pass| {
            for id in self.packs[leaf].ids.to_array().into_iter().take_while(|&id| id != PADDING) {
                self.one(id).test(0, (rays, hits), reached, pass);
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
        beam.walk(&self.tree, budget, pass, |leaf, beam, pass| {
            let pack = &self.packs[leaf];
            pass.tested_boxes(8 - pack.ids.equals(u32x8::splat(PADDING)).count());
            let (outlines, mut pairs) = (beam.outline(&pack.boxes), 0);
            for lane in beam.touches(&pack.boxes).1.lanes() {
                pairs |= u64::from(beam.packets.overlaps::<false>(&outlines.lane(lane)).bits()) << (8 * lane);
            }
            if pairs == 0 {
                return 2;
            }
            for pair in set_bits(pairs) {
                let (id, packet) = (pack.ids.as_array_ref()[pair / 8 % 8], pair % 8);
                self.one(id).test(packet, (&rays[packet], &mut hits[packet]), beam.members[packet], pass);
            }
            beam.shorten(hits);
            4 + pairs.count_ones() as i32
        })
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

impl<S: Shape> PackedLeaves for ShapeBvh<S> {
    #[inline(always)]
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    #[inline(always)]
    fn describe(rays: &Ray8) -> [f32x8; 7] {
        describe_plainly(rays)
    }

    #[inline(always)]
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, _: bool) -> Crossing8 {
        let pack = &self.packs[leaf];
        let live = !pack.ids.equals(u32x8::splat(PADDING));
        counter.tested_primitives(live.count());
        crossing(live, S::intersect(&pack.shapes, &self.ray_in_leaf(leaf, ray, live)), pack.ids)
    }

    #[inline(always)]
    fn look_further(
        &self,
        leaf: usize,
        ray: &[f32; 8],
        (crossing, rejected): (&mut Crossing8, Mask8),
        offer: impl FnMut(&Crossing8) -> Mask8,
    ) -> Mask8 {
        if (crossing.inside & rejected & crossing.hit.t.gt(0.0)).none() {
            return Mask8::NONE;
        }
        later_crossings::<S>(
            &self.packs[leaf].shapes,
            &self.ray_in_leaf(leaf, ray, rejected),
            (crossing, rejected),
            offer,
        )
    }
}
