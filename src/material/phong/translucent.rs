//! A Phong surface with an opacity and a Fresnel reflection.

use super::base::{CourseRules, Phong, Phong8, spread_like_base};
use crate::material::{Branch8, Material, Medium, Rules, optics};
use crate::math::{Surface8, Vec3, any_positive, dot, reflect, splat3};
use crate::params::rule::{fraction, not_negative, positive};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

crate::element! {
    /// A `phong` surface that adds a reflection by Schlick's Fresnel term and, unless opaque, a refraction.
    /// Objects may nest, and under Whitted tracing they only dim the shadows that they cast.
    pub struct Translucent {
        /// The local terms and the reflection's tint and roughness.
        pub base: Phong = Phong { mirror: Vec3::one(), ..Phong::default() },
        /// The share of the unreflected light that it stops.
        pub opacity: Vec3 = Vec3::one() => fraction,
        /// The refractive index.
        pub ior: f32 = 1.5 => positive,
        /// Light inside fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
    }
}

crate::lanes! {
    /// Eight [`Translucent`] materials.
    pub struct Translucent8 { base: Phong8, clarity: Vec3x8, ior: f32x8 }
}

impl Translucent {
    fn clarity(&self) -> Vec3 {
        Vec3::one() - self.opacity
    }
}

impl Material for Translucent {
    type Wide = Translucent8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Translucent8 {
        Translucent8 { base: self.base.wide(textures), clarity: splat3(self.clarity()), ior: splat(self.ior) }
    }

    spread_like_base!(|surface: &Surface8| surface.live);

    #[inline(always)]
    fn branches(own: &Translucent8, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let (normal, clear) = (surface.facing_normal(), any_positive(own.clarity));
        let ratio = surface.outside().select(surface.outer_ior / own.ior, own.ior / surface.outer_ior);
        let near = dot(normal, surface.to_viewer);
        let cosines = [near, optics::far_cosine(near, ratio)];
        let fresnel = optics::schlick(optics::head_on(clear.select(ratio, own.ior)), near);
        let (passing, trapped) = (own.clarity * (splat(1.0) - fresnel), cosines[1].le(0.0));
        Some([
            Branch8 {
                direction: optics::roughen(reflect(surface.to_viewer, normal), own.base.roughness, random),
                weight: own.base.mirror * fresnel + trapped.keep(passing),
            },
            Branch8 {
                direction: optics::refract(surface.to_viewer, normal, cosines, ratio),
                weight: (!trapped).keep(passing),
            },
        ])
    }

    fn medium(&self) -> Option<Medium> {
        (self.opacity != Vec3::one()).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }
}

impl Rules<Translucent> for CourseRules {
    const IS_COURSE: bool = true;

    #[inline(always)]
    fn surplus(own: &Translucent8) -> f32x8 {
        own.base.surplus(splat(1.0))
    }

    fn shadow_tint(own: &Translucent) -> Vec3 {
        own.clarity()
    }
}
