//! Smooth and rough glass.

use super::ggx::{Ggx8, POLISHED, fresnel};
use super::{Branch8, Material, Medium};
use crate::math::{Surface8, Vec3, dot};
use crate::params::rule::{fraction, not_negative, positive};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// Glass, water and the like, with the exact Fresnel term. Objects may lie within each other.
    pub struct Glass {
        /// The refractive index.
        pub ior: f32 = 1.5 => positive,
        /// From 0, polished, to 1. GGX's α is its square.
        pub roughness: f32 = 0.0 => fraction,
        /// Multiplies the light that crosses the surface.
        pub tint: Paint = 1.0.into() => fraction,
        /// Light inside fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
    }
}

crate::lanes! {
    /// Eight [`Glass`] materials.
    pub struct Glass8 { pub(super) tint: Paint8, pub(super) ior: f32x8, pub(super) roughness: f32x8 }
}

impl Glass8 {
    /// The near index over the far one.
    #[inline(always)]
    pub(super) fn ratio(&self, surface: &Surface8) -> f32x8 {
        surface.outside().select(surface.outer_ior / self.ior, self.ior / surface.outer_ior)
    }

    /// Between equal indices facets bend nothing.
    #[inline(always)]
    fn rough(&self, surface: &Surface8) -> Mask8 {
        self.roughness.ge(POLISHED) & (self.ior - surface.outer_ior).abs().gt(1e-3)
    }
}

impl Material for Glass {
    type Wide = Glass8;
    const GLOSSY: bool = true;

    fn wide(&self, textures: &mut Textures) -> Glass8 {
        Glass8 { tint: self.tint.wide(textures), ior: splat(self.ior), roughness: splat(self.roughness) }
    }

    fn paint(glass: &mut Glass8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut glass.tint, surface, textures);
    }

    fn albedo(glass: &Glass8, surface: &Surface8) -> Vec3x8 {
        glass.rough(surface).keep(Vec3x8::one())
    }

    fn unlit(_: &Glass8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        Vec3x8::zero()
    }

    #[inline(always)]
    fn spread(glass: &Glass8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let (ggx, rough) = (Ggx8::new(surface, glass.roughness), glass.rough(surface));
        if rough.none() {
            return Vec3x8::zero();
        }
        let cosine = dot(ggx.normal, to_light);
        rough.keep(
            cosine.lt(0.0).select(glass.tint.color, Vec3x8::one())
                * (Self::density(glass, surface, to_light) * ggx.g1(cosine)),
        )
    }

    #[inline(always)]
    fn sample(glass: &Glass8, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let (ggx, ratio) = (Ggx8::new(surface, glass.roughness), glass.ratio(surface));
        let facet = ggx.sample(random);
        ggx.bounce(facet, crate::sampling::derive(random).ge(fresnel(dot(facet, ggx.to_viewer), ratio)), ratio)
    }

    #[inline(always)]
    fn density(glass: &Glass8, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        let (ggx, ratio) = (Ggx8::new(surface, glass.roughness), glass.ratio(surface));
        let through = dot(ggx.normal, direction).lt(0.0);
        let (cosine, density) = through.select(ggx.refraction(direction, ratio), ggx.reflection(direction));
        let reflected = fresnel(cosine.abs(), ratio);
        density * through.select(splat(1.0) - reflected, reflected)
    }

    fn branches(glass: &Glass8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let (ggx, ratio, smooth) = (Ggx8::new(surface, glass.roughness), glass.ratio(surface), !glass.rough(surface));
        let reflected = fresnel(ggx.view, ratio);
        let branch = |through, weight| Branch8 {
            direction: ggx.bounce(ggx.normal, through, ratio),
            weight: smooth.keep(weight),
        };
        smooth.any().then(|| {
            [
                branch(Mask8::NONE, Vec3x8::broadcast(reflected)),
                branch(Mask8::ALL, glass.tint.color * (splat(1.0) - reflected)),
            ]
        })
    }

    fn medium(&self) -> Option<Medium> {
        Some(Medium { ior: self.ior, absorption: self.absorption })
    }
}
