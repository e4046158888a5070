//! Scattered rays in flight: feeding them to the [`Walker`], and testing each against leaves of eight primitives.

use bytemuck::cast;

use super::schedule::Crossing8;
use super::{Counter, Hooks, Pass, Scratch};
use crate::bvh::{Bvh, SLOTS, Slot, Ticket, Walker};
use crate::math::{Hit8, Ray8};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, f32x8, per_lane, reduce, splat, u32x8};

/// Enough rays to overlap their cache misses, and few enough that their state stays in the first-level cache.
pub(super) const IN_FLIGHT: usize = 128;
/// A slot that no ray ever has.
pub(super) const IDLE: Slot = Slot::MAX;

/// What a leaf test needs of one ray, and then the ray's number.
pub(super) type Row = f32x8;

/// A tree whose leaves hold up to eight primitives.
pub(super) trait PackedLeaves {
    fn tree(&self) -> &Bvh;

    /// The first seven fields of eight rays' rows.
    fn describe(rays: &Ray8) -> [f32x8; 7];

    /// One ray against one leaf.
    fn test(&self, leaf: usize, ray: &[f32; 8], counter: &mut impl Counter, filtered: bool) -> Crossing8;
}

/// The rows of eight rays.
#[inline(always)]
pub(super) fn rows([a, b, c, d, e, f, g]: [f32x8; 7], ray_numbers: u32x8) -> [Row; 8] {
    f32x8::transpose([a, b, c, d, e, f, g, cast(ray_numbers)])
}

#[inline(always)]
pub(super) fn ray_number(row: &Row) -> usize {
    row.as_array_ref()[7].to_bits() as usize
}

/// Hands out slots to the waiting rays of a batch as others finish.
pub(super) struct Intake {
    free: [Slot; SLOTS],
    free_count: usize,
    slots: usize,
    next_packet: usize,
    /// Lanes of the next packet that are already under way; only used with a single slot.
    taken: u8,
}

impl Intake {
    pub fn new(slots: usize) -> Self {
        Self { free: std::array::from_fn(|slot| slot as Slot), free_count: slots, slots, next_packet: 0, taken: 0 }
    }

    #[inline(always)]
    pub fn release_if(&mut self, slot: usize, finished: bool) {
        self.free[self.free_count % SLOTS] = slot as Slot;
        self.free_count += usize::from(finished);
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
        while self.free_count >= self.slots.min(8) && self.next_packet < rays.len() {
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
                let slots = per_lane(|lane| {
                    let slot = self.free[self.free_count.wrapping_sub(1) % SLOTS];
                    let wanted = chosen >> lane & 1 == 1;
                    self.free_count -= usize::from(wanted);
                    std::hint::select_unpredictable(wanted, slot, IDLE)
                });
                let rows = rows(describe(rays), LANE_NUMBERS + u32x8::splat(8 * packet as u32));
                flight.start(rays, rows, limit, slots, |_| tree);
            }
        }
        self.free_count < self.slots
    }
}

/// A walker with the leaf-side state of its rays.
pub(super) struct Flight {
    pub walker: Walker,
    pub rows: [Row; SLOTS],
    /// The rays whose leaf test found something this round, and what.
    finders: [Ticket; SLOTS],
    finds: [[f32x8; 4]; SLOTS],
}

impl Default for Flight {
    fn default() -> Self {
        let (finders, finds) = ([Ticket::default(); SLOTS], [Lanes::ZERO; SLOTS]);
        Self { walker: Walker::default(), rows: [Row::ZERO; SLOTS], finders, finds }
    }
}

impl Flight {
    /// Starts the lanes whose slot is not [`IDLE`].
    #[inline(always)]
    pub fn start<'a>(
        &mut self,
        rays: &Ray8,
        rows: [Row; 8],
        limit: f32x8,
        slots: [Slot; 8],
        tree: impl Fn(usize) -> &'a Bvh,
    ) {
        for (slot, row) in slots.into_iter().zip(rows) {
            self.rows[usize::from(slot)] = row;
        }
        self.walker.start(rays, limit, slots, IDLE, tree);
    }

    /// Takes every ray one step through the nodes and one through the leaves. `geometry` gives a slot's leaves and
    /// instance number. `finished` is told of slots, with whether their ray is done.
    #[inline(always)]
    pub fn round<'a, L: PackedLeaves + 'a, H: Hooks + ?Sized, const ANY: bool>(
        &mut self,
        geometry: impl Fn(usize) -> (&'a L, u32),
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
        mut finished: impl FnMut(usize, bool),
    ) {
        self.walker.step_nodes(
            #[inline(always)]
            |slot| geometry(slot).0.tree(),
            pass,
        );
        let mut found = 0;
        let Self { walker, rows, finders, finds } = self;
        walker.step_leaves(
            &mut finished,
            #[inline(always)]
            |ticket, limit| {
                let ((leaves, instance), row) = (geometry(ticket.slot()), &rows[ticket.slot()]);
                let filtered = pass.filters();
                let mut crossing = leaves.test(ticket.leaf(), row.as_array_ref(), pass, filtered);
                crossing.hit.instance = u32x8::splat(instance);
                let accepted = pass.accept(&crossing, splat(limit), u32x8::splat(ray_number(row) as u32));
                finders[found % SLOTS] = ticket;
                if !ANY {
                    let Hit8 { t, u, v, primitive, .. } = crossing.hit;
                    finds[found % SLOTS] = [accepted.select(t, splat(f32::INFINITY)), u, v, cast(primitive)];
                }
                found += usize::from(accepted.any());
                accepted.none()
            },
        );
        for (&ticket, find) in finders[..found].iter().zip(finds.iter()) {
            let ray = ray_number(&rows[ticket.slot()]);
            let (hits, lane) = (&mut hits[ray / 8], ray % 8);
            if ANY {
                hits.t.as_array_mut()[lane] = Hit8::SETTLED;
                finished(ticket.slot(), true);
            } else {
                walker.resume_within(keep_nearest(find, geometry(ticket.slot()).1, hits, lane), ticket);
            }
        }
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
    let (mut flight, mut intake) = (Scratch::<Flight>::borrow(), Intake::new(in_flight));
    let (flight, instance) = (&mut *flight, pass.instance);
    flight.walker.reset(in_flight, leaves.tree().stack_depth());
    while intake.admit(flight, leaves.tree(), (rays, hits, waiting), L::describe) {
        flight.round(|_| (leaves, instance), hits, pass, |slot, finished| intake.release_if(slot, finished));
    }
}
