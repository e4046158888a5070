//! Keeping solid textures where they are when the world's origin is moved.

use super::{Texture, TextureRef};
use crate::math::{Surface8, Vec3, splat3};
use crate::simd::{Mask8, Vec3x8, f32x8};

/// A texture that sees points in the file's own coordinates.
#[derive(Debug)]
pub(super) struct Shifted {
    pub texture: TextureRef,
    pub origin: Vec3,
}

impl Shifted {
    fn shifted(&self, surface: &Surface8) -> Surface8 {
        Surface8 { position: surface.position + splat3(self.origin), ..*surface }
    }
}

impl Texture for Shifted {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        self.texture.color(&self.shifted(surface), on)
    }

    fn alpha(&self, surface: &Surface8, on: Mask8) -> f32x8 {
        self.texture.alpha(&self.shifted(surface), on)
    }
}
