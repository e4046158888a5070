//! What a few built-in materials do besides being BSDFs, to suit Whitted tracing or a course's conventions.

use super::{Branch8, Material};
use crate::math::{Surface8, Vec3};
use crate::simd::{Vec2x8, Vec3x8, f32x8, splat};

/// The defaults are what physics says.
pub(crate) trait Rules<M: Material>: 'static {
    /// Whether the material is one of the courses', whose smooth lobes may have a [`surplus`](Self::surplus).
    const IS_COURSE: bool = false;

    /// What fingerprints call the material.
    fn name() -> &'static str {
        std::any::type_name::<M>().rsplit("::").next().unwrap_or_default()
    }

    /// The factor by which a convention makes the smooth lobes brighter than physics allows, such as a missing division
    /// by π. Path tracing keeps it only for lights that rays cannot hit, so that bounces gain no energy.
    #[inline(always)]
    fn surplus(_materials: &M::Wide) -> f32x8 {
        splat(1.0)
    }

    /// The lobes that Whitted tracing follows with rays.
    #[inline(always)]
    fn followed(materials: &M::Wide, surface: &Surface8, random: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        M::branches(materials, surface, random)
    }

    /// What is left of the smooth lobes for lights that the [`followed`](Self::followed) ones can find too.
    #[inline(always)]
    fn unfollowed(materials: &M::Wide, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        M::spread(materials, surface, to_light)
    }

    /// The share of light that Whitted tracing lets straight through each surface into its shadow.
    fn shadow_tint(_material: &M) -> Vec3 {
        Vec3::zero()
    }
}

/// The rules of a material that is only its BSDF.
pub(crate) struct Physical;

impl<M: Material> Rules<M> for Physical {}
