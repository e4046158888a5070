//! Writing files so that they appear whole or not at all.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::diagnostic::{Error, Result};

/// What writing does to a name that is a symbolic link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Links {
    /// The file that it leads to is replaced. This is only for names that the user has chosen.
    Follow,
    /// The link itself is.
    Replace,
}

/// A temporary file that is to take another's place, with its permissions.
pub(crate) struct StandIn {
    target: PathBuf,
    temporary: NamedTempFile,
}

impl StandIn {
    pub fn new(path: &Path, links: Links) -> io::Result<Self> {
        let followed = (links == Links::Follow).then(|| path.canonicalize().ok()).flatten();
        let target = followed.map_or_else(|| std::path::absolute(path), Ok)?;
        let old = target.symlink_metadata().ok().filter(|old| !old.is_symlink());
        if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only or not an ordinary file"));
        }
        let create = |path: &Path| File::options().read(true).write(true).create_new(true).open(path);
        let folder = target.parent().unwrap_or(&target);
        let temporary = tempfile::Builder::new().prefix(".raypack-").make_in(folder, create)?;
        old.map(|old| temporary.as_file().set_permissions(old.permissions())).transpose()?;
        Ok(Self { target, temporary })
    }

    pub fn file(&self) -> &File {
        self.temporary.as_file()
    }

    /// With `durable`, the data is on the disk before the old file goes.
    pub fn commit(self, durable: bool) -> io::Result<()> {
        if durable {
            self.file().sync_all()?;
        }
        self.temporary.persist(&self.target).map(drop).map_err(|failure| failure.error)
    }
}

pub(crate) fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    let error = Error::new(format!("cannot write the file: {cause}")).in_file(path);
    if cause.kind() == io::ErrorKind::NotFound { error.help("create its folder first") } else { error }
}

/// Runs `write` on a [`StandIn`], and commits that.
pub(crate) fn write_atomically(
    (path, links): (&Path, Links),
    durable: bool,
    write: impl FnOnce(&File) -> io::Result<()>,
) -> Result<()> {
    let written = StandIn::new(path, links).and_then(|new| write(new.file()).and_then(|()| new.commit(durable)));
    written.map_err(|cause| cannot_write(path, &cause))
}
