//! The walk for scattered rays: many rays in flight, each tested against eight boxes at a time.
//!
//! A lone ray spends its time on mispredicted branches and cache misses. Here every ray has its own small stack and
//! waits in a queue, "at a node" or "at a leaf". A round takes each queued ray one step with no branch on its data,
//! so the CPU overlaps the steps of many rays.

use bytemuck::cast;

use super::node::{Slabs8, before, overlap};
use super::{Bvh, Child, Counter};
use crate::math::Ray8;
use crate::simd::{Compare, Mask8, Vec3x8, compaction, f32x8, per_lane, permute, splat, u32x8};

/// The number of a ray in flight.
pub(crate) type Slot = u8;
/// Every [`Slot`] is a valid index into an array of this length.
pub(crate) const SLOTS: usize = 256;
/// Entries under each stack, so that the top eight can always be read. They end the walk when popped.
const FLOOR: usize = 8;

/// What a node test needs of one ray.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
struct Probe {
    scale: [f32; 3],
    offset: [f32; 3],
    limit: f32,
    /// For each axis, 32 if the ray runs backwards along it; then the shift that selects its octant's child order.
    signs: [u8; 4],
}

/// A ray and the child that it visits next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ticket {
    child: Child,
    /// The slot in the low byte, and above it the index just past the top of the slot's stack.
    place: u32,
}

impl Ticket {
    #[inline(always)]
    pub fn slot(self) -> usize {
        self.place as Slot as usize
    }

    #[inline(always)]
    pub fn leaf(self) -> usize {
        self.child.leaf()
    }

    #[inline(always)]
    fn top(self) -> usize {
        self.place as usize >> 8
    }

    #[inline(always)]
    fn popped(self, stacks: &[u32]) -> Self {
        Self { child: Child(stacks[self.top() - 1]), place: self.place - (1 << 8) }
    }
}

struct Queue {
    tickets: [Ticket; SLOTS],
    len: usize,
}

/// Appends to both queues and advances at most one, which is how a ray picks its queue without a branch.
/// It keeps their lengths in registers until it is dropped.
struct Router<'a> {
    queues: [&'a mut Queue; 2],
    lens: [usize; 2],
}

impl<'a> Router<'a> {
    #[inline(always)]
    fn new(at_nodes: &'a mut Queue, arrived: &'a mut Queue) -> Self {
        Self { lens: [at_nodes.len, arrived.len], queues: [at_nodes, arrived] }
    }

    #[inline(always)]
    fn route(&mut self, wanted: bool, ticket: Ticket) {
        let at_node = ticket.child.node().is_some();
        self.queues[0].tickets[self.lens[0] % SLOTS] = ticket;
        self.queues[1].tickets[self.lens[1] % SLOTS] = ticket;
        self.lens[0] += usize::from(wanted & at_node);
        self.lens[1] += usize::from(wanted & !at_node);
    }
}

impl Drop for Router<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        (self.queues[0].len, self.queues[1].len) = self.lens.into();
    }
}

/// The stacks of all slots. Children and the distances at which the ray enters them lie in matching arrays.
#[derive(Default)]
struct Stacks {
    children: Vec<u32>,
    entries: Vec<f32>,
    stride: usize,
}

/// The state of all rays in flight. It is large, so keep one per thread and [`reset`](Self::reset) it.
pub(crate) struct Walker {
    probes: [Probe; SLOTS],
    stacks: Stacks,
    at_nodes: Queue,
    /// Rays at a leaf, and those with nothing left to visit.
    arrived: Queue,
    at_leaves: [Ticket; SLOTS],
}

impl Default for Walker {
    fn default() -> Self {
        let at_leaves = [Ticket::default(); SLOTS];
        let [at_nodes, arrived] = [(); 2].map(|()| Queue { tickets: at_leaves, len: 0 });
        Self { probes: [Probe::default(); SLOTS], stacks: Stacks::default(), at_nodes, arrived, at_leaves }
    }
}

impl Walker {
    /// Prepares `slots` slots for trees that need up to `stack_depth` entries.
    pub fn reset(&mut self, slots: usize, stack_depth: usize) {
        // An odd number of cache lines spreads the busy ends of the stacks over all cache sets.
        let stride = ((FLOOR + stack_depth + 8).div_ceil(16) | 1) * 16;
        if stride > self.stacks.stride || slots * self.stacks.stride > self.stacks.children.len() {
            let (children, entries) = (vec![Child::NONE.0; slots * stride], vec![-0.0; slots * stride]);
            self.stacks = Stacks { children, entries, stride };
        }
        (self.at_nodes.len, self.arrived.len) = (0, 0);
    }

    /// Which of the rays enter the tree's box at all.
    #[inline(always)]
    pub fn entering(tree: &Bvh, rays: &Ray8, limit: f32x8) -> Mask8 {
        let lanes = tree.bounds.0.to_array();
        let planes = [[lanes[0], -lanes[4]], [lanes[1], -lanes[5]], [lanes[2], -lanes[6]]];
        Slabs8::new(rays.origin, rays.direction).reach(planes, limit)
    }

