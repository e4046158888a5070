//! The blurred mirror of "Ray Tracing in One Weekend".

use std::f32::consts::PI;

use super::{Branch8, Material};
use crate::math::{Frame8, Surface8, dot, length, pow, reflect};
use crate::params::rule::fraction;
use crate::sampling::uniform_disc;
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

/// Less fuzz than this is none.
const SHARP: f32 = 0.005;

crate::element! {
    /// A mirror whose reflection is blurred over a cone. What would go into the surface is lost.
    pub struct FuzzyMetal {
        /// What it reflects.
        pub color: Paint = 0.9.into() => fraction,
        /// The sine of the cone's half angle. Rays spread as if aimed at a random point of a ball of this radius.
        pub fuzz: f32 = 0.0 => fraction,
    }
}

crate::lanes! {
    /// Eight [`FuzzyMetal`] materials.
    pub struct FuzzyMetal8 { color: Paint8, fuzz: f32x8 }
}

impl Material for FuzzyMetal {
    type Wide = FuzzyMetal8;
    const READS_MAPPING: bool = false;
    const GLOSSY: bool = true;

    fn wide(&self, textures: &mut Textures) -> FuzzyMetal8 {
        FuzzyMetal8 { color: self.color.wide(textures), fuzz: splat(self.fuzz) }
    }

    fn paint(metal: &mut FuzzyMetal8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut metal.color, surface, textures);
    }

    fn albedo(metal: &FuzzyMetal8, _: &Surface8) -> Vec3x8 {
        metal.fuzz.ge(SHARP).keep(metal.color.color)
    }

    #[inline(always)]
    fn spread(metal: &FuzzyMetal8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        (metal.fuzz.ge(SHARP) & dot(surface.facing_normal(), to_light).gt(0.0))
            .keep(metal.color.color * Self::density(metal, surface, to_light))
    }

    /// Seen along the mirror direction, a ball's points are as dense as it is thick.
    #[inline(always)]
    fn sample(metal: &FuzzyMetal8, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let spot =
            uniform_disc(Vec2x8::new(splat(1.0) - pow(splat(1.0) - random.x, splat(2.0 / 3.0)), random.y)) * metal.fuzz;
        let along = (splat(1.0) - spot.mag_sq()).fast_max(splat(0.0)).sqrt();
        Frame8::around(reflect(surface.to_viewer, surface.normal)).to_world(Vec3x8::new(spot.x, spot.y, along))
    }

    #[inline(always)]
    fn density(metal: &FuzzyMetal8, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        let (mirror, fuzz) = (reflect(surface.to_viewer, surface.normal), metal.fuzz.fast_max(splat(SHARP)));
        let (cosine, out) = (dot(mirror, direction), length(mirror.cross(direction)) / fuzz);
        (cosine.gt(0.0) & out.lt(1.0)).keep((splat(1.0) - out * out).sqrt() * cosine * (1.5 / PI) / (fuzz * fuzz))
    }

    fn branches(metal: &FuzzyMetal8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let (sharp, direction) = (metal.fuzz.lt(SHARP), reflect(surface.to_viewer, surface.normal));
        sharp.any().then(|| [Branch8 { direction, weight: sharp.keep(metal.color.color) }, Branch8::ZERO])
    }
}
