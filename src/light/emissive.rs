//! Area lights.

use crate::params::rule::not_negative;
use crate::texture::Paint;

crate::element! {
    /// Makes a mesh or a shape an emitter, or area light. It goes on the object's entity or on its material's.
    pub struct Emissive {
        /// The radiance.
        pub radiance: Paint = 1.0.into() => not_negative,
        /// Whether a mesh or an open shape also emits from its back. Other shapes always do.
        pub two_sided: bool = false,
        /// Whether it is sampled as a light. If not, only rays that happen to hit it find it, and Whitted tracing sends
        /// none from matte surfaces.
        pub lamp: bool = true,
    }
}

impl Emissive {
    /// Emits from the front.
    pub fn new(radiance: impl Into<Paint>) -> Self {
        Self { radiance: radiance.into(), ..Self::default() }
    }
}
