//! A `pbr` without layers, which flattening gives a table and code of its own.

use super::Pbr;
use super::base::{Bare, Base8};
use crate::material::bsdf::parts_of_evaluate;
use crate::material::ggx::Ggx8;
use crate::material::{Branch8, Evaluation8, Material, Medium};
use crate::math::Surface8;
use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

crate::element! {
    /// Only the base of a [`Pbr`].
    pub(crate) struct PlainPbr {
        /// Its layers are not read.
        pub pbr: Pbr = Pbr::default(),
    }
}

impl Material for PlainPbr {
    type Wide = Base8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Base8 {
        Base8::new(&self.pbr, textures)
    }

    fn medium(&self) -> Option<Medium> {
        self.pbr.medium()
    }

    fn is_pane(&self) -> bool {
        self.pbr.is_pane()
    }

    fn revision(&self) -> u32 {
        self.pbr.revision()
    }

    fn paint(base: &mut Base8, surface: &Surface8, textures: &Textures) {
        base.paint(surface, textures);
    }

    #[inline]
    fn prepare(base: &mut Base8, surface: &Surface8) {
        base.prepare(Ggx8::new(surface, base.roughness.color.y), surface, &Bare);
    }

    fn albedo(base: &Base8, _: &Surface8) -> Vec3x8 {
        base.albedo()
    }

    #[inline(always)]
    fn evaluate(base: &Base8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        base.evaluate(direction, [splat(1.0); 2], &Bare)
    }

    parts_of_evaluate!();

    #[inline]
    fn sample(base: &Base8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        base.sample(random, &Bare)
    }

    #[inline]
    fn branches(base: &Base8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        base.branches(surface, splat(1.0))
    }
}
