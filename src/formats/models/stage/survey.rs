//! A coarse picture of where a world's triangles are and which way they face.

use std::collections::HashMap;

use hecs::{Satisfies, World};
use rayon::prelude::*;
use ultraviolet::Vec4;
use wide::f32x4;

use crate::light::Emissive;
use crate::math::{Aabb, Transform, Vec3};
use crate::scene::{GlobalTransform, MaterialRef};
use crate::shape::Mesh;

/// About how many patches stand for a whole model.
const PATCHES: usize = 20_000;
/// How far from a side of the model's box a wall may lie, as a share of the box.
const WALL_DEPTH: f32 = 0.08;

/// A run of triangles.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub bounds: Aabb,
    /// The sum of each one's normal times its area.
    pub facing: Vec3,
    /// The sum of their areas as seen along each axis.
    pub shadow: Vec3,
}

impl Patch {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, facing: Vec3::broadcast(0.0), shadow: Vec3::broadcast(0.0) };

    /// Every triangle of a model passes through here, so each corner is one SIMD value.
    fn of(triangles: &[[u32; 3]], positions: &[Vec3]) -> Self {
        let wide = |point: Vec3| f32x4::new([point.x, point.y, point.z, 0.0]);
        let (mut min, mut max) = (wide(Aabb::EMPTY.min), wide(Aabb::EMPTY.max));
        let (mut facing, mut shadow) = (f32x4::ZERO, f32x4::ZERO);
        for &[a, b, c] in triangles {
            let [a, b, c] = [positions[a as usize], positions[b as usize], positions[c as usize]];
            let area = wide((b - a).cross(c - a));
            let [a, b, c] = [wide(a), wide(b), wide(c)];
            (min, max) = (min.fast_min(a.fast_min(b).fast_min(c)), max.fast_max(a.fast_max(b).fast_max(c)));
            (facing, shadow) = (facing + area, shadow + area.abs());
        }
        let narrow = |value: f32x4| Vec4::from(value.to_array()).xyz();
        let bounds = Aabb { min: narrow(min), max: narrow(max) };
        Self { bounds, facing: narrow(facing) / 2.0, shadow: narrow(shadow) / 2.0 }
    }

    fn join(self, other: Self) -> Self {
        let bounds = self.bounds.union(other.bounds);
        Self { bounds, facing: self.facing + other.facing, shadow: self.shadow + other.shadow }
    }

    fn transformed(&self, transform: &Transform) -> Self {
        let [x, y, z] = transform.linear.cols;
        let areas = [y.cross(z), z.cross(x), x.cross(y)];
        let sign = if transform.mirrors() { -1.0 } else { 1.0 };
        Self {
            bounds: self.bounds.transformed(transform),
            facing: (0..3).map(|axis| areas[axis] * (self.facing[axis] * sign)).sum(),
            shadow: (0..3).map(|axis| areas[axis].abs() * self.shadow[axis]).sum(),
        }
    }
}

fn patches_of(mesh: &Mesh, run: usize) -> Vec<Patch> {
    let positions = mesh.positions();
    positions.indices.par_chunks(run).with_min_len(256).map(|run| Patch::of(run, &positions.values)).collect()
}

/// All of a world's meshes, in world space.
pub(super) struct Survey {
    pub bounds: Aabb,
    pub patches: Vec<Patch>,
    /// The patches that emit.
    emitting: Vec<Patch>,
}

impl Survey {
    pub fn of(world: &World) -> Self {
        let mut query = world.query::<(&Mesh, Option<&GlobalTransform>, Option<&MaterialRef>, Satisfies<&Emissive>)>();
        let run = query.iter().map(|found| found.0.triangle_count()).sum::<usize>() / PATCHES + 1;
        let (mut known, mut patches, mut emitting) = (HashMap::new(), Vec::new(), Vec::new());
        for (mesh, place, material, emits) in query.iter() {
            let (transform, first) =
                (mesh.placed(&place.map_or(Transform::IDENTITY, |place| place.transform)), patches.len());
            if transform.is_invertible() {
                let own = known.entry(mesh.identity()).or_insert_with(|| patches_of(mesh, run));
                patches.extend(own.iter().map(|patch| patch.transformed(&transform)));
            }
            if emits || material.is_some_and(|material| world.satisfies::<&Emissive>(material.0)) {
                emitting.extend(&patches[first..]);
            }
        }
        Self { bounds: patches.iter().fold(Aabb::EMPTY, |all, patch| all.union(patch.bounds)), patches, emitting }
    }

    /// The side to see a model from, if it is flat or nearly so.
    pub fn flat_side(&self) -> Option<Vec3> {
        let Patch { facing, shadow, .. } = self.patches.iter().copied().fold(Patch::EMPTY, Patch::join);
        let (size, lean) = (self.bounds.size(), facing / shadow.component_max());
        if lean.mag() > 0.999 * (shadow / shadow.component_max()).mag() {
            // Windings are often backwards. They only decide for an emitter, which has one side.
            let is_behind = self.emitting.is_empty() && lean.dot(Vec3::new(0.5, 0.4, 1.0)) < 0.0;
            return Some(if is_behind { -lean } else { lean }.normalized());
        }
        // What is low and wide is usually a landscape or a set of things on a floor, which is better seen at a slant.
        let is_thin =
            |&axis: &usize| size[axis] < [0.15, 0.01, 0.15][axis] * size[(axis + 1) % 3].min(size[(axis + 2) % 3]);
        let axis = (0..3).find(is_thin)?;
        // A sign or a relief has most of its triangles on its front.
        let backwards = self.patches.iter().filter(|patch| patch.facing[axis] < -0.5 * patch.shadow[axis]).count();
        Some(Transform::IDENTITY.linear.cols[axis] * if 3 * backwards > 2 * self.patches.len() { -1.0 } else { 1.0 })
    }

    /// Whether the low and the high side of the model's box along `axis` are mostly covered.
    pub fn walls(&self, axis: usize) -> [bool; 2] {
        let size = self.bounds.size();
        let is_covered = |depth: &dyn Fn(&Aabb) -> f32| {
            let near = self.patches.iter().filter(|patch| depth(&patch.bounds) < WALL_DEPTH * size[axis]);
            near.map(|patch| patch.shadow[axis]).sum::<f32>() > 0.7 * size[(axis + 1) % 3] * size[(axis + 2) % 3]
        };
        [
            is_covered(&|patch| patch.max[axis] - self.bounds.min[axis]),
            is_covered(&|patch| self.bounds.max[axis] - patch.min[axis]),
        ]
    }

    /// Whether a point is within the model's box.
    pub fn holds(&self, point: Vec3) -> bool {
        point.clamped(self.bounds.min, self.bounds.max) == point
    }

    /// Whether most of what emits shines into the model's box, as a lamp in a room does.
    pub fn emits_inwards(&self) -> bool {
        let vote = |patch: &Patch| {
            let ahead = patch.bounds.center() + patch.facing.normalized() * self.bounds.size() * 0.2;
            patch.facing.mag() * if self.holds(ahead) { 1.0 } else { -1.0 }
        };
        self.emitting.iter().map(vote).sum::<f32>() > 0.0
    }
}
