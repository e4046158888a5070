//! A surface that ignores light.

use super::{Diffuse, Material};
use crate::math::Surface8;
use crate::simd::{Lanes, Vec2x8, Vec3x8, f32x8};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// Shows its colour whatever falls on it, as scans with their lighting baked in need. It is not sampled as a light.
    pub struct Unlit {
        /// Its radiance, from both sides.
        pub color: Paint = 1.0.into() => Paint::is_share,
    }
}

impl Material for Unlit {
    type Wide = Paint8;
    const READS_MAPPING: bool = false;
    const GLOWS: bool = true;

    fn wide(&self, textures: &mut Textures) -> Paint8 {
        self.color.wide(textures)
    }

    fn paint(paint: &mut Paint8, surface: &Surface8, textures: &Textures) {
        Diffuse::paint(paint, surface, textures);
    }

    /// It returns no light, but the albedo AOV and the denoiser want its colour.
    fn albedo(paint: &Paint8, _: &Surface8) -> Vec3x8 {
        paint.color
    }

    fn spread(_: &Paint8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        Lanes::ZERO
    }

    fn sample(_: &Paint8, _: &Surface8, _: Vec2x8) -> Vec3x8 {
        Lanes::ZERO
    }

    fn density(_: &Paint8, _: &Surface8, _: Vec3x8) -> f32x8 {
        Lanes::ZERO
    }

    fn unlit(paint: &Paint8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        paint.color
    }
}
