//! Scattered rays in flight: feeding them to the [`Walker`], and testing each against leaves of eight primitives.

use bytemuck::cast;

use super::schedule::Crossing8;
use super::{Counter, Hooks, Pass, Scratch};
use crate::bvh::{Bvh, IDLE, Place, SLOTS, Walker};
use crate::math::{Hit8, Ray8};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, List, Mask8, f32x8, reduce, splat, u32x8};

/// A ray meets about three nodes for each leaf. Letting rays gather at the leaves meanwhile is 3% faster than one step.
const NODE_STEPS: usize = 3;

/// What a leaf test needs of one ray, and then the ray's number.
pub(super) type Row = f32x8;

/// A tree whose leaves hold up to eight primitives.
pub(super) trait PackedLeaves {
    fn tree(&self) -> &Bvh;

    /// The first seven fields of eight rays' rows.
    fn describe(rays: &Ray8) -> [f32x8; 7];

    /// Starts loading a leaf, if there are so many that it is unlikely to be in the cache.
    #[inline(always)]
    fn expect(&self, _leaf: usize) {}

    /// One ray against one leaf.
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, filtered: bool) -> Crossing8;

    /// For primitives that a ray can cross more than once: moves the `rejected` lanes of `crossing` on to the first
    /// later crossing that `offer` accepts, and returns those that found one.
    #[inline(always)]
    fn look_further(
        &self,
        _leaf: usize,
        _ray: &[f32; 8],
        _rejected: (&mut Crossing8, Mask8),
        _offer: impl FnMut(&Crossing8) -> Mask8,
    ) -> Mask8 {
        Mask8::NONE
    }
}

#[inline(always)]
pub(super) fn ray_number(row: &Row) -> usize {
    row.as_array_ref()[7].to_bits() as usize
}

/// Hands out slots to the waiting rays of a batch as others finish.
pub(super) struct Intake {
    slots: usize,
    next_packet: usize,
    /// Lanes of the next packet that are already under way; only used with a single slot.
    taken: u8,
}

impl Intake {
    pub fn new(walker: &mut Walker, slots: usize, stack_depth: usize) -> Self {
        walker.reset(slots, stack_depth);
        for first in (0..slots).step_by(8) {
            walker.free.push(Mask8::first(slots - first).bits(), LANE_NUMBERS + u32x8::splat(first as u32));
        }
        Self { slots, next_packet: 0, taken: 0 }
    }

    /// Starts as many rays as there is room for. Returns false once all have finished.
    #[inline(always)]
    pub fn admit(
        &mut self,
        flight: &mut Flight,
        tree: &Bvh,
        (rays, hits, waiting): (&[Ray8], &[Hit8], &[u8]),
        describe: impl Fn(&Ray8) -> [f32x8; 7],
    ) -> bool {
        while flight.walker.free.len() >= self.slots.min(8) && self.next_packet < rays.len() {
            let packet = self.next_packet;
            let (rays, limit, mut chosen) = (&rays[packet], hits[packet].t, waiting[packet] & !self.taken);
            if chosen != 0 {
                chosen &= Walker::entering(tree, rays, limit).bits();
            }
            if self.slots == 1 && chosen.count_ones() > 1 {
                chosen &= chosen.wrapping_neg();
                self.taken |= chosen;
            } else {
                (self.next_packet, self.taken) = (packet + 1, 0);
            }
            if chosen != 0 {
                let slots = Mask8::from_bits(chosen).select(flight.walker.free.pop(chosen), u32x8::splat(IDLE));
                flight.set_rows(slots, describe(rays), LANE_NUMBERS + u32x8::splat(8 * packet as u32));
                flight.walker.start(rays, limit, slots, u32x8::splat(tree.root_word()));
            }
        }
        flight.walker.free.len() < self.slots
    }
}

/// A walker with the leaf-side state of its rays.
pub(super) struct Flight {
    pub walker: Walker,
    pub rows: [Row; SLOTS],
    /// For each ray at a leaf, what its test found and in which lanes; then the places of those that found anything.
    finds: [[f32x8; 4]; SLOTS],
    found_lanes: [u32; SLOTS],
    finders: List,
}

impl Default for Flight {
    fn default() -> Self {
        let (walker, finders) = Default::default();
        Self { walker, rows: [Row::ZERO; SLOTS], finds: [Lanes::ZERO; SLOTS], found_lanes: [0; SLOTS], finders }
    }
}

impl Flight {
    #[inline(always)]
    pub fn set_rows(&mut self, slots: u32x8, [a, b, c, d, e, f, g]: [f32x8; 7], ray_numbers: u32x8) {
        for (slot, row) in slots.to_array().into_iter().zip(f32x8::transpose([a, b, c, d, e, f, g, cast(ray_numbers)]))
        {
            self.rows[slot as usize % SLOTS] = row;
        }
    }

