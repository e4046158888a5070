//! Analytic shapes: one homogeneous tree per type, behind one indirect call per batch.

use std::any::Any;

use super::Objects;
use crate::math::{Aabb, Hit8, Ray8, Surface8, Transform, Vec3, length, max_component};
use crate::query::{Hooks, Pass, Placed, Schedule, ShapeBvh};
use crate::shape::Shape;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};

/// How a batch is to be traced.
pub(crate) struct Request<'a> {
    pub any_hit: bool,
    pub schedule: Schedule,
    pub hooks: Option<&'a mut dyn Hooks>,
}

/// Runs `$trace` with the [`Pass`] that a [`Request`] calls for. Requests without hooks get code without them.
macro_rules! with_pass {
    ($request:expr, $instance:expr, |$pass:ident| $trace:expr) => {
        match ($request.hooks.as_deref_mut(), $request.any_hit) {
            (None, false) => (|$pass| $trace)(&mut Pass::<_, false>::new(&mut (), $instance)),
            (None, true) => (|$pass| $trace)(&mut Pass::<_, true>::new(&mut (), $instance)),
            (Some(hooks), false) => (|$pass| $trace)(&mut Pass::<_, false>::new(hooks, $instance)),
            (Some(hooks), true) => (|$pass| $trace)(&mut Pass::<_, true>::new(hooks, $instance)),
        }
    };
}
pub(super) use with_pass;

pub(crate) trait ShapeGroup: Any + Send + Sync {
    fn trace(&self, rays: &[Ray8], hits: &mut [Hit8], instance: u32, request: &mut Request);

    /// Fills in `surface`, whose `object` is already set. Every lane must name a real shape.
    fn describe(&self, objects: &Objects, shapes: u32x8, hit: (&Ray8, &Hit8), mapped: bool, surface: &mut Surface8);

    /// One shape's volume and box in its own space, and its transform and motion.
    fn extent(&self, shape: u32) -> (f32, Option<Aabb>, (Transform, Vec3));

    fn bounds(&self) -> Aabb;
    fn count(&self) -> usize;
    fn bytes(&self) -> usize;
    /// Its table's values.
    fn blocks(&self) -> &[f32x8];
}

pub(crate) struct Shapes<S: Shape> {
    /// What the tree was built from, to tell whether the next frame can keep it.
    pub placed: Vec<Placed<S>>,
    pub tree: ShapeBvh<S>,
    /// The shapes whose transforms have been worked into them, in order: each one's number, and both as they were.
    pub baked: Vec<(u32, S, Transform)>,
}

impl<S: Shape> Shapes<S> {
    /// Maps the points of baked shapes in the spaces that they had. Only queries and AOVs come here, since nothing is
    /// baked where materials read the mapping.
    #[cold]
    fn map_unbaked(&self, shapes: u32x8, moved: Vec3x8, surface: &mut Surface8) {
        for (number, lanes) in Mask8::ALL.groups(shapes) {
            let Ok(found) = self.baked.binary_search_by_key(&number, |own| own.0) else { continue };
            let (_, shape, transform) = &self.baked[found];
            let (wide, to_world) = (shape.wide(), transform.wide());
            let patch = S::patch(&wide, to_world.inverse().0.point(moved));
            let (uv, tangents) = S::mapping(&wide, &patch);
            surface.uv.assign_where(lanes, &uv);
            surface.tangents.assign_where(lanes, &tangents.map(|tangent| to_world.vector(tangent)));
            surface.local.assign_where(lanes, &patch.position);
        }
    }
}

impl<S: Shape> ShapeGroup for Shapes<S> {
    fn blocks(&self) -> &[f32x8] {
        self.tree.shapes.blocks()
    }

    fn trace(&self, rays: &[Ray8], hits: &mut [Hit8], instance: u32, request: &mut Request) {
        let schedule = request.schedule;
        with_pass!(request, instance, |pass| self.tree.trace_all(rays, hits, schedule, pass));
    }

    fn describe(
        &self,
        objects: &Objects,
        shapes: u32x8,
        (rays, hits): (&Ray8, &Hit8),
        mapped: bool,
        surface: &mut Surface8,
    ) {
        let (wide, placed) = (self.tree.shapes.gather(shapes), objects.placed(surface.object));
        let point = match placed {
            Some(_) => self.tree.entries.gather(shapes).enter(rays, self.tree.moving).at(hits.t),
            None => rays.at(hits.t),
        };
        let patch = S::patch(&wide, point);
        (surface.position, surface.normal, surface.error) = (patch.position, patch.normal, patch.error);
        if mapped {
            (surface.uv, surface.tangents) = S::mapping(&wide, &patch);
            (surface.local, surface.color) = (patch.position, Vec3x8::one());
            (surface.entity, surface.triangle, surface.weights) =
                (objects.entities(surface.object), u32x8::ZERO, Lanes::ZERO);
            if !self.baked.is_empty() {
                self.map_unbaked(shapes, patch.position, surface);
            }
        }
        if let Some(rows) = placed {
            let place = objects.placements.gather(rows);
            let normal = place.to_world.inverse().0.transposed(patch.normal);
            let stretch = splat(1.0) / length(normal);
            let rounding =
                max_component(patch.position.abs()) * stretch + max_component(place.to_world.translation.abs());
            surface.position = place.to_world.point(patch.position) + place.motion * rays.time;
            let moved = (normal * stretch, patch.error.mul_add(stretch, rounding * (2.0 * f32::EPSILON)));
            (surface.normal, surface.error) = rows.equals(u32x8::ZERO).select((patch.normal, patch.error), moved);
            if mapped {
                surface.tangents =
                    [place.to_world.vector(surface.tangents[0]), place.to_world.vector(surface.tangents[1])];
            }
        }
        if mapped {
            surface.areas = [length(crate::math::cross(surface.tangents[0], surface.tangents[1])), splat(1.0)];
        }
        surface.error += max_component(surface.position.abs()).mul_add(splat(2.0), hits.t) * f32::EPSILON;
        (surface.face_normal, surface.bulge) = (surface.normal, Vec3x8::ZERO);
    }

    fn extent(&self, shape: u32) -> (f32, Option<Aabb>, (Transform, Vec3)) {
        let Placed { shape, placement } = &self.placed[shape as usize];
        (shape.volume(), shape.bounds(), placement.as_deref().copied().unwrap_or_default())
    }

    fn bounds(&self) -> Aabb {
        self.tree.bounds
    }

    fn count(&self) -> usize {
        self.placed.len()
    }

    fn bytes(&self) -> usize {
        self.tree.bytes()
    }
}
