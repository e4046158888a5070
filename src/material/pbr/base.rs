//! A GGX coat over a diffuse or clear base, blended with metal.

use std::f32::consts::FRAC_1_PI;

use super::Pbr;
use crate::material::energy::{dielectric_albedos, mirror_albedo};
use crate::material::ggx::{CLEAR, Facets, Ggx8, fresnel};
use crate::material::lobes::stretched;
use crate::material::{Branch8, Diffuse, Evaluation8, Material, Prepared, optics};
use crate::math::{Frame8, Surface8, dot, luminance, map3};
use crate::sampling::cosine_hemisphere;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, inlined, splat};
use crate::texture::{Paint8, Purpose, Textures};

crate::lanes! {
    /// Eight bases.
    pub struct Base8 {
        pub(super) color: Paint8,
        metallic: Paint8,
        pub(super) roughness: Paint8,
        transmission: Paint8,
        pub(super) ior: f32x8,
        pub(super) solid: Mask8,
        compensated: Mask8,
        pub(super) lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    /// What evaluating and sampling both start from.
    pub(super) struct Lobes8 {
        pub ggx: Ggx8,
        /// The near refractive index over the far one.
        pub ratio: f32x8,
        /// The shares of the base that are metal and clear.
        pub metal: f32x8,
        pub clear: f32x8,
        /// What multiple scattering adds to a white metal's lobe.
        metal_gain: f32x8,
        /// The factors on the coat's lobe, the diffuse one, the blurred transmission and the straight one.
        coat: f32x8,
        pub matte: f32x8,
        frosted: f32x8,
        straight: f32x8,
        /// The chances of sampling the first three of those.
        pub chances: [f32x8; 3],
    }
}

/// What layers change in the base itself. The defaults change nothing, and compile to nothing.
pub(super) trait Finish {
    fn facets<'a>(&'a self, round: &'a Ggx8) -> &'a impl Facets {
        round
    }

    /// What the coat reflects where a bare one would reflect `share`.
    #[inline(always)]
    fn dielectric(&self, share: f32x8) -> Vec3x8 {
        Vec3x8::broadcast(share)
    }

    /// The most of that in any colour, which is kept from all colours of what lies beneath.
    #[inline(always)]
    fn withheld(&self, share: f32x8) -> f32x8 {
        share
    }

    /// Likewise for metal.
    #[inline(always)]
    fn metal(&self, share: Vec3x8) -> Vec3x8 {
        share
    }

    #[inline(always)]
    fn prism(&self) -> Option<&Prism8> {
        None
    }
}

pub(super) struct Bare;

impl Finish for Bare {}

crate::lanes! {
    /// Dispersion: each colour has a refracted lobe of its own, and one of the three is sampled.
    pub(super) struct Prism8 {
        pub lanes: Mask8,
        pub ratios: [f32x8; 3],
        pub chances: [f32x8; 3],
    }
}

impl Base8 {
    pub(super) fn new(pbr: &Pbr, textures: &mut Textures) -> Self {
        let [metallic, roughness, transmission] =
            [&pbr.metallic, &pbr.roughness, &pbr.transmission].map(|paint| paint.wide_for(Purpose::Numbers, textures));
        Self {
            color: pbr.color.wide(textures),
            metallic,
            roughness,
            transmission,
            ior: splat(pbr.ior),
            solid: Mask8::splat(pbr.filling().is_some()),
            compensated: Mask8::splat(pbr.multiple_scattering),
            lobes: Prepared::ZERO,
        }
    }

    pub(super) fn paint(&mut self, surface: &Surface8, textures: &Textures) {
        Diffuse::paint(&mut self.color, surface, textures);
        self.metallic.apply_with(&mut self.roughness, surface, textures);
        self.transmission.apply(surface, textures);
    }

    /// The near index over the far one, if the base has the index `ior`.
    #[inline(always)]
    pub(super) fn ratio(&self, ior: f32x8, surface: &Surface8) -> f32x8 {
        let inwards = self.solid.select(surface.outer_ior, splat(1.0)) / ior;
        // Between equal indices no facet can be told from a refracted direction.
        let inwards = (inwards - 1.0).abs().gt(1e-3).select(inwards, splat(0.999));
        (self.solid & !surface.outside()).select(splat(1.0) / inwards, inwards)
    }

    #[inline(always)]
    pub(super) fn prepare(&mut self, ggx: Ggx8, surface: &Surface8, finish: &impl Finish) {
        let (ratio, one) = (self.ratio(self.ior, surface), splat(1.0));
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

        let (coat, base) = (clamp(finish.withheld(sharp_coat), 0.1, 0.9), luminance(self.color.color) + 0.01);
        let weights =
            [metal * base + (one - metal) * coat, diffuse * base * (one - coat), frosted * base * (one - coat)];
        let (scale, let_in) = (one / (weights[0] + weights[1] + weights[2]), one - finish.withheld(coat_albedo));
        self.lobes.0 = Lobes8 {
            ggx,
            ratio,
            metal,
            clear,
            metal_gain,
            coat: clear.mul_add(clear_gain, diffuse),
            // The base gets what the coat lets in from the viewer's side, so that the two add up to 1.
            matte: diffuse * let_in,
            frosted: frosted * clear_gain,
            straight: is_sharp.keep(clear * let_in),
            chances: [weights[0] * scale, weights[1] * scale, weights[2] * scale],
        };
    }

    #[inline(always)]
    pub(super) fn albedo(&self) -> Vec3x8 {
        let base = (splat(0.96) - self.lobes.0.straight).fast_max(splat(0.0));
        map3(self.color.color, |channel| channel * base + 0.04)
    }

    /// What a facet reflects of light at `cosine` to it: as metal, and as the coat.
    #[inline(always)]
    pub(super) fn reflectances(&self, cosine: f32x8, finish: &impl Finish) -> [Vec3x8; 2] {
        let metal = map3(
            self.color.color,
            #[inline(always)]
            |color| optics::schlick(color, cosine),
        );
        [finish.metal(metal), finish.dielectric(fresnel(cosine.abs(), self.lobes.0.ratio))]
    }

    /// The smooth lobes, with only the shares `kept` of the reflection and the transmission in their value.
    #[inline(always)]
    pub(super) fn evaluate(&self, direction: Vec3x8, kept: [f32x8; 2], finish: &impl Finish) -> Evaluation8 {
        let (own @ Lobes8 { ggx, chances, .. }, one) = (&self.lobes.0, splat(1.0));
        let facets = finish.facets(ggx);
        let (cosine, mirrored) = facets.reflection(direction);
        let (g1, matte) = (facets.masking(direction), dot(ggx.normal, direction).fast_max(splat(0.0)) * FRAC_1_PI);
        let (mut base, mut pdf) =
            (Vec3x8::broadcast(own.matte * matte), chances[0].mul_add(mirrored, chances[1] * matte));
        if own.frosted.gt(0.0).any() {
            let refracted = inlined(
                #[inline(always)]
                |ratio| {
                    let (cosine, pdf) = facets.transmission(direction, ratio, !self.solid);
                    (own.frosted * (one - finish.withheld(fresnel(cosine.abs(), ratio))) * g1 * pdf * kept[1], pdf)
                },
            );
            let green = refracted(own.ratio);
            let mut through = (Vec3x8::broadcast(green.0), green.1);
            if let Some(Prism8 { lanes, ratios, chances }) = finish.prism() {
                let (red, blue) = (refracted(ratios[0]), refracted(ratios[2]));
                let pdf = chances[0] * red.1 + chances[1] * green.1 + chances[2] * blue.1;
                through.assign_where(*lanes, &(Vec3x8::new(red.0, green.0, blue.0), pdf));
            }
            base += through.0;
            pdf += chances[2] * through.1;
        }
        let ([metal, coat], color, wide) = (self.reflectances(cosine, finish), self.color.color, Vec3x8::broadcast);
        let metallic = color.mul_add(wide(own.metal_gain), Vec3x8::one()) * own.metal;
        let value = metallic.mul_add(metal, coat * own.coat).mul_add(wide(g1 * mirrored * kept[0]), color * base);
        Evaluation8 { value, pdf }
    }

    #[inline(always)]
    pub(super) fn sample(&self, random: Vec2x8, finish: &impl Finish) -> Vec3x8 {
        let Lobes8 { ref ggx, mut ratio, chances: [coat, diffuse, clear], .. } = self.lobes.0;
        let (mirrors, passes) = (random.x.lt(coat), random.x.ge(coat + diffuse) & clear.gt(0.0));
        let span = mirrors.select((splat(0.0), coat), passes.select((coat + diffuse, clear), (coat, diffuse)));
        let mut random = stretched(random, span);
        if let Some(&Prism8 { lanes, ratios, chances: [red, green, blue] }) = finish.prism() {
            let (is_red, is_blue) = (random.x.lt(red), random.x.ge(red + green) & blue.gt(0.0));
            let others = is_blue.select((ratios[2], (red + green, blue)), (ratios[1], (red, green)));
            let (own, span) = is_red.select((ratios[0], (splat(0.0), red)), others);
            (ratio, random) = (lanes & passes).select((own, stretched(random, span)), (ratio, random));
        }
        let glossy = ggx.scatter(finish.facets(ggx).sample(random), passes, ratio, !self.solid);
        (mirrors | passes).select(glossy, Frame8::around(ggx.normal).to_world(cosine_hemisphere(random)))
    }

    /// The view straight through a clear sheet, of which `share` gets past any layers.
    #[inline(always)]
    pub(super) fn branches(&self, surface: &Surface8, share: f32x8) -> Option<[Branch8; 2]> {
        let straight = self.lobes.0.straight;
        let through = || Branch8 { direction: -surface.to_viewer, weight: self.color.color * (straight * share) };
        straight.gt(0.0).any().then(|| [Branch8::ZERO, through()])
    }
}
