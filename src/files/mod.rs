//! Reading files, and writing them so that they appear whole or not at all.

mod lines;
mod lock;
mod names;
mod stand_in;

use std::io;
use std::path::Path;

pub(crate) use lines::{line_end, pieces, rows};
pub(crate) use lock::Lock;
pub(crate) use names::{companion, identity, tagged, with_suffix};
pub(crate) use stand_in::{Links, StandIn, cannot_write, write_atomically};

use crate::diagnostic::{Error, Result};

/// The content of an ordinary file. A device or a pipe is refused, since it might never end.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = path.metadata().and_then(|file| {
        if file.is_file() { std::fs::read(path) } else { Err(io::Error::other("it is not an ordinary file")) }
    });
    bytes.map_err(|cause| Error::new(format!("cannot read the file: {cause}")).in_file(path))
}
