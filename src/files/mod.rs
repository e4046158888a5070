//! Reading files, and writing them so that they appear whole or not at all.

mod lines;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub(crate) use lines::{line_end, pieces};

use crate::diagnostic::{Error, Result};

/// The content of an ordinary file. A device or a pipe is refused, since it might never end.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = path.metadata().and_then(|file| {
        if file.is_file() { std::fs::read(path) } else { Err(io::Error::other("it is not an ordinary file")) }
    });
    bytes.map_err(|cause| Error::new(format!("cannot read the file: {cause}")).in_file(path))
}

/// The file that `path` is or links to, and a new temporary file beside it with the same permissions.
fn stand_in(path: &Path) -> io::Result<(PathBuf, NamedTempFile)> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
        return Err(io::Error::other("it is read-only or not an ordinary file"));
    }
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let temporary = tempfile::Builder::new().prefix(".raypack-").make_in(target.parent().unwrap_or(&target), create)?;
    old.map(|old| temporary.as_file().set_permissions(old.permissions())).transpose()?;
    Ok((target, temporary))
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let error = Error::new(format!("cannot write the file: {cause}")).in_file(path);
    if cause.kind() == io::ErrorKind::NotFound { error.help("create its folder first") } else { error }
}

/// Finds out whether [`write_atomically`] could start on `path`, and changes nothing.
pub fn check_writable(path: &Path) -> Result<()> {
    stand_in(path).map(drop).map_err(|cause| cannot_write(path, &cause))
}

/// Runs `write` on a temporary file that then takes the place of `path`, or of the file that `path` links to.
/// With `durable`, the data is on the disk before the old file goes.
pub fn write_atomically<T>(path: &Path, durable: bool, write: impl FnOnce(&File) -> io::Result<T>) -> Result<T> {
    let attempt = || {
        let (target, temporary) = stand_in(path)?;
        let written = write(temporary.as_file())?;
        if durable {
            temporary.as_file().sync_all()?;
        }
        temporary.persist(&target).map(|_| written).map_err(|failure| failure.error)
    };
    attempt().map_err(|cause| cannot_write(path, &cause))
}
