//! One pixel's ray tree.

use super::worker::Worker;
use super::{Progress, Renderer};
use crate::diagnostic::{Error, Result};
use crate::integrator::{Recorder, Step};
use crate::math::lane3;
use crate::settings::Integrator;
use crate::simd::{Mask8, Vec3x8, u32x8};

impl Renderer<'_> {
    /// The ray tree of one sample of the pixel at a column and a row of the whole picture.
    ///
    /// # Errors
    /// If that is outside the picture.
    pub fn explain(&self, x: u32, y: u32, sample: u32) -> Result<Step> {
        let ([width, height], progress) = (self.view.settings.size, Progress::default());
        if x >= width || y >= height {
            return Err(Error::new(format!("pixel {x}, {y} is outside the picture of {width} x {height}")));
        }
        let mut worker = Worker::new(self, &progress);
        worker.camera.generate(self.view, std::iter::once((sample, [x, y].map(u32x8::splat))));
        worker.camera.rays[0].live &= Mask8::first(1);
        worker.context.recorder = Recorder::recording();
        worker.context.recorder.rays(0, u32x8::splat(1), &worker.camera.rays[0], Vec3x8::one());
        let radiance = Some(lane3(&worker.integrate()[0], 0));
        let branching = self.view.settings.integrator == Integrator::Whitted;
        Ok(Step { radiance, ..worker.context.recorder.into_tree(branching) })
    }
}
