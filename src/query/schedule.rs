//! Which walk each ray gets, and the rules for accepting a hit that all walks share.

use super::{Candidates8, Counter, Hooks, Scratch};
use crate::bvh::{Beam, Bvh, TILE};
use crate::math::{Hit8, Ray8};
use crate::simd::{Compare, LANE_NUMBERS, Mask8, splat, u32x8};

crate::choice! {
    /// How rays are taken through the tree. It changes the speed and never the result.
    pub enum Schedule {
        /// Tiles where rays are coherent, batches where they are not
        Auto = "auto",
        /// One ray at a time, against eight boxes or eight triangles
        Single = "single",
        /// One packet of eight rays at a time, against one box or one triangle
        Packet = "packet",
        /// Eight packets together as one beam, wherever they point the same way
        Tile = "tile",
        /// Many rays in flight, in branch-free rounds
        Batch = "batch",
    }
}

/// What a beam may spend per ray, in node tests, before a batch would have been cheaper.
const BUDGET_PER_RAY: i32 = 8;
/// Enough rays to overlap their cache misses, and few enough that their state stays in a first-level cache of 32 KB.
const IN_FLIGHT: usize = 80;

/// One trace of a batch against one tree. With `ANY`, a ray is settled by the first hit that it meets.
pub(crate) struct Pass<'a, H: ?Sized, const ANY: bool> {
    hooks: &'a mut H,
    /// The number that hits get as their instance.
    pub instance: u32,
    /// The place in the whole batch of the packets now being traced.
    pub first_packet: usize,
}

/// The outcome of eight tests of a ray against a primitive, before the ray's extent is considered.
#[derive(Clone, Copy)]
pub(crate) struct Crossing8 {
    pub inside: Mask8,
    pub hit: Hit8,
    pub repeated: Mask8,
}

impl<H: Hooks + ?Sized, const ANY: bool> Counter for Pass<'_, H, ANY> {
    #[inline(always)]
    fn tested_boxes(&mut self, useful: u32) {
        self.hooks.tested_boxes(useful);
    }

    #[inline(always)]
    fn tested_primitives(&mut self, useful: u32) {
        self.hooks.tested_primitives(useful);
    }
}

impl<'a, H: Hooks + ?Sized, const ANY: bool> Pass<'a, H, ANY> {
    pub fn new(hooks: &'a mut H, instance: u32) -> Self {
        Self { hooks, instance, first_packet: 0 }
    }

    #[inline(always)]
    pub fn filters(&self) -> bool {
        self.hooks.filters()
    }

    #[inline(always)]
    pub fn wants_far_sides(&self) -> bool {
        self.hooks.wants_far_sides()
    }

    /// The crossings within `0..limit` that the filter accepts. Those at the limit may still win a tie.
    #[inline(always)]
    pub fn accept(&mut self, crossing: &Crossing8, limit: crate::simd::f32x8, ray: u32x8) -> Mask8 {
        let Crossing8 { inside, hit, repeated } = *crossing;
        let live = inside & hit.t.gt(0.0) & if ANY { hit.t.lt(limit) } else { hit.t.le(limit) };
        if self.filters() && live.any() {
            live & self.hooks.filter(&Candidates8 { live, ray, hit, repeated })
        } else {
            live
        }
    }

    /// Records crossings whose lanes are the rays of one packet, and returns those that count.
    #[inline(always)]
    pub fn record(&mut self, packet: usize, mut crossing: Crossing8, hits: &mut Hit8) -> Mask8 {
        crossing.hit.instance = u32x8::splat(self.instance);
        let ray = LANE_NUMBERS + u32x8::splat(8 * (self.first_packet + packet) as u32);
        let mut nearer = self.accept(&crossing, hits.t, ray);
        if ANY {
            hits.t = nearer.select(splat(Hit8::SETTLED), hits.t);
            return nearer;
        }
        // Ties are rare, and reading back what the last test stored would have to wait for it.
        let tied = nearer & crossing.hit.t.equals(hits.t);
        if tied.any() {
            nearer &= !tied | crossing.hit.wins_tie(hits);
        }
        *hits = nearer.select(crossing.hit, *hits);
        nearer
    }
}

