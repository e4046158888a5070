//! glTF's metallic-roughness material.

use std::f32::consts::FRAC_1_PI;

use super::ggx::{Ggx8, fresnel};
use super::{Branch8, Material, Medium, Prepared, Rules, optics};
use crate::math::{Frame8, Surface8, Vec3, dot, luminance, map3, reflect};
use crate::params::rule::{fraction, not_negative, positive};
use crate::sampling::cosine_hemisphere;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint, Paint8, Purpose, Textures};

crate::element! {
    /// The metallic-roughness material of glTF: a GGX coat over a diffuse or clear base, blended with metal.
    pub struct Pbr {
        /// The colour of the base, or of the metal.
        pub color: Paint = 0.8.into() => Paint::is_share,
        /// From 0 to 1. A texture's blue channel is used.
        pub metallic: Paint = 0.0.into() => fraction,
        /// From 0, polished, to 1. A texture's green channel is used.
        pub roughness: Paint = 0.5.into() => fraction,
        /// The share of the base that is clear and not diffuse. A texture's red channel is used.
        pub transmission: Paint = 0.0.into() => fraction,
        /// The refractive index, which sets how much the coat reflects.
        pub ior: f32 = 1.5 => positive,
        /// Whether the object is a solid that bends light, and not a thin sheet.
        pub solid: bool = false,
        /// Light inside a solid fades by exp(-absorption × distance).
        pub absorption: Vec3 = Vec3::zero() => not_negative,
    }
}

crate::lanes! {
    /// Eight [`Pbr`] materials.
    pub struct Pbr8 { color: Paint8, metallic: Paint8, roughness: Paint8, transmission: Paint8, ior: f32x8, solid: Mask8, layers: Prepared<Layers8> }
}

crate::lanes! {
/// What evaluating and sampling both start from.
struct Layers8 {
    ggx: Ggx8,
    /// The near refractive index over the far one.
    ratio: f32x8,
    /// The shares of the base that are metal, diffuse and clear.
    shares: [f32x8; 3],
    /// The chances of sampling the coat, the diffuse base and the clear base.
    chances: [f32x8; 3],
}
}

impl Pbr8 {
    #[inline(always)]
    fn layers(&self, surface: &Surface8) -> Layers8 {
        let (ggx, one) = (Ggx8::new(surface, self.roughness.color.y), splat(1.0));
        let inwards = self.solid.select(surface.outer_ior, one) / self.ior;
        // Between equal indices no facet can be told from a refracted direction.
        let inwards = (inwards - 1.0).abs().gt(1e-3).select(inwards, splat(0.999));
        let ratio = (self.solid & !surface.outside()).select(one / inwards, inwards);
        let (metal, clear) = (clamp(self.metallic.color.z, 0.0, 1.0), clamp(self.transmission.color.x, 0.0, 1.0));
        let shares = [metal, (one - metal) * (one - clear), (one - metal) * clear];
        let (coat, base) = (clamp(fresnel(ggx.view, ratio), 0.1, 0.9), luminance(self.color.color) + 0.01);
        let weights =
            [metal * base + (one - metal) * coat, shares[1] * base * (one - coat), shares[2] * base * (one - coat)];
        let total = weights[0] + weights[1] + weights[2];
        Layers8 { ggx, ratio, shares, chances: weights.map(|weight| weight / total) }
    }

    /// The share of the reflection that Whitted tracing shows as a mirror image.
    #[inline(always)]
    fn polish(&self) -> f32x8 {
        clamp(splat(1.0) - self.roughness.color.y * 2.0, 0.0, 1.0)
    }

    /// The spread part, with only the shares `kept` of its reflection and its transmission.
    #[inline(always)]
    fn lobes(&self, to_light: Vec3x8, kept: Option<[f32x8; 2]>) -> Vec3x8 {
        let layers = self.layers.0;
        let (Layers8 { ggx, ratio, shares: [metal, diffuse, clear], .. }, one) = (&layers, splat(1.0));
        let (light, (cosine, mirrored)) = (dot(ggx.normal, to_light), ggx.reflection(to_light));
        let (g1, (through_cosine, through)) = (ggx.g1(light), self.passage(&layers, to_light));
        let (mirrored, through) = kept.map_or((mirrored, through), |kept| (mirrored * kept[0], through * kept[1]));
        let coat = (one - *metal) * fresnel(cosine.abs(), *ratio);
        // The base gets what the coat lets in from the viewer's side, so that the two never add up to more than 1.
        let matte = *diffuse * (one - fresnel(ggx.view, *ratio)) * light.fast_max(splat(0.0)) * FRAC_1_PI;
        let base = (*clear * (one - fresnel(through_cosine.abs(), *ratio)) * g1).mul_add(through, matte);
        map3(
            self.color.color,
            #[inline(always)]
            |color| (metal.mul_add(optics::schlick(color, cosine), coat) * g1).mul_add(mirrored, color * base),
        )
    }

