//! A matte sheet that lets light through.

use super::bsdf::parts_of_evaluate;
use super::lobes::{decide, diffuse_pdf, sample_diffuse};
use super::{Diffuse, Evaluation8, Material};
use crate::math::{Surface8, luminance, mix};
use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// Scatters light evenly to both sides, each in a colour of its own, as leaves and lampshades do.
    pub struct DiffuseSheet {
        /// The share of light that it returns.
        pub reflectance: Paint = 0.25.into() => Paint::is_share,
        /// The share that it lets through.
        pub transmittance: Paint = 0.25.into() => Paint::is_share,
    }
}

#[inline(always)]
fn chance_of_passing([front, back]: &[Paint8; 2]) -> f32x8 {
    luminance(back.color) / luminance(front.color + back.color).fast_max(splat(1e-20))
}

impl Material for DiffuseSheet {
    type Wide = [Paint8; 2];
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> [Paint8; 2] {
        [self.reflectance.wide(textures), self.transmittance.wide(textures)]
    }

    fn paint(sides: &mut [Paint8; 2], surface: &Surface8, textures: &Textures) {
        sides.iter_mut().for_each(|side| Diffuse::paint(side, surface, textures));
    }

    fn albedo([front, back]: &[Paint8; 2], _: &Surface8) -> Vec3x8 {
        front.color + back.color
    }

    #[inline(always)]
    fn evaluate(sides: &[Paint8; 2], surface: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let normal = surface.facing_normal();
        let (front, back) = (diffuse_pdf(normal, direction), diffuse_pdf(-normal, direction));
        Evaluation8 {
            value: sides[0].color * front + sides[1].color * back,
            pdf: mix(front, back, chance_of_passing(sides)),
        }
    }

    parts_of_evaluate!();

    fn sample(sides: &[Paint8; 2], surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let ((passes, random), normal) = (decide(random, chance_of_passing(sides)), surface.facing_normal());
        sample_diffuse(passes.select(-normal, normal), random)
    }
}
