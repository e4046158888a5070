//! An AOV. Try `--aov position`.

use raypack::math::Hit8;
use raypack::render::{AovKind, AovShader};
use raypack::simd::Vec3x8;
use raypack::transport::Interaction8;

raypack::element! {
    /// The point that each pixel's centre shows, in world space.
    pub struct Position {}
}

impl AovShader for Position {
    fn kind(&self) -> AovKind {
        AovKind::Vector
    }

    fn is_averaged(&self) -> bool {
        false
    }

    fn shade(&self, hit: &Interaction8, _: &Hit8) -> Vec3x8 {
        hit.surface.position
    }
}