/// The three walks, joined to one kind of leaf. `hits` carries each ray's progress in and out.
pub(crate) trait Kernels {
    fn tree(&self) -> &Bvh;

    /// Whether there is so little here that testing whole packets against all of it is fastest.
    fn is_tiny(&self) -> bool {
        false
    }

    /// Whether a beam's work can be measured before any filter has seen a candidate.
    fn rehearses(&self) -> bool {
        true
    }

    fn trace_packet<H: Hooks + ?Sized, const ANY: bool>(&self, rays: &Ray8, hits: &mut Hit8, pass: &mut Pass<H, ANY>);

    /// Traces the members of an aimed beam. Returns false if it gave up because the budget ran out.
    fn trace_beam<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        rays: &[Ray8],
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) -> bool;

    /// Traces the lanes set in `waiting`, with up to `in_flight` rays under way at once.
    fn trace_scattered<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        waiting: &[u8],
        in_flight: usize,
        pass: &mut Pass<H, ANY>,
    );

    /// Traces what it can of a tile as beams, and leaves the other rays in `waiting`.
    #[inline]
    fn trace_tile<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        (rays, hits): (&[Ray8], &mut [Hit8]),
        waiting: &mut [Mask8; TILE],
        frugal: bool,
        pass: &mut Pass<H, ANY>,
    ) {
        // A tile at a corner of the direction cube has rays with three different major axes.
        for _ in 0..3 {
            if !beam.aim(rays, hits, waiting) {
                return;
            }
            let members: u32 = beam.members.iter().map(|members| members.count()).sum();
            let mut budget = if frugal { BUDGET_PER_RAY * members as i32 } else { i32::MAX };
            // A filter must see each candidate once, so a filtered beam may not give up halfway.
            if pass.filters() && frugal {
                if !self.rehearses() || !beam.walk(self.tree(), 2 * budget, &mut (), |_, _, ()| 4) {
                    return;
                }
                budget = i32::MAX;
            }
            if !self.trace_beam(beam, budget, rays, hits, pass) {
                return;
            }
            waiting.iter_mut().zip(&beam.members).for_each(|(waiting, &members)| *waiting &= !members);
        }
    }

    fn trace<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        schedule: Schedule,
        pass: &mut Pass<H, ANY>,
    ) {
        if schedule == Schedule::Packet || self.is_tiny() && matches!(schedule, Schedule::Auto | Schedule::Batch) {
            for (packet, (rays, hits)) in rays.iter().zip(hits).enumerate() {
                pass.first_packet = packet;
                self.trace_packet(rays, hits, pass);
            }
            return;
        }
        let mut left = Scratch::<Vec<u8>>::borrow();
        left.clear();
        if matches!(schedule, Schedule::Auto | Schedule::Tile) {
            let mut beam = Scratch::<Beam>::borrow();
            let frugal = schedule == Schedule::Auto || pass.filters();
            for (tile, (rays, hits)) in rays.chunks(TILE).zip(hits.chunks_mut(TILE)).enumerate() {
                let mut waiting = std::array::from_fn(|packet| hits.get(packet).map_or(Mask8::NONE, Hit8::open));
                pass.first_packet = tile * TILE;
                self.trace_tile(&mut beam, (rays, hits), &mut waiting, frugal, pass);
                left.extend(waiting.map(Mask8::bits));
            }
        } else {
            left.extend(hits.iter().map(|hits| hits.open().bits()));
        }
        if left.iter().any(|&lanes| lanes != 0) {
            let in_flight = if schedule == Schedule::Single { 1 } else { IN_FLIGHT };
            self.trace_scattered(rays, hits, &left[..rays.len()], in_flight, pass);
        }
    }
}
