//! The Lambertian surface.

use super::Material;
use super::lobes::diffuse_pdf;
use crate::math::Surface8;
use crate::simd::Vec3x8;
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// A matte surface that looks the same from every direction, on both sides.
    pub struct Diffuse {
        /// The share of light that it returns.
        pub color: Paint = 0.7.into() => Paint::is_share,
    }
}

impl Diffuse {
    /// With a colour, a grey level or a [`Paint`].
    pub fn new(color: impl Into<Paint>) -> Self {
        Self { color: color.into() }
    }
}

impl Material for Diffuse {
    type Wide = Paint8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Paint8 {
        self.color.wide(textures)
    }

    #[inline(always)]
    fn paint(paint: &mut Paint8, surface: &Surface8, textures: &Textures) {
        paint.apply(surface, textures);
        paint.color *= surface.color;
    }

    #[inline(always)]
    fn albedo(paint: &Paint8, _: &Surface8) -> Vec3x8 {
        paint.color
    }

    #[inline(always)]
    fn spread(paint: &Paint8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        paint.color * diffuse_pdf(surface.facing_normal(), to_light)
    }
}
