//! Smooth and rough glass, solid or thin.

use super::bsdf::parts_of_evaluate;
use super::energy::{rough_dielectric_albedos, rough_mirror_albedo};
use super::ggx::{CLEAR, Facets, fresnel};
use super::microfacets::{Microfacets8, Rough8};
use super::{Branch8, Evaluation8, Material, Medium, Microfacets, Prepared};
use crate::math::{Surface8, Vec3, dot};
use crate::params::rule::{fraction, not_negative, positive};
use crate::sampling::derive;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// Glass, water and the like: a dielectric with the exact Fresnel term. Solids may nest, touch and overlap.
    pub struct Glass {
        /// The refractive index.
        pub ior: f32 = 1.5 => positive,
        /// From 0, polished, to 1. GGX's α is its square.
        pub roughness: f32 = 0.0 => fraction,
        /// Multiplies the light that crosses the surface.
        pub tint: Paint = 1.0.into() => fraction,
        /// Light inside a solid fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
        /// Makes each surface a whole pane, which bends nothing and lets direct light through.
        pub thin: bool = false,
        /// Makes up for light that bounces between facets. Without it, rough surfaces darken, as Mitsuba's and pbrt's do.
        pub multiple_scattering: bool = true,
        /// Multiplies the light that the surface reflects.
        pub reflection: Paint = 1.0.into() => fraction,
        /// In place of `roughness`: facets that may be Beckmann's, brushed or textured.
        pub microfacets: Option<Microfacets> = None,
        /// Makes `ior` the index behind the surface over that in front of it, whatever lies around. The surface then
        /// bounds no solid, and nothing is absorbed. Scenes that model each boundary of a glass of water need this.
        pub relative: bool = false,
    }
}

crate::lanes! {
    /// Eight [`Glass`] materials.
    pub struct Glass8 {
        tint: Paint8,
        reflection: Paint8,
        ior: f32x8,
        facets: Microfacets8,
        thin: Mask8,
        compensated: Mask8,
        lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    struct Lobes8 {
        facets: Rough8,
        /// The near index over the far one.
        ratio: f32x8,
        /// Where the reflection is a smooth lobe, and where the transmission is one too.
        blurs: [Mask8; 2],
        /// Makes up for multiple scattering.
        gain: f32x8,
    }
}

impl Glass8 {
    /// A pane has two faces, between which light goes to and fro.
    #[inline(always)]
    fn reflectance(&self, cosine: f32x8) -> f32x8 {
        let once = fresnel(cosine, self.lobes.0.ratio);
        if self.thin.any() { self.thin.select(once * 2.0 / (once + 1.0), once) } else { once }
    }
}

impl Material for Glass {
    type Wide = Glass8;
    const GLOSSY: bool = true;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Glass8 {
        Glass8 {
            tint: self.tint.wide(textures),
            ior: splat(self.ior),
            reflection: self.reflection.wide(textures),
            facets: Microfacets::wide(self.microfacets.as_ref(), self.roughness, textures),
            thin: Mask8::splat(self.thin),
            compensated: Mask8::splat(self.multiple_scattering),
            lobes: Prepared::ZERO,
        }
    }

    fn reads_mapping(&self) -> bool {
        Microfacets::are_brushed(self.microfacets.as_ref())
    }

    fn relative_ior(&self) -> Option<f32> {
        (self.relative && !self.thin).then_some(self.ior)
    }

    fn medium(&self) -> Option<Medium> {
        (!self.thin && !self.relative).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }

    fn is_pane(&self) -> bool {
        self.thin
    }

    fn paint(glass: &mut Glass8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut glass.tint, surface, textures);
        glass.reflection.apply(surface, textures);
        glass.facets.paint(surface, textures);
    }

    #[inline(always)]
    fn prepare(glass: &mut Glass8, surface: &Surface8) {
        let (facets, outer) = (glass.facets.prepare(surface), surface.outer_ior);
        let ratio = (glass.thin | surface.outside()).select(outer / glass.ior, glass.ior / outer);
        // Between equal indices facets bend nothing.
        let rough = glass.facets.is_rough() & (glass.ior - outer).abs().gt(1e-3);
        let (frosted, mut albedo) = (rough & !(glass.thin & glass.facets.alpha().le(CLEAR * CLEAR)), splat(1.0));
        let compensated = rough & glass.compensated & surface.live;
        if (compensated & !glass.thin).any() {
            albedo = rough_dielectric_albedos(&facets, facets.round().view, ratio, compensated & !glass.thin)[1];
        }
        if (compensated & glass.thin).any() {
            albedo = (compensated & glass.thin).select(rough_mirror_albedo(&facets), albedo);
        }
        glass.lobes.0.assign(&Lobes8 { facets, ratio, blurs: [rough, frosted], gain: splat(1.0) / albedo });
    }

    fn albedo(glass: &Glass8, _: &Surface8) -> Vec3x8 {
        let Lobes8 { ref facets, blurs: [rough, frosted], .. } = glass.lobes.0;
        if rough.none() {
            return Vec3x8::zero();
        }
        rough.keep(Vec3x8::broadcast(frosted.select(splat(1.0), glass.reflectance(facets.round().view))))
    }

    fn unlit(_: &Glass8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        Vec3x8::zero()
    }

    #[inline(always)]
    fn evaluate(glass: &Glass8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let Lobes8 { ref facets, ratio, blurs: [rough, frosted], gain } = glass.lobes.0;
        if rough.none() {
            return Evaluation8::ZERO;
        }
        let (ggx, through) = (facets.round(), dot(facets.round().normal, direction).lt(0.0) & frosted);
        let (cosine, pdf) =
            through.select(facets.transmission(direction, ratio, glass.thin), facets.reflection(direction));
        // A clear pane reflects exactly what its sharp transmission leaves, if it is to lose nothing.
        let reflected = glass.reflectance((glass.compensated & !frosted).select(ggx.view, cosine.abs()));
        let share = pdf * through.select(splat(1.0) - reflected, reflected);
        let value =
            through.select(glass.tint.color, glass.reflection.color) * (share * facets.masking(direction) * gain);
        rough.keep(Evaluation8 { value, pdf: frosted.select(share, pdf) })
    }

    parts_of_evaluate!();

    #[inline(always)]
    fn sample(glass: &Glass8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let Lobes8 { ref facets, ratio, blurs: [rough, frosted], .. } = glass.lobes.0;
        let (ggx, facet) = (facets.round(), facets.sample(random));
        let through = frosted & derive(random).ge(glass.reflectance(dot(facet, ggx.to_viewer)));
        rough.keep(ggx.scatter(facet, through, ratio, glass.thin))
    }

    fn branches(glass: &Glass8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let Lobes8 { ref facets, ratio, blurs: [rough, frosted], .. } = glass.lobes.0;
        if frosted.all() {
            return None;
        }
        let (ggx, reflected) = (facets.round(), glass.reflectance(facets.round().view));
        let mirrored = ggx.bounce(ggx.normal, Mask8::NONE, ratio);
        Some([
            Branch8 { direction: mirrored, weight: (!rough).keep(glass.reflection.color * reflected) },
            Branch8 {
                direction: ggx.sharp_transmission(ratio, glass.thin),
                weight: (!frosted).keep(glass.tint.color * (splat(1.0) - reflected)),
            },
        ])
    }
}
