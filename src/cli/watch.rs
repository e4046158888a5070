//! `--watch`: rendering again whenever the scene or one of its assets changes.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::mpsc::channel;
use std::time::Duration;

use notify::{RecursiveMode, Watcher};

use super::outputs::identity;
use super::render::{self, RenderArgs};
use super::{Failure, Outcome, tell};
use crate::Scene;
use crate::diagnostic::Error;

/// Editors save in several steps; a change is over when the files have been still for this long.
const SETTLE: Duration = Duration::from_millis(80);

pub(super) fn run(args: &RenderArgs, scene: &mut Scene) -> Outcome {
    let cannot_watch = |cause: &dyn std::fmt::Display| Error::new(format!("cannot watch for changes: {cause}"));
    let (sender, events) = channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(|cause| cannot_watch(&cause))?;
    let mut inputs = HashSet::new();
    // Folders are watched, not files, since many editors save by replacing the file.
    let mut watch = |paths: &[PathBuf], inputs: &mut HashSet<PathBuf>| {
        for file in paths.iter().map(|path| identity(path)).filter(|file| inputs.insert(file.clone())) {
            if let Some(folder) = file.parent().filter(|folder| folder.is_dir()) {
                watcher.watch(folder, RecursiveMode::NonRecursive).map_err(|cause| cannot_watch(&cause))?;
            }
        }
        Ok::<_, Error>(())
    };
    watch(std::slice::from_ref(&args.scene.scene), &mut inputs)?;
    loop {
        let loaded = render::load(args, scene);
        watch(&scene.loaded.inputs, &mut inputs)?;
        match loaded.and_then(|stats| render::render_all(args, scene, stats)) {
            Ok(()) if args.quiet => {}
            Ok(()) => tell("rendered; watching for changes"),
            Err(Failure::Input(error) | Failure::Usage(error)) => {
                tell(format!("{error}\nthe last image stays; watching for changes"))
            }
            Err(stopped) => return Err(stopped),
        }
        let touches_input =
            |event: &notify::Event| !event.kind.is_access() && event.paths.iter().any(|path| inputs.contains(path));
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