    /// The cosine on the facet that lets light through to `direction`, and the density of sampling that.
    #[inline(always)]
    fn passage(&self, layers: &Layers8, direction: Vec3x8) -> (f32x8, f32x8) {
        if layers.shares[2].gt(0.0).none() {
            return (splat(1.0), splat(0.0));
        }
        // A thin sheet scatters as a reflection does, but on its far side.
        let flipped = -reflect(direction, layers.ggx.normal);
        self.solid.select(layers.ggx.refraction(direction, layers.ratio), layers.ggx.reflection(flipped))
    }
}

impl Material for Pbr {
    type Wide = Pbr8;

    fn wide(&self, textures: &mut Textures) -> Pbr8 {
        let [metallic, roughness, transmission] = [&self.metallic, &self.roughness, &self.transmission]
            .map(|paint| paint.wide_for(Purpose::Numbers, textures));
        Pbr8 {
            color: self.color.wide(textures),
            metallic,
            roughness,
            transmission,
            ior: splat(self.ior),
            solid: Mask8::splat(self.medium().is_some()),
            layers: Prepared::ZERO,
        }
    }

    fn paint(pbr: &mut Pbr8, surface: &Surface8, textures: &Textures) {
        super::Diffuse::paint(&mut pbr.color, surface, textures);
        pbr.metallic.apply_with(&mut pbr.roughness, surface, textures);
        pbr.transmission.apply(surface, textures);
    }

    #[inline]
    fn prepare(pbr: &mut Pbr8, surface: &Surface8) {
        pbr.layers.0 = pbr.layers(surface);
    }

    fn albedo(pbr: &Pbr8, _: &Surface8) -> Vec3x8 {
        map3(pbr.color.color, |channel| channel * 0.96 + 0.04)
    }

    #[inline]
    fn spread(pbr: &Pbr8, _: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        pbr.lobes(to_light, None)
    }

    #[inline]
    fn sample(pbr: &Pbr8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let Layers8 { ggx, ratio, chances: [coat, diffuse, clear], .. } = pbr.layers.0;
        let (mirrors, passes) = (random.x.lt(coat), random.x.ge(coat + diffuse) & clear.gt(0.0));
        let (start, width) =
            mirrors.select((splat(0.0), coat), passes.select((coat + diffuse, clear), (coat, diffuse)));
        let random = Vec2x8::new(clamp((random.x - start) / width, 0.0, 1.0 - f32::EPSILON), random.y);
        let glossy = ggx.bounce(ggx.sample(random), passes & pbr.solid, ratio);
        let glossy = (passes & !pbr.solid).select(-reflect(glossy, ggx.normal), glossy);
        (mirrors | passes).select(glossy, Frame8::around(ggx.normal).to_world(cosine_hemisphere(random)))
    }

    #[inline]
    fn density(pbr: &Pbr8, _: &Surface8, direction: Vec3x8) -> f32x8 {
        let layers = pbr.layers.0;
        let ([coat, diffuse, clear], ggx) = (layers.chances, &layers.ggx);
        let matte = dot(ggx.normal, direction).fast_max(splat(0.0)) * FRAC_1_PI;
        coat * ggx.reflection(direction).1 + diffuse * matte + clear * pbr.passage(&layers, direction).1
    }

    fn medium(&self) -> Option<Medium> {
        (self.solid && self.transmission.color.x > 0.0).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }
}

/// Whitted tracing shows `pbr` without noise, by following its lobes as if they were sharp.
pub(crate) struct AsIfPolished;

impl Rules<Pbr> for AsIfPolished {
    /// The mirror image and the view through, as if polished, fading out as the surface gets rough.
    fn followed(pbr: &Pbr8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let Layers8 { ggx, ratio, shares: [metal, _, clear], .. } = pbr.layers.0;
        let (one, coat) = (splat(1.0), fresnel(ggx.view, ratio));
        let mirror = map3(pbr.color.color, |color| metal * optics::schlick(color, ggx.view) + (one - metal) * coat);
        let onwards = pbr.solid.select(ggx.bounce(ggx.normal, Mask8::ALL, ratio), -ggx.to_viewer);
        Some([
            Branch8 { direction: reflect(ggx.to_viewer, ggx.normal), weight: mirror * pbr.polish() },
            Branch8 { direction: onwards, weight: pbr.color.color * (clear * (one - coat)) },
        ])
    }

    fn unfollowed(pbr: &Pbr8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let followed = (!surface.last_bounce).keep(splat(1.0));
        pbr.lobes(to_light, Some([splat(1.0) - pbr.polish() * followed, splat(1.0) - followed]))
    }
}
