//! The GGX distribution of facets, and the rough boundary between two dielectrics that is built on it.

use std::f32::consts::PI;

use super::optics;
use crate::math::{Frame8, Surface8, Vec3, cross, dot, length, normalize, reflect, splat3, unit_or};
use crate::sampling::uniform_cone;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};

/// Below this roughness a surface is treated as polished.
pub(super) const POLISHED: f32 = 0.03;
/// Up to this roughness a thin sheet lets light straight through. It would blur by a degree at most, and the sun could
/// light a room behind it only by fireflies.
pub(super) const CLEAR: f32 = 0.1;

crate::lanes! {
    /// Eight rough surfaces, each seen from one direction.
    pub(super) struct Ggx8 {
        pub normal: Vec3x8,
        pub to_viewer: Vec3x8,
        /// The cosine between those two.
        pub view: f32x8,
        /// What tables of albedo are read by.
        pub roughness: f32x8,
        pub alpha: f32x8,
    }
}

impl Ggx8 {
    /// GGX's α is the square of `roughness`.
    #[inline(always)]
    pub fn new(surface: &Surface8, roughness: f32x8) -> Self {
        Self::around(surface.facing_normal(), surface.to_viewer, roughness)
    }

    /// For a `normal` on the viewer's side.
    #[inline(always)]
    pub fn around(normal: Vec3x8, to_viewer: Vec3x8, roughness: f32x8) -> Self {
        let (view, roughness) = (dot(normal, to_viewer).fast_max(splat(1e-6)), roughness.fast_max(splat(POLISHED)));
        Self { normal, to_viewer, view, roughness, alpha: roughness * roughness }
    }

    /// Around +z, and seen with the cosine `view`.
    pub fn upright(view: f32, roughness: f32) -> Self {
        let to_viewer = splat3(Vec3::new((1.0 - view * view).sqrt(), 0.0, view));
        Self::around(Vec3x8::unit_z(), to_viewer, splat(roughness))
    }

    /// Smith's G1: the share of facets that are visible from a direction with this cosine.
    #[inline(always)]
    pub fn g1(&self, cosine: f32x8) -> f32x8 {
        let (cosine, squared) = (cosine.abs(), self.alpha * self.alpha);
        cosine * 2.0 / (cosine + ((splat(1.0) - squared) * cosine).mul_add(cosine, squared).sqrt())
    }

    /// A visible facet normal, for these α along `frame`'s x and y (Dupuy and Benyoub, "Sampling Visible GGX Normals with
    /// Spherical Caps", 2023).
    #[inline(always)]
    fn sample_in(&self, frame: &Frame8, [along, across]: [f32x8; 2], random: Vec2x8) -> Vec3x8 {
        let squash = Vec3x8::new(along, across, splat(1.0));
        let view = normalize(frame.to_local(self.to_viewer) * squash);
        unit_or(frame.to_world((uniform_cone(random, view.z + 1.0) + view) * squash), self.normal)
    }

    /// As [`bounce`](Self::bounce), for surfaces that may be `thin`.
    #[inline(always)]
    pub fn scatter(&self, facet: Vec3x8, through: Mask8, ratio: f32x8, thin: Mask8) -> Vec3x8 {
        let direction = self.bounce(facet, through & !thin, ratio);
        (through & thin).select(-reflect(direction, self.normal), direction)
    }

    /// Where the view would go on through a polished surface.
    #[inline(always)]
    pub fn sharp_transmission(&self, ratio: f32x8, thin: Mask8) -> Vec3x8 {
        thin.select(-self.to_viewer, self.bounce(self.normal, Mask8::ALL, ratio))
    }

    /// The view mirrored in `facet`, or refracted by it where `through`. Zero if that is impossible or ends up on the
    /// wrong side.
    #[inline(always)]
    pub fn bounce(&self, facet: Vec3x8, through: Mask8, ratio: f32x8) -> Vec3x8 {
        let near = dot(facet, self.to_viewer);
        let far = optics::far_cosine(near, ratio);
        let direction =
            through.select(optics::refract(self.to_viewer, facet, [near, far], ratio), reflect(self.to_viewer, facet));
        ((through ^ dot(direction, self.normal).gt(0.0)) & (!through | far.gt(0.0))).keep(direction)
    }
}

/// A distribution of facets, and the lobes that follow from it.
pub(super) trait Facets {
    /// The normal and the view.
    fn round(&self) -> &Ggx8;

    /// Smith's G1 for a direction on either side.
    fn masking(&self, direction: Vec3x8) -> f32x8;

    /// The pdf of visible facet normals, divided by their cosine to the viewer.
    fn visible(&self, facet: Vec3x8) -> f32x8;

    /// A visible facet normal.
    fn sample(&self, random: Vec2x8) -> Vec3x8;

    /// For mirroring the view into `direction`: the cosine on the facet that does it, and the pdf of that.
    /// The BSDF times the cosine is this pdf times the Fresnel term times [`masking`](Self::masking).
    #[inline(always)]
    fn reflection(&self, direction: Vec3x8) -> (f32x8, f32x8) {
        let facet = unit_or(direction + self.round().to_viewer, self.round().normal);
        (
            dot(facet, self.round().to_viewer),
            dot(self.round().normal, direction).gt(0.0).keep(self.visible(facet) * 0.25),
        )
    }

