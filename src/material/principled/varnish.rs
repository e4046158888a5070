//! The clear coat's lobe, whose facets follow Berry's distribution, GTR1.

use std::f32::consts::{LN_2, PI};

use crate::material::ggx::Ggx8;
use crate::material::optics;
use crate::math::{Frame8, dot, exp2, log2, mix, sin_cos_turns, unit_or};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};

crate::lanes! {
    pub(super) struct Varnish8 {
        /// With the fixed α that its masking has.
        masking: Ggx8,
        /// The square of its facets' α.
        square: f32x8,
    }
}

impl Varnish8 {
    #[inline(always)]
    pub fn new(view: &Ggx8, gloss: f32x8) -> Self {
        let alpha = mix(splat(0.1), splat(0.001), gloss);
        Self { masking: Ggx8 { alpha: splat(0.25), ..*view }, square: alpha * alpha }
    }

    /// The value at full strength, and the pdf.
    #[inline]
    pub fn evaluate(&self, direction: Vec3x8) -> (f32x8, f32x8) {
        let Ggx8 { normal, to_viewer, view, .. } = self.masking;
        let (facet, height) = (unit_or(direction + to_viewer, normal), dot(normal, direction));
        let (upright, cosine) = (dot(facet, normal), dot(facet, to_viewer).fast_max(splat(1e-6)));
        let sideways = facet - normal * upright;
        let spread = (self.square * upright).mul_add(upright, dot(sideways, sideways));
        let density = (self.square - 1.0) / (log2(self.square) * (LN_2 * PI) * spread);
        let share =
            optics::schlick(splat(0.04), cosine.fast_min(splat(1.0))) * self.masking.g1(view) * self.masking.g1(height);
        height.gt(0.0).keep((density * share * height * 0.25, density * upright * 0.25 / cosine))
    }

    #[inline]
    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        let sine_square = (exp2(log2(self.square) * random.x) - self.square).abs() / (splat(1.0) - self.square);
        let ((sin, cos), sine) = (sin_cos_turns(random.y), sine_square.sqrt());
        let facet = Vec3x8::new(cos * sine, sin * sine, (splat(1.0) - sine_square).abs().sqrt());
        self.masking.bounce(Frame8::around(self.masking.normal).to_world(facet), Mask8::NONE, splat(1.0))
    }
}
