//! One thread's buffers, and taking samples of a tile.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::aov::Guides;
use super::path::Paths;
use super::primary::Primary;
use super::tile::{BLOCKS, PACKETS, Tile, those};
use super::tracer::Tracer;
use super::whitted::Whitted;
use super::{Progress, RayCounts, Renderer, adaptive, aov};
use crate::math::to_axes;
use crate::settings::Integrator;
use crate::simd::{Compare, Lanes, Vec3x8, f32x8, per_lane, set_bits};

/// Samples of a whole tile that are path traced together, which keeps streams full after a few bounces.
const PATH_SAMPLES: u32 = 4;

pub(super) struct Worker<'a> {
    renderer: &'a Renderer<'a>,
    progress: &'a Progress,
    pub tracer: Tracer<'a>,
    pub primary: Primary,
    whitted: Whitted,
    paths: Paths,
    guides: Guides,
    /// For each packet of camera rays, its sample number and its place in the tile.
    jobs: Vec<(u32, usize)>,
    radiance: Vec<Vec3x8>,
    channels: usize,
    /// When to stop taking samples, once it has taken some.
    pub pause: Option<Instant>,
    has_sampled: bool,
    /// Memory for the sums of a tile that is not kept.
    pub spare_sums: Vec<[f32x8; PACKETS]>,
}

impl<'a> Worker<'a> {
    pub fn new(renderer: &'a Renderer<'a>, progress: &'a Progress) -> Self {
        let settings = &renderer.view.settings;
        Self {
            renderer,
            progress,
            tracer: Tracer::new(renderer.scene, settings, renderer.options.schedule, renderer.light_choice()),
            primary: Primary {
                timed: renderer.scene.is_moving() || renderer.view.motion != crate::math::Vec3::zero(),
                ..Primary::default()
            },
            whitted: Whitted::default(),
            paths: Paths::default(),
            guides: Guides::default(),
            jobs: Vec::new(),
            radiance: Vec::new(),
            channels: aov::channels(settings, &renderer.options.aovs).len(),
            pause: None,
            has_sampled: false,
            spare_sums: Vec::new(),
        }
    }

    pub fn rays(&self) -> RayCounts {
        self.tracer.counts
    }

    fn must_stop(&self) -> bool {
        self.progress.is_cancelled() || self.pause.is_some_and(|pause| self.has_sampled && Instant::now() >= pause)
    }

    /// Brings a tile's blocks up to `samples` or to the noise threshold, unless the render is stopped first.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) {
        let settings = &self.renderer.view.settings;
        let per_tile = if settings.integrator == Integrator::Path { PATH_SAMPLES } else { 1 };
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
        self.primary.generate(self.renderer.view, pixels);
        self.integrate();
        let jobs = self.jobs.iter().copied();

        let adaptive = self.renderer.view.settings.noise_threshold.is_some();
        tile.sums.resize(self.channels + usize::from(adaptive), [f32x8::ZERO; PACKETS]);
        for ((_, packet), (&radiance, rays)) in jobs.clone().zip(self.radiance.iter().zip(&self.primary.rays)) {
            let finite = (radiance.x + radiance.y + radiance.z).abs().lt(1e30);
            self.tracer.counts.dropped_samples += u64::from((rays.live & !finite).count());
            let radiance = (rays.live & finite).keep(radiance);
            for (sums, channel) in tile.sums.iter_mut().zip(to_axes(radiance)) {
                sums[packet] += channel;
            }
            if adaptive {
                tile.sums[self.channels][packet] += radiance.mag_sq();
            }
        }
        if self.channels > 3 {
            self.guides.add(&mut self.tracer, &self.renderer.options.aovs, &self.primary, jobs, &mut tile.sums[3..]);
        }
        set_bits(blocks.into()).for_each(|block| tile.samples[block] = samples.end);
        self.progress.done.fetch_add(u64::from(blocks.count_ones()) * samples.len() as u64, Ordering::Relaxed);
    }

    /// Finds the radiance along the camera rays in `primary`.
    pub fn integrate(&mut self) -> &[Vec3x8] {
        self.radiance.resize(self.primary.rays.len(), Vec3x8::ZERO);
        match self.tracer.settings.integrator {
            Integrator::Whitted => self.whitted.integrate(&mut self.tracer, &self.primary, &mut self.radiance),
            Integrator::Path => self.paths.integrate(&mut self.tracer, &self.primary, &mut self.radiance),
        }
        &self.radiance
    }
}
