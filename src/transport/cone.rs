//! Ray cones (Amanatides 1984; Akenine-Möller et al. 2019), which tell textures how much of them a ray stands for.

use crate::flat::View;
use crate::math::{Hit8, Ray8, Vec3, lane3, length, splat3};
use crate::simd::{Compare, Vec2x8, f32x8, per_lane, splat};

/// The angle of a cone after a rough bounce. Wider ones would blend the islands of a texture atlas.
const WIDEST: f32 = 0.125;

/// The cone around a camera's rays.
#[derive(Clone, Copy, Debug)]
pub struct Cone {
    apex: Vec3,
    width: f32,
    spread: f32,
}

impl Cone {
    pub(crate) fn of(view: &View) -> Self {
        // Samples that spread over the pixel filter it themselves, so theirs can be narrow enough to blur nothing.
        let pixels = if view.settings.jitters() { 0.5 } else { 1.5 };
        let step = 2.0 * pixels / view.settings.size[1] as f32;
        let rays = view.rays_through(Vec2x8::new(splat(0.0), f32x8::new(per_lane(|lane| lane as f32 * step))));
        let [width, spread] = [rays.origin, rays.direction].map(|all| (lane3(&all, 1) - lane3(&all, 0)).mag());
        Self { apex: lane3(&rays.origin, 0), width, spread }
    }

    /// How wide the cones are where `rays` hit. `pdf` is that of their directions, or 0 after a delta lobe.
    ///
    /// Each ray starts as wide as a camera ray would be there, which is never too wide, and so paths carry no cones.
    #[inline(always)]
    pub fn footprint(&self, rays: &Ray8, hits: &Hit8, pdf: f32x8) -> f32x8 {
        let scattering = pdf.gt(0.0).keep((splat(0.25) / pdf.sqrt()).fast_min(splat(WIDEST)));
        let start = length(rays.origin - splat3(self.apex)).mul_add(splat(self.spread), splat(self.width));
        (scattering + self.spread).mul_add(hits.t, start)
    }
}
