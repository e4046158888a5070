//! Which transparent objects a ray is inside.

use crate::flat::FlatScene;
use crate::math::{Surface8, dot, exp, map3};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat, u32x8};

/// How many nested objects are remembered. Past that, the outermost is forgotten.
const DEPTH: usize = 8;

crate::lanes! {
    /// For eight rays, the materials that they have entered and not left, innermost first. 0 is none.
    pub(super) struct Media8 { stack: [u32x8; DEPTH] }
}

impl Media8 {
    /// The refractive index on the outer side of a surface that the rays have just hit.
    #[inline]
    pub fn outer_ior(&self, scene: &FlatScene, surface: &Surface8, ambient: f32) -> f32x8 {
        let (ior, _) = scene.materials.finishes.media.gather(surface.outside().select(self.stack[0], self.stack[1]));
        ior.gt(0.0).select(ior, splat(ambient))
    }

    /// The share of light that survives `distance`; `None` if it is all of it.
    #[inline]
    pub fn transmittance(&self, scene: &FlatScene, live: Mask8, distance: f32x8) -> Option<Vec3x8> {
        let inside = live & !self.stack[0].equals(u32x8::splat(0));
        inside.any().then(|| {
            let (_, absorption) = scene.materials.finishes.media.gather(self.stack[0]);
            map3(absorption, |rate| exp(inside.keep(-rate * distance)))
        })
    }

    /// The media of rays that go on from `surface` along `direction`.
    #[inline]
    pub fn after(&self, scene: &FlatScene, surface: &Surface8, materials: u32x8, direction: Vec3x8) -> Self {
        let bounds_medium = scene.materials.finishes.media.gather(materials).0.gt(0.0);
        let (from_outside, inwards) = (surface.outside(), dot(surface.normal, direction).lt(0.0));
        let pushed = std::array::from_fn(|level| if level == 0 { materials } else { self.stack[level - 1] });
        let popped = std::array::from_fn(|level| self.stack.get(level + 1).copied().unwrap_or(u32x8::splat(0)));
        let mut stack = (bounds_medium & from_outside & inwards).select(pushed, self.stack);
        stack = (bounds_medium & !from_outside & !inwards).select(popped, stack);
        // A reflection off the inside shows where the ray is, even if it was never seen to enter.
        stack[0] = (bounds_medium & inwards).select(materials, stack[0]);
        Self { stack }
    }
}
