//! glTF's metallic-roughness material.

use std::f32::consts::FRAC_1_PI;

use super::bsdf::parts_of_evaluate;
use super::energy::{dielectric_albedos, mirror_albedo};
use super::ggx::{CLEAR, Ggx8, fresnel};
use super::{Branch8, Evaluation8, Material, Medium, Prepared, Rules, optics};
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
        /// Makes up for light that bounces between facets. Without it, rough surfaces darken.
        pub multiple_scattering: bool = true,
    }
}

crate::lanes! {
    /// Eight [`Pbr`] materials.
    pub struct Pbr8 {
        color: Paint8,
        metallic: Paint8,
        roughness: Paint8,
        transmission: Paint8,
        ior: f32x8,
        solid: Mask8,
        compensated: Mask8,
        layers: Prepared<Layers8>,
    }
}

crate::lanes! {
    /// What evaluating and sampling both start from.
    struct Layers8 {
        ggx: Ggx8,
        /// The near refractive index over the far one.
        ratio: f32x8,
        /// The shares of the base that are metal and clear.
        metal: f32x8,
        clear: f32x8,
        /// What multiple scattering adds to a white metal's lobe.
        metal_gain: f32x8,
        /// The factors on the coat's lobe, the diffuse one, the blurred transmission and the straight one.
        coat: f32x8,
        matte: f32x8,
        frosted: f32x8,
        straight: f32x8,
        /// The chances of sampling the first three of those.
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
        let (diffuse, clear) = ((one - metal) * (one - clear), (one - metal) * clear);
        let is_sharp = !self.solid & self.roughness.color.y.le(CLEAR);
        let frosted = (!is_sharp).keep(clear);

        let (compensated, sharp_coat) = (self.compensated & surface.live, fresnel(ggx.view, ratio));
        let (mut coat_albedo, mut clear_gain, mut metal_gain) = (sharp_coat, one, splat(0.0));
        if (compensated & metal.lt(1.0)).any() {
            let [reflected, returned] = dielectric_albedos(&ggx, ratio, compensated & metal.lt(1.0));
            // The table is too coarse for the sharp edge of total reflection.
            let trust = ratio.gt(1.0).select((ggx.roughness * ggx.roughness * 10.0).fast_min(one), one);
            coat_albedo = compensated.select((reflected - sharp_coat).mul_add(trust, sharp_coat), sharp_coat);
            clear_gain = self.solid.select(one / returned, one);
        }
        if (compensated & (metal.gt(0.0) | frosted.gt(0.0) & !self.solid)).any() {
            metal_gain = compensated.keep(one / mirror_albedo(&ggx) - 1.0);
            clear_gain += (!self.solid & !is_sharp).keep(metal_gain);
        }

        let (coat, base) = (clamp(sharp_coat, 0.1, 0.9), luminance(self.color.color) + 0.01);
        let weights =
            [metal * base + (one - metal) * coat, diffuse * base * (one - coat), frosted * base * (one - coat)];
        let scale = one / (weights[0] + weights[1] + weights[2]);
        Layers8 {
            ggx,
            ratio,
            metal,
            clear,
            metal_gain,
            coat: clear.mul_add(clear_gain, diffuse),
            // The base gets what the coat lets in from the viewer's side, so that the two add up to 1.
            matte: diffuse * (one - coat_albedo),
            frosted: frosted * clear_gain,
            straight: is_sharp.keep(clear * (one - coat_albedo)),
            chances: [weights[0] * scale, weights[1] * scale, weights[2] * scale],
        }
    }

    /// The share of the reflection that Whitted tracing shows as a mirror image.
    #[inline(always)]
    fn polish(&self) -> f32x8 {
        clamp(splat(1.0) - self.roughness.color.y * 2.0, 0.0, 1.0)
    }

    /// The smooth lobes, with only the shares `kept` of the reflection and the transmission in their value.
    #[inline(always)]
    fn lobes(&self, direction: Vec3x8, kept: [f32x8; 2]) -> Evaluation8 {
        let (own @ Layers8 { ggx, ratio, chances, .. }, one) = (&self.layers.0, splat(1.0));
        let (light, (cosine, mirrored)) = (dot(ggx.normal, direction), ggx.reflection(direction));
        let (g1, matte) = (ggx.g1(light), light.fast_max(splat(0.0)) * FRAC_1_PI);
        let (mut base, mut pdf) = (own.matte * matte, chances[0].mul_add(mirrored, chances[1] * matte));
        if own.frosted.gt(0.0).any() {
            let (cosine, through) = ggx.transmission(direction, *ratio, !self.solid);
            base += own.frosted * (one - fresnel(cosine.abs(), *ratio)) * g1 * through * kept[1];
            pdf += chances[2] * through;
        }
        let (coat, reflection) = (own.coat * fresnel(cosine.abs(), *ratio), g1 * mirrored * kept[0]);
        let value = map3(
            self.color.color,
            #[inline(always)]
            |color| {
                let metal = own.metal * own.metal_gain.mul_add(color, one);
                metal.mul_add(optics::schlick(color, cosine), coat).mul_add(reflection, color * base)
            },
        );
        Evaluation8 { value, pdf }
    }
}

