//! Whitted tracing shows `pbr` without noise, by following its lobes as if they were sharp.

use super::base::{Bare, Base8, Finish, Lobes8};
use super::layered::Pbr8;
use super::{Pbr, PlainPbr};
use crate::material::ggx::fresnel;
use crate::material::{Branch8, Rules};
use crate::math::{Surface8, reflect};
use crate::simd::{Compare, Vec2x8, Vec3x8, clamp, f32x8, splat};

pub(crate) struct AsIfPolished;

/// The share of a reflection that shows as a mirror image.
#[inline(always)]
fn polish(roughness: f32x8) -> f32x8 {
    clamp(splat(1.0) - roughness * 2.0, 0.0, 1.0)
}

/// The mirror image and the view through.
#[inline(always)]
fn sharp_lobes(base: &Base8, finish: &impl Finish) -> [Branch8; 2] {
    let (Lobes8 { ggx, ratio, metal, clear, .. }, one) = (&base.lobes.0, splat(1.0));
    let [as_metal, as_coat] = base.reflectances(ggx.view, finish);
    let mirror = as_metal * *metal + as_coat * (one - *metal);
    [
        Branch8 { direction: reflect(ggx.to_viewer, ggx.normal), weight: mirror * polish(base.roughness.color.y) },
        Branch8 {
            direction: ggx.sharp_transmission(*ratio, !base.solid),
            weight: base.color.color * (*clear * (one - finish.withheld(fresnel(ggx.view, *ratio)))),
        },
    ]
}

/// What is left of a lobe, when this share of it is followed wherever there are bounces left.
#[inline(always)]
fn left(followed: f32x8, surface: &Surface8) -> f32x8 {
    splat(1.0) - (!surface.last_bounce).keep(followed)
}

impl Rules<PlainPbr> for AsIfPolished {
    fn name() -> &'static str {
        "Pbr"
    }

    fn followed(base: &Base8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        Some(sharp_lobes(base, &Bare))
    }

    fn unfollowed(base: &Base8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let kept = [polish(base.roughness.color.y), splat(1.0)].map(|followed| left(followed, surface));
        base.evaluate(to_light, kept, &Bare).value
    }
}

impl Rules<Pbr> for AsIfPolished {
    /// The clear coat shares the base's mirror ray.
    fn followed(pbr: &Pbr8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let (stack, coat) = (&pbr.stack.0, &pbr.coat.ggx.0);
        let mut lobes = sharp_lobes(&pbr.base, &stack.finish);
        lobes.iter_mut().for_each(|lobe| lobe.weight *= stack.past[1]);
        let varnish = stack.chances[0].gt(0.0).keep(pbr.coat.reflectance(coat.view) * polish(coat.roughness));
        lobes[0].weight += Vec3x8::broadcast(varnish);
        Some(lobes)
    }

    fn unfollowed(pbr: &Pbr8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let followed = [polish(pbr.base.roughness.color.y), splat(1.0), polish(pbr.coat.ggx.0.roughness)];
        pbr.lobes(to_light, followed.map(|followed| left(followed, surface))).value
    }
}
