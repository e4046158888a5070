//! From a [`FlatScene`] to pixels: tiles, ray streams, the two integrators and the film.
//!
//! A pixel's value depends only on the scene, the view and its number of samples. Threads, crops, schedules and the
//! order of passes never change it.

mod adaptive;
mod aov;
mod checkpoint;
mod film;
mod fingerprint;
mod gathering;
mod media;
mod path;
mod primary;
mod progress;
mod record;
mod rows;
mod shadows;
mod shard;
mod shard_file;
mod tile;
mod tracer;
mod whitted;
mod worker;

use std::sync::{Mutex, OnceLock};
use std::time::Instant;

pub use aov::Aov;
pub use film::Film;
pub use fingerprint::Fingerprint;
pub use progress::Progress;
pub use record::{LightShare, PointHit, Step};
pub use shard::Shard;
pub use shard_file::{Finish, ShardFile};
pub use tile::Rect;
pub use tracer::RayCounts;

use crate::diagnostic::{Error, Result};
use crate::flat::{FlatScene, View};
use crate::image::Picture;
use crate::query::Schedule;
use crate::sampling::Distribution;
use crate::settings::Integrator;
use worker::Worker;

/// Choices about one render that are not part of the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderOptions {
    /// The part of the picture to render.
    pub crop: Option<Rect>,
    /// How rays go through the trees.
    pub schedule: Schedule,
    /// Extra channels.
    pub aovs: Vec<Aov>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { crop: None, schedule: Schedule::Auto, aovs: Vec::new() }
    }
}

/// A panic elsewhere is reported by its own thread, so poisoning has nothing to add.
fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Renders one view of a flattened scene on rayon's threads.
pub struct Renderer<'a> {
    scene: &'a FlatScene,
    view: &'a View,
    options: RenderOptions,
    crop: Rect,
    light_choice: OnceLock<Distribution>,
}

impl<'a> Renderer<'a> {
    /// # Errors
    /// If a setting is past its limit, or the crop is not within the picture.
    pub fn new(scene: &'a FlatScene, view: &'a View, options: RenderOptions) -> Result<Self> {
        view.settings.check()?;
        if !view.transform.is_invertible() {
            return Err(Error::new(format!("the transform of camera `{}` flattens space", view.name)));
        }
        let [width, height] = view.settings.size;
        let crop = options.crop.unwrap_or(Rect { x: 0, y: 0, width, height });
        let fits =
            |start: u32, length: u32, side: u32| length > 0 && start.checked_add(length).is_some_and(|end| end <= side);
        if !fits(crop.x, crop.width, width) || !fits(crop.y, crop.height, height) {
            return Err(Error::new(format!("the crop {crop} is not within the picture of {width} x {height}")));
        }
        Ok(Self { scene, view, options, crop, light_choice: OnceLock::new() })
    }

    /// It takes rays to work out, so a renderer that is only checked or skipped never does.
    fn light_choice(&self) -> &Distribution {
        self.light_choice.get_or_init(|| match self.view.settings.integrator {
            Integrator::Path => path::light_choice(self.scene, self.view),
            Integrator::Whitted => Distribution::default(),
        })
    }

    /// The width and height of the result.
    pub fn size(&self) -> [u32; 2] {
        [self.crop.width, self.crop.height]
    }

    /// Takes all the samples, or as many as there is time for if `progress` is cancelled.
    pub fn render(&self, progress: &Progress) -> Picture {
        let mut film = self.film();
        self.expose(&mut film, self.view.settings.samples, progress);
        film.picture()
    }

    /// Refuses a render whose [`film`](Self::film) and picture would not fit in memory.
    /// [`stream`](Self::stream) needs neither.
    pub fn check_memory(&self) -> Result<()> {
        let channels = aov::channels(&self.view.settings, &self.options.aovs).len();
        // The sums, their means, and a copy for the encoder.
        let bytes = 3 * size_of::<f32>() * channels * self.crop.width as usize * self.crop.height as usize;
        crate::diagnostic::check_memory(bytes, &format!("a picture of {} x {}", self.crop.width, self.crop.height))
    }

    /// A film for this view with no samples on it.
    pub fn film(&self) -> Film {
        Film::new(&self.view.settings, self.crop, &self.options.aovs)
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
    fn on_all_threads<J>(
        &self,
        jobs: impl ExactSizeIterator<Item = J> + Send,
        progress: &Progress,
        work: impl Fn(&mut Worker, J) + Sync,
    ) {
        let hits_per_sample = if self.view.settings.integrator == Integrator::Path { 4 } else { 1 };
        let factors = [self.crop.width, self.crop.height, self.view.settings.samples, hits_per_sample];
        self.scene.expect_hits(factors.map(u64::from).into_iter().product());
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
