//! Tracing the whole scene. A hit's `instance` is 0 for the merged meshes, then one number for each type of shape,
//! then one for each mesh instance.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::shapes::{Request, with_pass};
use super::{Meshes, Objects, Part, Plane8, RayBits, ShapeGroup};
use crate::math::{Aabb, Hit8, Ray8, Surface8, cross, dot};
use crate::query::{Hooks, Kernels, Pass, Schedule, Trace, find_blocked};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Vec3x8, collect_large, f32x8, per_lane, u32x8};

/// Past this many triangles, memory matters more than the time that a table of their planes would save.
const MOST_PLANES: u32 = 4_000_000;

#[derive(Default)]
pub(crate) struct Geometry {
    pub meshes: Meshes,
    /// Each type's shapes, and the object number of its first.
    pub shapes: Vec<(Box<dyn ShapeGroup>, u32)>,
    pub objects: Objects,
    /// For each merged triangle, its plane and object: see [`Self::expect_hits`].
    planes: OnceLock<Vec<[f32x8; 8]>>,
}

impl Geometry {
    #[inline(always)]
    fn first_instance(&self) -> u32 {
        1 + self.shapes.len() as u32
    }

    fn trace(&self, rays: &[Ray8], hits: &mut [Hit8], mut request: Request) {
        let schedule = request.schedule;
        if let Some(merged) = &self.meshes.merged {
            with_pass!(request, 0, |pass| merged.trace(rays, hits, schedule, pass));
        }
        for (instance, (shapes, _)) in (1..).zip(&self.shapes) {
            shapes.trace(rays, hits, instance, &mut request);
        }
        if let Some(instances) = &self.meshes.instances {
            with_pass!(request, self.first_instance(), |pass| instances.trace(rays, hits, schedule, pass));
        }
    }

    /// The lanes of `live` that hit a type of shape, and not a mesh.
    #[inline(always)]
    pub fn on_shapes(&self, hits: &Hit8, live: Mask8) -> Mask8 {
        live & (hits.instance - u32x8::splat(1)).lt(u32x8::splat(self.shapes.len() as u32))
    }

    /// The object numbers of hits. Lanes outside `live`, which must not be empty, get a live lane's.
    #[inline(always)]
    pub fn objects_hit(&self, hits: &Hit8, live: Mask8) -> u32x8 {
        let merged = live & hits.instance.equals(u32x8::splat(0));
        let instanced =
            hits.instance + u32x8::splat((self.meshes.merged_parts as u32).wrapping_sub(self.first_instance()));
        let mut objects = merged.select(self.meshes.owners_of(merged.keep(hits.primitive)), instanced);
        for (instance, lanes) in self.on_shapes(hits, live).groups(hits.instance) {
            objects = lanes.select(hits.primitive + u32x8::splat(self.shapes[instance as usize - 1].1), objects);
        }
        live.fill(objects)
    }

    /// The lanes of `live`, which must not be empty, whose rays meet the back of a single-sided mesh.
    #[inline]
    pub fn hidden_backs(&self, hits: &Hit8, directions: Vec3x8, live: Mask8) -> Mask8 {
        let objects = self.objects_hit(hits, live);
        let is_two_sided =
            self.objects.field(objects, |own| own.hidden_from & RayBits::CAMERA_BEHIND).equals(u32x8::ZERO);
        let live = live & !is_two_sided & !self.on_shapes(hits, live);
        if live.none() {
            return live;
        }
        let parts = live.fill(objects);
        let [a, b, c] = self.meshes.local_corners(parts, live.fill(hits.primitive));
        let mut front = cross(b - a, c - a);
        if let Some(rows) = self.objects.placed(parts) {
            front = self.objects.placements.gather(rows).to_world.inverse().0.transposed(front);
        }
        live & dot(front, directions).gt(0.0)
    }

    /// The `instance` that hits on these objects report.
    pub fn instances_of(&self, objects: u32x8) -> u32x8 {
        let merged = u32x8::splat(self.meshes.merged_parts as u32);
        let meshes = objects.ge(merged).keep(objects - merged + u32x8::splat(self.first_instance()));
        (1..).zip(&self.shapes).fold(meshes, |found, (instance, (_, first))| {
            objects.ge(u32x8::splat(*first)).select(u32x8::splat(instance), found)
        })
    }

