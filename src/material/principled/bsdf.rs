//! The lobes, and how they are weighed.

use super::Principled;
use super::varnish::Varnish8;
use crate::material::bsdf::parts_of_evaluate;
use crate::material::ggx::{Facets, Ggx8, fresnel};
use crate::material::lobes::{chances, diffuse_pdf, sample_diffuse, sample_one};
use crate::material::microfacets::Rough8;
use crate::material::{Diffuse, Evaluation8, Material, Prepared, optics};
use crate::math::{Surface8, dot, luminance, map3, mix, unit_or};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint8, Purpose, Textures};

crate::lanes! {
    /// Eight [`Principled`] materials.
    pub struct Principled8 {
        color: Paint8,
        /// In the order in which [`Material::wide`] lists them.
        numbers: [Paint8; 11],
        ior: f32x8,
        thin: Mask8,
        has_inside: Mask8,
        lobes: Prepared<Lobes8>,
    }
}

crate::lanes! {
    struct Lobes8 {
        /// Those that reflect, and those that transmit.
        facets: [Rough8; 2],
        /// The near index over the far one.
        ratio: f32x8,
        /// The reflection is a share of the exact Fresnel term, and Schlick's from a colour to a grey.
        exact: f32x8,
        schlick: (Vec3x8, f32x8),
        clear: Vec3x8,
        /// On the near side and on the far one.
        diffuse: [Vec3x8; 2],
        sheen: Vec3x8,
        roughness: f32x8,
        flatness: f32x8,
        varnish: (Varnish8, f32x8),
        /// Those of sampling the reflection, the transmission, both diffuse lobes and the clear coat.
        chances: [f32x8; 5],
        albedo: Vec3x8,
    }
}

impl Lobes8 {
    #[inline(always)]
    fn reflectance(&self, cosine: f32x8) -> Vec3x8 {
        let cosine = clamp(cosine, 0.0, 1.0);
        let grazing = optics::grazing(cosine.fast_min(optics::far_cosine(cosine, self.ratio)));
        let (head_on, edge) = self.schlick;
        head_on * (splat(1.0) - grazing)
            + Vec3x8::broadcast(edge.mul_add(grazing, self.exact * fresnel(cosine, self.ratio)))
    }

    /// The near diffuse lobe, with its retro-reflection and the sheen.
    #[inline(always)]
    fn matte(&self, direction: Vec3x8) -> Vec3x8 {
        let (Ggx8 { normal, to_viewer, view, .. }, one) = (*self.facets[0].round(), splat(1.0));
        let (height, half) = (dot(normal, direction), dot(unit_or(direction + to_viewer, normal), to_viewer));
        let [entering, leaving, across] = [height, view, half].map(|own| optics::grazing(clamp(own, 0.0, 1.0)));
        let retro = self.roughness * half * half * 2.0;
        let plain = (one - entering * 0.5) * (one - leaving * 0.5)
            + retro * (entering + leaving + entering * leaving * (retro - 1.0));
        let rim = mix(one, retro * 0.5, entering) * mix(one, retro * 0.5, leaving);
        let flat = rim.mul_add(one / (height.abs() + view) - 0.5, splat(0.5)) * 1.25;
        self.diffuse[0] * (mix(plain, flat, self.flatness) * diffuse_pdf(normal, direction))
            + self.sheen * (across * height.fast_max(splat(0.0)))
    }
}

impl Material for Principled {
    type Wide = Principled8;
    const READS_MAPPING: bool = false;

    fn wide(&self, textures: &mut Textures) -> Principled8 {
        let Self { roughness, anisotropy, metallic, transmission, specular_tint, sheen, sheen_tint, .. } = self;
        let Self { flatness, clearcoat, clearcoat_gloss, diffuse_transmission, .. } = self;
        #[rustfmt::skip]
        let numbers = [
            roughness, anisotropy, metallic, transmission, specular_tint, sheen, sheen_tint, flatness, clearcoat,
            clearcoat_gloss, diffuse_transmission,
        ];
        Principled8 {
            color: self.color.wide(textures),
            numbers: numbers.map(|number| number.wide_for(Purpose::Numbers, textures)),
            // Facets between equal indices would refract into a single direction.
            ior: splat(if self.has_inside() && (self.ior - 1.0).abs() < 1e-3 { 1.001 } else { self.ior }),
            thin: Mask8::splat(self.thin),
            has_inside: Mask8::splat(self.has_inside()),
            lobes: Prepared::ZERO,
        }
    }

    fn reads_mapping(&self) -> bool {
        self.anisotropy.color.x > 0.0
    }

    fn relative_ior(&self) -> Option<f32> {
        self.has_inside().then_some(self.ior)
    }

    fn paint(own: &mut Principled8, surface: &Surface8, textures: &Textures) {
        Diffuse::paint(&mut own.color, surface, textures);
        own.numbers.iter_mut().for_each(|number| number.apply(surface, textures));
    }

