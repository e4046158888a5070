//! The older specular-glossiness materials, converted texel by texel to metallic-roughness.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::material::Pbr;
use crate::math::{Surface8, luminance, max_component};
use crate::simd::{Mask8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{AttributeFinder, ImageTexture, Paint, Texture, TextureRef};

/// What a surface that is not metal reflects head on.
const DIELECTRIC: f32 = 0.04;

/// The two inputs, with their factors as the textures' scales.
#[derive(Debug)]
pub(super) struct Glossy {
    pub diffuse: ImageTexture,
    /// Its alpha multiplies `glossiness`.
    pub specular: ImageTexture,
    pub glossiness: f32,
}

impl Glossy {
    /// Gives `layers` their base.
    pub fn into_pbr(self, layers: Pbr) -> Pbr {
        let shared = Arc::new(self);
        let (color, rest) = (Paint::textured(BaseColor(shared.clone())), Paint::textured(MetalRoughness(shared)));
        Pbr { color, metallic: rest.clone(), roughness: rest, ..layers }
    }

    fn with_links(&self, finder: &AttributeFinder) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            diffuse: self.diffuse.with_links(finder)?,
            specular: self.specular.with_links(finder)?,
            ..*self
        }))
    }

    /// The base colour, metalness and roughness that reflect the same diffuse and specular light.
    fn at(&self, surface: &Surface8, on: Mask8) -> (Vec3x8, f32x8, f32x8) {
        let one = splat(1.0);
        let ((diffuse, _), (specular, gloss)) = (self.diffuse.on(surface, on), self.specular.on(surface, on));
        // specular = 0.04 (1 - m) + base m and matte = base (1 - m) give a quadratic in m.
        let (matte, shiny) = (diffuse * ((one - max_component(specular)) / (1.0 - DIELECTRIC)), luminance(specular));
        let (linear, excess) = (luminance(matte) + shiny - 2.0 * DIELECTRIC, (shiny - DIELECTRIC).fast_max(splat(0.0)));
        let root = ((linear * linear + excess * (4.0 * DIELECTRIC)).sqrt() - linear) / (2.0 * DIELECTRIC);
        let metallic = clamp(root.fast_min(excess * 1e4), 0.0, 1.0);
        let color =
            matte + (specular - Vec3x8::broadcast((one - metallic) * DIELECTRIC)).max_by_component(Vec3x8::zero());
        (color.min_by_component(Vec3x8::one()), metallic, one - gloss * self.glossiness)
    }
}

#[derive(Debug)]
struct BaseColor(Arc<Glossy>);

impl Texture for BaseColor {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        self.0.at(surface, on).0
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self(self.0.with_links(finder)?))))
    }
}

/// Roughness in green and metalness in blue.
#[derive(Debug)]
struct MetalRoughness(Arc<Glossy>);

impl Texture for MetalRoughness {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let (_, metallic, roughness) = self.0.at(surface, on);
        Vec3x8::new(splat(0.0), roughness, metallic)
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self(self.0.with_links(finder)?))))
    }
}
