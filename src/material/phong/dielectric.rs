//! A Phong surface over glass.

use super::base::{CourseRules, Phong, Phong8, spread_like_base};
use crate::material::{Branch8, Material, Medium, Rules, optics};
use crate::math::{Surface8, Vec3, dot, reflect};
use crate::params::rule::{not_negative, positive};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

crate::element! {
    /// Glass that always has vacuum around it, with a `phong` surface that shows only from outside.
    /// For physical glass, use `glass`.
    pub struct Dielectric {
        /// The local terms, the reflection's tint, and the roughness of both rays.
        pub base: Phong = Phong { mirror: Vec3::one(), ..Phong::default() },
        /// The refractive index.
        pub ior: f32 = 1.5 => positive,
        /// Light inside fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
        /// Uses Schlick's approximation, with the cosine outside, in place of the exact Fresnel term.
        pub schlick: bool = false,
    }
}

crate::lanes! {
    /// Eight [`Dielectric`] materials.
    pub struct Dielectric8 { base: Phong8, ior: f32x8, schlick: Mask8 }
}

impl Material for Dielectric {
    type Wide = Dielectric8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Dielectric8 {
        Dielectric8 { base: self.base.wide(textures), ior: splat(self.ior), schlick: Mask8::splat(self.schlick) }
    }

    spread_like_base!(Surface8::outside);

    #[inline(always)]
    fn branches(glass: &Dielectric8, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let (entering, normal) = (surface.outside(), surface.facing_normal());
        let (near, ratio) = (dot(normal, surface.to_viewer), entering.select(splat(1.0) / glass.ior, glass.ior));
        let cosines = [near, optics::far_cosine(near, ratio)];
        let approximate = optics::schlick(optics::head_on(ratio), entering.select(near, cosines[1]));
        let reflected = (glass.schlick & cosines[1].gt(0.0)).select(approximate, optics::dielectric(cosines, ratio));
        let rough = |direction| optics::roughen(direction, glass.base.roughness, &random);
        Some([
            Branch8 { direction: rough(reflect(surface.to_viewer, normal)), weight: glass.base.mirror * reflected },
            Branch8 {
                direction: rough(optics::refract(surface.to_viewer, normal, cosines, ratio)),
                weight: Vec3x8::broadcast(splat(1.0) - reflected),
            },
        ])
    }

    fn medium(&self) -> Option<Medium> {
        Some(Medium { ior: self.ior, absorption: self.absorption })
    }
}

impl Rules<Dielectric> for CourseRules {
    const IS_COURSE: bool = true;

    #[inline(always)]
    fn surplus(own: &Dielectric8) -> f32x8 {
        own.base.surplus(splat(1.0))
    }
}
