//! All the tables together.

use super::{Lights, Materials, View};
use crate::geometry::{Geometry, Meshes};
use crate::math::{Aabb, Hit8, Ray8, Surface8, Vec3};
use crate::medium::Solids;
use crate::query::{Hooks, Schedule};
use crate::simd::Mask8;
use crate::texture::Textures;

/// A world, flattened for rendering.
#[derive(Default)]
pub struct FlatScene {
    pub(crate) geometry: Geometry,
    pub(crate) materials: Materials,
    pub(crate) solids: Solids,
    pub(crate) lights: Lights,
    pub(crate) textures: Textures,
    pub(crate) views: Vec<View>,
    /// Whether a material or a texture reads the surfaces' mapping, or a mesh has vertex colours.
    pub(crate) is_mapped: bool,
    /// A point of the shadow catcher, and its normal.
    pub(crate) catcher: Option<[Vec3; 2]>,
}

/// How much a flattened scene holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// Triangles, counting each instance's.
    pub triangles: u64,
    /// Triangles in memory.
    pub stored_triangles: u64,
    /// Placed copies of shared or moving meshes.
    pub instances: usize,
    /// Spheres and other analytic shapes.
    pub shapes: usize,
    /// Lights, emitters and environments.
    pub lights: usize,
    /// Materials.
    pub materials: usize,
    /// Memory held by trees and packed primitives.
    pub bytes: usize,
}

impl FlatScene {
    /// The cameras, in the order of their entities.
    pub fn views(&self) -> &[View] {
        &self.views
    }

    /// A box around all objects that have an end.
    pub fn bounds(&self) -> Aabb {
        self.geometry.bounds()
    }

    /// Counts what is here.
    pub fn census(&self) -> Census {
        let Meshes { meshes, parts, merged_parts, .. } = &self.geometry.meshes;
        Census {
            triangles: parts.iter().map(|part| meshes[part.mesh as usize].triangle_count() as u64).sum(),
            stored_triangles: meshes.iter().map(|mesh| mesh.triangle_count() as u64).sum(),
            instances: parts.len() - merged_parts,
            shapes: self.geometry.shapes.iter().map(|(shapes, _)| shapes.count()).sum(),
            lights: self.lights.sources.len(),
            // The first material is the default one.
            materials: self.materials.count().saturating_sub(1),
            bytes: self.geometry.bytes(),
        }
    }

    /// The entity that an [object number](Surface8::object) came from, as the bits of its handle.
    pub fn entity_bits(&self, object: u32) -> Option<u64> {
        self.geometry.objects.list.get(object as usize).map(|object| object.entity)
    }

    /// The object that one lane of `hits` has hit, and the triangle's number in its own mesh if it is one.
    pub(crate) fn locate(&self, hits: &Hit8, lane: usize) -> Option<(u32, Option<u32>)> {
        let one = Some(hits.found() & Mask8::from_bits(1 << lane)).filter(|one| one.any())?;
        let object = self.geometry.objects_hit(hits, one).to_array()[lane];
        let part = self.geometry.meshes.parts.get(object as usize);
        Some((object, part.map(|part| hits.primitive.to_array()[lane] - part.first_triangle)))
    }

    /// As [`Trace::closest_hits`](crate::query::Trace::closest_hits), against every object as if it were solid.
    pub fn closest_hits(&self, rays: &[Ray8], hits: &mut Vec<Hit8>, schedule: Schedule, hooks: Option<&mut dyn Hooks>) {
        self.geometry.closest_hits(rays, hits, schedule, hooks);
    }

    /// As [`Trace::any_hits`](crate::query::Trace::any_hits), against every object as if it were solid.
    pub fn any_hits(&self, rays: &[Ray8], blocked: &mut Vec<Mask8>, schedule: Schedule, hooks: Option<&mut dyn Hooks>) {
        self.geometry.any_hits(rays, blocked, schedule, hooks);
    }

    /// Describes the points that rays of length 1 hit, texture coordinates included, before any normal or bump map.
    /// There must be at least one.
    #[inline]
    pub fn describe(&self, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) {
        self.geometry.describe(rays, hits, true, surface);
    }

    /// Whether anything but a camera moves while the shutter is open.
    pub(crate) fn is_moving(&self) -> bool {
        self.geometry.objects.moving || self.lights.motions.is_used()
    }

    /// Whether there is no light, no environment and no emitter.
    pub fn is_dark(&self) -> bool {
        let Lights { sources, emissions, ambient, .. } = &self.lights;
        sources.is_empty() && emissions.is_empty() && *ambient == Vec3::zero() && !self.materials.any_glows
    }
}
