//! Putting images under their names. Every command writes through this, so that none loses a file.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};

use super::Event;
use super::event::Listener;
use crate::diagnostic::{Error, Result, shown};
use crate::files::{Links, StandIn, cannot_write, tagged, write_atomically};
use crate::image::{FileFormat, Picture, seal};
use crate::render::{Ending, Record};

/// Whether a name stands for a PNG on standard output.
pub(crate) fn is_piped(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn format_of(path: &Path) -> Result<FileFormat> {
    if is_piped(path) { Ok(FileFormat::Png) } else { FileFormat::required_of(path) }
}

/// The record of an image that raypack wrote, and that is still as it was.
pub(super) fn record_of(path: &Path) -> Option<Record> {
    Record::parse(&seal::note_of(path)?)
}

pub(super) const MISSING: &str = "there was no image";

/// Why the file at `path` cannot stand for the one that is `wanted`, if it cannot.
pub(super) fn staleness(path: &Path, wanted: &Record) -> Option<String> {
    match record_of(path) {
        Some(record) => record.shortfall(wanted),
        None if path.exists() => Some("the file has no record of a render, or has been altered".to_owned()),
        None => Some(MISSING.to_owned()),
    }
}

fn exists(path: &Path) -> bool {
    !is_piped(path) && path.symlink_metadata().is_ok()
}

fn is_unfinished(path: &Path) -> bool {
    record_of(path).is_some_and(|record| record.ending == Ending::Unfinished)
}

/// Whether an unfinished image would replace something better.
pub(super) fn holds_more(path: &Path) -> bool {
    exists(path) && !is_unfinished(path)
}

/// Where the image so far goes while it may not have the output's name.
pub(super) fn unfinished_name(path: &Path) -> PathBuf {
    tagged(path, "unfinished")
}

/// Removes the image so far of an output that is finished.
pub(super) fn remove_unfinished(output: &Path) {
    let path = unfinished_name(output);
    if !is_piped(output) && is_unfinished(&path) {
        _ = std::fs::remove_file(&path);
        remove_sidecar(&path);
    }
}

fn remove_sidecar(image: &Path) {
    if seal::is_sidecar(&seal::sidecar(image)) {
        _ = std::fs::remove_file(seal::sidecar(image));
    }
}

/// Gives a file that is in the way a free name.
fn keep(path: &Path, tell: Listener) -> io::Result<()> {
    let numbered = (2_u64..).map(|number| tagged(path, &format!("kept-{number}")));
    let free = [tagged(path, "kept")].into_iter().chain(numbered).find(|name| !exists(name)).unwrap_or_default();
    std::fs::rename(path, &free)?;
    let message = format!("this was not an image that raypack may replace, so it is kept as `{}`", shown(&free));
    tell(Event::Warning(&Error::new(message).in_file(path)));
    Ok(())
}

/// Which names may be written over.
#[derive(Clone, Debug, Default)]
pub(super) struct Store {
    /// Those that the user gave in full. Any other is never written through a link, nor over another program's file.
    pub chosen: Vec<PathBuf>,
    /// One that the scene's format replaces by convention.
    pub conventional: Option<PathBuf>,
    /// Whether even those need a record.
    pub skips: bool,
}

impl Store {
    pub fn links(&self, path: &Path) -> Links {
        if self.chosen.iter().any(|chosen| chosen == path) { Links::Follow } else { Links::Replace }
    }

    /// Whether whatever has this name may be replaced.
    pub fn is_expendable(&self, path: &Path) -> bool {
        self.links(path) == Links::Follow || self.conventional.as_deref() == Some(path) && !path.is_symlink()
    }

    /// A file to write an image to, for [`commit`](Self::commit).
    pub fn begin(&self, path: &Path) -> Result<StandIn> {
        let new = match is_piped(path) {
            true => StandIn::new(&std::env::temp_dir().join(path), Links::Replace),
            false => StandIn::new(path, self.links(path)),
        };
        new.map_err(|cause| cannot_write(path, &cause))
    }

    /// Seals an image, and gives it its name.
    pub fn commit(&self, new: StandIn, path: &Path, record: &Record, tell: Listener) -> Result<()> {
        let (format, is_finished) = (format_of(path)?, record.ending != Ending::Unfinished);
        let is_expendable = self.is_expendable(path);
        let is_replaceable =
            || !path.is_symlink() && if is_finished { record_of(path).is_some() } else { is_unfinished(path) };
        let needs_seal =
            matches!(format, FileFormat::Png | FileFormat::Exr) || self.skips || !is_finished || !is_expendable;
        let attempt = || {
            let sidecar = if needs_seal { seal::apply(new.file(), format, &record.to_string())? } else { None };
            if is_piped(path) {
                return pipe(new.file()).map(|()| None);
            }
            if !is_expendable && exists(path) && !is_replaceable() {
                keep(path, tell)?;
            }
            new.commit(record.is_shard()).map(|()| sidecar)
        };
        let Some(text) = attempt().map_err(|cause| cannot_write(path, &cause))? else {
            if !needs_seal {
                remove_sidecar(path);
            }
            return Ok(());
        };
        let sidecar = seal::sidecar(path);
        if exists(&sidecar) && !seal::is_sidecar(&sidecar) {
            keep(&sidecar, tell).map_err(|cause| cannot_write(&sidecar, &cause))?;
        }
        write_atomically((&sidecar, Links::Replace), false, |mut file| file.write_all(text.as_bytes()))
    }

    pub fn write(
        &self,
        (path, record): (&Path, &Record),
        tell: Listener,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<()> {
        let new = self.begin(path)?;
        write(new.file()).map_err(|cause| cannot_write(path, &cause))?;
        self.commit(new, path, record, tell)
    }

    /// Writes what has been begun for one name under another.
    pub fn copy(&self, begun: &StandIn, target: (&Path, &Record), tell: Listener) -> Result<()> {
        self.write(target, tell, |mut file| {
            begun.file().rewind().and_then(|()| io::copy(&mut begun.file(), &mut file)).map(drop)
        })
    }

    pub fn save(&self, picture: &Picture, (path, record): (&Path, &Record), tell: Listener) -> Result<()> {
        let (format, notes) = (format_of(path)?, [(seal::KEY, seal::blank(&record.to_string()))]);
        self.write((path, record), tell, |file| picture.write(file, format, &notes))
    }
}

/// A reader that has gone away is no fault of ours.
fn pipe(mut file: &File) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match file.rewind().and_then(|()| io::copy(&mut file, &mut output)).and_then(|_| output.flush()) {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
