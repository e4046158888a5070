//! Metal under a coat. The first bounce on the metal is followed between the refracted directions (Weidlich and Wilkie,
//! "Arbitrarily Layered Micro-Facet Surfaces", 2007). What the coat then turns back comes out as a diffuse lobe.

use super::bsdf::parts_of_evaluate;
use super::coat::{Coat8, series};
use super::complex_index::ComplexIndex8;
use super::energy::buried_mirror_albedos;
use super::ggx::{Facets, Ggx8, POLISHED};
use super::lobes::{chances, diffuse_pdf, sample_diffuse, sample_one};
use super::microfacets::{Microfacets8, Rough8};
use super::{Branch8, Coat, Diffuse, Evaluation8, Material, MetalIndex, Microfacets, Prepared, optics};
use crate::math::{Surface8, dot, luminance};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint8, Textures};

/// About the share of the light that a coat has turned back once, which gets out at each later try.
const LATER_ESCAPE: f32 = 0.33;

crate::element! {
    /// A conductor under a clear coat, as varnished brass and car paint are.
    pub struct CoatedMetal {
        /// The metal's refractive index, in air.
        pub index: MetalIndex = MetalIndex::default(),
        /// The metal's roughness. Without this it is polished.
        pub microfacets: Option<Microfacets> = None,
        /// The coat.
        pub coat: Coat = Coat::default(),
    }
}

crate::lanes! {
    /// Eight [`CoatedMetal`] materials.
    pub struct CoatedMetal8 {
        index: ComplexIndex8,
        tint: Paint8,
        facets: Microfacets8,
        coat: Coat8,
        lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    struct Lobes8 {
        /// The metal, as the refracted view sees it.
        inner: Rough8,
        is_rough: Mask8,
        entering: f32x8,
        mirrored: Vec3x8,
        diffuse: Vec3x8,
        albedo: Vec3x8,
        /// Those of sampling the coat, the metal and the diffuse lobe.
        chances: [f32x8; 3],
    }
}

/// Where a direction that points away from the surface points on the other side of a polished coat.
#[inline(always)]
fn refracted(direction: Vec3x8, normal: Vec3x8, ratio: f32x8) -> (Vec3x8, f32x8) {
    let near = dot(direction, normal);
    let far = optics::far_cosine(near, ratio);
    (-optics::refract(direction, normal, [near, far], ratio), far)
}

impl Material for CoatedMetal {
    type Wide = CoatedMetal8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> CoatedMetal8 {
        CoatedMetal8 {
            index: self.index.0.wide(self.coat.ior, textures),
            tint: self.index.0.tint.wide(textures),
            facets: Microfacets::wide(self.microfacets.as_ref(), 0.0, textures),
            coat: self.coat.wide(textures),
            lobes: Prepared::ZERO,
        }
    }

    fn reads_mapping(&self) -> bool {
        [&self.microfacets, &self.coat.microfacets].iter().any(|own| Microfacets::are_brushed(own.as_ref()))
    }

    fn paint(metal: &mut CoatedMetal8, surface: &Surface8, textures: &Textures) {
        Diffuse::paint(&mut metal.tint, surface, textures);
        metal.index.paint(surface, textures);
        metal.facets.paint(surface, textures);
        metal.coat.paint(surface, textures);
    }

    fn prepare(metal: &mut CoatedMetal8, surface: &Surface8) {
        let [reflected, entering] = metal.coat.prepare(surface);
        let (coat, one) = (&metal.coat, splat(1.0));
        let (to_viewer, cosine) = refracted(surface.to_viewer, coat.round().normal, coat.ratio);
        // A rough coat bends the light at random twice, which blurs as rougher metal would.
        let (blur, [along, across]) = ((one - coat.ratio) * (one - coat.ratio) * 0.5, coat.facets.alphas());
        let blurred = |own: f32x8, above: f32x8| own.mul_add(own, above * above * blur).sqrt();
        let alphas = [blurred(metal.facets.alphas()[0], along), blurred(metal.facets.alphas()[1], across)];
        let inner = metal.facets.seen(surface, to_viewer, alphas);
        let is_rough = alphas[0].fast_max(alphas[1]).ge(POLISHED * POLISHED);

        let (color, clarity) = (metal.index.fresnel(cosine) * metal.tint.color, coat.clarity(|| cosine));
        let mirrored = color * series(color * (reflected * clarity * clarity), coat.bounces) * (entering * entering);
        let [escaping, all] = buried_mirror_albedos(&inner, coat.ratio, is_rough & surface.live);
        let first = is_rough.keep(color * (entering * escaping * clarity));
        let again = metal.index.fresnel(splat(0.7)) * metal.tint.color * (all * coat.clarity(|| splat(0.3)));
        let later = again * series(again * splat(1.0 - LATER_ESCAPE), coat.bounces - 1.0) * splat(LATER_ESCAPE);
        let diffuse = is_rough.keep(color * later * (entering * (all - escaping).fast_max(splat(0.0)) * clarity));

        let gloss = coat.albedo(reflected);
        let least = is_rough.keep(splat(1e-3));
        metal.lobes.0 = Lobes8 {
            inner,
            is_rough,
            entering,
            mirrored: (!is_rough).keep(mirrored),
            diffuse,
            albedo: gloss + first + diffuse + Vec3x8::broadcast(least),
            chances: chances([luminance(gloss) * 2.0, luminance(first) + least, luminance(diffuse)]),
        };
    }

    fn albedo(metal: &CoatedMetal8, _: &Surface8) -> Vec3x8 {
        metal.lobes.0.albedo
    }

    fn evaluate(metal: &CoatedMetal8, surface: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let (coat, Lobes8 { inner, is_rough, entering, diffuse, chances, .. }) = (&metal.coat, &metal.lobes.0);
        let Ggx8 { normal, .. } = *coat.round();
        let (height, (to_light, inner_height)) = (dot(normal, direction), refracted(direction, normal, coat.ratio));
        let (cosine, inner_pdf) = inner.reflection(to_light);
        let is_lit = *is_rough & height.gt(0.0) & inner_height.gt(0.0);
        let pdf = is_lit.keep(inner_pdf * coat.ratio * coat.ratio * height / inner_height);
        let [_, leaving] = coat.shares(height.fast_max(splat(1e-6)), surface.live);
        let share = is_lit.keep(*entering * leaving * inner.masking(to_light) * pdf);
        let (gloss, matte) = (coat.evaluate(direction), diffuse_pdf(normal, direction));
        Evaluation8 {
            value: gloss.value + metal.index.fresnel(cosine) * metal.tint.color * share + *diffuse * matte,
            pdf: gloss.pdf * chances[0] + pdf * chances[1] + matte * chances[2],
        }
    }

    parts_of_evaluate!();

    fn sample(metal: &CoatedMetal8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let (coat, Lobes8 { inner, chances, .. }) = (&metal.coat, &metal.lobes.0);
        let normal = coat.round().normal;
        let through = |random| {
            let mirrored = inner.round().bounce(inner.sample(random), Mask8::NONE, splat(1.0));
            let (direction, height) = refracted(mirrored, normal, splat(1.0) / coat.ratio);
            (height.gt(0.0) & dot(mirrored, normal).gt(0.0)).keep(direction)
        };
        let (gloss, matte) = (|random| coat.sample(random), |random| sample_diffuse(normal, random));
        sample_one(&[(chances[0], &gloss), (chances[1], &through), (chances[2], &matte)], random)
    }

    fn branches(metal: &CoatedMetal8, _: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        metal.coat.branches((!metal.lobes.0.is_rough.all()).then_some(metal.lobes.0.mirrored))
    }
}
