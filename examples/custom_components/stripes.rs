//! A procedural texture.

use raypack::math::{Surface8, Vec3, dot, splat3};
use raypack::simd::{Compare, Mask8, Vec3x8};
use raypack::texture::Texture;

raypack::element! {
    /// Slices of two colours through an object.
    pub struct Stripes {
        /// The two colours.
        pub colors: [Vec3; 2] = [Vec3::one(), Vec3::zero()],
        /// Points across the slices. Its length is their number per unit.
        pub across: Vec3 = Vec3::unit_x(),
    }
}

impl Texture for Stripes {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        let phase = dot(surface.local, splat3(self.across));
        (phase - phase.floor()).lt(0.5).select(splat3(self.colors[0]), splat3(self.colors[1]))
    }
}
