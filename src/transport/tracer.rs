//! Tracing streams of rays as the renderer sees the scene.

use std::ops::AddAssign;

use super::HitFilter;
use crate::flat::FlatScene;
use crate::math::{Hit8, Ray8};
use crate::query::Schedule;

/// How many rays were traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayCounts {
    /// From the camera.
    pub camera: u64,
    /// Towards lights.
    pub shadow: u64,
    /// Reflected, refracted and scattered.
    pub bounce: u64,
    /// Samples that were left black because they came out infinite or NaN.
    pub dropped_samples: u64,
}

impl RayCounts {
    /// All rays.
    pub fn total(&self) -> u64 {
        self.camera + self.shadow + self.bounce
    }
}

impl AddAssign for RayCounts {
    fn add_assign(&mut self, other: Self) {
        self.camera += other.camera;
        self.shadow += other.shadow;
        self.bounce += other.bounce;
        self.dropped_samples += other.dropped_samples;
    }
}

/// What rays are for, which decides how they go through the trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayKind {
    /// They come from the camera.
    Camera,
    /// They have been mirrored or refracted, so neighbours may still run alike.
    Specular,
    /// They have been scattered.
    Scattered,
}

/// One thread's way to the scene's geometry.
pub struct Tracer<'a> {
    /// The scene.
    pub scene: &'a FlatScene,
    /// The rays so far. Camera and shadow rays are counted for you.
    pub counts: RayCounts,
    schedule: Schedule,
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(scene: &'a FlatScene, schedule: Schedule) -> Self {
        Self { scene, schedule, counts: RayCounts::default() }
    }

    /// The schedule for rays that are known to be scattered, or may not be.
    pub(crate) fn schedule(&self, scattered: bool) -> Schedule {
        if scattered && self.schedule == Schedule::Auto { Schedule::Batch } else { self.schedule }
    }

    /// Finds the nearest hits, passing through cutouts.
    pub fn trace(&self, kind: RayKind, rays: &[Ray8], hits: &mut Vec<Hit8>) {
        let mut filter = HitFilter::new(self.scene, rays);
        self.scene.closest_hits(rays, hits, self.schedule(kind == RayKind::Scattered), filter.if_needed());
    }
}
