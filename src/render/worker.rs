//! One thread's buffers, and taking samples of a tile.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::aov_pass::AovPass;
use super::catcher::Catcher;
use super::tile::{BLOCKS, PACKETS, Tile, those};
use super::{Progress, Renderer, adaptive};
use crate::integrator::{Context, Running};
use crate::math::{Ray8, to_axes};
use crate::simd::{Compare, Lanes, Vec3x8, f32x8, per_lane, set_bits};
use crate::transport::{CameraRays, RayCounts};

pub(super) struct Worker<'a> {
    renderer: &'a Renderer<'a>,
    progress: &'a Progress,
    pub context: Context<'a>,
    pub camera: CameraRays,
    integrator: Running<'a>,
    catcher: Option<Box<Catcher<'a>>>,
    aovs: AovPass,
    /// For each packet of camera rays, its sample number and its place in the tile.
    jobs: Vec<(u32, usize)>,
    radiance: Vec<Vec3x8>,
    /// When to stop taking samples, once it has taken some.
    pub pause: Option<Instant>,
    has_sampled: bool,
    /// Memory for the sums of a tile that is not kept.
    pub spare_sums: Vec<[f32x8; PACKETS]>,
}

impl<'a> Worker<'a> {
    pub fn new(renderer: &'a Renderer<'a>, progress: &'a Progress) -> Self {
        let Renderer { scene, view, schedule, light_shares, .. } = renderer;
        let mut context = Context::new(scene, view, *schedule, light_shares);
        context.shader.maps = renderer.maps();
        Self {
            renderer,
            progress,
            context,
            camera: CameraRays { timed: renderer.is_timed(), ..CameraRays::default() },
            integrator: renderer.integrator.start(),
            catcher: Catcher::new(scene).map(Box::new),
            aovs: AovPass::default(),
            jobs: Vec::new(),
            radiance: Vec::new(),
            pause: None,
            has_sampled: false,
            spare_sums: Vec::new(),
        }
    }

    pub fn rays(&self) -> RayCounts {
        self.context.tracer.counts
    }

    fn must_stop(&self) -> bool {
        self.progress.is_cancelled() || self.pause.is_some_and(|pause| self.has_sampled && Instant::now() >= pause)
    }

    /// Brings a tile's blocks up to `samples` or to the noise threshold, unless the render is stopped first.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) {
        let settings = &self.renderer.view.settings;
        let per_tile = self.renderer.integrator.batch_samples();
        while let Some(first) = tile.counts(tile.open()).min().filter(|&first| first < samples && !self.must_stop()) {
            let blocks = those(tile.open(), |block| tile.samples[block] == first);
            // Fewer blocks take more samples at once, so that a shard's streams are as full as any.
            let end = samples.min(first + per_tile * BLOCKS as u32 / blocks.count_ones());
            let check = settings.noise_threshold.map(|_| adaptive::next_check(first)).filter(|&check| check <= end);
            self.add_samples(tile, blocks, first..check.unwrap_or(end));
            if let Some(count) = check {
                let settled = those(blocks, |block| adaptive::is_quiet(tile, block, settings));
                let spared = u64::from(settled.count_ones()) * u64::from(settings.samples.saturating_sub(count));
                self.progress.done.fetch_add(spared, Ordering::Relaxed);
                tile.settled |= settled;
            }
            self.has_sampled = true;
        }
    }

    /// Adds samples to blocks that all have the ones before them.
    fn add_samples(&mut self, tile: &mut Tile, blocks: u16, samples: Range<u32>) {
        self.jobs.clear();
        for (sample, block) in
            samples.clone().flat_map(|sample| set_bits(blocks.into()).map(move |block| (sample, block)))
        {
            self.jobs.extend(per_lane(|packet| (sample, 8 * block + packet)));
        }
        let pixels = self.jobs.iter().map(|&(sample, packet)| (sample, tile.pixels(packet)));
        self.camera.generate(self.renderer.view, pixels);
        self.integrate();
        let jobs = self.jobs.iter().copied();

        let adaptive = self.renderer.view.settings.noise_threshold.is_some();
        tile.sums.resize(self.renderer.planes.len() + usize::from(adaptive), [f32x8::ZERO; PACKETS]);
        for ((_, packet), (&radiance, rays)) in jobs.clone().zip(self.radiance.iter().zip(&self.camera.rays)) {
            let finite = (radiance.x + radiance.y + radiance.z).abs().lt(1e30);
            self.context.tracer.counts.dropped_samples += u64::from((rays.live & !finite).count());
            let radiance = (rays.live & finite).keep(radiance);
            for (sums, channel) in tile.sums.iter_mut().zip(to_axes(radiance)) {
                sums[packet] += channel;
            }
            if adaptive {
                tile.sums[self.renderer.planes.len()][packet] += radiance.mag_sq();
            }
        }
        if self.renderer.planes[3..].iter().any(|plane| plane.is_averaged) {
            let packets = (&self.camera, jobs.map(|job| job.1));
            let shadows = self.catcher.as_ref().map_or(&[][..], |catcher| &catcher.alpha);
            self.aovs.run(&mut self.context, (&self.renderer.layers, true), packets, shadows, &mut tile.sums[3..]);
        }
        if samples.start == 0 {
            self.describe_centers(tile, blocks);
        }
        set_bits(blocks.into()).for_each(|block| tile.samples[block] = samples.end);
        self.progress.done.fetch_add(u64::from(blocks.count_ones()) * samples.len() as u64, Ordering::Relaxed);
    }

    /// Writes the AOVs that are not averaged.
    pub fn describe_centers(&mut self, tile: &mut Tile, blocks: u16) {
        if self.renderer.planes.iter().any(|plane| !plane.is_averaged) {
            let places = set_bits(blocks.into()).flat_map(|block| 8 * block..8 * block + 8);
            self.camera.generate_centers(self.renderer.view, places.clone().map(|packet| tile.pixels(packet)));
            self.aovs.run(
                &mut self.context,
                (&self.renderer.layers, false),
                (&self.camera, places),
                &[],
                &mut tile.sums[3..],
            );
        }
    }

    /// Finds the radiance along the camera rays in `camera`.
    pub fn integrate(&mut self) -> &[Vec3x8] {
        self.radiance.resize(self.camera.rays.len(), Vec3x8::ZERO);
        self.context.tracer.counts.camera += Ray8::count_live(&self.camera.rays);
        (self.integrator)(&mut self.context, &self.camera, &mut self.radiance);
        if let Some(catcher) = &mut self.catcher {
            catcher.shade(&mut self.context, &mut self.integrator, &self.camera, &mut self.radiance);
        }
        &self.radiance
    }
}