    fn prepare(own: &mut Principled8, surface: &Surface8) {
        #[rustfmt::skip]
        let [
            roughness, anisotropy, metallic, transmission, specular_tint, sheen, sheen_tint, flatness, clearcoat,
            clearcoat_gloss, diffuse_transmission,
        ] = own.numbers.map(|number| clamp(number.color.x, 0.0, 1.0));
        let (one, color, is_front) = (splat(1.0), own.color.color, surface.outside() | !own.has_inside);
        let aspect = anisotropy.mul_neg_add(splat(0.9), one).sqrt();
        let facets = [roughness, own.thin.select(roughness * (own.ior * 0.65 - 0.35), roughness)].map(|roughness| {
            let alphas = [one / aspect, aspect].map(|side| (roughness * roughness * side).fast_max(splat(1e-3)));
            Rough8::new(surface, surface.to_viewer, alphas, Mask8::NONE)
        });
        let hue = luminance(color).gt(1e-12).select(color / luminance(color), Vec3x8::one());
        let (dielectric, passing) = (one - metallic, own.thin.keep(diffuse_transmission));
        let (glass, opaque) = (dielectric * transmission, is_front.keep(dielectric * (one - transmission)));
        let (shine, tinted) = (own.thin.select(transmission, one), dielectric * specular_tint);
        let head_on = color * metallic + hue * (tinted * optics::head_on(own.ior));
        let fibres = is_front.keep(own.thin.select(opaque * (one - passing), dielectric) * sheen);
        let mut lobes = Lobes8 {
            facets,
            ratio: is_front.select(one / own.ior, own.ior),
            exact: is_front.select((dielectric - tinted) * shine, glass),
            schlick: is_front.keep((head_on * shine, (metallic + tinted) * shine)),
            clear: own.thin.select(color, map3(color, |share| share.abs().sqrt())) * glass,
            diffuse: [color * (opaque * (one - passing)), color * (opaque * passing)],
            sheen: (Vec3x8::one() + (hue - Vec3x8::one()) * sheen_tint) * fibres,
            roughness,
            flatness,
            varnish: (Varnish8::new(facets[0].round(), clearcoat_gloss), is_front.keep(clearcoat)),
            ..Lanes::ZERO
        };
        // Facets are seen at other angles than the surface is, so no lobe is left without a chance.
        let view = facets[0].round().view;
        let reflected = lobes.reflectance(view) + Vec3x8::broadcast((lobes.exact + lobes.schlick.1) * 0.05);
        let clear = lobes.clear * (splat(1.05) - fresnel(view, lobes.ratio));
        let (matte, coat) = (lobes.diffuse[0] + lobes.sheen * splat(0.05), lobes.varnish.1 * 0.04);
        lobes.chances =
            chances([luminance(reflected), luminance(clear), luminance(matte), luminance(lobes.diffuse[1]), coat]);
        lobes.albedo =
            (reflected + clear + matte + lobes.diffuse[1] + Vec3x8::broadcast(coat)).min_by_component(Vec3x8::one());
        own.lobes.0.assign(&lobes);
    }

    fn albedo(own: &Principled8, _: &Surface8) -> Vec3x8 {
        own.lobes.0.albedo
    }

    fn evaluate(own: &Principled8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        let lobes @ Lobes8 { facets: [mirror, window], chances, .. } = &own.lobes.0;
        let (normal, (cosine, glossy)) = (mirror.round().normal, mirror.reflection(direction));
        let (near, far) = (diffuse_pdf(normal, direction), diffuse_pdf(-normal, direction));
        let mut value = lobes.reflectance(cosine) * (glossy * mirror.masking(direction))
            + lobes.matte(direction)
            + lobes.diffuse[1] * far;
        let mut pdf = glossy * chances[0] + near * chances[2] + far * chances[3];
        if chances[1].gt(0.0).any() {
            let (cosine, through) = chances[1].gt(0.0).keep(window.transmission(direction, lobes.ratio, own.thin));
            value +=
                lobes.clear * (through * window.masking(direction) * (splat(1.0) - fresnel(cosine.abs(), lobes.ratio)));
            pdf += through * chances[1];
        }
        if chances[4].gt(0.0).any() {
            let (shine, own) = chances[4].gt(0.0).keep(lobes.varnish.0.evaluate(direction));
            (value, pdf) = (value + Vec3x8::broadcast(shine * lobes.varnish.1), pdf + own * chances[4]);
        }
        Evaluation8 { value, pdf }
    }

    parts_of_evaluate!();

    fn sample(own: &Principled8, _: &Surface8, random: Vec2x8) -> Vec3x8 {
        let Lobes8 { facets: [mirror, window], ratio, varnish, chances, .. } = &own.lobes.0;
        let normal = mirror.round().normal;
        let lobes: [(_, &dyn Fn(Vec2x8) -> Vec3x8); 5] = [
            (chances[0], &|random| mirror.round().bounce(mirror.sample(random), Mask8::NONE, *ratio)),
            (chances[1], &|random| window.round().scatter(window.sample(random), Mask8::ALL, *ratio, own.thin)),
            (chances[2], &|random| sample_diffuse(normal, random)),
            (chances[3], &|random| sample_diffuse(-normal, random)),
            (chances[4], &|random| varnish.0.sample(random)),
        ];
        sample_one(&lobes, random)
    }
}
