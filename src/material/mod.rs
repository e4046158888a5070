//! How surfaces answer light. One trait serves both integrators.

mod conductor;
mod dielectric;
mod diffuse;
mod finish;
mod fuzzy;
mod glass;
mod metal;
mod microfacet;
pub mod optics;
mod pbr;
mod phong;
mod translucent;

use std::f32::consts::FRAC_1_PI;

pub use conductor::Conductor;
pub use dielectric::Dielectric;
pub use diffuse::Diffuse;
pub use finish::{BumpMap, Cutout, NormalMap};
pub use fuzzy::FuzzyMetal;
pub use glass::Glass;
pub use metal::Metal;
pub use pbr::Pbr;
pub use phong::{Highlight, Phong};
pub use translucent::Translucent;

use crate::math::{Frame8, Surface8, Vec3, dot};
use crate::params::Element;
use crate::sampling::cosine_hemisphere;
use crate::simd::{Lanes, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

/// A material has a *spread* part, which lights can be sampled against, and up to two *branches*, which are single
/// directions such as a mirror's. Whitted tracing lights the spread part and follows both branches. Path tracing
/// lights it too, and then goes on by one of the three.
///
/// Only [`wide`](Self::wide), [`albedo`](Self::albedo) and [`spread`](Self::spread) are required.
pub trait Material: Element {
    /// Eight of these materials, field by field.
    type Wide: Lanes;

    /// Whether the spread part is a blurred reflection or refraction, which Whitted tracing should follow with a ray.
    /// Lanes that have one must then have no first branch.
    const GLOSSY: bool = false;

    /// Whether [`surplus`](Self::surplus) is ever above 1.
    const HAS_SURPLUS: bool = false;

    /// This material in all eight lanes.
    fn wide(&self, textures: &mut Textures) -> Self::Wide;

    /// Applies textures and vertex colours. Runs before all that follows, in scenes that have any.
    #[inline(always)]
    fn paint(materials: &mut Self::Wide, surface: &Surface8, textures: &Textures) {
        let _ = (materials, surface, textures);
    }

    /// Roughly the share of light that the spread part returns. It must be above 0 wherever that part is.
    fn albedo(materials: &Self::Wide, surface: &Surface8) -> Vec3x8;

    /// The radiance towards the viewer for a unit of light from `to_light`: the BSDF times the cosine.
    fn spread(materials: &Self::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8;

    /// The factor by which a convention makes the spread part brighter than physics allows, such as a missing division
    /// by π. Path tracing applies it only to lamps that rays cannot hit, so that bounces gain no energy.
    #[inline(always)]
    fn surplus(materials: &Self::Wide) -> f32x8 {
        let _ = materials;
        splat(1.0)
    }

    /// Picks a direction for the spread part; by default with a cosine density on the viewer's side. Zero is none.
    #[inline(always)]
    fn sample(materials: &Self::Wide, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let _ = materials;
        Frame8::around(surface.facing_normal()).to_world(cosine_hemisphere(random))
    }

    /// The density per solid angle with which [`sample`](Self::sample) picks `direction`.
    #[inline(always)]
    fn density(materials: &Self::Wide, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        let _ = materials;
        dot(surface.facing_normal(), direction).fast_max(splat(0.0)) * FRAC_1_PI
    }

    /// The radiance that needs no light to be sampled, given the scene's ambient light.
    #[inline(always)]
    fn unlit(materials: &Self::Wide, surface: &Surface8, ambient: Vec3x8) -> Vec3x8 {
        Self::albedo(materials, surface) * ambient
    }

    /// The reflected and the transmitted branch. Call `random` only if it is needed.
    #[inline(always)]
    fn branches(materials: &Self::Wide, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let _ = (materials, surface, random);
        None
    }

    /// What Whitted tracing follows, for materials that show it other reflections than they show a path.
    #[inline(always)]
    fn whitted_branches(
        materials: &Self::Wide,
        surface: &Surface8,
        random: impl Fn() -> Vec2x8,
    ) -> Option<[Branch8; 2]> {
        Self::branches(materials, surface, random)
    }

    /// What is left of the spread part for lights that [`whitted_branches`](Self::whitted_branches) can find too.
    #[inline(always)]
    fn unbranched(materials: &Self::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        Self::spread(materials, surface, to_light)
    }

    /// What fills objects of this material, if rays can enter them.
    fn medium(&self) -> Option<Medium> {
        None
    }

    /// The share of light that Whitted tracing lets straight through each surface into its shadow.
    fn shadow_passage(&self) -> Vec3 {
        Vec3::zero()
    }
}

crate::lanes! {
    /// Eight single directions for light to come from.
    pub struct Branch8 {
        /// Of length 1.
        pub direction: Vec3x8,
        /// The share of that light that goes on to the viewer. Lanes with none are not traced.
        pub weight: Vec3x8,
    }
}

/// The inside of a transparent object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Medium {
    /// Its refractive index, which objects within it see as [`Surface8::outer_ior`].
    pub ior: f32,
    /// Light fades by `exp(-absorption * distance)`.
    pub absorption: Vec3,
}
