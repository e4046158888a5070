//! A closer look through any projection.

use std::sync::Arc;

use super::Camera;
use crate::math::Ray8;
use crate::simd::{Vec2x8, splat};

/// Shows the middle of what `camera` sees, `factor` times as large.
pub(crate) struct Zoomed {
    pub camera: Arc<dyn Camera>,
    pub factor: f32,
}

impl Camera for Zoomed {
    fn rays(&self, film: &[Vec2x8], rays: &mut [Ray8]) {
        self.camera.rays(&film.iter().map(|&point| point * splat(1.0 / self.factor)).collect::<Vec<_>>(), rays);
    }
}
