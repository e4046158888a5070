//! Metal with GGX facets.

use super::bsdf::parts_of_evaluate;
use super::energy::mirror_albedo;
use super::ggx::{Facets, Ggx8, POLISHED};
use super::{Branch8, Evaluation8, Material, Prepared, optics};
use crate::math::{Surface8, dot, map3, reflect};
use crate::params::rule::fraction;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// A conductor with GGX facets, which turns white at grazing angles.
    pub struct Metal {
        /// What it reflects head on.
        pub color: Paint = 0.9.into() => fraction,
        /// From 0, a mirror, to 1. GGX's α is its square.
        pub roughness: f32 = 0.0 => fraction,
        /// Makes up for light that bounces between facets. Without it, rough surfaces darken, as Mitsuba's and pbrt's do.
        pub multiple_scattering: bool = true,
    }
}

impl Metal {
    /// With a colour and a roughness.
    pub fn new(color: impl Into<Paint>, roughness: f32) -> Self {
        Self { color: color.into(), roughness, ..Self::default() }
    }

    fn is_compensated(&self) -> bool {
        self.multiple_scattering && self.roughness >= POLISHED
    }
}

crate::lanes! {
    /// Eight [`Metal`] materials.
    pub struct Metal8 {
        color: Paint8,
        roughness: f32x8,
        compensated: Mask8,
        /// The facets, and the factor that makes up for multiple scattering.
        lobe: Prepared<(Ggx8, Vec3x8)>,
    }
}

impl Metal8 {
    #[inline(always)]
    fn fresnel(&self, cosine: f32x8) -> Vec3x8 {
        map3(
            self.color.color,
            #[inline(always)]
            |head_on| optics::schlick(head_on, cosine),
        )
    }
}

impl Material for Metal {
    type Wide = Metal8;
    const GLOSSY: bool = true;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Metal8 {
        let (color, compensated) = (self.color.wide(textures), Mask8::splat(self.is_compensated()));
        Metal8 { color, roughness: splat(self.roughness), compensated, lobe: Prepared::ZERO }
    }

    fn revision(&self) -> u32 {
        self.is_compensated().into()
    }

    fn paint(metal: &mut Metal8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut metal.color, surface, textures);
    }

    #[inline(always)]
    fn prepare(metal: &mut Metal8, surface: &Surface8) {
        let (ggx, mut gain) = (Ggx8::new(surface, metal.roughness), Vec3x8::one());
        if metal.compensated.any() {
            gain += metal.compensated.keep(metal.color.color * (splat(1.0) / mirror_albedo(&ggx) - 1.0));
        }
        metal.lobe.0 = (ggx, gain);
    }

    fn albedo(metal: &Metal8, surface: &Surface8) -> Vec3x8 {
        metal.roughness.ge(POLISHED).keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs() * 0.9))
    }

    #[inline(always)]
    fn evaluate(metal: &Metal8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let (ggx, gain) = &metal.lobe.0;
        let (cosine, pdf) = ggx.reflection(direction);
        let value = metal.fresnel(cosine) * *gain * (pdf * ggx.g1(dot(ggx.normal, direction)));
        Evaluation8 { value: metal.roughness.ge(POLISHED).keep(value), pdf }
    }

    parts_of_evaluate!();

    #[inline(always)]
    fn sample(metal: &Metal8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let (ggx, _) = &metal.lobe.0;
        ggx.bounce(ggx.sample(random), Mask8::NONE, splat(1.0))
    }

    fn branches(metal: &Metal8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let polished = metal.roughness.lt(POLISHED);
        let weight = polished.keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs()));
        polished
            .any()
            .then(|| [Branch8 { direction: reflect(surface.to_viewer, surface.normal), weight }, Branch8::ZERO])
    }
}
