//! Bare metal.

use super::bsdf::parts_of_evaluate;
use super::complex_index::ComplexIndex8;
use super::energy::rough_mirror_albedo;
use super::ggx::{Facets, POLISHED};
use super::microfacets::{Microfacets8, Rough8};
use super::{Branch8, Evaluation8, Material, MetalIndex, Microfacets, Prepared, optics};
use crate::math::{Surface8, dot, map3, reflect};
use crate::params::rule::fraction;
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// A conductor, polished or rough, which turns white at grazing angles.
    pub struct Metal {
        /// What it reflects head on.
        pub color: Paint = 0.9.into() => fraction,
        /// From 0, a mirror, to 1. GGX's α is its square.
        pub roughness: f32 = 0.0 => fraction,
        /// Makes up for light that bounces between facets. Without it, rough surfaces darken, as Mitsuba's and pbrt's do.
        pub multiple_scattering: bool = true,
        /// In place of `color`: a refractive index, such as that of "Au", for the exact Fresnel term.
        pub index: Option<MetalIndex> = None,
        /// In place of `roughness`: facets that may be Beckmann's, brushed or textured.
        pub microfacets: Option<Microfacets> = None,
    }
}

impl Metal {
    /// With a colour and a roughness.
    pub fn new(color: impl Into<Paint>, roughness: f32) -> Self {
        Self { color: color.into(), roughness, ..Self::default() }
    }

    fn is_compensated(&self) -> bool {
        self.multiple_scattering && (self.roughness >= POLISHED || self.microfacets.is_some())
    }
}

crate::lanes! {
    /// Eight [`Metal`] materials.
    pub struct Metal8 {
        /// Or the tint on the index.
        color: Paint8,
        index: ComplexIndex8,
        has_index: Mask8,
        facets: Microfacets8,
        compensated: Mask8,
        /// The facets, and the factor that makes up for multiple scattering.
        lobe: Prepared<(Rough8, Vec3x8)>,
    }
}

impl Metal8 {
    #[inline(always)]
    fn fresnel(&self, cosine: f32x8) -> Vec3x8 {
        let schlick = map3(
            self.color.color,
            #[inline(always)]
            |head_on| optics::schlick(head_on, cosine),
        );
        if self.has_index.any() {
            self.has_index.select(self.index.fresnel(cosine) * self.color.color, schlick)
        } else {
            schlick
        }
    }
}

impl Material for Metal {
    type Wide = Metal8;
    const GLOSSY: bool = true;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Metal8 {
        let index = self.index.as_ref().map(|index| &index.0);
        Metal8 {
            color: index.map_or(&self.color, |index| &index.tint).wide(textures),
            index: index.map_or(Lanes::ZERO, |index| index.wide(1.0, textures)),
            has_index: Mask8::splat(index.is_some()),
            facets: Microfacets::wide(self.microfacets.as_ref(), self.roughness, textures),
            compensated: Mask8::splat(self.is_compensated()),
            lobe: Prepared::ZERO,
        }
    }

    fn reads_mapping(&self) -> bool {
        Microfacets::are_brushed(self.microfacets.as_ref())
    }

    fn revision(&self) -> u32 {
        self.is_compensated().into()
    }

    fn paint(metal: &mut Metal8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut metal.color, surface, textures);
        metal.index.paint(surface, textures);
        metal.facets.paint(surface, textures);
    }

    #[inline(always)]
    fn prepare(metal: &mut Metal8, surface: &Surface8) {
        let (rough, mut gain) = (metal.facets.prepare(surface), Vec3x8::one());
        if metal.compensated.any() {
            gain +=
                metal.compensated.keep(metal.fresnel(splat(1.0)) * (splat(1.0) / rough_mirror_albedo(&rough) - 1.0));
        }
        metal.lobe.0.assign(&(rough, gain));
    }

    fn albedo(metal: &Metal8, surface: &Surface8) -> Vec3x8 {
        let is_rough = metal.facets.is_rough();
        if is_rough.none() {
            return Vec3x8::zero();
        }
        is_rough.keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs() * 0.9))
    }

    #[inline(always)]
    fn evaluate(metal: &Metal8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let ((rough, gain), is_rough) = (&metal.lobe.0, metal.facets.is_rough());
        if is_rough.none() {
            return Evaluation8::ZERO;
        }
        let (cosine, pdf) = rough.reflection(direction);
        is_rough.keep(Evaluation8 { value: metal.fresnel(cosine) * *gain * (pdf * rough.masking(direction)), pdf })
    }

    parts_of_evaluate!();

    #[inline(always)]
    fn sample(metal: &Metal8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let (rough, _) = &metal.lobe.0;
        metal.facets.is_rough().keep(rough.round().bounce(rough.sample(random), Mask8::NONE, splat(1.0)))
    }

    fn branches(metal: &Metal8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let polished = !metal.facets.is_rough();
        polished.any().then(|| {
            let weight = polished.keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs()));
            [Branch8 { direction: reflect(surface.to_viewer, surface.normal), weight }, Branch8::ZERO]
        })
    }
}
