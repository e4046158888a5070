//! The BSDF interface.

use super::lobes::{diffuse_pdf, sample_diffuse};
use crate::diagnostic::Result;
use crate::math::Surface8;
use crate::medium::Medium;
use crate::params::Element;
use crate::simd::{Lanes, Vec2x8, Vec3x8, f32x8};
use crate::texture::Textures;

/// A BSDF. Its smooth lobes, which lights are sampled against, are its *spread* part. Its delta lobes, which are single
/// directions such as a mirror's, are its *branches*.
///
/// For each packet of hits, [`paint`](Self::paint) and [`prepare`](Self::prepare) run once, and the other methods then
/// answer for that packet. Values are shares of energy: the renderer itself scales radiance between refractive indices.
///
/// Only [`wide`](Self::wide), [`albedo`](Self::albedo) and [`spread`](Self::spread) are required.
pub trait Material: Element {
    /// Eight of these materials, field by field.
    type Wide: Lanes;

    /// Whether the smooth lobes are a blurred reflection or refraction, which Whitted tracing should follow with a ray.
    /// Lanes that have one must then have no first branch.
    const GLOSSY: bool = false;

    /// Whether it reads a surface's `uv`, `tangents`, `local` or `color` other than through textures. Scenes in which
    /// nothing does are shaded without working them out.
    const READS_MAPPING: bool = true;

    /// Whether [`unlit`](Self::unlit) gives light even where there is no ambient light.
    const GLOWS: bool = false;

    /// This material in all eight lanes.
    fn wide(&self, textures: &mut Textures) -> Self::Wide;

    /// Finishes [`wide`](Self::wide)'s work, where that can fail.
    ///
    /// # Errors
    /// End the scene's update, with the entity's name in front of them.
    fn link(&self, wide: &mut Self::Wide, textures: &mut Textures) -> Result<()> {
        let _ = (wide, textures);
        Ok(())
    }

    /// Whether this one reads them, though the type's [`READS_MAPPING`](Self::READS_MAPPING) is false.
    fn reads_mapping(&self) -> bool {
        false
    }

    /// For a boundary that refracts by itself, and bounds no [`medium`](Self::medium): the index behind it over that in
    /// front of it. Its surfaces have an `outer_ior` of 1.
    fn relative_ior(&self) -> Option<f32> {
        None
    }

    /// What fills objects of this material, if rays can enter them.
    fn medium(&self) -> Option<Medium> {
        None
    }

    /// Whether its transmitted branch goes straight on, so that shadow rays can take it too.
    fn is_pane(&self) -> bool {
        false
    }

    /// Raise this when the same parameters come to look different, so that older checkpoints and shards are not added to.
    fn revision(&self) -> u32 {
        0
    }

    /// Applies textures and vertex colours, in scenes that have any.
    #[inline(always)]
    fn paint(materials: &mut Self::Wide, surface: &Surface8, textures: &Textures) {
        let _ = (materials, surface, textures);
    }

    /// Works out what the methods below share, such as lobe weights for this view. It writes only [`Prepared`] fields.
    #[inline(always)]
    fn prepare(materials: &mut Self::Wide, surface: &Surface8) {
        let _ = (materials, surface);
    }

    /// Roughly the share of light that the smooth lobes return. It must be above 0 wherever there are any.
    fn albedo(materials: &Self::Wide, surface: &Surface8) -> Vec3x8;

    /// The BSDF's value times the cosine: the radiance towards the viewer for a unit of irradiance from `to_light`.
    fn spread(materials: &Self::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8;

    /// Picks a direction for the smooth lobes; by default with a cosine pdf on the viewer's side. Zero is none.
    #[inline(always)]
    fn sample(materials: &Self::Wide, surface: &Surface8, random: Vec2x8) -> Vec3x8 {
        let _ = materials;
        sample_diffuse(surface.facing_normal(), random)
    }

    /// The pdf, per solid angle, with which [`sample`](Self::sample) picks `direction`.
    #[inline(always)]
    fn density(materials: &Self::Wide, surface: &Surface8, direction: Vec3x8) -> f32x8 {
        let _ = materials;
        diffuse_pdf(surface.facing_normal(), direction)
    }

    /// The value and the pdf at once, which is how path tracing asks, so that the two can share their work.
    #[inline(always)]
    fn evaluate(materials: &Self::Wide, surface: &Surface8, direction: Vec3x8) -> Evaluation8 {
        Evaluation8 {
            value: Self::spread(materials, surface, direction),
            pdf: Self::density(materials, surface, direction),
        }
    }

    /// The delta lobes: the reflected one, then the transmitted one. Call `random` only if it is needed.
    #[inline(always)]
    fn branches(materials: &Self::Wide, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let _ = (materials, surface, random);
        None
    }

    /// The radiance that needs no light to be sampled, given the scene's ambient light.
    #[inline(always)]
    fn unlit(materials: &Self::Wide, surface: &Surface8, ambient: Vec3x8) -> Vec3x8 {
        Self::albedo(materials, surface) * ambient
    }
}

/// Implements `spread` and `density` for a material that has its own `evaluate`.
macro_rules! parts_of_evaluate {
    () => {
        #[inline(always)]
        fn spread(own: &Self::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
            Self::evaluate(own, surface, to_light).value
        }
        #[inline(always)]
        fn density(own: &Self::Wide, surface: &Surface8, direction: Vec3x8) -> f32x8 {
            Self::evaluate(own, surface, direction).pdf
        }
    };
}
pub(super) use parts_of_evaluate;

crate::lanes! {
    /// The smooth lobes of eight BSDFs, in one direction each.
    pub struct Evaluation8 {
        /// The BSDF times the cosine.
        pub value: Vec3x8,
        /// The pdf of sampling that direction, per solid angle.
        pub pdf: f32x8,
    }
}

crate::lanes! {
    /// Eight delta lobes: single directions for light to come from.
    pub struct Branch8 {
        /// Of length 1.
        pub direction: Vec3x8,
        /// The share of that light that goes on to the viewer. Lanes with none are not traced.
        pub weight: Vec3x8,
    }
}

/// A field of a material's wide form that [`Material::prepare`] fills in. Tables neither store nor gather it.
#[derive(Clone, Copy, Debug)]
pub struct Prepared<T>(pub T);

impl<T: Lanes> Lanes for Prepared<T> {
    const ZERO: Self = Self(T::ZERO);

    #[inline(always)]
    fn zip(&mut self, _: &Self, _: &mut impl FnMut(&mut f32x8, f32x8)) {}
}
