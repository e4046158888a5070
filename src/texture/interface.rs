//! The trait for textures.

use std::sync::Arc;

use super::AttributeFinder;
use crate::diagnostic::Result;
use crate::math::{Surface8, Vec3, dot, splat3};
use crate::params::{Param, Resolver, Value};
use crate::simd::{Mask8, Vec3x8, f32x8, splat};

/// A pattern of linear colours.
pub trait Texture: std::any::Any + std::fmt::Debug + Send + Sync {
    /// The colour at eight points. Lanes outside `on` may hold anything, NaN included.
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8;

    /// The opacity at eight points, from 0 to 1. By default it is the grey of the colour.
    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        dot(self.color(surface, on), Vec3x8::one()) / 3.0
    }

    /// Whether it is laid out by texture coordinates, which a mesh must then have.
    fn needs_uvs(&self) -> bool {
        false
    }

    /// What stands in for it for a purpose, if that differs.
    fn adapted(&self, purpose: Purpose) -> Option<TextureRef> {
        let _ = purpose;
        None
    }

    /// What stands in for it in a scene, if it reads attributes or holds a texture that does.
    ///
    /// # Errors
    /// End the scene's update.
    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        let _ = finder;
        Ok(None)
    }

    /// For bump maps: the direction and rate at which the mean of the channels grows through space.
    /// By default it is measured by stepping `position` and `local` along each axis.
    fn gradient(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        stepped_gradient(self, surface, on)
    }
}

pub(super) fn stepped_gradient(texture: &(impl Texture + ?Sized), surface: &Surface8, on: Mask8) -> Vec3x8 {
    const STEP: f32 = 1e-3;
    let height = |step: Vec3| {
        let moved =
            Surface8 { position: surface.position + splat3(step), local: surface.local + splat3(step), ..*surface };
        dot(texture.color(&moved, on), Vec3x8::broadcast(splat(1.0 / (3.0 * STEP))))
    };
    let [x, y, z] = [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()].map(|axis| height(axis * STEP));
    Vec3x8::new(x, y, z) - Vec3x8::broadcast(height(Vec3::zero()))
}

/// What a texture is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Purpose {
    /// Colours.
    Color,
    /// Normals, heights, roughness and the like.
    Numbers,
    /// A cutout's alpha.
    Opacity,
}

/// A texture that any number of materials can share.
pub type TextureRef = Arc<dyn Texture>;

impl Param for TextureRef {
    fn kind() -> String {
        "texture".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value)
    }
}

crate::choice! {
    /// The coordinates that a solid pattern is laid out in.
    pub enum Space {
        /// The object's own, so that the pattern moves with it.
        Local = "local",
        /// The scene's.
        World = "world",
    }
}

impl Space {
    /// The points in this space.
    #[inline(always)]
    pub fn point(self, surface: &Surface8) -> Vec3x8 {
        if self == Self::Local { surface.local } else { surface.position }
    }
}
