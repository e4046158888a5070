//! Metal with GGX ggx.

use super::ggx::{Ggx8, POLISHED};
use super::{Branch8, Material, optics};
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
    }
}

impl Metal {
    /// With a colour and a roughness.
    pub fn new(color: impl Into<Paint>, roughness: f32) -> Self {
        Self { color: color.into(), roughness }
    }
}

crate::lanes! {
    /// Eight [`Metal`] materials.
    pub struct Metal8 { color: Paint8, roughness: f32x8 }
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

    fn wide(&self, textures: &mut Textures) -> Metal8 {
        Metal8 { color: self.color.wide(textures), roughness: splat(self.roughness) }
    }

    fn paint(metal: &mut Metal8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut metal.color, surface, textures);
    }

    fn albedo(metal: &Metal8, surface: &Surface8) -> Vec3x8 {
        metal.roughness.ge(POLISHED).keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs() * 0.9))
    }

    #[inline(always)]
    fn spread(metal: &Metal8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let ggx = Ggx8::new(surface, metal.roughness);
        let (cosine, density) = ggx.reflection(to_light);
        metal.roughness.ge(POLISHED).keep(metal.fresnel(cosine) * (density * ggx.g1(dot(ggx.normal, to_light))))
    }

    #[inline(always)]
    fn sample(metal: &Metal8, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let ggx = Ggx8::new(surface, metal.roughness);
        ggx.bounce(ggx.sample(random), Mask8::NONE, splat(1.0))
    }

    #[inline(always)]
    fn density(metal: &Metal8, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        Ggx8::new(surface, metal.roughness).reflection(direction).1
    }

    fn branches(metal: &Metal8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let polished = metal.roughness.lt(POLISHED);
        let weight = polished.keep(metal.fresnel(dot(surface.normal, surface.to_viewer).abs()));
        polished
            .any()
            .then(|| [Branch8 { direction: reflect(surface.to_viewer, surface.normal), weight }, Branch8::ZERO])
    }
}
