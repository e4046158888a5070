//! The scene as the renderer reads it: immutable tables, packed primitives and linear trees.

mod emission;
mod finishes;
mod geometry;
mod light_samples;
mod lights;
mod materials;
mod meshes;
mod objects;
mod shading;
mod shape_lights;
mod shapes;
mod sparse;
mod triangle_lights;
mod triangle_surface;
mod uneven_glows;
mod veil;
mod view;

pub(crate) use emission::Emission8;
pub(crate) use finishes::Finishes;
pub(crate) use geometry::Geometry;
pub(crate) use lights::{LightGroup, LightTable, Lights, PlacedEnvironment, Source};
pub(crate) use materials::Materials;
pub(crate) use meshes::{Meshes, Part};
pub(crate) use objects::{NO_EMITTER, Object, Objects, Placement8};
pub(crate) use shading::{Response8, Shading};
pub(crate) use shape_lights::ShapeLights;
pub(crate) use shapes::{ShapeGroup, Shapes};
use sparse::Sparse;
pub(crate) use triangle_lights::TriangleLights;
pub(crate) use triangle_surface::Plane8;
pub(crate) use uneven_glows::UnevenLight8;
pub(crate) use veil::Veil;
pub use view::View;

use crate::math::{Aabb, Hit8, Ray8, Surface8, Vec3};
use crate::texture::Textures;

/// A world, flattened for rendering.
#[derive(Default)]
pub struct FlatScene {
    pub(crate) geometry: Geometry,
    pub(crate) materials: Materials,
    pub(crate) lights: Lights,
    pub(crate) textures: Textures,
    pub(crate) views: Vec<View>,
}

/// How much a flattened scene holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Census {
    /// Triangles, counting each instance's.
    pub triangles: u64,
    /// Triangles in memory.
    pub stored_triangles: u64,
    /// Placed copies of shared or moving meshes.
    pub instances: usize,
    /// Spheres and other analytic shapes.
    pub shapes: usize,
    /// Lights, glowing objects and environments.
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
        // The first material is the default one.
        Census {
            lights: self.lights.count(),
            materials: self.materials.count().saturating_sub(1),
            ..self.geometry.census()
        }
    }

    /// The entity that an [object number](Surface8::object) came from, as the bits of its handle.
    pub fn entity_bits(&self, object: u32) -> Option<u64> {
        self.geometry.objects.list.get(object as usize).map(|object| object.entity)
    }

    /// Describes the points that rays of length 1 hit, before any normal or bump map. There must be at least one.
    #[inline]
    pub fn describe(&self, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) {
        self.geometry.describe(rays, hits, self.is_painted(), surface);
    }

    /// Whether anything but a camera moves while the shutter is open.
    pub(crate) fn is_moving(&self) -> bool {
        self.geometry.objects.moving || self.lights.motions.is_used()
    }

    /// Whether there is no light, no environment and nothing that glows.
    pub fn is_dark(&self) -> bool {
        self.lights.count() == 0 && self.lights.emissions.is_empty() && self.lights.ambient == Vec3::zero()
    }

    /// Whether any surface has a texture or vertex colours.
    #[inline(always)]
    pub(crate) fn is_painted(&self) -> bool {
        !self.textures.is_empty() || self.geometry.meshes.colored
    }
}
