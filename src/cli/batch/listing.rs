//! Which files a batch pictures, and what their pictures are called.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::BatchArgs;
use crate::diagnostic::Error;
use crate::files::{identity, tagged, with_suffix};
use crate::image::seal;
use crate::params::Choice;
use crate::registry::Registry;

/// The paths are `OsString`s, which can be sent to a worker even if they are not text.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Item {
    pub model: OsString,
    pub picture: OsString,
}

/// The same list on every machine, and what could not be searched.
pub(super) fn list(args: &BatchArgs, registry: &Registry) -> (Vec<Item>, Vec<(PathBuf, Error)>) {
    let formats = || registry.formats().filter(|format| format.holds_models());
    let is_model = |entry: &DirEntry| {
        let extension = entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        entry.file_type().is_file() && formats().any(|format| format.extensions().contains(&extension.as_str()))
    };
    let (mut found, mut errors, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for input in &args.inputs {
        if !input.is_dir() {
            found.push((input.clone(), PathBuf::from(input.file_name().unwrap_or_default())));
            continue;
        }
        let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(input).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
            match &entry {
                Ok(entry) if is_model(entry) => {
                    found.push((
                        entry.path().to_owned(),
                        entry.path().strip_prefix(input).unwrap_or(entry.path()).to_owned(),
                    ));
                }
                Err(fault) if let Some((path, cause)) = fault.path().zip(fault.io_error()) => {
                    errors.push((path.to_owned(), Error::new(format!("cannot open this: {cause}")).in_file(path)));
                }
                _ => {}
            }
        }
    }
    found.retain(|(model, _)| seen.insert(identity(model)));
    (named(found, args), errors)
}

/// Models whose pictures would have one name get their extension into it, and then a number.
fn named(found: Vec<(PathBuf, PathBuf)>, args: &BatchArgs) -> Vec<Item> {
    // Some file systems ignore letter case.
    let key = |path: &Path| path.to_string_lossy().to_lowercase();
    let mut uses = HashMap::<_, usize>::new();
    found.iter().for_each(|(_, relative)| *uses.entry(key(&relative.with_extension(""))).or_default() += 1);
    let mut taken: HashSet<_> = uses.iter().filter(|own| *own.1 == 1).map(|own| own.0.clone()).collect();
    let item = |(model, relative): (PathBuf, PathBuf)| {
        let mut stem = relative.with_extension("");
        if uses[&key(&stem)] > 1 {
            let longer = with_suffix(&stem, &format!("-{}", key(relative.extension().unwrap_or_default().as_ref())));
            let numbered = (2_u64..).map(|number| with_suffix(&longer, &format!("-{number}")));
            stem = [longer.clone()].into_iter().chain(numbered).find(|own| taken.insert(key(own))).unwrap_or_default();
        }
        let picture = args.output.join(with_suffix(&stem, &format!(".{}", args.format.name())));
        // Among the models, an image that raypack did not write is likely to be a texture of one.
        let is_among_models =
            identity(picture.parent().unwrap_or(&picture)) == identity(&identity(&model).with_file_name(""));
        let is_foreign = is_among_models && picture.exists() && seal::note_of(&picture).is_none();
        Item { model: model.into(), picture: if is_foreign { tagged(&picture, "render") } else { picture }.into() }
    };
    found.into_iter().map(item).collect()
}
