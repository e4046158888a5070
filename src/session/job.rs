//! Rendering one camera at one frame to its files.

use std::path::{Path, PathBuf};

use super::event::{Listener, unsaved};
use super::origin::{Moment, Origin};
use super::outputs::{check_formats, check_size};
use super::plan::{Plan, Target};
use super::store::{self, format_of, is_piped};
use super::{Event, finish, passes};
use crate::Scene;
use crate::diagnostic::{Error, Result, shown};
use crate::files::{self, Lock, cannot_write, write_atomically};
use crate::flat::View;
use crate::image::{FileFormat, RowWriter};
use crate::render::{Ending, Film, Fingerprint, Progress, Record, RenderOptions, Renderer, ShardFile};

pub(super) const NOTHING_WRITTEN: &str = "stopped; nothing was written";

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
    /// Of its sums. A shard's names the shard.
    pub fingerprint: Fingerprint,
}

impl<'a> Job<'a> {
    /// One job for each of a frame's cameras.
    pub fn all(
        plan: &'a Plan,
        scene: &'a Scene,
        (views, frame): (&'a [View], u32),
        origin: &Origin,
    ) -> Result<Vec<Self>> {
        let (moment, targets) = (origin.at(&plan.request, scene, frame), plan.targets(scene, views, frame)?);
        views
            .iter()
            .enumerate()
            .zip(targets)
            .map(|(camera, target)| Self::new(plan, scene, camera, target, &moment))
            .collect()
    }

    /// The job for the camera at `index` among them.
    pub fn new(
        plan: &'a Plan,
        scene: &'a Scene,
        (index, view): (usize, &'a View),
        target: Target,
        moment: &Moment,
    ) -> Result<Self> {
        let (flat, overrides) = (scene.flat(), &plan.request.overrides);
        let blame = |error: Error| match Renderer::new(flat, view, RenderOptions::default()) {
            Ok(_) => error.into_usage(),
            Err(_) => error.in_file(&plan.scene),
        };
        let renderer = Renderer::new(flat, view, plan.request.guided_options()).map_err(blame)?;
        if plan.shard.is_none() {
            check_formats(&target.files, overrides.transparent, overrides.changes_display())?;
            check_size(&target.files, renderer.size())?;
        }
        let mut fingerprint = moment.fingerprint(&renderer, (index, view))?;
        fingerprint.set_some("shard", plan.shard);
        Ok(Self { renderer, plan, samples: view.settings.samples, target, fingerprint })
    }

    /// What its files say once it is finished.
    pub fn record(&self) -> Record {
        self.renderer.record(&self.fingerprint, &self.plan.finish)
    }

    /// Why its files are not up to date, if they are not.
    pub fn staleness(&self) -> Option<String> {
        let wanted = self.record();
        self.plan.results(&self.target).iter().rev().find_map(|file| store::staleness(file, &wanted))
    }

    pub fn run(&self, progress: &Progress, tell: Listener) -> Result<()> {
        let files = &self.target.files;
        let lock = self.target.checkpoint.as_deref().map(lock).transpose()?;
        let streams = self.samples == 1 && files.len() == 1 && self.target.checkpoint.is_none();
        let direct =
            format_of(&files[0]).ok().filter(|format| streams && format.is_streamed() && self.renderer.can_stream());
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
                Route::Outdated(film, sums) => {
                    // Even if some samples are missing, this image is the one that was asked for.
                    let saved =
                        self.save_result(&film, &self.record_of(&film, &sums, Ending::TimeLimit), progress, tell);
                    saved.map(|saved| (!saved).then(|| NOTHING_WRITTEN.to_owned()))
                }
            };
            drop(lock);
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
        let (store, path) = (&self.plan.store, &self.target.files[0]);
        let new = store.begin(path)?;
        let written = RowWriter::new(new.file(), format, self.renderer.size(), false)
            .and_then(|mut writer| self.renderer.stream(progress, |rows| writer.write(rows)).map(|()| writer));
        tell(Event::StageEnded("render"));
        written.and_then(RowWriter::finish).map_err(|cause| cannot_write(path, &cause))?;
        match progress.fraction() {
            0.0 => return Ok(Some(NOTHING_WRITTEN.to_owned())),
            1.0 => return store.commit(new, path, &self.record(), tell).map(|()| self.tidy(true)).map(|()| None),
            _ => {}
        }
        let (aside, record) = (self.aside(), Record { reached: 0, ending: Ending::Unfinished, ..self.record() });
        store.copy(&new, (aside.as_ref().unwrap_or(path), &record), tell)?;
        Ok(Some(format!("stopped; the rest of the image is black, and it is {}", saved_as(aside))))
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
            .resume(blank, &files::read(path)?, &self.fingerprint)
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

    /// The record of `sums` on a film. `if_short` is why samples are missing, if any are.
    fn record_of(&self, film: &Film, sums: &Fingerprint, if_short: Ending) -> Record {
        let whole = self.renderer.record(sums, &self.plan.finish);
        film.short_of(self.samples).map_or(whole.clone(), |reached| Record { reached, ending: if_short, ..whole })
    }

    /// Renders in passes, and saves. Returns what there is to say about stopping early.
    fn expose(&self, mut film: Film, progress: &Progress, tell: Listener) -> Result<Option<String>> {
        let complete_before = film.short_of(self.samples).is_none() && film.most_samples() > 0;
        passes::run(&self.renderer, (&mut film, self.samples), &self.plan.request, progress, |film| {
            // A disk that is full now may not be at the end.
            let kept = self.save_checkpoint(film).err();
            let shown = (!is_piped(&self.target.files[0])).then(|| self.save_so_far(film, tell).err()).flatten();
            kept.iter().chain(&shown).for_each(|error| tell(Event::Warning(error)));
        });
        tell(Event::StageEnded("render"));
        if progress.is_cancelled() && film.most_samples() == 0 {
            return Ok(Some(NOTHING_WRITTEN.to_owned()));
        }
        // Whichever of the two fails, the other is still worth having.
        let kept = if complete_before { Ok(()) } else { self.save_checkpoint(&film) };
        let record = self.record_of(&film, &self.fingerprint, Ending::TimeLimit);
        let (is_whole, reached) =
            (record.ending == Ending::Finished, format!("{} of {} samples", record.reached, self.samples));
        let remark = if (is_whole || !progress.is_cancelled()) && self.save_result(&film, &record, progress, tell)? {
            self.tidy(is_whole);
            (!is_whole).then(|| format!("the time limit came at {reached}"))
        } else {
            Some(format!("stopped at {reached}; the image so far is {}", saved_as(self.save_so_far(&film, tell)?)))
        };
        kept.map(|()| remark)
    }

    fn save_checkpoint(&self, film: &Film) -> Result<()> {
        let Some(path) = self.target.checkpoint.as_deref() else { return Ok(()) };
        write_atomically((path, self.plan.store.links(path)), true, |file| {
            film.write_checkpoint(&self.fingerprint, file)
        })
    }

    /// Where an unfinished image goes, if it may not have the output's name.
    fn aside(&self) -> Option<PathBuf> {
        let is_taken = || self.plan.results(&self.target).iter().any(|file| store::holds_more(file));
        (self.plan.sets_unfinished_aside() || is_taken()).then(|| store::unfinished_name(&self.target.files[0]))
    }

    /// Writes the film as it is, as a shard or as an image. Returns the other name that it got, if it is unfinished.
    fn save_plain(&self, film: &Film, record: &Record, tell: Listener) -> Result<Option<PathBuf>> {
        let (Plan { store, finish, .. }, files) = (self.plan, &self.target.files);
        let aside = (record.ending == Ending::Unfinished).then(|| self.aside()).flatten();
        let path = aside.as_ref().unwrap_or(&files[0]);
        match (self.plan.shard, &aside) {
            (Some(shard), _) => store.write((path, record), tell, |file| ShardFile::write(file, (film, shard), record)),
            (None, Some(_)) => store.save(&finish::without_guides(film.picture(), finish), (path, record), tell),
            (None, None) => finish::save(film.picture(), (finish, record), (store, files), tell),
        }?;
        Ok(aside)
    }

    /// This must be quick, so it never denoises.
    fn save_so_far(&self, film: &Film, tell: Listener) -> Result<Option<PathBuf>> {
        let ending = Ending::Unfinished;
        self.save_plain(film, &Record { ending, ..self.record_of(film, &self.fingerprint, ending) }, tell)
    }

    /// Returns false, having written nothing, if a cancellation stops the denoiser.
    fn save_result(&self, film: &Film, record: &Record, progress: &Progress, tell: Listener) -> Result<bool> {
        let Plan { store, finish, shard, .. } = self.plan;
        if shard.is_some() || !finish.denoise {
            return self.save_plain(film, record, tell).map(|_| true);
        }
        let mut picture = film.picture();
        finish::denoise(&mut picture, finish, progress).inspect_err(|_| _ = self.save_so_far(film, tell))?;
        tell(Event::StageEnded("denoise"));
        if progress.is_cancelled() {
            return Ok(false);
        }
        finish::save(picture, (finish, record), (store, &self.target.files), tell).map(|()| true)
    }

    /// Removes what a finished image leaves without a use. One that has all its samples and will be skipped is never resumed.
    fn tidy(&self, is_whole: bool) {
        store::remove_unfinished(&self.target.files[0]);
        let spent = self.target.checkpoint.iter().filter(|_| self.plan.store.skips && is_whole);
        spent.for_each(|file| _ = std::fs::remove_file(file));
    }
}

fn saved_as(aside: Option<PathBuf>) -> String {
    aside.map_or_else(|| "saved".to_owned(), |file| format!("saved as {}", shown(&file)))
}

/// Two renders on one checkpoint would overwrite each other's samples.
fn lock(checkpoint: &Path) -> Result<Lock> {
    let held = || {
        Error::new("another render is using this checkpoint").help("stop that one, or name another with --checkpoint")
    };
    Lock::take(checkpoint).map_err(|cause| cannot_write(checkpoint, &cause))?.ok_or_else(|| held().in_file(checkpoint))
}
