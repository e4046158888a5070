//! Names that are made from other names.

use std::path::{Path, PathBuf};

pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// `path` with `-tag` before its extension.
pub(crate) fn tagged(path: &Path, tag: &str) -> PathBuf {
    let extension = path.extension().map(|extension| format!(".{}", extension.to_string_lossy()));
    with_suffix(&path.with_extension(""), &format!("-{tag}{}", extension.unwrap_or_default()))
}

/// The hidden file `.NAME.kind` beside `path`.
pub(crate) fn companion(path: &Path, kind: &str) -> PathBuf {
    path.with_file_name(
        [".".as_ref(), path.file_name().unwrap_or_default(), ".".as_ref(), kind.as_ref()].join("".as_ref()),
    )
}

/// One spelling for each file, whether or not it exists yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    let in_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}
