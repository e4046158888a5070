//! Finding the files that scenes and models name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Error, printable, shown};
use crate::image::seal;

/// The most parts of a path that a tail of it has.
const LONGEST_TAIL: usize = 32;

/// Lists each folder at most once, however many names are looked for in it.
#[derive(Default)]
pub(crate) struct Finder {
    /// For each folder, its entries by their names in lower case.
    listings: RefCell<HashMap<PathBuf, HashMap<String, OsString>>>,
}

/// Where a file is, or should have been.
pub(crate) struct Found {
    pub path: PathBuf,
    /// A warning, if it may not be the file that was meant.
    pub doubt: Option<Error>,
}

fn folder_of(scene: &Path) -> &Path {
    scene.parent().unwrap_or(Path::new(""))
}

fn with_slashes(name: &str) -> String {
    name.trim().replace('\\', "/")
}

impl Finder {
    fn entry(&self, folder: PathBuf, name: &str) -> Option<PathBuf> {
        if folder.join(name).exists() {
            return Some(folder.join(name));
        }
        let list = |folder: &PathBuf| {
            let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
            let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
            // Of names that differ only in case, the first in order is inserted last.
            names.sort_unstable_by(|one, other| other.cmp(one));
            names.into_iter().map(|name| (name.to_string_lossy().to_lowercase(), name)).collect()
        };
        let mut listings = self.listings.borrow_mut();
        Some(folder.join(listings.entry(folder.clone()).or_insert_with_key(list).get(&name.to_lowercase())?))
    }

    fn ignoring_case(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        let start = if name.starts_with('/') { Path::new("/") } else { folder };
        let mut parts = name.split('/').filter(|part| !part.is_empty());
        parts.try_fold(start.to_owned(), |folder, part| self.entry(folder, part)).filter(|path| path.is_file())
    }

    /// The path that `scene` calls `name`, in whichever slashes and letter case it exists.
    pub fn same(&self, scene: &Path, name: &str) -> PathBuf {
        let (folder, name) = (folder_of(scene), with_slashes(name));
        let written = folder.join(&name);
        if written.exists() { written } else { self.ignoring_case(folder, &name).unwrap_or(written) }
    }

    /// As [`same`](Self::same), or else the longest tail of the path that exists beside `scene`. That is the file itself
    /// if the path is an absolute one from another machine, and a guess if not.
    pub fn nearest(&self, scene: &Path, name: &str) -> Found {
        let (written, slashed) = (self.same(scene, name), with_slashes(name));
        if written.exists() {
            return Found { path: written, doubt: None };
        }
        let mut tails: Vec<_> =
            slashed.rmatch_indices('/').take(LONGEST_TAIL).map(|(at, _)| &slashed[at + 1..]).collect();
        tails.retain(|tail| !tail.starts_with('/') && !tail.contains("../"));
        // A render of the model is never its texture.
        let matches = tails.iter().rev().filter_map(|tail| self.ignoring_case(folder_of(scene), tail));
        let Some(path) = matches.into_iter().find(|path| seal::note_of(path).is_none()) else {
            return Found { path: written, doubt: None };
        };
        let is_absolute = matches!(slashed.as_bytes(), [b'/', ..] | [_, b':', b'/', ..]);
        let guess =
            || Error::new(format!("`{}` is missing, so `{}` stands in for it", printable(name.trim()), shown(&path)));
        Found { doubt: (!is_absolute).then(guess), path }
    }
}
