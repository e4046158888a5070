//! `--watch`: rendering again whenever the scene or one of its assets changes.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::signals;
use super::stats::Stats;
use super::terminal::{Failure, Outcome, load, tell};
use crate::diagnostic::{Error, Result};
use crate::files::identity;
use crate::render::{Progress, lock};
use crate::session::Session;

/// Editors save in several steps; a change is over when the files have been still for this long.
const SETTLE: Duration = Duration::from_millis(80);

/// What the watcher's thread shares with the one that renders.
#[derive(Default)]
struct Shared {
    /// The inputs, and every folder above them, [`folded`].
    paths: HashSet<OsString>,
    /// The render that a save cancels.
    progress: Arc<Progress>,
}

struct Saves {
    watcher: RecommendedWatcher,
    shared: Arc<Mutex<Shared>>,
    inputs: HashSet<PathBuf>,
    saved: Receiver<()>,
}

/// A missing asset may appear in another letter case.
fn folded(path: &Path) -> OsString {
    path.as_os_str().to_ascii_lowercase()
}

fn cannot_watch(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot watch for changes: {cause}"))
}

impl Saves {
    fn new() -> Result<Self> {
        let ((sender, saved), shared) = (channel(), Arc::<Mutex<Shared>>::default());
        let own = shared.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let own = lock(&own);
            let touches_input =
                |event: &notify::Event| event.paths.iter().any(|path| own.paths.contains(&folded(path)));
            if event.is_ok_and(|event| event.need_rescan() || !event.kind.is_access() && touches_input(&event)) {
                own.progress.cancel();
                _ = sender.send(());
            }
        });
        Ok(Self { watcher: watcher.map_err(cannot_watch)?, shared, inputs: HashSet::new(), saved })
    }

    /// Folders are watched, not files, since many editors save by replacing the file. A folder may be replaced too, so
    /// each is watched anew every time, and a missing one through the nearest that exists.
    fn watch(&mut self, paths: &[PathBuf]) -> Result<()> {
        for path in paths.iter().filter_map(|path| std::path::absolute(path).ok()) {
            // A save may replace a symbolic link, or the file behind it.
            self.inputs.extend(path.parent().zip(path.file_name()).map(|(folder, name)| identity(folder).join(name)));
            self.inputs.insert(identity(&path));
        }
        lock(&self.shared).paths.extend(self.inputs.iter().flat_map(|file| file.ancestors().map(folded)));
        let folders = self.inputs.iter().filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()));
        for folder in folders.collect::<HashSet<_>>() {
            match self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                Err(cause) if folder.is_dir() => return Err(cannot_watch(cause)),
                _ => {}
            }
        }
        Ok(())
    }
}

pub(super) fn run(
    session: &mut Session,
    quiet: bool,
    render: impl Fn(&mut Session, Stats, &Arc<Progress>) -> Outcome,
) -> Outcome {
    let mut saves = Saves::new()?;
    loop {
        let progress = Arc::new(signals::progress());
        lock(&saves.shared).progress = progress.clone();
        saves.watch(&[session.path().to_owned()])?;
        let (stats, loaded) = (Stats::start(), load(session));
        saves.watch(&session.scene.loaded.inputs)?;
        // An asset may have been saved after it was read, and before it was watched.
        if !session.scene.loaded.has_changed() {
            match loaded.and_then(|()| render(session, stats, &progress)) {
                Ok(()) if quiet || progress.is_cancelled() => {}
                Ok(()) => tell("rendered; watching for changes"),
                Err(Failure::Error(error)) => tell(format!("{error}\nthe last image stays; watching for changes")),
                Err(stopped) => return Err(stopped),
            }
            saves.saved.recv().map_err(|_| cannot_watch("the watcher stopped"))?;
        }
        while saves.saved.recv_timeout(SETTLE).is_ok() {}
    }
}
