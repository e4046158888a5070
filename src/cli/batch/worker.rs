//! Picturing a list of files in one process. Each is loaded while the one before it is rendered.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use serde::{Deserialize, Serialize};

use super::BatchArgs;
use super::listing::Item;
use crate::Scene;
use crate::cli::meter::Meter;
use crate::cli::signals;
use crate::cli::terminal::{Outcome, tell};
use crate::diagnostic::{Error, Result};
use crate::registry::Registry;
use crate::render::Progress;
use crate::session::{Event, Request, Session, create_folder};

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize)]
pub(super) enum Ending {
    Rendered,
    UpToDate,
    Failed,
}

/// What has become of the item at a place in the list.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) enum Report {
    Began(usize),
    Ended(usize, Ending),
}

/// `report` is called from two threads.
pub(super) fn work(
    args: &BatchArgs,
    registry: &Registry,
    items: &[Item],
    progress: &Arc<Progress>,
    report: &(dyn Fn(Report) + Sync),
) -> Outcome {
    let (request, (sender, loaded)) = (args.request(registry)?, sync_channel(0));
    // The renderer keeps every thread of the usual pool busy until a pass is over.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let pool = pool.map_err(|cause| Error::new(format!("cannot start the threads: {cause}")))?;
    std::thread::scope(|threads| {
        threads.spawn(move || {
            for (place, item) in items.iter().enumerate().take_while(|_| !progress.is_cancelled()) {
                report(Report::Began(place));
                let request = Request { output: Some(item.picture.clone().into()), ..request.clone() };
                let mut session = Session::new(Scene::with_registry(registry.clone()), &item.model, request);
                let outcome = pool.install(|| session.load());
                if sender.send((session, outcome)).is_err() {
                    break;
                }
            }
        });
        for (place, (mut session, outcome)) in loaded.into_iter().enumerate() {
            session.scene.loaded.warnings.iter().for_each(|warning| tell(warning.as_warning()));
            let outcome = outcome.and_then(|()| render(args, &mut session, items[place].picture.as_ref(), progress));
            if progress.is_cancelled() {
                break;
            }
            let ending = outcome.map_err(|error| tell(error.in_file(session.path()))).unwrap_or(Ending::Failed);
            report(Report::Ended(place, ending));
        }
    });
    signals::conclude(Ok(()))
}

fn render(args: &BatchArgs, session: &mut Session, picture: &Path, progress: &Arc<Progress>) -> Result<Ending> {
    picture.parent().map_or(Ok(()), create_folder)?;
    let (mut ending, mut meter) = (Ending::UpToDate, None);
    session.render(progress, |event| {
        signals::follow(event);
        match event {
            Event::ImageBegan { file, .. } => {
                (ending, meter) =
                    (Ending::Rendered, (!args.quiet).then(|| Meter::start(progress.clone(), file, args.time_limit)));
            }
            Event::ImageEnded(_) => drop(meter.take()),
            Event::Warning(warning) => tell(warning.as_warning()),
            _ => {}
        }
    })?;
    Ok(ending)
}
