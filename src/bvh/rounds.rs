//! The walk for scattered rays: many rays in flight, each tested against eight boxes at a time.
//!
//! A lone ray spends its time on mispredicted branches and cache misses. Here every ray has its own small stack and
//! waits in a queue, "at a node" or "at a leaf". A round takes each queued ray one step with no branch on its data,
//! and with no store whose address depends on another ray, so the CPU overlaps the steps of many rays. The rays are
//! then sorted into their next queues, eight at a time.

use bytemuck::cast;

use super::node::{Slabs8, before, overlap};
use super::{Bvh, Child, Counter};
use crate::math::{Ray8, dot};
use crate::simd::{Compare, List, Mask8, Vec3x8, compaction, f32x8, i32x8, per_lane, permute, splat, u32x8};

/// Each ray in flight has a slot, whose number is one byte.
pub(crate) const SLOTS: usize = 256;
/// A slot that no ray ever has.
pub(crate) const IDLE: u32 = SLOTS as u32 - 1;
/// Entries under each stack, so that the top eight can always be read. They end the walk when popped.
const FLOOR: usize = 8;
/// Room for all stacks. With a power of two, an index needs no bounds check.
const STACK_WORDS: usize = 1 << 14;

/// What a node test needs of one ray.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Probe {
    scale: [f32; 3],
    offset: [f32; 3],
    limit: f32,
    /// One bit for each axis that the ray runs backwards along.
    octant: u32,
}

/// A ray's slot in the third byte, and below it the index just past the top of that slot's stack.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place(pub u32);

impl Place {
    #[inline(always)]
    pub fn slot(self) -> usize {
        (self.0 >> 16) as u8 as usize
    }

    #[inline(always)]
    fn top(self) -> usize {
        self.0 as usize % STACK_WORDS
    }
}

/// Rays, and the child that each visits next.
#[derive(Default)]
pub(crate) struct Queue {
    children: List,
    pub places: List,
}

impl Queue {
    /// For rays at leaves: each one's leaf and slot.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        self.children.iter().zip(self.places.iter()).map(|(&child, &place)| (Child(child).leaf(), Place(place).slot()))
    }
}

/// The state of all rays in flight. It is large, so keep one per thread and [`reset`](Self::reset) it.
pub(crate) struct Walker {
    probes: [Probe; SLOTS],
    /// The children on all stacks, and the distances at which their rays enter them.
    stacks: Box<[[u32; STACK_WORDS + 16]; 2]>,
    /// For each ray at a node: the children from far to near, and the distances at which it enters them.
    found: [[u32x8; 2]; SLOTS],
    stride: usize,
    slots: usize,
    at_nodes: Queue,
    pub at_leaves: Queue,
    /// Slots with no ray.
    pub free: List,
}

impl Default for Walker {
    fn default() -> Self {
        let (at_nodes, at_leaves, free) = Default::default();
        let stacks = bytemuck::zeroed_box();
        Self {
            probes: [Probe::default(); SLOTS],
            stacks,
            found: [[u32x8::splat(0); 2]; SLOTS],
            stride: 0,
            slots: 0,
            at_nodes,
            at_leaves,
            free,
        }
    }
}

impl Walker {
    /// How many rays can be in flight in trees that need `stack_depth` entries.
    pub fn capacity(stack_depth: usize) -> usize {
        STACK_WORDS / Self::stride(stack_depth)
    }

    /// An odd number of cache lines spreads the busy ends of the stacks over all cache sets.
    fn stride(stack_depth: usize) -> usize {
        ((FLOOR + stack_depth + 8).div_ceil(16) | 1) * 16
    }

    /// Prepares `slots` slots, within the [`capacity`](Self::capacity). None of them is listed as free yet.
    pub fn reset(&mut self, slots: usize, stack_depth: usize) {
        if Self::stride(stack_depth) > self.stride || slots > self.slots {
            (self.stride, self.slots) = (Self::stride(stack_depth), slots);
            for floor in (0..slots).map(|slot| slot * self.stride) {
                self.stacks[0][floor..][..FLOOR].fill(Child::NONE.0);
                self.stacks[1][floor..][..FLOOR].fill(i32::MIN as u32);
            }
        }
        [&mut self.at_nodes, &mut self.at_leaves]
            .into_iter()
            .for_each(|queue| _ = (queue.children.take(), queue.places.take()));
        self.free.take();
    }

    /// Which of the rays enter the tree's box at all.
    #[inline(always)]
    pub fn entering(tree: &Bvh, rays: &Ray8, limit: f32x8) -> Mask8 {
        let lanes = tree.bounds.0.to_array();
        let planes = [[lanes[0], -lanes[4]], [lanes[1], -lanes[5]], [lanes[2], -lanes[6]]];
        Slabs8::new(rays.origin, rays.direction).reach(planes, limit)
    }

    /// Starts eight rays at the roots of their trees, except those whose slot is [`IDLE`].
    #[inline(always)]
    pub fn start(&mut self, rays: &Ray8, limit: f32x8, slots: u32x8, roots: u32x8) {
        let Slabs8 { scale, offset } = Slabs8::new(rays.origin, rays.direction);
        // A ray with an infinity or a NaN could enter empty boxes too, and so overrun its stack.
        let sound = dot(rays.origin.abs() + rays.direction.abs(), Vec3x8::one()).lt(1e30)
            & (offset[0] + offset[1] + offset[2]).abs().lt(f32::MAX);
        let sign = |axis: usize| cast::<_, u32x8>(scale[axis]) >> 31_u32 << axis as u32;
        let (limit, octant) = (sound.select(limit, splat(-1.0)), cast(sign(0) | sign(1) | sign(2)));
        let probes = f32x8::transpose([scale[0], scale[1], scale[2], offset[0], offset[1], offset[2], limit, octant]);
        for (slot, probe) in slots.to_array().into_iter().zip(probes) {
            self.probes[slot as usize % SLOTS] = cast(probe);
        }
        let places = slots * u32x8::splat(self.stride as u32 + (1 << 16)) + u32x8::splat(FLOOR as u32);
        self.route(!slots.equals(u32x8::splat(IDLE)), roots, places);
    }

