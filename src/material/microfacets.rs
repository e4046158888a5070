//! Rough surfaces in full: GGX or Beckmann facets, with an α for each direction, which textures may set.

use std::f32::consts::PI;

use super::beckmann;
use super::ggx::{Brushed8, Facets, Ggx8, POLISHED};
use crate::math::{Frame8, Surface8, Vec3, dot, exp, pow, unit_or};
use crate::params::rule::{not_negative, positive};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::{Paint, Paint8, Purpose, Textures};

crate::choice! {
    /// How the slopes of facets are spread.
    pub enum FacetDistribution {
        /// Trowbridge and Reitz's, whose highlights have long tails.
        Ggx = "ggx",
        /// Gaussian.
        Beckmann = "beckmann",
    }
}

crate::element! {
    /// The facets of a rough surface.
    pub struct Microfacets {
        /// How their slopes are spread.
        pub distribution: FacetDistribution = FacetDistribution::Ggx,
        /// The width α of that spread; 0 is polished. A texture's red channel is used.
        pub alpha: Paint = 0.1.into() => not_negative,
        /// If it differs: α across the way that u grows. `alpha` is then the one along it.
        pub alpha_across: Option<Paint> = None => not_negative,
        /// Both are raised to this power first, such as 2 for a map of roughness.
        pub exponent: f32 = 1.0 => positive,
    }
}

impl Microfacets {
    /// GGX with one α.
    pub fn new(alpha: impl Into<Paint>) -> Self {
        Self { alpha: alpha.into(), ..Self::default() }
    }

    /// The `given` ones, or else those of a `roughness`.
    pub(super) fn wide(given: Option<&Self>, roughness: f32, textures: &mut Textures) -> Microfacets8 {
        let plain = Self::new(roughness * roughness);
        let own = given.unwrap_or(&plain);
        let (along, across) = (&own.alpha, own.alpha_across.as_ref().unwrap_or(&own.alpha));
        let is_textured = along.texture.is_some() || across.texture.is_some();
        let [now, later] = if is_textured { [1.0, own.exponent] } else { [own.exponent, 1.0] };
        let mut wide = |alpha: &Paint| {
            Paint { color: Vec3::broadcast(alpha.color.x.powf(now)), ..alpha.clone() }
                .wide_for(Purpose::Numbers, textures)
        };
        let is_beckmann = Mask8::splat(own.distribution == FacetDistribution::Beckmann);
        Microfacets8 { alpha: [wide(along), wide(across)], exponent: splat(later), is_beckmann }
    }

    /// Whether they are laid out along the surface's tangents.
    pub(super) fn are_brushed(given: Option<&Self>) -> bool {
        given.is_some_and(|own| own.alpha_across.is_some())
    }
}

crate::lanes! {
    /// Eight [`Microfacets`].
    pub(super) struct Microfacets8 {
        alpha: [Paint8; 2],
        /// What is left to apply after the textures.
        exponent: f32x8,
        is_beckmann: Mask8,
    }
}

impl Microfacets8 {
    /// Returns the lanes that have a texture.
    #[inline(always)]
    pub fn paint(&mut self, surface: &Surface8, textures: &Textures) -> Mask8 {
        let [along, across] = &mut self.alpha;
        let textured = (along.is_textured() | across.is_textured()) & surface.live;
        if textured.any() {
            along.apply_with(across, surface, textures);
            for alpha in &mut self.alpha {
                alpha.color.x = textured.select(pow(alpha.color.x, self.exponent), alpha.color.x);
            }
        }
        textured
    }

    #[inline(always)]
    pub fn alphas(&self) -> [f32x8; 2] {
        [self.alpha[0].color.x, self.alpha[1].color.x]
    }

    /// The larger of the two.
    #[inline(always)]
    pub fn alpha(&self) -> f32x8 {
        self.alpha[0].color.x.fast_max(self.alpha[1].color.x)
    }

    #[inline(always)]
    pub fn is_rough(&self) -> Mask8 {
        self.alpha().ge(POLISHED * POLISHED)
    }

