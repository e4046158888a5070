//! Spending one shadow ray on the best of several light samples (Talbot et al., "Importance Resampling for Global
//! Illumination", 2005). Lights are picked for the whole view, and this favours those that matter at a point.

use crate::flat::FlatScene;
use crate::light::Incident8;
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, f32x8, splat};

/// More cost more time than they save noise.
const MOST_CANDIDATES: usize = 3;

/// How many samples compete: one for each source, since two of the same differ too little to repay the work.
pub(super) fn candidates(scene: &FlatScene) -> u32 {
    let sources = scene.lights.sources.iter().filter(|source| source.group.is_some());
    sources.take(MOST_CANDIDATES).count().max(1) as u32
}

/// Moves a point of the unit square into one of `count` strips, so that the candidates are of different lights.
#[inline(always)]
pub(super) fn stratum(random: Vec2x8, number: u32, count: u32) -> Vec2x8 {
    const GOLDEN: f32 = 0.618_034;
    let (x, y) = ((random.x + number as f32) * (1.0 / count as f32), random.y + number as f32 * GOLDEN);
    Vec2x8::new(x.fast_min(splat(1.0 - f32::EPSILON / 2.0)), y - y.floor())
}

crate::lanes! {
    pub(super) struct Candidate8 {
        pub incident: Incident8,
        /// What the point reflects of it, if nothing is in the way.
        pub whole: Vec3x8,
        /// Its MIS weight.
        pub weight: f32x8,
    }
}

crate::lanes! {
    /// Keeps one of the candidates that it is offered, each as often as it is bright.
    pub(super) struct Reservoir8 {
        pub candidate: Candidate8,
        brightness: f32x8,
        total: f32x8,
    }
}

impl Reservoir8 {
    /// `choice` is a number in `0..1`, which is stretched back to that for the next offer.
    #[inline(always)]
    pub fn offer(&mut self, candidate: &Candidate8, choice: &mut f32x8) {
        let light = candidate.whole.abs();
        let brightness = (light.x + light.y + light.z) * candidate.weight;
        let counts = brightness.gt(0.0);
        self.total += counts.keep(brightness);
        let chance = counts.keep(brightness / self.total);
        let takes = counts & !choice.ge(chance);
        let stretched = takes.select(*choice / chance, (*choice - chance) / (splat(1.0) - chance));
        *choice = stretched.fast_min(splat(1.0 - f32::EPSILON));
        self.candidate.assign_where(takes, candidate);
        self.brightness = takes.select(brightness, self.brightness);
    }

    /// The one that is kept, as bright as the mean of all `count`.
    #[inline(always)]
    pub fn standing_for(&self, count: u32) -> Candidate8 {
        let gain = self.total.gt(0.0).keep(self.total / (self.brightness * count as f32));
        Candidate8 { whole: self.candidate.whole * gain, ..self.candidate }
    }
}
