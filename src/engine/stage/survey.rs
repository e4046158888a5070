//! A coarse picture of where a world's triangles are and which way they face.

use std::collections::HashMap;
use std::ops::Range;

use hecs::{Entity, World};
use rayon::prelude::*;
use ultraviolet::Vec4;
use wide::f32x4;

use crate::light::Emissive;
use crate::material::SingleSided;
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

/// The corners of a small mesh's triangles, or of a large one's patches.
fn points_of(mesh: &Mesh, run: usize, patches: &[Patch]) -> Vec<Vec3> {
    if run.min(mesh.triangle_count()) <= 2 {
        return (0..mesh.triangle_count()).flat_map(|triangle| mesh.positions().corners(triangle)).collect();
    }
    let corners = |&Patch { bounds, .. }: &Patch| {
        (0..8).map(move |corner| Vec3::from([0, 1, 2].map(|axis| [bounds.min, bounds.max][corner >> axis & 1][axis])))
    };
    patches.iter().flat_map(corners).collect()
}

/// One entity's patches and points.
struct Part {
    bounds: Aabb,
    patches: Range<usize>,
    points: Range<usize>,
    emits: bool,
}

/// The part that stands far around all others, as a sky box does.
fn enclosure(parts: &[Part]) -> Option<usize> {
    let (largest, outer) =
        parts.iter().enumerate().max_by(|a, b| a.1.bounds.size().mag().total_cmp(&b.1.bounds.size().mag()))?;
    let others = || parts.iter().enumerate().filter(|own| own.0 != largest).map(|own| own.1);
    let rest = others().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
    let room = Aabb::around(rest.center(), Vec3::broadcast(3.0 * rest.size().mag()));
    // A room whose only content is its lamp is no sky box.
    (others().any(|part| !part.emits) && outer.bounds.contains(room.min) && outer.bounds.contains(room.max))
        .then_some(largest)
}

/// All of a world's visible meshes but a sky box, in a space in which they stand along y.
pub(super) struct Survey {
    pub bounds: Aabb,
    pub patches: Vec<Patch>,
    /// The model lies within their convex hull.
    pub points: Vec<Vec3>,
    /// The patches that emit.
    emitting: Vec<Patch>,
    /// Whether the camera sees only the fronts of its triangles.
    is_single_sided: bool,
}

impl Survey {
    /// `back` takes the world to that space.
    pub fn of(world: &World, back: &Transform) -> Self {
        let mut query = world.query::<(Entity, &Mesh, Option<&GlobalTransform>, Option<&MaterialRef>)>();
        let mut found: Vec<_> = query.iter().filter(|found| found.2.is_none_or(|place| !place.hidden)).collect();
        found.sort_by_key(|found| found.0.id());
        let run = found.iter().map(|found| found.1.triangle_count()).sum::<usize>() / PATCHES + 1;
        let (mut known, mut parts, mut patches, mut points) = (HashMap::new(), Vec::new(), Vec::new(), Vec::new());
        let mut is_single_sided = true;
        for (entity, mesh, place, material) in found {
            let transform = *back * mesh.placed(&place.map_or(Transform::IDENTITY, |place| place.transform));
            if !transform.is_invertible() {
                continue;
            }
            let own = known.entry(mesh.identity()).or_insert_with(|| {
                let patches = patches_of(mesh, run);
                (points_of(mesh, run, &patches), patches)
            });
            let (owner, first) = (material.map_or(entity, |own| own.0), [patches.len(), points.len()]);
            patches.extend(own.1.iter().map(|patch| patch.transformed(&transform)));
            points.extend(own.0.iter().map(|&point| transform.point(point)));
            is_single_sided &= world.satisfies::<&SingleSided>(owner);
            parts.push(Part {
                bounds: Aabb::of_points(points[first[1]..].iter().copied()),
                patches: first[0]..patches.len(),
                points: first[1]..points.len(),
                emits: world.satisfies::<&Emissive>(entity) || world.satisfies::<&Emissive>(owner),
            });
        }
        let sky = enclosure(&parts).map(|at| parts.remove(at));
        let emitting =
            parts.iter().filter(|part| part.emits).flat_map(|part| &patches[part.patches.clone()]).copied().collect();
        if let Some(sky) = sky {
            patches.drain(sky.patches);
            points.drain(sky.points);
        }
        let bounds = parts.iter().fold(Aabb::EMPTY, |all, part| all.union(part.bounds));
        Self { bounds, patches, points, emitting, is_single_sided }
    }

