//! Taking samples in passes over the whole picture, so that it is even whenever it is stopped or saved.

use std::time::{Duration, Instant};

use super::{Request, finish};
use crate::diagnostic::Result;
use crate::flat::{FlatScene, View};
use crate::image::Picture;
use crate::render::{Film, Progress, Renderer};

/// Threads idle at the end of each pass, so passes last at least about this long.
const SHORTEST_PASS: Duration = Duration::from_millis(500);
const LONGEST_PASS: Duration = Duration::from_secs(10);
/// Fewer samples in a pass leave the ray streams part empty.
const FEWEST_SAMPLES: u32 = 4;
/// How many times the samples of the last pass the next may take, since a very short one is timed poorly.
const MOST_GROWTH: f64 = 64.0;

const FIRST_SAVE: Duration = Duration::from_secs(2);
const RAREST_SAVE: Duration = Duration::from_secs(60);
/// Rendering gets at least this many times as long as saving.
const RENDER_PER_SAVE: u32 = 50;

/// Exposes `film` until it has `samples`, the time is up or `progress` is cancelled, and calls `save` now and then.
/// Every pixel gets a sample before the time limit counts.
pub(super) fn run(
    renderer: &Renderer,
    (film, samples): (&mut Film, u32),
    request: &Request,
    progress: &Progress,
    mut save: impl FnMut(&Film),
) {
    let start = Instant::now();
    let deadline = request.time_limit.map(|limit| start + limit);
    let mut next_save = start + request.save_every.unwrap_or(FIRST_SAVE);
    let mut pass: Option<Pass> = None;
    while let Some(fewest) = film.short_of(samples).filter(|_| !progress.is_cancelled()) {
        let (now, deadline) = (Instant::now(), deadline.filter(|_| fewest > 0));
        if deadline.is_some_and(|deadline| now >= deadline) {
            break;
        }
        if now >= next_save && pass.is_some() {
            save(film);
            let usual = start.elapsed().clamp(FIRST_SAVE, RAREST_SAVE).max(now.elapsed() * RENDER_PER_SAVE);
            next_save = Instant::now() + request.save_every.unwrap_or(usual);
        }
        let left = deadline.map_or(Duration::MAX, |deadline| deadline - now);
        let length = (start.elapsed() / 8).clamp(SHORTEST_PASS, LONGEST_PASS).min(left / 2);
        let current = pass.insert(match pass {
            Some(unfinished) if fewest < unfinished.goal => unfinished,
            Some(last) => Pass::new(fewest, last.samples_in(length)),
            None => Pass::new(fewest, 1),
        });
        let (began, pause) = (Instant::now(), deadline.map_or(next_save, |deadline| deadline.min(next_save)));
        renderer.expose_until(film, current.goal.min(samples), progress, Some(pause));
        current.spent += began.elapsed();
    }
}

/// Renders into memory. It keeps to the time limit and denoises.
pub(super) fn picture(scene: &FlatScene, view: &View, request: &Request, progress: &Progress) -> Result<Picture> {
    let (renderer, finish) = (Renderer::new(scene, view, request.guided_options())?, request.finish());
    let mut film = renderer.check_memory().map(|()| renderer.film())?;
    run(&renderer, (&mut film, view.settings.samples), request, progress, |_| {});
    let mut picture = film.picture();
    finish::denoise(&mut picture, &finish, progress).map(|()| finish::without_guides(picture, &finish))
}

/// Bringing all pixels to one number of samples. Saving may interrupt it.
#[derive(Clone, Copy)]
struct Pass {
    goal: u32,
    samples: u32,
    spent: Duration,
}

impl Pass {
    fn new(from: u32, samples: u32) -> Self {
        Self { goal: from.saturating_add(samples), samples, spent: Duration::ZERO }
    }

    /// How many samples fit in `length`, at this pass's pace.
    fn samples_in(self, length: Duration) -> u32 {
        let samples = f64::from(self.samples) * length.div_duration_f64(self.spent).min(MOST_GROWTH);
        (samples as u32 / FEWEST_SAMPLES).max(1) * FEWEST_SAMPLES
    }
}
