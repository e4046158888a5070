//! Tracing streams of rays as the renderer sees the scene.

use std::ops::AddAssign;

use super::{CameraRays, HitFilter, Shader};
use crate::flat::FlatScene;
use crate::geometry::RayBits;
use crate::math::{Hit8, Ray8};
use crate::query::Schedule;
use crate::sampling::Sampler8;
use crate::settings::RenderSettings;
use crate::simd::{Lanes, f32x8, splat};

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

/// What rays are for, which decides what they see and how they go through the trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RayKind {
    /// They come from the camera.
    Camera,
    /// They have been mirrored or refracted, so neighbours may still run alike.
    Specular,
    /// They have been scattered.
    Scattered,
}

impl RayKind {
    pub(super) fn bit(self) -> u32 {
        if self == Self::Camera { RayBits::CAMERA } else { RayBits::BOUNCE }
    }
}

/// One thread's way to the scene's geometry.
pub struct Tracer<'a> {
    /// The scene.
    pub scene: &'a FlatScene,
    /// The rays so far. Camera and shadow rays are counted for you.
    pub counts: RayCounts,
    schedule: Schedule,
    settings: &'a RenderSettings,
    pane_shader: Option<Box<Shader<'a>>>,
}

impl<'a> Tracer<'a> {
    pub(crate) fn new(scene: &'a FlatScene, settings: &'a RenderSettings, schedule: Schedule) -> Self {
        Self { scene, schedule, settings, counts: RayCounts::default(), pane_shader: None }
    }

    /// For the panes that shadow rays go through.
    pub(super) fn pane_shader(&mut self) -> &mut Shader<'a> {
        self.pane_shader.get_or_insert_with(|| Box::new(Shader::new(self.scene, self.settings)))
    }

    /// The schedule for rays that are known to be scattered, or may not be.
    pub(crate) fn schedule(&self, scattered: bool) -> Schedule {
        if scattered && self.schedule == Schedule::Auto { Schedule::Batch } else { self.schedule }
    }

    /// Finds the nearest hits, passing through cutouts and what is hidden from this kind of ray.
    pub fn trace(&self, kind: RayKind, rays: &[Ray8], hits: &mut Vec<Hit8>) {
        self.trace_noting(kind, (rays, &[]), hits, &mut Vec::new());
    }

    /// As [`trace`](Self::trace), with less noise on half-transparent cutouts. Alpha and AOVs see these very hits.
    pub fn trace_camera(&self, camera: &CameraRays, hits: &mut Vec<Hit8>) {
        self.trace_noting(RayKind::Camera, (&camera.rays, &camera.samplers), hits, &mut Vec::new());
    }

    /// As [`trace`](Self::trace). If the scene hides anything from bounce rays, `unmatched` gets how far each goes before
    /// it passes an object that would have stopped a shadow ray.
    pub(crate) fn trace_noting(
        &self,
        kind: RayKind,
        (rays, samplers): (&[Ray8], &[Sampler8]),
        hits: &mut Vec<Hit8>,
        unmatched: &mut Vec<f32x8>,
    ) {
        let hides = self.scene.geometry.objects.hidden_from & kind.bit() & RayBits::BOUNCE != 0;
        unmatched.clear();
        unmatched.resize(if hides { rays.len() } else { 0 }, splat(f32::INFINITY));
        let mut filter = HitFilter::new(self.scene, rays, kind.bit());
        (filter.unmatched, filter.samplers) = (unmatched, samplers);
        self.scene.closest_hits(rays, hits, self.schedule(kind == RayKind::Scattered), filter.if_needed());
        if kind == RayKind::Camera && self.scene.geometry.objects.hidden_from & RayBits::CAMERA_BEHIND != 0 {
            self.pass_backs(rays, samplers, hits);
        }
    }

    /// Traces again the camera rays that have met the back of a single-sided mesh. They are few, and filtering all rays'
    /// hits would cost more.
    fn pass_backs(&self, rays: &[Ray8], samplers: &[Sampler8], hits: &mut [Hit8]) {
        let stopped = |(packet, (rays, hits)): (usize, (&Ray8, &Hit8))| {
            let found = Some(hits.found()).filter(|found| found.any())?;
            let live = self.scene.geometry.hidden_backs(hits, rays.direction, found);
            live.any().then_some((packet, Ray8 { live, ..*rays }))
        };
        let (packets, again): (Vec<_>, Vec<_>) = rays.iter().zip(&*hits).enumerate().filter_map(stopped).unzip();
        if again.is_empty() {
            return;
        }
        let samplers: Vec<_> = packets.iter().filter_map(|&packet| samplers.get(packet).copied()).collect();
        let (mut filter, mut found) = (HitFilter::new(self.scene, &again, RayBits::CAMERA), Vec::new());
        (filter.culls_backs, filter.samplers) = (true, &samplers);
        self.scene.closest_hits(&again, &mut found, self.schedule(true), filter.if_needed());
        for ((&packet, rays), found) in packets.iter().zip(&again).zip(&found) {
            hits[packet].assign_where(rays.live, found);
        }
    }
}
