//! Light that comes from nowhere.

use crate::math::Vec3;

crate::element! {
    /// Light from everywhere, which nothing shadows.
    #[derive(Copy, PartialEq)]
    pub struct AmbientLight {
        /// What it adds to a white surface.
        pub radiance: Vec3 = Vec3::broadcast(0.1),
    }
}
