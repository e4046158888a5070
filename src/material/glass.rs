//! Smooth and rough glass, solid or thin.

use super::bsdf::parts_of_evaluate;
use super::energy::{dielectric_albedos, mirror_albedo};
use super::ggx::{CLEAR, Facets, Ggx8, POLISHED, fresnel};
use super::{Branch8, Evaluation8, Material, Medium, Prepared};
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
    }
}

crate::lanes! {
    /// Eight [`Glass`] materials.
    pub struct Glass8 {
        tint: Paint8,
        ior: f32x8,
        roughness: f32x8,
        thin: Mask8,
        compensated: Mask8,
        lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    struct Lobes8 {
        ggx: Ggx8,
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
            roughness: splat(self.roughness),
            thin: Mask8::splat(self.thin),
            compensated: Mask8::splat(self.multiple_scattering),
            lobes: Prepared::ZERO,
        }
    }

    fn medium(&self) -> Option<Medium> {
        (!self.thin).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }

    fn is_pane(&self) -> bool {
        self.thin
    }

    fn paint(glass: &mut Glass8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut glass.tint, surface, textures);
    }

    #[inline(always)]
    fn prepare(glass: &mut Glass8, surface: &Surface8) {
        let (ggx, outer) = (Ggx8::new(surface, glass.roughness), surface.outer_ior);
        let ratio = (glass.thin | surface.outside()).select(outer / glass.ior, glass.ior / outer);
        // Between equal indices facets bend nothing.
        let rough = glass.roughness.ge(POLISHED) & (glass.ior - outer).abs().gt(1e-3);
        let (frosted, mut albedo) = (rough & !(glass.thin & glass.roughness.le(CLEAR)), splat(1.0));
        let compensated = rough & glass.compensated & surface.live;
        if (compensated & !glass.thin).any() {
            albedo = dielectric_albedos(&ggx, ratio, compensated & !glass.thin)[1];
        }
        if (compensated & glass.thin).any() {
            albedo = (compensated & glass.thin).select(mirror_albedo(&ggx), albedo);
        }
        glass.lobes.0 = Lobes8 { ggx, ratio, blurs: [rough, frosted], gain: splat(1.0) / albedo };
    }

    fn albedo(glass: &Glass8, _: &Surface8) -> Vec3x8 {
        let Lobes8 { ggx, blurs: [rough, frosted], .. } = glass.lobes.0;
        if rough.none() {
            return Vec3x8::zero();
        }
        rough.keep(Vec3x8::broadcast(frosted.select(splat(1.0), glass.reflectance(ggx.view))))
    }

    fn unlit(_: &Glass8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        Vec3x8::zero()
    }

    #[inline(always)]
    fn evaluate(glass: &Glass8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let Lobes8 { ref ggx, ratio, blurs: [rough, frosted], gain } = glass.lobes.0;
        if rough.none() {
            return Evaluation8::ZERO;
        }
        let light = dot(ggx.normal, direction);
        let through = light.lt(0.0) & frosted;
        let (cosine, pdf) = through.select(ggx.transmission(direction, ratio, glass.thin), ggx.reflection(direction));
        // A clear pane reflects exactly what its sharp transmission leaves, if it is to lose nothing.
        let reflected = glass.reflectance((glass.compensated & !frosted).select(ggx.view, cosine.abs()));
        let share = pdf * through.select(splat(1.0) - reflected, reflected);
        let value = through.select(glass.tint.color, Vec3x8::one()) * (share * ggx.g1(light) * gain);
        rough.keep(Evaluation8 { value, pdf: frosted.select(share, pdf) })
    }

    parts_of_evaluate!();

    #[inline(always)]
    fn sample(glass: &Glass8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let Lobes8 { ref ggx, ratio, blurs: [rough, frosted], .. } = glass.lobes.0;
        let facet = ggx.sample(random);
        let through = frosted & derive(random).ge(glass.reflectance(dot(facet, ggx.to_viewer)));
        rough.keep(ggx.scatter(facet, through, ratio, glass.thin))
    }

    fn branches(glass: &Glass8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let Lobes8 { ref ggx, ratio, blurs: [rough, frosted], .. } = glass.lobes.0;
        if frosted.all() {
            return None;
        }
        let reflected = glass.reflectance(ggx.view);
        let mirrored = ggx.bounce(ggx.normal, Mask8::NONE, ratio);
        Some([
            Branch8 { direction: mirrored, weight: (!rough).keep(Vec3x8::broadcast(reflected)) },
            Branch8 {
                direction: ggx.sharp_transmission(ratio, glass.thin),
                weight: (!frosted).keep(glass.tint.color * (splat(1.0) - reflected)),
            },
        ])
    }
}
