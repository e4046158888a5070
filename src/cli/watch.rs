//! `--watch`: rendering again whenever the scene or one of its assets changes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::signals;
use super::stats::Stats;
use super::terminal::{Failure, Outcome, load, tell};
use crate::diagnostic::Error;
use crate::render::Progress;
use crate::session::{Session, identity};

/// Editors save in several steps; a change is over when the files have been still for this long.
const SETTLE: Duration = Duration::from_millis(80);

pub(super) fn run(
    session: &mut Session,
    quiet: bool,
    render: impl Fn(&mut Session, Stats, &Arc<Progress>) -> Outcome,
) -> Outcome {
    let cannot_watch = |cause: &dyn std::fmt::Display| Error::new(format!("cannot watch for changes: {cause}"));
    let (sender, events) = channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(|cause| cannot_watch(&cause))?;
    let mut inputs = HashSet::new();
    // Folders are watched, not files, since many editors save by replacing the file. A folder may be replaced too, so
    // each is watched anew every time, and a missing one through the nearest that exists.
    let mut watch = |paths: &[PathBuf], inputs: &mut HashSet<PathBuf>| {
        inputs.extend(paths.iter().filter_map(|path| std::path::absolute(identity(path)).ok()));
        let folders = inputs.iter().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        for folder in folders.collect::<HashSet<_>>() {
            match watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(cause) if folder.is_dir() => return Err(cannot_watch(&cause)),
                _ => {}
            }
        }
        Ok(())
    };
    loop {
        watch(&[session.path().to_owned()], &mut inputs)?;
        let (stats, loaded) = (Stats::start(), load(session));
        watch(&session.scene.loaded.inputs, &mut inputs)?;
        match loaded.and_then(|()| render(session, stats, &Arc::new(signals::progress()))) {
            Ok(()) if quiet => {}
            Ok(()) => tell("rendered; watching for changes"),
            Err(Failure::Error(error)) => tell(format!("{error}\nthe last image stays; watching for changes")),
            Err(stopped) => return Err(stopped),
        }
        let leads_to_input = |path: &PathBuf| inputs.iter().any(|input| input.starts_with(path));
        let touches_input = |event: &notify::Event| !event.kind.is_access() && event.paths.iter().any(leads_to_input);
        events
            .iter()
            .flatten()
            .find(|event| event.need_rescan() || touches_input(event))
            .ok_or_else(|| cannot_watch(&"the watcher stopped"))?;
        std::thread::sleep(SETTLE);
        while events.try_iter().flatten().filter(touches_input).count() > 0 {
            std::thread::sleep(SETTLE);
        }
    }
}
