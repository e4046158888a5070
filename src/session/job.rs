//! Rendering one camera at one frame to its files.

use std::io;

use super::event::{Listener, unsaved};
use super::origin::Origin;
use super::outputs::check_formats;
use super::plan::{Plan, Target};
use super::{Event, finish, passes};
use crate::Scene;
use crate::diagnostic::{Error, Result, shown};
use crate::files::{self, write_atomically};
use crate::flat::View;
use crate::image::{FileFormat, RowWriter};
use crate::render::{Film, Fingerprint, Progress, RenderOptions, Renderer, ShardFile};

const NOTHING_WRITTEN: &str = "stopped; nothing was written";

/// How samples get to the file.
enum Route {
    Stream(FileFormat),
    Film(Film),
    /// The sums of a release that rendered the scene differently, with their fingerprint.
    Outdated(Film, Fingerprint),
}

pub(super) struct Job<'a> {
    renderer: Renderer<'a>,
    plan: &'a Plan,
    samples: u32,
    pub target: Target,
    /// Empty unless there is a checkpoint or a shard.
    pub fingerprint: Fingerprint,
}

impl<'a> Job<'a> {
    /// One job for each of a frame's cameras. With an `origin`, they have fingerprints.
    pub fn all(
        plan: &'a Plan,
        scene: &'a Scene,
        (views, frame): (&'a [View], u32),
        origin: Option<&Origin>,
    ) -> Result<Vec<Self>> {
        let (flat, overrides) = (scene.flat(), &plan.request.overrides);
        let job = |((index, view), target): ((usize, &'a View), Target)| {
            if plan.shard.is_none() {
                let changes_display = overrides.exposure.is_some() || overrides.tonemap.is_some();
                check_formats(&target.files, overrides.transparent, changes_display)?;
            }
            let blame = |error: Error| match Renderer::new(flat, view, RenderOptions::default()) {
                Ok(_) => error.into_usage(),
                Err(_) => error.in_file(&plan.scene),
            };
            let renderer = Renderer::new(flat, view, plan.request.guided_options()).map_err(blame)?;
            let mut fingerprint = Fingerprint::default();
            if let Some(origin) = origin {
                fingerprint = renderer.fingerprint();
                origin.mark(&mut fingerprint, &plan.request, flat, (index, view), frame);
            }
            Ok(Self { renderer, plan, samples: view.settings.samples, target, fingerprint })
        };
        views.iter().enumerate().zip(plan.targets(scene, views, frame)?).map(job).collect()
    }

    pub fn run(&self, progress: &Progress, tell: Listener) -> Result<()> {
        let files = &self.target.files;
        if self.plan.skips && self.plan.results(&self.target).iter().all(|file| file.is_file()) {
            tell(Event::Note(&files[0], "skipped, since it exists"));
            return Ok(());
        }
        let streams = self.samples == 1 && files.len() == 1 && self.target.checkpoint.is_none();
        let direct =
            FileFormat::of(&files[0]).filter(|format| streams && !format.is_linear() && self.renderer.can_stream());
        let route = match direct {
            Some(format) => Route::Stream(format),
            None => self.film(tell)?,
        };
        let dropped_before = progress.rays().dropped_samples;
        unsaved(tell, |tell| {
            tell(Event::ImageBegan { file: &files[0], has_film: direct.is_none() });
            let remark = match route {
                Route::Stream(format) => self.stream(format, progress, tell),
                Route::Film(film) => self.expose(film, progress, tell),
                Route::Outdated(film, print) => self.write_out(&film, print, progress, tell),
            };
            tell(Event::ImageEnded(files));
            remark.map(|remark| remark.iter().for_each(|remark| tell(Event::Note(&files[0], remark))))
        })?;
        tell(Event::StageEnded("write"));
        let dropped = progress.rays().dropped_samples - dropped_before;
        if dropped > 0 {
            let message = format!("{dropped} samples came out infinite or NaN, and count as black");
            tell(Event::Warning(&Error::new(message).in_file(&files[0])));
        }
        Ok(())
    }

    /// Renders straight to the file. Returns what there is to say about stopping early.
    fn stream(&self, format: FileFormat, progress: &Progress, tell: Listener) -> Result<Option<String>> {
        let mut discarded = false;
        let written = write_atomically(&self.target.files[0], false, |file| {
            let mut writer = RowWriter::new(file, format, self.renderer.size(), false)?;
            self.renderer.stream(progress, |rows| writer.write(rows))?;
            tell(Event::StageEnded("render"));
            let done = progress.fraction();
            discarded = done == 0.0 || done < 1.0 && self.target.unfinished.is_some();
            if discarded { Err(io::ErrorKind::Interrupted.into()) } else { writer.finish() }
        });
        if discarded {
            return Ok(Some(NOTHING_WRITTEN.to_owned()));
        }
        written?;
        self.tidy(true);
        Ok((progress.fraction() < 1.0).then(|| "stopped; the rest of the image is black".to_owned()))
    }

    /// A shard's checkpoint is of no use to the others.
    fn checkpoint_fingerprint(&self) -> Fingerprint {
        let mut fingerprint = self.fingerprint.clone();
        fingerprint.set_some("shard", self.plan.shard);
        fingerprint
    }

    /// A blank film, or the checkpoint's.
    fn film(&self, tell: Listener) -> Result<Route> {
        self.renderer.check_memory().map_err(|error| error.help("render it in parts, with --crop"))?;
        let blank = self.plan.shard.into_iter().fold(self.renderer.film(), Film::only);
        let Some(path) = self.target.checkpoint.as_deref().filter(|path| path.exists()) else {
            return Ok(Route::Film(blank));
        };
        let advice = "the file is untouched; to start afresh, delete it or name another with --checkpoint";
        let (film, outdated) = self
            .renderer
            .resume(blank, &files::read(path)?, &self.checkpoint_fingerprint())
            .map_err(|error| error.also(advice.to_owned()).in_file(path))?;
        if let Some(print) = outdated {
            tell(Event::Note(path, "writing out its samples as they are; this release renders the scene differently"));
            return Ok(Route::Outdated(film, print));
        }
        let state = match film.short_of(self.samples) {
            _ if film.most_samples() == 0 => "starting afresh, since it holds no samples to build on".to_owned(),
            Some(fewest) => format!("resuming at {fewest} of {} samples", self.samples),
            None => "resuming with all samples taken".to_owned(),
        };
        tell(Event::Note(path, &state));
        Ok(Route::Film(film))
    }

    /// A shard keeps the fingerprint of its sums, so that it merges only with others of their release.
    fn write_out(
        &self,
        film: &Film,
        mut print: Fingerprint,
        progress: &Progress,
        tell: Listener,
    ) -> Result<Option<String>> {
        print.remove("shard");
        self.save_result((film, &print), progress, tell).map(|saved| (!saved).then(|| NOTHING_WRITTEN.to_owned()))
    }

    /// Renders in passes, and saves. Returns what there is to say about stopping early.
    fn expose(&self, mut film: Film, progress: &Progress, tell: Listener) -> Result<Option<String>> {
        let complete_before = film.short_of(self.samples).is_none() && film.most_samples() > 0;
        passes::run(&self.renderer, (&mut film, self.samples), &self.plan.request, progress, |film| {
            // A disk that is full now may not be at the end.
            let failures = [self.save_checkpoint(film), self.save_so_far(film)].into_iter().filter_map(Result::err);
            failures.for_each(|error| tell(Event::Warning(&error)));
        });
        tell(Event::StageEnded("render"));
        if progress.is_cancelled() && film.most_samples() == 0 {
            return Ok(Some(NOTHING_WRITTEN.to_owned()));
        }
        // Whichever of the two fails, the other is still worth having.
        let kept = if complete_before { Ok(()) } else { self.save_checkpoint(&film) };
        let short = film.short_of(self.samples);
        let finished = !(progress.is_cancelled() && short.is_some())
            && self.save_result((&film, &self.fingerprint), progress, tell)?;
        if finished {
            self.tidy(short.is_none());
        } else {
            self.save_so_far(&film)?;
        }
        kept?;
        let reached = format!("{} of {} samples", short.unwrap_or(self.samples), self.samples);
        let aside = self.target.unfinished.as_deref().map_or_else(String::new, |file| format!(" as {}", shown(file)));
        Ok(match (finished, short) {
            (false, _) => Some(format!("stopped at {reached}; the image so far is saved{aside}")),
            (true, Some(_)) => Some(format!("the time limit came at {reached}")),
            (true, None) => None,
        })
    }

    fn save_checkpoint(&self, film: &Film) -> Result<()> {
        let save =
            |path| write_atomically(path, true, |file| film.write_checkpoint(&self.checkpoint_fingerprint(), file));
        self.target.checkpoint.as_deref().map_or(Ok(()), save)
    }

    /// Writes the film as it is to `files`: as a shard, or as an image.
    fn save_plain(&self, (film, print): (&Film, &Fingerprint), files: &[std::path::PathBuf]) -> Result<()> {
        match self.plan.shard {
            Some(shard) => ShardFile::save(&files[0], (film, shard), self.samples, print, &self.plan.finish),
            None => finish::save(film.picture(), &self.plan.finish, files),
        }
    }

    /// This must be quick, so it never denoises.
    fn save_so_far(&self, film: &Film) -> Result<()> {
        match &self.target.unfinished {
            Some(file) if self.plan.shard.is_none() => {
                finish::without_guides(film.picture(), &self.plan.finish).save(file)
            }
            Some(file) => self.save_plain((film, &self.fingerprint), std::slice::from_ref(file)),
            None => self.save_plain((film, &self.fingerprint), &self.target.files),
        }
    }

    /// Returns false, having written nothing, if a cancellation stops the denoiser.
    fn save_result(&self, (film, print): (&Film, &Fingerprint), progress: &Progress, tell: Listener) -> Result<bool> {
        if self.plan.shard.is_some() || !self.plan.finish.denoise {
            return self.save_plain((film, print), &self.target.files).map(|()| true);
        }
        let mut picture = film.picture();
        finish::denoise(&mut picture, &self.plan.finish, progress).inspect_err(|_| _ = self.save_so_far(film))?;
        tell(Event::StageEnded("denoise"));
        if progress.is_cancelled() {
            return Ok(false);
        }
        finish::save(picture, &self.plan.finish, &self.target.files).map(|()| true)
    }

    /// Removes what a finished image leaves without a use. One that has all its samples and will be skipped is never resumed.
    fn tidy(&self, is_complete: bool) {
        let spent = self
            .target
            .unfinished
            .iter()
            .chain(self.target.checkpoint.iter().filter(|_| self.plan.skips && is_complete));
        spent.for_each(|file| _ = std::fs::remove_file(file));
    }
}
