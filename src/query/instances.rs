//! The top level of a two-level tree: placed copies of meshes that are stored once.

use std::sync::Arc;

use super::entry::Entry8;
use super::{Kernels, TriangleBvh};
use crate::bvh::{Bounds, Bvh};
use crate::math::{Transform, Vec3};
use crate::simd::{Lanes, Table};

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
    pub(super) tree: Bvh,
    /// The instance in each leaf.
    pub(super) leaves: Vec<u32>,
    pub(super) meshes: Vec<Arc<TriangleBvh>>,
    pub(super) entries: Table<Entry8>,
    pub(super) boxes: Vec<Bounds>,
    pub(super) moving: bool,
    pub(super) deepest_mesh: usize,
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
