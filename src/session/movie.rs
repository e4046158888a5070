//! Rendering a sequence into one animated GIF file.

use std::path::Path;

use super::event::{Listener, unsaved};
use super::job::{Job, NOTHING_WRITTEN};
use super::origin::Origin;
use super::plan::Plan;
use super::tally::Tally;
use super::{Event, cameras, outputs, passes, store};
use crate::Scene;
use crate::diagnostic::{Error, Result, shown};
use crate::files::cannot_write;
use crate::image::GifWriter;
use crate::registry::Playback;
use crate::render::{Ending, Progress, Record};

pub(super) fn render(
    scene: &mut Scene,
    (plan, origin): (&Plan, &Origin),
    path: &Path,
    progress: &Progress,
    tell: Listener,
) -> Result<()> {
    let (request, frames) = (&plan.request, plan.request.frame_numbers());
    let fps = request.fps.unwrap_or(Playback::default().fps);
    if fps > GifWriter::MOST_FPS {
        return Err(Error::usage(format!("a GIF file plays at most {} frames a second", GifWriter::MOST_FPS)));
    }
    let views = cameras::at(scene, &plan.scene, request, *frames.start())?;
    let mut record = Job::all(plan, scene, (&views, *frames.start()), origin)?[0].record();
    record.render.set("movie", format_args!("{}..{} at {fps}", frames.start(), frames.end()));
    let (size, files) =
        (request.options.crop.map_or(views[0].settings.size, |own| [own.width, own.height]), [path.to_owned()]);
    let aside = store::unfinished_name(path);
    outputs::check_names([&files[0], &aside], &scene.loaded)?;
    if plan.store.skips && Tally::default().skips(path, store::staleness(path, &record), tell) {
        return Ok(());
    }
    unsaved(tell, |tell| {
        path.parent().map_or(Ok(()), outputs::create_folder)?;
        let (new, failed) = (plan.store.begin(path)?, |cause| cannot_write(path, &cause));
        let (mut gif, mut count) = (GifWriter::new(new.file(), size, Some(fps)).map_err(failed)?, 0);
        for frame in frames {
            let view = cameras::at(scene, &plan.scene, request, frame)?.swap_remove(0);
            tell(Event::ImageBegan { file: path, has_film: true });
            let picture = passes::picture(scene.flat(), &view, request, progress);
            tell(Event::ImageEnded(&files));
            if progress.is_cancelled() {
                break;
            }
            gif.add(&picture?).map_err(failed)?;
            count += 1;
        }
        tell(Event::StageEnded("render"));
        gif.finish().map_err(failed)?;
        if !progress.is_cancelled() {
            let ending = if request.time_limit.is_some() { Ending::TimeLimit } else { Ending::Finished };
            return plan
                .store
                .commit(new, path, &Record { ending, ..record }, tell)
                .map(|()| store::remove_unfinished(path));
        }
        if count == 0 {
            tell(Event::Note(path, NOTHING_WRITTEN));
            return Ok(());
        }
        plan.store.copy(&new, (&aside, &Record { ending: Ending::Unfinished, ..record }), tell)?;
        tell(Event::Note(path, &format!("stopped; its first {count} frames are saved as {}", shown(&aside))));
        Ok(())
    })
}
