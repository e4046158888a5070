//! A diffuse base under a coat. The base forgets where light came from, so all the bounces between the two sum to a
//! series (Weidlich and Wilkie, "Arbitrarily Layered Micro-Facet Surfaces", 2007; Jakob's notes on Mitsuba's plastic).

use super::bsdf::parts_of_evaluate;
use super::coat::{Coat8, series};
use super::energy::rough_dielectric_albedos;
use super::ggx::fresnel;
use super::lobes::{decide, diffuse_pdf, sample_diffuse};
use super::{Branch8, Coat, Diffuse, Evaluation8, Material, Microfacets, Prepared, optics};
use crate::math::{Surface8, dot, luminance};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// A matte base under a clear coat, with the light that bounces between them.
    pub struct Plastic {
        /// The share of light that the base returns.
        pub color: Paint = 0.5.into() => Paint::is_share,
        /// The coat.
        pub coat: Coat = Coat::default(),
        /// Whether each bounce inside tints the light again, as it really does. If not, `color` keeps its hue.
        pub saturates: bool = true,
    }
}

crate::lanes! {
    /// Eight [`Plastic`] materials.
    pub struct Plastic8 {
        color: Paint8,
        coat: Coat8,
        saturates: Mask8,
        /// The share of the base's light that the coat sends back to it.
        returned: f32x8,
        lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    struct Lobes8 {
        /// The factor on a white diffuse lobe, but for the way out through the coat.
        diffuse: Vec3x8,
        reflected: f32x8,
        /// That of sampling the coat.
        chance: f32x8,
    }
}

/// The share of diffuse light from the base that comes back to it.
#[inline(never)]
fn returned(coat: &Coat8, live: Mask8) -> f32x8 {
    const STEPS: usize = 32;
    let upright = Surface8 { normal: Vec3x8::unit_z(), to_viewer: Vec3x8::unit_z(), ..Lanes::ZERO };
    let (rough, is_rough) = (coat.facets.prepare(&upright), coat.facets.is_rough() & live);
    let (mut share, mut leaving) = (splat(0.0), splat(0.0));
    // What gets out is counted from outside, by reciprocity, which avoids the kink at the critical angle.
    for cosine in (0..STEPS).map(|step| splat((step as f32 + 0.5) / STEPS as f32)) {
        let (mut kept, mut outer) = (splat(1.0), [fresnel(cosine, coat.ratio), splat(1.0)]);
        if is_rough.any() {
            let inner = rough_dielectric_albedos(&rough, cosine, splat(1.0) / coat.ratio, is_rough)[1];
            kept.assign_where(is_rough, &inner);
            outer.assign_where(is_rough, &rough_dielectric_albedos(&rough, cosine, coat.ratio, is_rough));
        }
        let both_ways = |cosine: f32x8| coat.clarity(|| cosine * 0.5);
        share += kept * both_ways(cosine) * cosine;
        leaving += (outer[1] - outer[0]) * both_ways(optics::far_cosine(cosine, coat.ratio)) * cosine;
    }
    clamp((share - leaving * coat.ratio * coat.ratio) * (2.0 / STEPS as f32), 0.0, 1.0)
}

impl Material for Plastic {
    type Wide = Plastic8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Plastic8 {
        let (color, coat) = (self.color.wide(textures), self.coat.wide(textures));
        let (saturates, returned) = (Mask8::splat(self.saturates), returned(&coat, Mask8::ALL));
        Plastic8 { color, coat, saturates, returned, lobes: Prepared::ZERO }
    }

    fn reads_mapping(&self) -> bool {
        Microfacets::are_brushed(self.coat.microfacets.as_ref())
    }

    fn paint(plastic: &mut Plastic8, surface: &Surface8, textures: &Textures) {
        Diffuse::paint(&mut plastic.color, surface, textures);
        let textured = plastic.coat.paint(surface, textures);
        if textured.any() {
            plastic.returned.assign_where(textured, &returned(&plastic.coat, textured));
        }
    }

    #[inline(always)]
    fn prepare(plastic: &mut Plastic8, surface: &Surface8) {
        let (coat, color) = (&mut plastic.coat, plastic.color.color);
        let [reflected, entering] = coat.prepare(surface);
        let again = plastic.saturates.select(color, Vec3x8::one()) * plastic.returned;
        let diffuse = color * series(again, coat.bounces) * (entering * coat.ratio * coat.ratio);
        let own = luminance(coat.albedo(reflected));
        // A highlight is small and bright, and needs more samples than its share of the light.
        let chance = own.gt(0.0).keep(clamp(own / (own + luminance(diffuse)), 0.15, 0.95));
        plastic.lobes.0 = Lobes8 { diffuse, reflected, chance };
    }

    fn albedo(plastic: &Plastic8, _: &Surface8) -> Vec3x8 {
        plastic.lobes.0.diffuse * splat(0.9) + plastic.coat.albedo(plastic.lobes.0.reflected)
    }

    #[inline(always)]
    fn evaluate(plastic: &Plastic8, surface: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let (coat, Lobes8 { diffuse, chance, .. }) = (&plastic.coat, plastic.lobes.0);
        let (normal, gloss) = (coat.round().normal, coat.evaluate(direction));
        let [_, leaving] = coat.shares(dot(normal, direction).fast_max(splat(1e-6)), surface.live);
        let matte = diffuse_pdf(normal, direction);
        Evaluation8 {
            value: diffuse * (matte * leaving) + gloss.value,
            pdf: (gloss.pdf - matte).mul_add(chance, matte),
        }
    }

    parts_of_evaluate!();

    #[inline(always)]
    fn sample(plastic: &Plastic8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let (is_coat, random) = decide(random, plastic.lobes.0.chance);
        let matte = sample_diffuse(plastic.coat.round().normal, random);
        if is_coat.any() { is_coat.select(plastic.coat.sample(random), matte) } else { matte }
    }

    fn branches(plastic: &Plastic8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        plastic.coat.branches(None)
    }
}