    /// Takes every ray a few steps through the nodes and one through the leaves.
    /// `geometry` gives a slot's leaves and instance number.
    #[inline(always)]
    pub fn round<'a, L: PackedLeaves + 'a, H: Hooks + ?Sized, const ANY: bool>(
        &mut self,
        geometry: impl Fn(usize) -> (&'a L, u32) + Copy,
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) {
        for _ in 0..NODE_STEPS {
            self.step_nodes::<L, ANY>(geometry, pass);
        }
        self.test_leaves(geometry, pass);
        self.record_finds::<L, ANY>(geometry, hits);
    }

    // Each loop is a function of its own, which leaves it all the registers.
    #[inline(never)]
    fn step_nodes<'a, L: PackedLeaves + 'a, const ANY: bool>(
        &mut self,
        geometry: impl Fn(usize) -> (&'a L, u32),
        counter: &mut impl Counter,
    ) {
        self.walker.step_nodes::<ANY>(
            #[inline(always)]
            |slot| geometry(slot).0.tree(),
            counter,
        );
    }

    #[inline(never)]
    fn test_leaves<'a, L: PackedLeaves + 'a, H: Hooks + ?Sized, const ANY: bool>(
        &mut self,
        geometry: impl Fn(usize) -> (&'a L, u32),
        pass: &mut Pass<H, ANY>,
    ) {
        let (queue, filtered, far_sides) = (&self.walker.at_leaves, pass.filters(), pass.wants_far_sides());
        queue.iter().for_each(|(leaf, slot)| geometry(slot).0.expect(leaf));
        for ((leaf, slot), (find, found_lanes)) in queue.iter().zip(self.finds.iter_mut().zip(&mut self.found_lanes)) {
            let ((leaves, instance), row) = (geometry(slot), &self.rows[slot]);
            let mut crossing = leaves.test(leaf, row.as_array_ref(), pass, filtered);
            crossing.hit.instance = u32x8::splat(instance);
            let (limit, ray) = (splat(self.walker.limit(slot)), u32x8::splat(ray_number(row) as u32));
            let mut accepted = pass.accept(&crossing, limit, ray);
            if far_sides {
                let rejected = !accepted & crossing.hit.t.lt(limit);
                accepted |= leaves.look_further(leaf, row.as_array_ref(), (&mut crossing, rejected), |later| {
                    pass.accept(later, limit, ray)
                });
            }
            *found_lanes = accepted.bits().into();
            if !ANY {
                let Hit8 { t, u, v, primitive, .. } = crossing.hit;
                *find = [accepted.select(t, splat(f32::INFINITY)), u, v, cast(primitive)];
            }
        }
    }

    #[inline(never)]
    fn record_finds<'a, L: 'a, const ANY: bool>(
        &mut self,
        geometry: impl Fn(usize) -> (&'a L, u32),
        hits: &mut [Hit8],
    ) {
        let count = self.walker.at_leaves.places.len();
        self.finders.take();
        for (first, &lanes) in (0..count).step_by(8).zip(self.found_lanes.as_chunks::<8>().0) {
            let found = Mask8::first(count - first) & !u32x8::new(lanes).equals(u32x8::ZERO);
            self.finders.push(found.bits(), LANE_NUMBERS + u32x8::splat(first as u32));
        }
        for index in self.finders.iter().map(|&index| index as usize % SLOTS) {
            let place = Place(self.walker.at_leaves.places[index]);
            let ray = ray_number(&self.rows[place.slot()]);
            let (hits, lane) = (&mut hits[ray / 8], ray % 8);
            let place = if ANY {
                hits.t.as_array_mut()[lane] = Hit8::SETTLED;
                self.walker.abandon(place)
            } else {
                self.walker.shorten(place, keep_nearest(&self.finds[index], geometry(place.slot()).1, hits, lane))
            };
            self.walker.at_leaves.places[index] = place.0;
        }
        self.walker.leave_leaves();
    }
}

/// Writes the best of one ray's eight crossings into its lane of `hits`, and returns the distance.
#[inline(always)]
fn keep_nearest([t, u, v, primitives]: &[f32x8; 4], instance: u32, hits: &mut Hit8, lane: usize) -> f32 {
    let primitives: &u32x8 = bytemuck::cast_ref(primitives);
    let nearest = reduce(*t, f32x8::fast_min);
    let (mut winners, distance) = (t.equals(nearest), nearest.as_array_ref()[0]);
    if winners.count() > 1 || distance == hits.t.as_array_ref()[lane] {
        let primitive = reduce(winners.select(*primitives, u32x8::splat(u32::MAX)), u32x8::min);
        winners &= primitives.equals(primitive);
        let rival = Hit8 { primitive, instance: u32x8::splat(instance), ..Hit8::ZERO };
        if (nearest.lt(hits.t) | rival.wins_tie(hits)).bits() >> lane & 1 == 0 {
            return distance;
        }
    }
    let winner = winners.bits().trailing_zeros() as usize % 8;
    hits.t.as_array_mut()[lane] = distance;
    hits.u.as_array_mut()[lane] = u.as_array_ref()[winner];
    hits.v.as_array_mut()[lane] = v.as_array_ref()[winner];
    hits.primitive.as_array_mut()[lane] = primitives.as_array_ref()[winner];
    hits.instance.as_array_mut()[lane] = instance;
    distance
}

/// Traces the `waiting` lanes of a batch against one tree.
#[inline(never)]
pub(super) fn trace_scattered<L: PackedLeaves, H: Hooks + ?Sized, const ANY: bool>(
    leaves: &L,
    (rays, hits, waiting): (&[Ray8], &mut [Hit8], &[u8]),
    in_flight: usize,
    pass: &mut Pass<H, ANY>,
) {
    let (mut flight, depth, instance) = (Scratch::<Flight>::borrow(), leaves.tree().stack_depth(), pass.instance);
    let mut intake = Intake::new(&mut flight.walker, in_flight.min(Walker::capacity(depth)), depth);
    while intake.admit(&mut flight, leaves.tree(), (rays, hits, waiting), L::describe) {
        flight.round(move |_| (leaves, instance), hits, pass);
    }
}