    /// The side to see a model from, if it is flat or nearly so.
    pub fn flat_side(&self) -> Option<Vec3> {
        let Patch { facing, shadow, .. } = self.patches.iter().copied().fold(Patch::EMPTY, Patch::join);
        let (size, lean) = (self.bounds.size(), facing / shadow.component_max());
        if lean.mag() > 0.999 * (shadow / shadow.component_max()).mag() {
            // Windings are often backwards. They only decide for what has one side.
            let is_behind =
                self.emitting.is_empty() && !self.is_single_sided && lean.dot(Vec3::new(0.5, 0.4, 1.0)) < 0.0;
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
        self.covered(axis, WALL_DEPTH)
    }

    fn covered(&self, axis: usize, most_depth: f32) -> [bool; 2] {
        let size = self.bounds.size();
        let is_covered = |depth: &dyn Fn(&Aabb) -> f32| {
            let near = self.patches.iter().filter(|patch| depth(&patch.bounds) < most_depth * size[axis]);
            near.map(|patch| patch.shadow[axis]).sum::<f32>() > 0.7 * size[(axis + 1) % 3] * size[(axis + 2) % 3]
        };
        [
            is_covered(&|patch| patch.max[axis] - self.bounds.min[axis]),
            is_covered(&|patch| self.bounds.max[axis] - patch.min[axis]),
        ]
    }

    /// Whether at least three of its sides are walls.
    pub fn is_walled(&self) -> bool {
        [0, 2].into_iter().flat_map(|axis| self.walls(axis)).filter(|&wall| wall).count() >= 3
    }

    /// Whether it has four walls and a ceiling. A bay window or a porch may stand out from one.
    pub fn is_closed(&self) -> bool {
        self.is_walled() && self.walls(1)[1] && [0, 2].into_iter().all(|axis| self.covered(axis, 0.25) == [true; 2])
    }

    /// Whether it has things in it, and its walls face them or have much less detail than they.
    pub fn is_furnished(&self) -> bool {
        let inner =
            Aabb::around(self.bounds.center(), self.bounds.size() * Vec3::new(0.5 - WALL_DEPTH, 0.5, 0.5 - WALL_DEPTH));
        let is_level = |patch: &Patch| patch.bounds.size().y < 0.01 * self.bounds.size().y;
        let is_content = |patch: &&Patch| {
            let height = (patch.bounds.center().y - self.bounds.center().y).abs() / self.bounds.size().y;
            inner.contains(patch.bounds.min)
                && inner.contains(patch.bounds.max)
                && !(is_level(patch) && height > 0.5 - WALL_DEPTH)
        };
        let (content, shell): (Vec<&Patch>, Vec<_>) = self.patches.iter().partition(is_content);
        // By the divergence theorem. A shell that faces inwards has a negative volume, and so has a bore in a block.
        let volume = |patches: &[&Patch]| {
            patches.iter().map(|patch| patch.facing.dot(patch.bounds.center() - self.bounds.center())).sum::<f32>()
                / 3.0
        };
        let Vec3 { x, y, z } = self.bounds.size();
        let faces_inwards = volume(&shell) < -x * y * z / 3.0;
        let is_bored_block = volume(&shell) > 0.0 && volume(&content) <= 0.0;
        !content.is_empty() && (faces_inwards || !is_bored_block && 3 * content.len() > self.patches.len())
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
