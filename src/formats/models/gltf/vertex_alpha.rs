//! The alpha of vertex colours, for a cutout.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::math::Surface8;
use crate::simd::{Mask8, Vec3x8};
use crate::texture::{AttributeFinder, AttributeRef, ImageTexture, Texture, TextureRef};

/// An image's alpha times an attribute, as a grey.
#[derive(Debug)]
pub(super) struct VertexAlpha {
    pub image: ImageTexture,
    pub vertices: AttributeRef,
}

impl Texture for VertexAlpha {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        self.vertices.at(surface, on) * self.image.alpha(surface, on)
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self { image: self.image.with_links(finder)?, vertices: self.vertices.linked(finder)? })))
    }
}
