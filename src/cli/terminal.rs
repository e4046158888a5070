//! Standard output, standard error and the exit status.

use std::io::Write;

use crate::diagnostic::{Error, shown};
use crate::session::{Event, Session};

/// Why a command did not succeed.
#[derive(Debug)]
pub(super) enum Failure {
    /// Status 2 if the error is one of usage, and otherwise 1.
    Error(Error),
    /// All has been said; exit with this status.
    Status(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

pub(super) type Outcome<T = ()> = Result<T, Failure>;

pub(super) fn usage(message: impl Into<String>) -> Failure {
    Error::usage(message).into()
}

/// Lets the parser explain itself.
pub(super) fn unparsed(error: clap::Error) -> Failure {
    _ = error.print();
    Failure::Status(if error.use_stderr() { 2 } else { 0 })
}

/// Writes a line to standard error, which may be closed.
pub(super) fn tell(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a command's result to standard output. A reader that has gone away is no fault of ours.
pub(super) fn print(text: impl std::fmt::Display) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")).into())
        }
        _ => Ok(()),
    }
}

/// Shows warnings, and notes unless it is to be `quiet`.
pub(super) fn show(event: Event, quiet: bool) {
    match event {
        Event::Warning(warning) => tell(warning.as_warning()),
        Event::Note(file, text) if !quiet => tell(format!("{}: {text}", shown(file))),
        Event::Summary(text) if !quiet => tell(text),
        _ => {}
    }
}

/// Loads a session's scene, and shows its warnings.
pub(super) fn load(session: &mut Session) -> Outcome {
    let outcome = session.load();
    session.scene.loaded.warnings.iter().for_each(|warning| tell(warning.as_warning()));
    Ok(outcome?)
}