    /// With other `alphas`, as `to_viewer` sees them on the viewer's side of `surface`.
    #[inline(always)]
    pub fn seen(&self, surface: &Surface8, to_viewer: Vec3x8, alphas: [f32x8; 2]) -> Rough8 {
        Rough8::new(surface, to_viewer, alphas, self.is_beckmann)
    }

    #[inline(always)]
    pub fn prepare(&self, surface: &Surface8) -> Rough8 {
        if self.is_rough().none() {
            return Rough8 { ggx: Brushed8::polished(Ggx8::new(surface, splat(0.0))), is_beckmann: Mask8::NONE };
        }
        self.seen(surface, surface.to_viewer, self.alphas())
    }
}

crate::lanes! {
    /// Eight rough surfaces of any kind, each seen from one direction.
    pub(super) struct Rough8 {
        ggx: Brushed8,
        pub is_beckmann: Mask8,
    }
}

impl Rough8 {
    #[inline(always)]
    pub fn new(surface: &Surface8, to_viewer: Vec3x8, [along, across]: [f32x8; 2], is_beckmann: Mask8) -> Self {
        let round = Ggx8::around(surface.facing_normal(), to_viewer, across.fast_max(splat(0.0)).sqrt());
        let (is_brushed, mut direction) = (!along.equals(across), Frame8::around(round.normal).x);
        if is_brushed.any() {
            let tangent = surface.tangents[0] - round.normal * dot(surface.tangents[0], round.normal);
            direction.assign_where(is_brushed, &unit_or(tangent, direction));
        }
        Self { ggx: Brushed8::new(round, direction, along.fast_max(splat(POLISHED * POLISHED))), is_beckmann }
    }

    /// Beckmann facets with the α and the view of `round`.
    pub fn beckmann(round: &Ggx8) -> Self {
        Self { ggx: Brushed8::new(*round, Frame8::around(round.normal).x, round.alpha), is_beckmann: Mask8::ALL }
    }

    #[inline(always)]
    pub fn either<T: Lanes>(&self, ggx: impl FnOnce() -> T, beckmann: impl FnOnce() -> T) -> T {
        if self.is_beckmann.none() {
            return ggx();
        }
        if self.is_beckmann.all() { beckmann() } else { self.is_beckmann.select(beckmann(), ggx()) }
    }
}

impl Facets for Rough8 {
    #[inline(always)]
    fn round(&self) -> &Ggx8 {
        &self.ggx.round
    }

    #[inline(always)]
    fn masking(&self, direction: Vec3x8) -> f32x8 {
        let stretched = || self.ggx.frame().to_local(direction) * self.ggx.squash();
        self.either(|| self.ggx.masking(direction), || beckmann::masking(stretched()))
    }

    #[inline(always)]
    fn visible(&self, facet: Vec3x8) -> f32x8 {
        let beckmann = || {
            let (Ggx8 { to_viewer, view, .. }, squash) = (self.ggx.round, self.ggx.squash());
            let local = self.ggx.frame().to_local(facet) / squash;
            let square = local.z * local.z;
            let bell = exp(-local.x.mul_add(local.x, local.y * local.y) / square);
            let seen = beckmann::masking(self.ggx.frame().to_local(to_viewer) * squash);
            local.z.gt(1e-3).keep(bell * seen / (square * square * squash.x * squash.y * view * PI))
        };
        self.either(|| self.ggx.visible(facet), beckmann)
    }

    #[inline(always)]
    fn sample(&self, random: Vec2x8) -> Vec3x8 {
        let beckmann = || {
            let (frame, squash) = (self.ggx.frame(), self.ggx.squash());
            let slopes = beckmann::visible_slopes(frame.to_local(self.ggx.round.to_viewer) * squash, random);
            unit_or(frame.to_world(Vec3x8::new(-slopes.x, -slopes.y, splat(1.0)) * squash), frame.z)
        };
        self.either(|| self.ggx.sample(random), beckmann)
    }
}