    #[inline(always)]
    fn route(&mut self, live: Mask8, children: u32x8, places: u32x8) {
        let (live, past_nodes) = (live.bits(), cast::<_, i32x8>(children).move_mask() as u8);
        let over = children.equals(u32x8::splat(Child::NONE.0)).bits();
        for (queue, lanes) in
            [(&mut self.at_nodes, live & !past_nodes), (&mut self.at_leaves, live & past_nodes & !over)]
        {
            queue.children.push(lanes, children);
            queue.places.push(lanes, places);
        }
        self.free.push(live & over, places >> 16_u32);
    }

    /// Sends the `live` ones of eight rays on to the children on top of their stacks.
    #[inline(always)]
    pub fn resume(&mut self, live: Mask8, places: u32x8) {
        let places = places - u32x8::splat(1);
        let children = per_lane(|lane| self.stacks[0][Place(places.as_array_ref()[lane]).top()]);
        self.route(live, children.into(), places);
    }

    /// Takes every ray that is at a node one step down, or back up if it misses all the children.
    /// With `ANY`, rays are never [shortened](Self::shorten), so entry distances are not kept.
    #[inline(always)]
    pub fn step_nodes<'a, const ANY: bool>(&mut self, tree: impl Fn(usize) -> &'a Bvh, counter: &mut impl Counter) {
        let (Queue { children, places }, stacks) = (&mut self.at_nodes, &mut *self.stacks);
        // Two loops with short chains of dependent instructions overlap far better than one with a long chain.
        for ((&child, &place), found) in children.iter().zip(places.iter()).zip(&mut self.found) {
            let (probe, node) = (&self.probes[Place(place).slot()], &tree(Place(place).slot()).nodes[child as usize]);
            counter.tested_boxes(node.child_count());
            let ([near, far], order_shift) = node.facing(probe.octant);
            let distance = |planes: [f32x8; 3], axis: usize| {
                planes[axis].mul_add(splat(probe.scale[axis]), splat(probe.offset[axis]))
            };
            let distances = |planes| [distance(planes, 0), distance(planes, 1), distance(planes, 2)];
            let (entry, hit) = overlap(distances(near), distances(far), splat(probe.limit));
            // A shadow ray's own surroundings are full of near misses, so it does better from the far end.
            let order = node.orders >> if ANY { u32x8::splat(21) - order_shift } else { order_shift };
            // A miss gets the distance of the floor, which nothing else has.
            *found = [permute(node.children, order), permute(cast(hit.select(entry, splat(-0.0))), order)];
        }
        for (place, &[children, entries]) in places.iter_mut().zip(&self.found) {
            let hit = !entries.equals(u32x8::splat(i32::MIN as u32)).bits();
            let (top, lanes) = (Place(*place).top(), compaction(hit));
            stacks[0][top..][..8].copy_from_slice(permute(children, lanes).as_array_ref());
            if !ANY {
                stacks[1][top..][..8].copy_from_slice(permute(entries, lanes).as_array_ref());
            }
            *place += hit.count_ones();
        }
        // The queue is rewritten in place, behind the reading position.
        let count = children.take().min(places.take());
        for first in (0..count).step_by(8) {
            self.resume(Mask8::first(count - first), self.at_nodes.places.eight(first));
        }
    }

    /// Sends on all rays that are at a leaf.
    #[inline(always)]
    pub fn leave_leaves(&mut self) {
        let count = self.take_leaves();
        for first in (0..count).step_by(8) {
            self.resume(Mask8::first(count - first), self.at_leaves.places.eight(first));
        }
    }

    /// Empties the leaf queue and returns its length. Its entries can be read until other rays arrive.
    #[inline(always)]
    pub fn take_leaves(&mut self) -> usize {
        self.at_leaves.children.take().min(self.at_leaves.places.take())
    }

    /// How far the ray in a slot still has to be followed.
    #[inline(always)]
    pub fn limit(&self, slot: usize) -> f32 {
        self.probes[slot].limit
    }

    /// Shortens a ray, and drops what now lies beyond it from the top of its stack.
    #[inline(always)]
    pub fn shorten(&mut self, place: Place, limit: f32) -> Place {
        self.probes[place.slot()].limit = limit;
        let start = Place(place.0.wrapping_sub(8)).top();
        let read = |stack: &[u32; STACK_WORDS + 16]| u32x8::new(per_lane(|lane| stack[start + lane]));
        let kept = before(cast(read(&self.stacks[1])), limit).bits();
        for stack in self.stacks.iter_mut() {
            let packed = permute(read(stack), compaction(kept));
            stack[start..][..8].copy_from_slice(packed.as_array_ref());
        }
        Place(place.0 - kept.count_zeros())
    }

    /// Empties a ray's stack, so that it ends when it is next sent on.
    #[inline(always)]
    pub fn abandon(&self, place: Place) -> Place {
        Place((place.slot() * (self.stride + (1 << 16)) + FLOOR) as u32)
    }
}
