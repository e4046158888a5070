//! Sharing a film's tiles out to the threads.

use std::sync::Mutex;
use std::time::Instant;

use super::progress::lock;
use super::worker::Worker;
use super::{Film, Progress, Renderer};
use crate::image::Picture;
use crate::settings::Integrator;

impl Renderer<'_> {
    /// Takes all the samples, or as many as there is time for if `progress` is cancelled.
    pub fn render(&self, progress: &Progress) -> Picture {
        let mut film = self.film();
        self.expose(&mut film, self.view.settings.samples, progress);
        film.picture()
    }

    /// Brings every pixel of a [`film`](Self::film) up to `samples`, or to its noise threshold.
    pub fn expose(&self, film: &mut Film, samples: u32, progress: &Progress) {
        self.expose_until(film, samples, progress, None);
    }

    /// As [`expose`](Self::expose), but returns soon after `pause`. Each call gets some samples further.
    pub fn expose_until(&self, film: &mut Film, samples: u32, progress: &Progress, pause: Option<Instant>) {
        let wanted = u64::from(self.view.settings.samples);
        let blocks: u64 = film.tiles.iter().map(|tile| u64::from(tile.blocks.count_ones())).sum();
        let open = film.tiles.iter().flat_map(|tile| tile.counts(tile.open()));
        let missing: u64 = open.map(|count| wanted.saturating_sub(count.into())).sum();
        progress.restart(blocks * wanted - missing, blocks * wanted);
        self.on_all_threads(film.tiles.iter_mut(), progress, |worker, tile| {
            worker.pause = pause;
            worker.expose(tile, samples);
        });
    }

    /// Hands out `jobs` in order to one worker per thread.
    pub(super) fn on_all_threads<J>(
        &self,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        progress: &Progress,
        work: impl Fn(&mut Worker, J) + Sync,
    ) {
        let hits_per_sample = if self.view.settings.integrator == Integrator::Path { 4 } else { 1 };
        let factors = [self.crop.width, self.crop.height, self.view.settings.samples, hits_per_sample];
        self.scene.geometry.expect_hits(factors.map(u64::from).into_iter().product(), self.maps());
        let (threads, jobs) = (rayon::current_num_threads().min(jobs.len()), Mutex::new(jobs));
        let run = || {
            let mut worker = Worker::new(self, progress);
            std::iter::from_fn(|| lock(&jobs).next()).for_each(|job| work(&mut worker, job));
            *lock(&progress.rays) += worker.rays();
        };
        rayon::scope(|scope| {
            (1..threads).for_each(|_| scope.spawn(|_| run()));
            run();
        });
    }
}
