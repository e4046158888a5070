//! The three walks, joined to leaves that are instances.

use bytemuck::cast;

use super::entry::{describe_plainly, plain_rays};
use super::flight::{self, Flight, Intake, PackedLeaves};
use super::{Hooks, InstanceBvh, Kernels, Pass, Scratch, TriangleBvh};
use crate::bvh::{Beam, Bvh, IDLE, Place, SLOTS, TILE, Walker};
use crate::math::{Hit8, Ray8};
use crate::simd::{Lanes, Mask8, f32x8, per_lane, u32x8};

impl InstanceBvh {
    /// Whether the beam would meet more than two of an instance's triangles for each ray, so that a batch is cheaper.
    /// A thin beam is given its chance, since a mesh's mean density says little about one spot of it.
    #[inline(always)]
    fn is_too_fine(&self, instance: usize, beam: &Beam) -> bool {
        let share = beam.share_of(self.boxes[instance].into());
        share > 0.01 && share * self.meshes[instance].count as f32 > (2 * 8 * TILE) as f32
    }
}

impl Kernels for InstanceBvh {
    fn tree(&self) -> &Bvh {
        &self.tree
    }

    fn rehearses(&self) -> bool {
        false
    }

    fn trace_packet<H: Hooks + ?Sized, const ANY: bool>(&self, rays: &Ray8, hits: &mut Hit8, pass: &mut Pass<H, ANY>) {
        let first = pass.instance;
        self.tree.walk_packet(rays, hits, pass, &mut |leaf, _, hits, pass| {
            let instance = self.leaves[leaf];
            pass.instance = first + instance;
            self.meshes[instance as usize].trace_packet(
                &self.entries.splat(instance).enter(rays, self.moving),
                hits,
                pass,
            );
        });
        pass.instance = first;
    }

    fn trace_beam<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        beam: &mut Beam,
        budget: i32,
        rays: &[Ray8],
        hits: &mut [Hit8],
        pass: &mut Pass<H, ANY>,
    ) -> bool {
        let (first, mut inner, mut local) = (pass.instance, Scratch::<Beam>::borrow(), [Ray8::ZERO; TILE]);
        let (frugal, mut complete) = (budget < i32::MAX, true);
        inner.spent = 0;
        let in_budget = beam.walk(&self.tree, budget, pass, |leaf, beam, pass| {
            let instance = self.leaves[leaf];
            if frugal && self.is_too_fine(instance as usize, beam) {
                complete = false;
                return i32::MAX;
            }
            let (entry, mut waiting) = (self.entries.splat(instance), [Mask8::NONE; TILE]);
            for (packet, (rays, hits)) in rays.iter().zip(hits.iter()).enumerate().take(TILE) {
                (local[packet], waiting[packet]) = (entry.enter(rays, self.moving), beam.members[packet] & hits.open());
            }
            pass.instance = first + instance;
            let tile = (&local[..rays.len()], &mut *hits);
            self.meshes[instance as usize].trace_tile(&mut inner, tile, &mut waiting, frugal, pass);
            beam.shorten(hits);
            complete &= waiting.iter().all(|lanes| lanes.none());
            if complete { std::mem::take(&mut inner.spent).saturating_add(16) } else { i32::MAX }
        });
        pass.instance = first;
        in_budget && complete
    }

    /// Each ray has the same slot in two walkers, and waits in the outer one while the inner one has it.
    fn trace_scattered<H: Hooks + ?Sized, const ANY: bool>(
        &self,
        rays: &[Ray8],
        hits: &mut [Hit8],
        waiting: &[u8],
        in_flight: usize,
        pass: &mut Pass<H, ANY>,
    ) {
        let Some(any_mesh) = self.meshes.first() else { return };
        let (mut outer, mut inner) = (Scratch::<Flight>::borrow(), Scratch::<Flight>::borrow());
        let (outer, inner, first) = (&mut *outer, &mut *inner, pass.instance);
        let slots = in_flight.min(Walker::capacity(self.tree.stack_depth().max(self.deepest_mesh)));
        let mut intake = Intake::new(&mut outer.walker, slots, self.tree.stack_depth());
        inner.walker.reset(slots, self.deepest_mesh);
        let (mut parked, mut visiting) = ([Place::default(); SLOTS], [(&**any_mesh, 0); SLOTS]);

        while intake.admit(outer, &self.tree, (rays, hits, waiting), describe_plainly) {
            outer.walker.step_nodes::<ANY>(|_| &self.tree, pass);
            for ((leaf, slot), &place) in outer.walker.at_leaves.iter().zip(outer.walker.at_leaves.places.iter()) {
                let instance = self.leaves[leaf];
                (parked[slot], visiting[slot]) = (Place(place), (&*self.meshes[instance as usize], first + instance));
            }
            let count = outer.walker.take_leaves();
            for start in (0..count).step_by(8) {
                let live = Mask8::first(count - start);
                let slots = live.fill(outer.walker.at_leaves.places.eight(start)) >> 16_u32;
                let slot = |lane: usize| slots.as_array_ref()[lane] as usize % SLOTS;
                let fields = f32x8::transpose(per_lane(|lane| outer.rows[slot(lane)]));
                let entries = self.entries.gather(per_lane(|lane| visiting[slot(lane)].1 - first).into());
                let (local, slots) =
                    (entries.enter(&plain_rays(fields), self.moving), live.select(slots, u32x8::splat(IDLE)));
                inner.set_rows(slots, TriangleBvh::describe(&local), cast(fields[7]));
                let roots = per_lane(|lane| Kernels::tree(visiting[slot(lane)].0).root_word());
                inner.walker.start(&local, per_lane(|lane| outer.walker.limit(slot(lane))).into(), slots, roots.into());
            }

            inner.round(|slot| visiting[slot], hits, pass);
            for left in inner.walker.free.iter_mut() {
                let (place, ray) =
                    (parked[*left as usize % SLOTS], flight::ray_number(&outer.rows[*left as usize % SLOTS]));
                let limit = hits[ray / 8].t.as_array_ref()[ray % 8];
                let onwards = if ANY { place } else { outer.walker.shorten(place, limit) };
                let ended = outer.walker.abandon(place);
                *left = std::hint::select_unpredictable(limit > 0.0, onwards.0, ended.0);
            }
            let count = inner.walker.free.take();
            for start in (0..count).step_by(8) {
                outer.walker.resume(Mask8::first(count - start), inner.walker.free.eight(start));
            }
        }
    }
}
