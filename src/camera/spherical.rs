//! The camera that sees all around.

use super::Camera;
use crate::image::Layout;
use crate::math::Ray8;
use crate::simd::{Compare, Lanes, Vec2x8, Vec3x8, splat};

crate::element! {
    /// A camera that sees every direction, laid out as an environment map is. A latitude-longitude picture is twice as
    /// wide as it is high, and an equal-area one is square.
    #[derive(Copy, PartialEq)]
    pub struct Spherical {
        /// How the directions are laid out.
        pub layout: Layout = Layout::LatitudeLongitude,
    }
}

impl Spherical {
    /// The width of its whole picture over the height.
    pub fn aspect(&self) -> f32 {
        if self.layout == Layout::EqualArea { 1.0 } else { 2.0 }
    }
}

impl Camera for Spherical {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        for (ray, film) in rays.iter_mut().zip(film) {
            let mut point = Vec2x8::new(film.x / self.aspect(), film.y);
            if self.layout == Layout::EqualArea {
                // Past an edge, the map goes on from the same edge, the other way round.
                let fold = |own: crate::simd::f32x8| splat(2.0).copysign(own) - own;
                point = point.x.abs().gt(1.0).select(Vec2x8::new(fold(point.x), -point.y), point);
                point = point.y.abs().gt(1.0).select(Vec2x8::new(-point.x, fold(point.y)), point);
            }
            let uv = Vec2x8::new(point.x * 0.5 + 0.5, splat(0.5) - point.y * 0.5);
            *ray = Ray8::new(Vec3x8::ZERO, self.layout.direction(uv));
        }
    }
}