    /// Starts eight rays at the roots of their trees, except those whose slot is `idle`.
    #[inline(always)]
    pub fn start<'a>(
        &mut self,
        rays: &Ray8,
        limit: f32x8,
        slots: [Slot; 8],
        idle: Slot,
        tree: impl Fn(usize) -> &'a Bvh,
    ) {
        let Slabs8 { scale, offset } = Slabs8::new(rays.origin, rays.direction);
        // A ray with an infinity or a NaN could enter empty boxes too, and so overrun its stack.
        let sound = (rays.origin.abs() + rays.direction.abs()).dot(Vec3x8::one()).lt(1e30)
            & (offset[0] + offset[1] + offset[2]).abs().lt(f32::MAX);
        let limit = sound.select(limit, splat(-1.0));
        let sign = |axis: usize| cast::<_, u32x8>(scale[axis]) >> 31_u32;
        let each = |axis: usize| sign(axis) * u32x8::splat(32 << (8 * axis) | 3 << (24 + axis));
        let signs = cast(each(0) + each(1) + each(2));
        let probes = f32x8::transpose([scale[0], scale[1], scale[2], offset[0], offset[1], offset[2], limit, signs]);
        let mut router = Router::new(&mut self.at_nodes, &mut self.arrived);
        for (lane, slot) in slots.into_iter().enumerate() {
            self.probes[usize::from(slot)] = cast(probes[lane]);
            let top = usize::from(slot) * self.stacks.stride + FLOOR;
            let ticket = Ticket { child: tree(lane).root, place: (top << 8) as u32 | u32::from(slot) };
            router.route(slot != idle, ticket);
        }
    }

    /// Takes every ray that is at a node one step down, or back up if it misses all the children.
    #[inline(always)]
    pub fn step_nodes<'a>(&mut self, tree: impl Fn(usize) -> &'a Bvh, counter: &mut impl Counter) {
        let (children, entries) = (&mut self.stacks.children[..], &mut self.stacks.entries[..]);
        let entries = &mut entries[..children.len()];
        // The queue is rewritten in place, behind the reading position.
        let waiting = std::mem::take(&mut self.at_nodes.len).min(SLOTS);
        let mut router = Router::new(&mut self.at_nodes, &mut self.arrived);
        for index in 0..waiting {
            let ticket = router.queues[0].tickets[index];
            let probe = &self.probes[ticket.slot()];
            let node = &tree(ticket.slot()).nodes[ticket.child.0 as usize];
            counter.tested_boxes(node.child_count());
            let distance = |axis: usize, far: u8| {
                let planes = node.boxes.0[axis][usize::from(probe.signs[axis] & 32 ^ far) / 32];
                planes.mul_add(splat(probe.scale[axis]), splat(probe.offset[axis]))
            };
            let (entry, hit) = overlap(
                [distance(0, 0), distance(1, 0), distance(2, 0)],
                [distance(0, 32), distance(1, 32), distance(2, 32)],
                splat(probe.limit),
            );
            let (lanes, count) = node.far_to_near(hit, probe.signs[3].into());
            let top = ticket.top();
            let around = &mut children[top - 1..top + 8];
            around[1..].copy_from_slice(permute(node.children, lanes).as_array_ref());
            entries[top..top + 8].copy_from_slice(permute(entry, lanes).as_array_ref());
            let next = Ticket { child: Child(around[count]), place: ticket.place + (count << 8) as u32 - (1 << 8) };
            router.route(true, next);
        }
    }

    /// Shows `visit` every ray that is at a leaf, with how far it still has to be followed. The ray goes on if that
    /// returns true, and otherwise waits for [`resume_within`](Self::resume_within).
    /// `finished` is told of slots, with whether their walk is over.
    #[inline(always)]
    pub fn step_leaves(&mut self, mut finished: impl FnMut(usize, bool), mut visit: impl FnMut(Ticket, f32) -> bool) {
        let mut count = 0;
        for &ticket in &self.arrived.tickets[..std::mem::take(&mut self.arrived.len)] {
            let over = ticket.child == Child::NONE;
            self.at_leaves[count % SLOTS] = ticket;
            count += usize::from(!over);
            finished(ticket.slot(), over);
        }
        let (children, mut router) = (&self.stacks.children[..], Router::new(&mut self.at_nodes, &mut self.arrived));
        for &ticket in &self.at_leaves[..count] {
            router.route(visit(ticket, self.probes[ticket.slot()].limit), ticket.popped(children));
        }
    }

    /// Sends a ray on with a shorter reach, after dropping what now lies beyond it from the top of its stack.
    #[inline(always)]
    pub fn resume_within(&mut self, limit: f32, mut ticket: Ticket) {
        self.probes[ticket.slot()].limit = limit;
        let window = ticket.top() - 8..ticket.top();
        let (children, entries) = (&mut self.stacks.children[window.clone()], &mut self.stacks.entries[window]);
        let (waiting, distances) =
            (u32x8::new(per_lane(|lane| children[lane])), f32x8::new(per_lane(|lane| entries[lane])));
        let kept = before(distances, limit).bits();
        children.copy_from_slice(permute(waiting, compaction(kept)).as_array_ref());
        entries.copy_from_slice(permute(distances, compaction(kept)).as_array_ref());
        ticket.place -= kept.count_zeros() << 8;
        Router::new(&mut self.at_nodes, &mut self.arrived).route(true, ticket.popped(&self.stacks.children));
    }
}
