//! The clear coat of a plastic or a varnished metal, which refracts light on its way to the base and back.

use super::energy::rough_dielectric_albedos;
use super::ggx::{Facets, Ggx8, fresnel};
use super::microfacets::{Microfacets8, Rough8};
use super::{Branch8, Evaluation8, Microfacets, Prepared, optics};
use crate::math::{Surface8, exp, map3, pow, reflect};
use crate::params::rule::{not_negative, positive};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Textures};

crate::element! {
    /// A dielectric layer on both sides of a surface.
    pub struct Coat {
        /// Its refractive index, over that of what is around it.
        pub ior: f32 = 1.5 => positive,
        /// Its roughness. Without this it is polished.
        pub microfacets: Option<Microfacets> = None,
        /// Multiplies what it reflects.
        pub tint: Paint = 1.0.into() => Paint::is_share,
        /// Light that crosses it head on fades by exp(-optical_depth).
        pub optical_depth: f32 = 0.0 => not_negative,
        /// Light that has met the base this often and is still inside is lost. By default none is.
        pub most_bounces: Option<u32> = None => positive,
    }
}

crate::lanes! {
    pub(super) struct Coat8 {
        pub facets: Microfacets8,
        tint: Paint8,
        /// The outer index over its own.
        pub ratio: f32x8,
        pub depth: f32x8,
        pub bounces: f32x8,
        pub rough: Prepared<Rough8>,
    }
}

impl Coat {
    pub(super) fn wide(&self, textures: &mut Textures) -> Coat8 {
        Coat8 {
            facets: Microfacets::wide(self.microfacets.as_ref(), 0.0, textures),
            tint: self.tint.wide(textures),
            ratio: splat(1.0 / self.ior),
            depth: splat(self.optical_depth),
            bounces: splat(self.most_bounces.map_or(ENDLESS, |most| most as f32)),
            rough: Prepared::ZERO,
        }
    }
}

const ENDLESS: f32 = 1e9;

/// 1 + x + x² and so on, to so many `terms`: the sum over the times that light goes to and fro.
#[inline(always)]
pub(super) fn series(x: Vec3x8, terms: f32x8) -> Vec3x8 {
    let is_cut = terms.lt(ENDLESS / 2.0);
    map3(x, |x| {
        let x = x.fast_min(splat(0.999));
        let rest = if is_cut.any() { is_cut.keep(pow(x, terms)) } else { splat(0.0) };
        (splat(1.0) - rest) / (splat(1.0) - x)
    })
}

impl Coat8 {
    /// Returns the lanes whose roughness has a texture.
    #[inline(always)]
    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) -> Mask8 {
        self.tint.apply(surface, textures);
        self.facets.paint(surface, textures)
    }

    /// Returns [`shares`](Self::shares) for the view.
    #[inline(always)]
    pub fn prepare(&mut self, surface: &Surface8) -> [f32x8; 2] {
        self.rough.0 = self.facets.prepare(surface);
        self.shares(self.round().view, surface.live)
    }

    #[inline(always)]
    pub fn round(&self) -> &Ggx8 {
        self.rough.0.round()
    }

    /// What it reflects of the light that comes in at `cosine`, and what reaches the base.
    #[inline(always)]
    pub fn shares(&self, cosine: f32x8, live: Mask8) -> [f32x8; 2] {
        let (is_rough, mut shares) = (self.facets.is_rough() & live, [splat(0.0); 2]);
        if (live & !is_rough).any() {
            shares = [fresnel(cosine, self.ratio), splat(1.0)];
        }
        if is_rough.any() {
            shares.assign_where(is_rough, &rough_dielectric_albedos(&self.rough.0, cosine, self.ratio, is_rough));
        }
        [
            shares[0],
            (shares[1] - shares[0]).fast_max(splat(0.0)) * self.clarity(|| optics::far_cosine(cosine, self.ratio)),
        ]
    }

    /// What is left after crossing it once, at an inner `cosine`.
    #[inline(always)]
    pub fn clarity(&self, cosine: impl FnOnce() -> f32x8) -> f32x8 {
        if self.depth.gt(0.0).any() { exp(-self.depth / cosine().fast_max(splat(1e-4))) } else { splat(1.0) }
    }

    /// The smooth lobe's share of the light, given the share that is `reflected`.
    #[inline(always)]
    pub fn albedo(&self, reflected: f32x8) -> Vec3x8 {
        self.facets.is_rough().keep(self.tint.color * reflected)
    }

    /// Its reflection, where that is rough.
    #[inline(always)]
    pub fn evaluate(&self, direction: Vec3x8) -> Evaluation8 {
        let is_rough = self.facets.is_rough();
        if is_rough.none() {
            return Evaluation8::ZERO;
        }
        let (cosine, pdf) = self.rough.0.reflection(direction);
        let value = self.tint.color * (fresnel(cosine.abs(), self.ratio) * self.rough.0.masking(direction) * pdf);
        is_rough.keep(Evaluation8 { value, pdf })
    }

    #[inline(always)]
    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        self.round().bounce(self.rough.0.sample(random), Mask8::NONE, splat(1.0))
    }

    /// Its reflection where that is polished, and what the `base` adds in the same direction.
    #[inline(always)]
    pub fn branches(&self, base: Option<Vec3x8>) -> Option<[Branch8; 2]> {
        let (is_polished, Ggx8 { normal, to_viewer, view, .. }) = (!self.facets.is_rough(), *self.round());
        (is_polished.any() || base.is_some()).then(|| {
            let weight = is_polished.keep(self.tint.color * fresnel(view, self.ratio)) + base.unwrap_or(Vec3x8::ZERO);
            [Branch8 { direction: reflect(to_viewer, normal), weight }, Branch8::ZERO]
        })
    }
}
