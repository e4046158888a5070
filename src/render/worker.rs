//! One thread's buffers, and taking samples of a tile.

use std::ops::Range;
use std::sync::atomic::Ordering;

use super::aov::Guides;
use super::path::Paths;
use super::primary::Primary;
use super::tile::{PACKETS, Tile};
use super::tracer::Tracer;
use super::whitted::Whitted;
use super::{Progress, RayCounts, Renderer, aov};
use crate::math::to_axes;
use crate::settings::Integrator;
use crate::simd::{Compare, Lanes, Vec3x8, f32x8, set_bits};

/// Samples of a tile that are path traced together, which keeps streams full after a few bounces.
const PATH_SAMPLES: u32 = 4;

pub(super) struct Worker<'a> {
    renderer: &'a Renderer<'a>,
    progress: &'a Progress,
    pub tracer: Tracer<'a>,
    pub primary: Primary,
    whitted: Whitted,
    paths: Paths,
    guides: Guides,
    radiance: Vec<Vec3x8>,
    channels: usize,
    /// Memory for the sums of a tile that is not kept.
    pub spare_sums: Vec<[f32x8; PACKETS]>,
}

impl<'a> Worker<'a> {
    pub fn new(renderer: &'a Renderer<'a>, progress: &'a Progress) -> Self {
        let settings = &renderer.view.settings;
        Self {
            renderer,
            progress,
            tracer: Tracer::new(renderer.scene, settings, renderer.options.schedule),
            primary: Primary { timed: renderer.scene.geometry.objects.moving, ..Primary::default() },
            whitted: Whitted::default(),
            paths: Paths::default(),
            guides: Guides::default(),
            radiance: Vec::new(),
            channels: aov::channels(settings, &renderer.options.aovs).len(),
            spare_sums: Vec::new(),
        }
    }

    pub fn rays(&self) -> RayCounts {
        self.tracer.counts
    }

    /// Brings a tile's blocks up to `samples`, unless the render is cancelled first.
    pub fn expose(&mut self, tile: &mut Tile, samples: u32) {
        let batch = if self.tracer.settings.integrator == Integrator::Path { PATH_SAMPLES } else { 1 };
        while let Some(first) = tile.counts().min().filter(|&first| first < samples && !self.progress.is_cancelled()) {
            let blocks = set_bits(tile.blocks.into())
                .filter(|&block| tile.samples[block] == first)
                .map(|block| 1 << block)
                .sum();
            self.add_samples(tile, blocks, first..samples.min(first + batch));
        }
    }

    /// Adds samples to blocks that all have the ones before them.
    fn add_samples(&mut self, tile: &mut Tile, blocks: u16, samples: Range<u32>) {
        let packets = || set_bits(blocks.into()).flat_map(|block| 8 * block..8 * block + 8);
        let jobs = samples.clone().flat_map(|sample| packets().map(move |packet| (sample, packet)));
        self.primary.generate(self.renderer.view, jobs.clone().map(|(sample, packet)| (sample, tile.pixels(packet))));
        self.integrate();

        tile.sums.resize(self.channels, [f32x8::ZERO; PACKETS]);
        for ((_, packet), (&radiance, rays)) in jobs.clone().zip(self.radiance.iter().zip(&self.primary.rays)) {
            let finite = (radiance.x + radiance.y + radiance.z).abs().lt(1e30);
            self.tracer.counts.dropped_samples += u64::from((rays.live & !finite).count());
            for (sums, channel) in tile.sums.iter_mut().zip(to_axes((rays.live & finite).keep(radiance))) {
                sums[packet] += channel;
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
