//! Depth of field, for any projection.

use crate::math::Ray8;
use crate::params::rule::not_negative;
use crate::sampling::uniform_disc;
use crate::simd::{Vec2x8, Vec3x8, splat};

crate::choice! {
    /// The outline of a lens.
    pub enum Aperture {
        /// A disc.
        Round = "round",
        /// A square along the picture's edges.
        Square = "square",
    }
}

crate::element! {
    /// A thin lens, on a camera's entity.
    #[derive(Copy, PartialEq)]
    pub struct Lens {
        /// Its diameter, or the side of a square one; 0 is a pinhole.
        pub aperture: f32 = 0.0 => not_negative,
        /// The distance along the view to the plane that is sharp; 0 finds what the middle of the picture shows.
        pub focus: f32 = 0.0 => not_negative,
        /// Its outline.
        pub shape: Aperture = Aperture::Round,
    }
}

impl Lens {
    /// Moves camera-space rays across the lens, and aims them where they met the plane in focus.
    #[inline(always)]
    pub fn blur(&self, rays: &Ray8, random: Vec2x8) -> Ray8 {
        let spot = match self.shape {
            Aperture::Round => uniform_disc(random) * splat(0.5),
            Aperture::Square => random - Vec2x8::broadcast(splat(0.5)),
        };
        let offset = Vec3x8::new(spot.x, spot.y, splat(0.0)) * splat(self.aperture);
        let direction = rays.direction - offset * (rays.direction.z.abs() / self.focus);
        Ray8 { origin: rays.origin + offset, direction, ..*rays }
    }
}
