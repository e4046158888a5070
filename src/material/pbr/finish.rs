//! The layers that change the base itself: specular, anisotropy, iridescence and dispersion.

use super::base::{Base8, Finish, Prism8};
use super::iridescence::Film8;
use super::{Anisotropy, Iridescence, Pbr};
use crate::material::ggx::{Brushed8, Facets, Ggx8};
use crate::material::optics;
use crate::math::{Frame8, Surface8, Vec3, cross, dot, max_component, mix, to_axes, unit_or};
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint, Paint8, Purpose, Textures};

crate::lanes! {
    pub(super) struct Finishes8 {
        specular: Paint8,
        specular_color: Paint8,
        /// A direction from 0 to 1, and a strength.
        grain: Paint8,
        /// The cosine and sine of its rotation.
        turn: Vec2x8,
        film: Paint8,
        film_ior: f32x8,
        /// The least thickness, and what is added to it.
        film_thickness: (f32x8, Paint8),
        dispersion: f32x8,
    }
}

crate::lanes! {
    /// Those for one view. The film is worked out at the view's angle to the normal, as the glTF Sample Viewer does it,
    /// which leaves each Fresnel term a straight line in the bare one.
    pub(super) struct Finish8 {
        pub facets: Brushed8,
        /// The coat's line: its value at 0, and its slope.
        dielectric: [Vec3x8; 2],
        metal: (Vec3x8, f32x8),
        prism: Prism8,
    }
}

/// The directions along the surface in which u grows and in which the image goes up, at right angles around `normal`.
#[inline(always)]
pub(super) fn image_axes(surface: &Surface8, normal: Vec3x8) -> [Vec3x8; 2] {
    let up = unit_or(cross(normal, surface.tangents[0]), Frame8::around(normal).y);
    [cross(up, normal), up * splat(1.0).flip_signs(-dot(up, surface.tangents[1]))]
}

impl Finishes8 {
    pub fn new(pbr: &Pbr, textures: &mut Textures) -> Self {
        let specular = pbr.specular.clone().unwrap_or_default();
        let grain = pbr.anisotropy.clone().unwrap_or(Anisotropy { strength: 0.0, ..Anisotropy::default() });
        let film = pbr.iridescence.clone().unwrap_or(Iridescence { weight: 0.0.into(), ..Iridescence::default() });
        let specular_color = specular.color.wide(textures);
        let mut numbers = |color, texture| Paint { color, texture }.wide_for(Purpose::Numbers, textures);
        let ([least, most], (sin, cos)) = (film.thickness, grain.rotation.to_radians().sin_cos());
        let direction = Vec3::new(1.0, if grain.texture.is_some() { 1.0 } else { 0.5 }, grain.strength);
        Self {
            specular: numbers(specular.weight.color, specular.weight.texture),
            specular_color,
            grain: numbers(direction, grain.texture),
            turn: Vec2x8::new(splat(cos), splat(sin)),
            film: numbers(film.weight.color, film.weight.texture),
            film_ior: splat(film.ior),
            film_thickness: (splat(least), numbers(Vec3::broadcast(most - least), film.texture)),
            dispersion: splat(pbr.dispersion),
        }
    }

    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) {
        for paint in [&mut self.specular, &mut self.specular_color, &mut self.grain] {
            paint.apply(surface, textures);
        }
        self.film.apply_with(&mut self.film_thickness.1, surface, textures);
    }

    pub fn prepare(&self, base: &Base8, surface: &Surface8) -> Finish8 {
        let (facets, one) = (self.facets(base, surface), splat(1.0));
        let bare = optics::head_on(base.ratio(base.ior, surface));
        let (tinted, weight) =
            ((self.specular_color.color * bare).min_by_component(Vec3x8::one()), self.specular.color.x);
        // The line takes the bare head-on reflectance to the tinted one, and leaves 1 where it is.
        let slope = (Vec3x8::one() - tinted) * (one / (one - bare).fast_max(splat(1e-6)));
        let mut dielectric = [(Vec3x8::one() - slope) * weight, slope * weight];
        let (mut metal, share) = ((Vec3x8::ZERO, one), clamp(self.film.color.x, 0.0, 1.0));
        if share.gt(0.0).any() {
            let thickness = self.film_thickness.0 + self.film_thickness.1.color.y;
            let film = Film8::new(self.film_ior, thickness, facets.round.view);
            let filmed =
                [dielectric[0] * (one - share) + film.over(tinted * weight) * share, dielectric[1] * (one - share)];
            dielectric.assign_where(share.gt(0.0), &filmed);
            metal.assign_where(share.gt(0.0), &(film.over(base.color.color) * share, one - share));
        }
        Finish8 { facets, dielectric, metal, prism: self.prism(base, surface) }
    }

    #[inline(always)]
    fn facets(&self, base: &Base8, surface: &Surface8) -> Brushed8 {
        let round = Ggx8::new(surface, base.roughness.color.y);
        let ([across, up], grain) = (image_axes(surface, round.normal), self.grain.color);
        let (x, y, Vec2x8 { x: cos, y: sin }) = (grain.x * 2.0 - 1.0, grain.y * 2.0 - 1.0, self.turn);
        let direction = unit_or(across * (x * cos - y * sin) + up * (x * sin + y * cos), across);
        Brushed8::new(round, direction, mix(round.alpha, splat(1.0), clamp(grain.z * grain.z, 0.0, 1.0)))
    }

    #[inline(always)]
    fn prism(&self, base: &Base8, surface: &Surface8) -> Prism8 {
        let lanes = self.dispersion.gt(0.0) & base.solid & surface.live;
        if lanes.none() {
            return Prism8::ZERO;
        }
        // The Abbe number is (n - 1) over the spread of the indices from red to blue.
        let half_spread = (base.ior - 1.0) * self.dispersion * 0.025;
        let ratios =
            [-1.0, 0.0, 1.0].map(|side| base.ratio((base.ior + half_spread * side).fast_max(splat(0.1)), surface));
        // A path that has been split once keeps its colour.
        let carried = surface.arrival.throughput.abs();
        let carried = max_component(carried).gt(1e-20).select(carried, Vec3x8::one());
        Prism8 { lanes, ratios, chances: to_axes(carried / dot(carried, Vec3x8::one())) }
    }
}

impl Finish for Finish8 {
    #[inline(always)]
    fn facets<'a>(&'a self, _: &'a Ggx8) -> &'a impl Facets {
        &self.facets
    }

    #[inline(always)]
    fn dielectric(&self, share: f32x8) -> Vec3x8 {
        let line = (self.dielectric[0] + self.dielectric[1] * share).max_by_component(Vec3x8::zero());
        // Light that cannot be refracted has nowhere else to go.
        share.lt(1.0).select(line, Vec3x8::one())
    }

    #[inline(always)]
    fn withheld(&self, share: f32x8) -> f32x8 {
        max_component(self.dielectric(share))
    }

    #[inline(always)]
    fn metal(&self, share: Vec3x8) -> Vec3x8 {
        self.metal.0 + share * self.metal.1
    }

    #[inline(always)]
    fn prism(&self) -> Option<&Prism8> {
        self.prism.lanes.any().then_some(&self.prism)
    }
}
