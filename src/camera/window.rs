//! Showing a part of what any projection sees, across the picture and along the view.

use std::sync::Arc;

use super::Camera;
use crate::math::{Ray8, Vec2};
use crate::params::rule::{not_negative, positive, require};
use crate::simd::{Vec2x8, f32x8, splat};

crate::element! {
    /// Fills the picture with another rectangle of the view, on a camera's entity.
    #[derive(Copy, PartialEq)]
    pub struct Window {
        /// Its middle, right of and above the view's, in halves of the view's height.
        pub center: Vec2 = Vec2::zero(),
        /// Its width and height over those of the view. Negative ones mirror the picture.
        pub scale: Vec2 = Vec2::one() => |own: &Vec2| require(own.x != 0.0 && own.y != 0.0, "two numbers that are not 0"),
    }
}

impl Window {
    /// What `camera` shows through it.
    pub(crate) fn onto(self, camera: Arc<dyn Camera>) -> Arc<dyn Camera> {
        Arc::new(Windowed(camera, self))
    }
}

struct Windowed(Arc<dyn Camera>, Window);

impl Camera for Windowed {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        let (center, scale) = (Vec2x8::splat(self.1.center), Vec2x8::splat(self.1.scale));
        self.0.rays(&film.iter().map(|&point| point * scale + center).collect::<Vec<_>>(), rays);
    }
}

crate::element! {
    /// Hides from a camera what is too near or too far, on its entity. All else still casts shadows and shows in mirrors.
    #[derive(Copy, PartialEq)]
    pub struct Clipping {
        /// The distance along the view at which rays start. Depths are measured from there.
        pub near: f32 = 0.0 => not_negative,
        /// The distance at which they end.
        pub far: Option<f32> = None => positive,
    }
}

impl Clipping {
    /// Moves camera-space rays up to the near plane. Returns where they end, in lengths of their directions.
    #[inline(always)]
    pub(crate) fn apply(&self, rays: &mut Ray8) -> f32x8 {
        let rate = splat(1.0) / rays.direction.z.abs().fast_max(splat(1e-20));
        rays.origin = rays.at(rate * self.near);
        rate * (self.far.unwrap_or(f32::INFINITY) - self.near).max(0.0)
    }
}