    /// Returns planes if that is all there is to the surfaces: see [`Meshes::describe`].
    #[inline]
    pub fn describe(&self, rays: &Ray8, hits: &Hit8, mapped: bool, surface: &mut Surface8) -> Option<Plane8> {
        let live = hits.found();
        if let Some(rows) = self.planes.get().filter(|_| !mapped && (live & !hits.instance.equals(u32x8::ZERO)).none())
        {
            let (rows, triangles) = (rows.as_flattened(), live.fill(hits.primitive).to_array());
            let (planes, objects) = Plane8::from_rows(per_lane(
                #[inline(always)]
                |lane| rows[triangles[lane] as usize],
            ));
            planes.describe(rays, hits, surface);
            (surface.live, surface.object, surface.to_viewer) = (live, objects, -rays.direction);
            return Some(planes);
        }
        let (objects, on_shapes) = (self.objects_hit(hits, live), self.on_shapes(hits, live));
        let (mut filled, mut planes) = (live & !on_shapes, None);
        if filled.any() {
            planes = self.meshes.describe(
                &self.objects,
                [filled.fill(objects), filled.fill(hits.primitive)],
                (rays, hits),
                mapped,
                surface,
            );
        }
        for (instance, lanes) in on_shapes.groups(hits.instance) {
            let describe = |surface: &mut Surface8| {
                surface.object = lanes.fill(objects);
                self.shapes[instance as usize - 1].0.describe(
                    &self.objects,
                    lanes.fill(hits.primitive),
                    (rays, hits),
                    mapped,
                    surface,
                );
            };
            if filled.any() {
                describe_lanes(lanes, surface, describe)
            } else {
                describe(surface)
            }
            filled |= lanes;
        }
        (surface.live, surface.object, surface.to_viewer) = (live, objects, -rays.direction);
        planes.filter(|_| on_shapes.none())
    }

    /// Lights are weighed by the scene's size, so this must not depend on the shape of any tree.
    pub fn bounds(&self) -> Aabb {
        let Meshes { trees, parts, merged_parts, merged, .. } = &self.meshes;
        let placed = |part: &Part| Some(trees[part.mesh as usize].as_ref()?.bounds().transformed(&part.transform));
        let meshes = merged.iter().map(Trace::bounds).chain(parts[*merged_parts..].iter().filter_map(placed));
        meshes.chain(self.shapes.iter().map(|(shapes, _)| shapes.bounds())).fold(Aabb::EMPTY, Aabb::union)
    }

    /// Memory held by trees and packed primitives.
    pub fn bytes(&self) -> usize {
        let Meshes { trees, merged, instances, .. } = &self.meshes;
        let tree_bytes = trees.iter().flatten().map(|tree| &**tree).chain(merged).map(|tree| tree.bytes());
        let other_bytes =
            instances.iter().map(|top| top.bytes()).chain(self.shapes.iter().map(|(shapes, _)| shapes.bytes()));
        tree_bytes.chain(other_bytes).sum()
    }

    /// If each triangle will be hit often and all are flat and plain, works their planes out in advance. A hit then
    /// needs one lookup in place of a chain of five, for 32 bytes a triangle. The results are the same.
    pub fn expect_hits(&self, count: u64, mapped: bool) {
        let Geometry { meshes, objects, planes, .. } = self;
        let triangles = meshes.merged.as_ref().map_or(0, |merged| merged.triangle_count() as u32);
        let plain = !meshes.smooth && !mapped && !objects.moving;
        if !plain || !(1..=count / 8).contains(&triangles.into()) || triangles > MOST_PLANES || planes.get().is_some() {
            return;
        }
        let rows = (0..triangles.div_ceil(8)).into_par_iter().with_min_len(1024).map_init(
            || Surface8::ZERO,
            |surface, packet| {
                let numbers = (LANE_NUMBERS + u32x8::splat(8 * packet)).min(u32x8::splat(triangles - 1));
                let parts = meshes.owners_of(numbers);
                let planes = meshes.describe(objects, [parts, numbers], (&Ray8::ZERO, &Hit8::ZERO), false, surface);
                planes.map_or(Lanes::ZERO, |planes| planes.to_rows(parts))
            },
        );
        _ = planes.set(collect_large(rows));
    }

    pub fn closest_hits(&self, rays: &[Ray8], hits: &mut Vec<Hit8>, schedule: Schedule, hooks: Option<&mut dyn Hooks>) {
        hits.clear();
        hits.extend(rays.iter().map(Hit8::none));
        self.trace(rays, hits, Request { any_hit: false, schedule, hooks });
    }

    pub fn any_hits(&self, rays: &[Ray8], blocked: &mut Vec<Mask8>, schedule: Schedule, hooks: Option<&mut dyn Hooks>) {
        blocked.resize(rays.len(), Mask8::NONE);
        find_blocked(rays, blocked, |hits| self.trace(rays, hits, Request { any_hit: true, schedule, hooks }));
    }
}

/// Lets `describe` fill in only some lanes. Out of line, since few packets hit more than one kind of geometry.
#[inline(never)]
fn describe_lanes(lanes: Mask8, surface: &mut Surface8, describe: impl Fn(&mut Surface8)) {
    let mut own = *surface;
    describe(&mut own);
    surface.assign_where(lanes.opaque(), &own);
}
