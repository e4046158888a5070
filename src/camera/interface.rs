//! The trait for projections.

use crate::math::Ray8;
use crate::simd::Vec2x8;

/// A projection. An entity with one is a camera.
pub trait Camera: Send + Sync + 'static {
    /// Fills in the rays, in the camera's own space, through points of the picture. Directions may have any length.
    ///
    /// `film.y` runs from -1 at the bottom to 1 at the top, and `film.x` from left to right in the same units.
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]);
}