    /// As [`reflection`](Self::reflection), for refracting with `ratio`, the near index over the far one.
    #[inline(always)]
    fn refraction(&self, direction: Vec3x8, ratio: f32x8) -> (f32x8, f32x8) {
        let sum = self.round().to_viewer * ratio + direction;
        let facet = unit_or(sum, self.round().normal) * splat(1.0).copysign(dot(sum, self.round().normal));
        let (near, far) = (dot(facet, self.round().to_viewer), dot(facet, direction));
        let possible = near.gt(0.0) & far.lt(0.0) & dot(self.round().normal, direction).lt(0.0);
        (near, possible.keep(self.visible(facet) * near * -far / dot(sum, sum).fast_max(splat(1e-12))))
    }

    /// As [`reflection`](Self::reflection), for light that gets through. A `thin` sheet scatters it as a reflection
    /// does, but on its far side.
    #[inline(always)]
    fn transmission(&self, direction: Vec3x8, ratio: f32x8, thin: Mask8) -> (f32x8, f32x8) {
        let mut found = Lanes::ZERO;
        if !thin.all() {
            found = self.refraction(direction, ratio);
        }
        if thin.any() {
            found = thin.select(self.reflection(-reflect(direction, self.round().normal)), found);
        }
        found
    }
}

impl Facets for Ggx8 {
    #[inline(always)]
    fn round(&self) -> &Self {
        self
    }

    #[inline(always)]
    fn masking(&self, direction: Vec3x8) -> f32x8 {
        self.g1(dot(self.normal, direction))
    }

    #[inline(always)]
    fn visible(&self, facet: Vec3x8) -> f32x8 {
        // The sine comes from a difference of vectors, since 1 - cos² has no digits left in a narrow lobe.
        let (cosine, squared) = (dot(facet, self.normal), self.alpha * self.alpha);
        let sideways = facet - self.normal * cosine;
        let spread = (squared * cosine).mul_add(cosine, dot(sideways, sideways));
        cosine.gt(0.0).keep(squared * self.g1(self.view) / (spread * spread * self.view * PI))
    }

    #[inline(always)]
    fn sample(&self, random: Vec2x8) -> Vec3x8 {
        self.sample_in(&Frame8::around(self.normal), [self.alpha; 2], random)
    }
}

crate::lanes! {
    /// Anisotropic GGX: rougher along one direction than across it.
    pub(super) struct Brushed8 {
        /// With the α across that direction.
        pub round: Ggx8,
        /// The direction, and the one across it.
        axes: [Vec3x8; 2],
        /// The α along it.
        along: f32x8,
    }
}

impl Brushed8 {
    /// `direction` is perpendicular to the normal, and of length 1.
    #[inline(always)]
    pub fn new(round: Ggx8, direction: Vec3x8, along: f32x8) -> Self {
        // A round lobe of this roughness has about the same albedo, and stands in for it in the tables.
        let roughness = (along * along * 0.45 + round.alpha * round.alpha * 0.55).sqrt().sqrt();
        Self { round: Ggx8 { roughness, ..round }, axes: [direction, cross(round.normal, direction)], along }
    }

    /// With no axes, for surfaces that have only delta lobes.
    #[inline(always)]
    pub fn polished(round: Ggx8) -> Self {
        Self { round, along: round.alpha, axes: Lanes::ZERO }
    }

    /// Both α, and 1 for the normal.
    #[inline(always)]
    pub fn squash(&self) -> Vec3x8 {
        Vec3x8::new(self.along, self.round.alpha, splat(1.0))
    }

    #[inline(always)]
    pub fn frame(&self) -> Frame8 {
        Frame8 { x: self.axes[0], y: self.axes[1], z: self.round.normal }
    }
}

impl Facets for Brushed8 {
    #[inline(always)]
    fn round(&self) -> &Ggx8 {
        &self.round
    }

    #[inline(always)]
    fn masking(&self, direction: Vec3x8) -> f32x8 {
        let local = self.frame().to_local(direction);
        let stretched = length(local * self.squash());
        local.z.abs() * 2.0 / (local.z.abs() + stretched).fast_max(splat(1e-20))
    }

    #[inline(always)]
    fn visible(&self, facet: Vec3x8) -> f32x8 {
        let (Ggx8 { to_viewer, view, alpha, .. }, local) = (self.round, self.frame().to_local(facet));
        let spread = (local / self.squash()).mag_sq();
        local.z.gt(0.0).keep(self.masking(to_viewer) / (spread * spread * self.along * alpha * view * PI))
    }

    #[inline(always)]
    fn sample(&self, random: Vec2x8) -> Vec3x8 {
        self.round.sample_in(&self.frame(), [self.along, self.round.alpha], random)
    }
}

/// The exact share that a dielectric reflects at `cosine`.
#[inline(always)]
pub(super) fn fresnel(cosine: f32x8, ratio: f32x8) -> f32x8 {
    optics::dielectric([cosine, optics::far_cosine(cosine, ratio)], ratio)
}
