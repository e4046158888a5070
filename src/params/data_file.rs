//! Parameters that name a file.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Param, Resolver, Value};
use crate::diagnostic::{Result, Source};

/// A file that a scene names, relative to itself. Like an image, it is watched, fingerprinted and never overwritten.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct DataFile {
    /// Where it is.
    pub path: PathBuf,
    /// What it holds. All who name one file share this.
    pub bytes: Arc<[u8]>,
}

impl DataFile {
    /// For scenes that are built in code. `path` is only for messages.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { path: path.into(), bytes: bytes.into() }
    }

    /// The content as text, which can [`locate`](Source::locate) errors.
    pub fn source(&self) -> Source<'_> {
        Source::decode(&self.path, &self.bytes)
    }
}

impl std::fmt::Debug for DataFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "DataFile({:?}, {} bytes)", self.path, self.bytes.len())
    }
}

impl Param for DataFile {
    fn kind() -> String {
        "file".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value)
    }
}
