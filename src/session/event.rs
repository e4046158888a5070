//! What a session tells its caller while it works.

use std::path::{Path, PathBuf};

use crate::diagnostic::Error;

/// Something that has happened.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// An oddity that does not stop the job.
    Warning(&'a Error),
    /// News of a file: that it was skipped, resumed or left unfinished.
    Note(&'a Path, &'a str),
    /// How many images were skipped, and why the others were not.
    Summary(&'a str),
    /// The time since the last such event was spent on this stage.
    StageEnded(&'static str),
    /// Whether ending the process now would lose samples or leave a temporary file. Cancel the progress instead.
    Unsaved(bool),
    /// The progress now follows this image.
    ImageBegan {
        /// Its first file.
        file: &'a Path,
        /// Whether it has a film, so that saving it after a cancellation may take a while.
        has_film: bool,
    },
    /// The image that began last is over, and these are its files.
    ImageEnded(&'a [PathBuf]),
}

pub(super) type Listener<'a> = &'a mut dyn FnMut(Event);

/// Runs `work` between two [`Event::Unsaved`].
pub(super) fn unsaved<T>(tell: Listener, work: impl FnOnce(Listener) -> T) -> T {
    tell(Event::Unsaved(true));
    let outcome = work(tell);
    tell(Event::Unsaved(false));
    outcome
}
