//! The top level of a two-level tree: placed copies of meshes that are stored once.

use std::sync::Arc;

use bytemuck::cast;

use super::entry::{Entry8, describe_plainly, plain_rays};
use super::flight::{self, Flight, Intake, PackedLeaves};
use super::{Hooks, Kernels, Pass, Scratch, TriangleBvh};
use crate::bvh::{Beam, Bounds, Bvh, IDLE, Place, SLOTS, TILE, Walker};
use crate::math::{Hit8, Ray8, Transform, Vec3};
use crate::simd::{Lanes, Mask8, Table, f32x8, per_lane, u32x8};

/// One placed copy of a mesh.
#[derive(Clone, Debug)]
pub struct Instance {
    /// The shared geometry.
    pub mesh: Arc<TriangleBvh>,
    /// From the mesh's space to the world at time 0. One that flattens space hides the instance.
    pub transform: Transform,
    /// How far the instance moves through the world between ray times 0 and 1.
    pub motion: Vec3,
}

impl Instance {
    /// An instance that stands still.
    pub fn new(mesh: Arc<TriangleBvh>, transform: Transform) -> Self {
        Self { mesh, transform, motion: Vec3::zero() }
    }
}

/// Instances, ready for [ray queries](super::Trace). A hit's `instance` is the place in the list given here.
///
/// ```
/// use std::sync::Arc;
/// use raypack::math::{Ray8, Transform, Vec3};
/// use raypack::query::{Instance, InstanceBvh, Trace, TriangleBvh};
///
/// let mesh = Arc::new(TriangleBvh::new(&[Vec3::zero(), Vec3::unit_x(), Vec3::unit_y()], &[[0, 1, 2]])?);
/// let row = (0..100).map(|x| Instance::new(mesh.clone(), Transform::translation([x as f32, 0.0, 0.0])));
/// let scene = InstanceBvh::new(row.collect());
/// let hits = scene.closest_hit(&Ray8::pack(&[(Vec3::new(42.2, 0.2, 1.0), -Vec3::unit_z())])[0]);
/// assert_eq!(hits.instance.to_array()[0], 42);
/// # Ok::<(), raypack::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct InstanceBvh {
    tree: Bvh,
    /// The instance in each leaf.
    leaves: Vec<u32>,
    meshes: Vec<Arc<TriangleBvh>>,
    entries: Table<Entry8>,
    boxes: Vec<Bounds>,
    moving: bool,
    deepest_mesh: usize,
    cost_when_built: f32,
}

impl InstanceBvh {
    /// Builds the top level on rayon's threads.
    pub fn new(instances: Vec<Instance>) -> Self {
        let (tree, _) = Bvh::build(Vec::new(), 1);
        let (entries, boxes) = (instances.iter().map(|_| Entry8::ZERO).collect(), vec![Bounds::EMPTY; instances.len()]);
        let meshes = instances.iter().map(|instance| instance.mesh.clone()).collect();
        let mut top = Self {
            tree,
            leaves: Vec::new(),
            meshes,
            entries,
            boxes,
            moving: false,
            deepest_mesh: 0,
            cost_when_built: 0.0,
        };
        instances.into_iter().enumerate().for_each(|(index, instance)| top.set(index, instance));
        top.rebuild();
        top
    }

    /// Replaces some instances, given with their places in the list. The top level is refitted, and rebuilt once
    /// refitting has made it much slower. Returns whether it was rebuilt.
    ///
    /// # Panics
    /// If a place is past the end of the list.
    pub fn update(&mut self, changes: impl IntoIterator<Item = (usize, Instance)>) -> bool {
        changes.into_iter().for_each(|(index, instance)| self.set(index, instance));
        self.tree.refit(|leaf| self.boxes[self.leaves[leaf] as usize]);
        let degraded = self.tree.cost() > self.cost_when_built * super::WORST_DEGRADATION;
        if degraded {
            self.rebuild();
        }
        degraded
    }

    /// Memory held by the top level, without the meshes.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + self.entries.bytes() + self.meshes.len() * (size_of::<Bounds>() + size_of::<usize>() + 4)
    }

    fn set(&mut self, index: usize, Instance { mesh, transform, motion }: Instance) {
        let (entry, bounds) = Entry8::place(Kernels::tree(&*mesh).bounds(), &transform, motion);
        self.entries.set(index as u32, &entry);
        self.boxes[index] = Bounds::new(bounds, index as u32);
        self.moving |= motion != Vec3::zero();
        self.deepest_mesh = self.deepest_mesh.max(Kernels::tree(&*mesh).stack_depth());
        self.meshes[index] = mesh;
    }

    fn rebuild(&mut self) {
        let (tree, leaves) = Bvh::build(self.boxes.clone(), 1);
        (self.cost_when_built, self.tree) = (tree.cost(), tree);
        self.leaves = leaves.into_iter().map(|leaf| leaf[0]).collect();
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
        let mut complete = true;
        inner.spent = 0;
        let in_budget = beam.walk(&self.tree, budget, pass, |leaf, beam, pass| {
            let instance = self.leaves[leaf];
            let (entry, mut waiting) = (self.entries.splat(instance), [Mask8::NONE; TILE]);
            for (packet, (rays, hits)) in rays.iter().zip(hits.iter()).enumerate().take(TILE) {
                (local[packet], waiting[packet]) = (entry.enter(rays, self.moving), beam.members[packet] & hits.open());
            }
            pass.instance = first + instance;
            let tile = (&local[..rays.len()], &mut *hits);
            self.meshes[instance as usize].trace_tile(&mut inner, tile, &mut waiting, budget < i32::MAX, pass);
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
