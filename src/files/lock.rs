//! Keeping a second process from a file that is replaced again and again, and so cannot carry a lock itself.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use super::names::{companion, identity};

/// A lock of the operating system's, which ends with its process, on a hidden file.
pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// `None` if it is held already.
    pub fn take(guarded: &Path) -> io::Result<Option<Self>> {
        let path = companion(&identity(guarded), "lock");
        loop {
            let is_left = path.symlink_metadata().is_ok_and(|left| left.is_file() && left.len() == 0);
            let file = match File::options().write(true).create_new(!is_left).open(&path) {
                Err(cause) if is_left && cause.kind() == io::ErrorKind::NotFound => continue,
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => return Ok(None),
                opened => opened?,
            };
            // Some cluster file systems have no locks, which must not stop the work.
            if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(None);
            }
            // The last holder may have removed the file since it was opened.
            if same_file::Handle::from_path(&path).ok() == Some(same_file::Handle::from_file(file.try_clone()?)?) {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}
