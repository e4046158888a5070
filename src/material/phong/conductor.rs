//! A Phong surface over polished metal.

use super::base::{CourseRules, Phong, Phong8, spread_like_base};
use crate::material::{Branch8, Material, Rules, optics};
use crate::math::{Surface8, Vec3, dot};
use crate::params::rule::not_negative;
use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

crate::element! {
    /// A `phong` surface whose mirror image is scaled by a conductor's Fresnel term. For physical metal, use `metal`.
    pub struct Conductor {
        /// The local terms, and the mirror's tint and roughness.
        pub base: Phong = Phong { mirror: Vec3::one(), ..Phong::default() },
        /// The refractive index.
        pub ior: f32 = 0.37 => not_negative,
        /// The extinction coefficient, which is the index's imaginary part.
        pub extinction: f32 = 2.82 => not_negative,
    }
}

crate::lanes! {
    /// Eight [`Conductor`] materials.
    pub struct Conductor8 { base: Phong8, ior: f32x8, extinction: f32x8 }
}

impl Material for Conductor {
    type Wide = Conductor8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Conductor8 {
        Conductor8 { base: self.base.wide(textures), ior: splat(self.ior), extinction: splat(self.extinction) }
    }

    spread_like_base!(|surface: &Surface8| surface.live);

    #[inline(always)]
    fn branches(metal: &Conductor8, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let mut branches = Phong::branches(&metal.base, surface, random)?;
        branches[0].weight *=
            optics::conductor(dot(surface.normal, surface.to_viewer).abs(), metal.ior, metal.extinction);
        Some(branches)
    }
}

impl Rules<Conductor> for CourseRules {
    const IS_COURSE: bool = true;

    #[inline(always)]
    fn surplus(own: &Conductor8) -> f32x8 {
        own.base.surplus(splat(1.0))
    }
}
