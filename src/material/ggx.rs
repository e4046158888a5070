//! The GGX distribution of facets, and the rough boundary between two dielectrics that is built on it.

use std::f32::consts::PI;

use super::optics;
use crate::math::{Frame8, Surface8, Vec3, dot, normalize, reflect, splat3, unit_or};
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
    pub roughness: f32x8,
alpha: f32x8,
}
}

impl Ggx8 {
    /// GGX's α is the square of `roughness`.
    #[inline(always)]
    pub fn new(surface: &Surface8, roughness: f32x8) -> Self {
        let (normal, roughness) = (surface.facing_normal(), roughness.fast_max(splat(POLISHED)));
        let view = dot(normal, surface.to_viewer).fast_max(splat(1e-6));
        Self { normal, to_viewer: surface.to_viewer, view, roughness, alpha: roughness * roughness }
    }

    /// Around +z, and seen with the cosine `view`.
    pub fn upright(view: f32, roughness: f32) -> Self {
        let to_viewer = splat3(Vec3::new((1.0 - view * view).sqrt(), 0.0, view));
        Self::new(&Surface8 { normal: Vec3x8::unit_z(), to_viewer, ..Lanes::ZERO }, splat(roughness))
    }

    /// Smith's G1: the share of facets that are visible from a direction with this cosine.
    #[inline(always)]
    pub fn g1(&self, cosine: f32x8) -> f32x8 {
        let (cosine, squared) = (cosine.abs(), self.alpha * self.alpha);
        cosine * 2.0 / (cosine + ((splat(1.0) - squared) * cosine).mul_add(cosine, squared).sqrt())
    }

    /// The pdf of visible facet normals, divided by their cosine to the viewer.
    #[inline(always)]
    fn visible(&self, facet: Vec3x8) -> f32x8 {
        // The sine comes from a difference of vectors, since 1 - cos² has no digits left in a narrow lobe.
        let (cosine, squared) = (dot(facet, self.normal), self.alpha * self.alpha);
        let sideways = facet - self.normal * cosine;
        let spread = (squared * cosine).mul_add(cosine, dot(sideways, sideways));
        cosine.gt(0.0).keep(squared * self.g1(self.view) / (spread * spread * self.view * PI))
    }

    /// A visible facet normal (Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023).
    #[inline(always)]
    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        let (frame, squash) = (Frame8::around(self.normal), Vec3x8::new(self.alpha, self.alpha, splat(1.0)));
        let view = normalize(frame.to_local(self.to_viewer) * squash);
        unit_or(frame.to_world((uniform_cone(random, view.z + 1.0) + view) * squash), self.normal)
    }

    /// For mirroring the view into `direction`: the cosine on the facet that does it, and the pdf of that.
    /// The BSDF times the cosine is this pdf times the Fresnel term times [`g1`](Self::g1).
    #[inline(always)]
    pub fn reflection(&self, direction: Vec3x8) -> (f32x8, f32x8) {
        let facet = unit_or(direction + self.to_viewer, self.normal);
        (dot(facet, self.to_viewer), dot(self.normal, direction).gt(0.0).keep(self.visible(facet) * 0.25))
    }

    /// As [`reflection`](Self::reflection), for refracting with `ratio`, the near index over the far one.
    #[inline(always)]
    fn refraction(&self, direction: Vec3x8, ratio: f32x8) -> (f32x8, f32x8) {
        let sum = self.to_viewer * ratio + direction;
        let facet = unit_or(sum, self.normal) * splat(1.0).copysign(dot(sum, self.normal));
        let (near, far) = (dot(facet, self.to_viewer), dot(facet, direction));
        let possible = near.gt(0.0) & far.lt(0.0) & dot(self.normal, direction).lt(0.0);
        (near, possible.keep(self.visible(facet) * near * -far / dot(sum, sum).fast_max(splat(1e-12))))
    }

    /// As [`reflection`](Self::reflection), for light that gets through. A `thin` sheet scatters it as a reflection
    /// does, but on its far side.
    #[inline(always)]
    pub fn transmission(&self, direction: Vec3x8, ratio: f32x8, thin: Mask8) -> (f32x8, f32x8) {
        let mut found = Lanes::ZERO;
        if !thin.all() {
            found = self.refraction(direction, ratio);
        }
        if thin.any() {
            found = thin.select(self.reflection(-reflect(direction, self.normal)), found);
        }
        found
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

/// The exact share that a dielectric reflects at `cosine`.
#[inline(always)]
pub(super) fn fresnel(cosine: f32x8, ratio: f32x8) -> f32x8 {
    optics::dielectric([cosine, optics::far_cosine(cosine, ratio)], ratio)
}
