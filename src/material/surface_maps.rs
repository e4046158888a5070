//! Components that go on a material's entity and work with any type of material.

use crate::math::Vec2;
use crate::params::rule::fraction;
use crate::texture::{Space, TextureRef};

crate::element! {
    /// Replaces the shading normal by one stored in a texture, in the frame of the directions in which u and v grow.
    pub struct NormalMap {
        /// Its channels, from 0 to 1, stand for -1 to 1.
        pub texture: Option<TextureRef> = None,
        /// Scales the first two channels. Maps whose green points up the image need `[1, -1]`.
        pub strength: Vec2 = Vec2::one(),
        /// Lays the second channel along the normal × the way that u grows, whichever way v does.
        pub right_handed: bool = false,
    }
}

crate::element! {
    /// Tilts the shading normal as if the surface were raised by a texture.
    pub struct BumpMap {
        /// The mean of its channels is the height.
        pub texture: Option<TextureRef> = None,
        /// Multiplies the height.
        pub height: f32 = 1.0,
        /// The space that slopes are measured in.
        pub space: Space = Space::World,
    }
}

crate::element! {
    /// Lets rays pass through parts of a surface as if it were not there.
    pub struct Cutout {
        /// The chance that a ray is stopped.
        pub alpha: f32 = 1.0 => fraction,
        /// Its alpha multiplies that chance. A texture without any gives its grey.
        pub texture: Option<TextureRef> = None,
        /// Makes the surface solid from this alpha up, and absent below it.
        pub threshold: Option<f32> = None,
    }
}

impl Cutout {
    /// The chance that a ray is stopped, if that is the same everywhere.
    pub fn even_share(&self) -> Option<f32> {
        let share = self.threshold.map_or(self.alpha, |threshold| if self.alpha < threshold { 0.0 } else { 1.0 });
        self.texture.is_none().then_some(share)
    }
}

crate::element! {
    /// Lets camera rays pass through the backs of a mesh's triangles, which still block and reflect light.
    pub struct SingleSided {}
}
