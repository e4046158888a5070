//! A second GGX reflection, with a normal of its own.

use super::Clearcoat;
use super::finish::image_axes;
use crate::material::energy::dielectric_albedos;
use crate::material::ggx::{Facets, Ggx8, fresnel};
use crate::material::{Evaluation8, Prepared};
use crate::math::{Surface8, Vec3, dot, unit_or};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint, Paint8, Purpose, Textures};

/// The index of air over the coat's.
const RATIO: f32 = 1.0 / 1.5;

crate::lanes! {
    pub(super) struct Clearcoat8 {
        weight: Paint8,
        roughness: Paint8,
        /// As a normal map stores it, and how much its first two channels count.
        normal: (Paint8, f32x8),
        pub ggx: Prepared<Ggx8>,
    }
}

impl Clearcoat8 {
    pub fn new(coat: Option<&Clearcoat>, textures: &mut Textures) -> Self {
        let Some(coat) = coat else { return Self::ZERO };
        let normal = Paint { color: Vec3::one(), texture: coat.normal_map.clone() };
        let strength = splat(if normal.texture.is_some() { coat.normal_strength } else { 0.0 });
        let [weight, roughness, normal] =
            [&coat.weight, &coat.roughness, &normal].map(|paint| paint.wide_for(Purpose::Numbers, textures));
        Self { weight, roughness, normal: (normal, strength), ..Self::ZERO }
    }

    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) {
        self.weight.apply_with(&mut self.roughness, surface, textures);
        self.normal.0.apply(surface, textures);
    }

    /// Returns the share of the light that it keeps from the layers beneath, in the lanes that are `exposed`.
    #[inline(always)]
    pub fn prepare(&mut self, surface: &Surface8, exposed: Mask8) -> f32x8 {
        let lanes = exposed & self.weight.color.x.gt(0.0);
        if lanes.none() {
            return splat(0.0);
        }
        let mut normal = unit_or(surface.unmapped_normal, surface.normal);
        let is_mapped = lanes & !self.normal.1.equals(0.0);
        if is_mapped.any() {
            let ([across, up], stored) =
                (image_axes(surface, normal), self.normal.0.color * splat(2.0) - Vec3x8::one());
            let tilted = (across * stored.x + up * stored.y) * self.normal.1 + normal * stored.z;
            normal.assign_where(is_mapped, &unit_or(tilted, normal));
        }
        let normal = surface.outside().select(normal, -normal);
        let normal = dot(normal, surface.to_viewer).gt(0.0).select(normal, surface.facing_normal());
        self.ggx.0 = Ggx8::around(normal, surface.to_viewer, clamp(self.roughness.color.y, 0.0, 1.0));
        lanes.keep(self.weight.color.x * dielectric_albedos(&self.ggx.0, splat(RATIO), lanes)[0])
    }

    /// What a facet reflects at `cosine`.
    #[inline(always)]
    pub fn reflectance(&self, cosine: f32x8) -> f32x8 {
        self.weight.color.x * fresnel(cosine.abs(), splat(RATIO))
    }

    #[inline(always)]
    pub fn evaluate(&self, direction: Vec3x8) -> Evaluation8 {
        let (cosine, pdf) = self.ggx.0.reflection(direction);
        Evaluation8 { value: Vec3x8::broadcast(self.reflectance(cosine) * self.ggx.0.masking(direction) * pdf), pdf }
    }

    #[inline(always)]
    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        self.ggx.0.bounce(self.ggx.0.sample(random), Mask8::NONE, splat(1.0))
    }
}
