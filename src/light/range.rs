//! Lights that reach only so far.

use crate::params::rule::positive;
use crate::simd::{f32x8, splat};

crate::element! {
    /// Fades its entity's light to nothing at a distance, by 1 - (d / distance)⁴, as glTF does.
    #[derive(Copy, PartialEq)]
    pub struct LightRange {
        /// Where the light ends, in the scene's units.
        pub distance: f32 = 10.0 => positive,
    }
}

impl LightRange {
    /// The share of the light that is left at `fraction` of the range.
    #[inline(always)]
    pub(crate) fn window(fraction: f32x8) -> f32x8 {
        (splat(1.0) - (fraction * fraction) * (fraction * fraction)).fast_max(splat(0.0))
    }
}