impl Material for Pbr {
    type Wide = Pbr8;
    const READS_MAPPING: bool = false;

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
            compensated: Mask8::splat(self.multiple_scattering),
            layers: Prepared::ZERO,
        }
    }

    fn medium(&self) -> Option<Medium> {
        (self.solid && self.transmission.color.x > 0.0).then_some(Medium { ior: self.ior, absorption: self.absorption })
    }

    fn is_pane(&self) -> bool {
        !self.solid && self.transmission.color.x > 0.0
    }

    fn revision(&self) -> u32 {
        1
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
        let base = (splat(0.96) - pbr.layers.0.straight).fast_max(splat(0.0));
        map3(pbr.color.color, |channel| channel * base + 0.04)
    }

    #[inline(always)]
    fn evaluate(pbr: &Pbr8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        pbr.lobes(direction, [splat(1.0); 2])
    }

    parts_of_evaluate!();

    #[inline]
    fn sample(pbr: &Pbr8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let Layers8 { ref ggx, ratio, chances: [coat, diffuse, clear], .. } = pbr.layers.0;
        let (mirrors, passes) = (random.x.lt(coat), random.x.ge(coat + diffuse) & clear.gt(0.0));
        let (start, width) =
            mirrors.select((splat(0.0), coat), passes.select((coat + diffuse, clear), (coat, diffuse)));
        let random = Vec2x8::new(clamp((random.x - start) / width, 0.0, 1.0 - f32::EPSILON), random.y);
        let glossy = ggx.scatter(ggx.sample(random), passes, ratio, !pbr.solid);
        (mirrors | passes).select(glossy, Frame8::around(ggx.normal).to_world(cosine_hemisphere(random)))
    }

    #[inline]
    fn branches(pbr: &Pbr8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let straight = pbr.layers.0.straight;
        let through = || Branch8 { direction: -surface.to_viewer, weight: pbr.color.color * straight };
        straight.gt(0.0).any().then(|| [Branch8::ZERO, through()])
    }
}

/// Whitted tracing shows `pbr` without noise, by following its lobes as if they were sharp.
pub(crate) struct AsIfPolished;

impl Rules<Pbr> for AsIfPolished {
    /// The mirror image and the view through. The first fades out as the surface gets rough.
    fn followed(pbr: &Pbr8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        let Layers8 { ref ggx, ratio, metal, clear, .. } = pbr.layers.0;
        let (one, coat) = (splat(1.0), fresnel(ggx.view, ratio));
        let mirror = map3(pbr.color.color, |color| metal * optics::schlick(color, ggx.view) + (one - metal) * coat);
        Some([
            Branch8 { direction: reflect(ggx.to_viewer, ggx.normal), weight: mirror * pbr.polish() },
            Branch8 {
                direction: ggx.sharp_transmission(ratio, !pbr.solid),
                weight: pbr.color.color * (clear * (one - coat)),
            },
        ])
    }

    fn unfollowed(pbr: &Pbr8, surface: &Surface8, to_light: Vec3x8) -> Vec3x8 {
        let followed = (!surface.last_bounce).keep(splat(1.0));
        pbr.lobes(to_light, [splat(1.0) - pbr.polish() * followed, splat(1.0) - followed]).value
    }
}
