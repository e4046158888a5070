//! The files that a scene is written in. Spans are addresses in memory, so that any slice of any of them has one.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use elsa::FrozenVec;

use crate::diagnostic::{Error, Result, Source, Span};
use crate::registry::Loading;

/// How deeply files may include each other.
pub(super) const MAX_INCLUDE_DEPTH: usize = 32;
/// The most that a compressed file may hold.
const MOST_INFLATED: u64 = 1 << 32;

pub(super) fn span(part: &str) -> Span {
    part.as_ptr().addr()..part.as_ptr().addr() + part.len()
}

pub(super) fn too_deep() -> Error {
    Error::new(format!("files include each other in a cycle, or past the limit of {MAX_INCLUDE_DEPTH} levels"))
}

/// For what would change the picture, and has no close stand-in.
pub(super) fn unsupported(at: Span, what: impl std::fmt::Display) -> Error {
    Error::at(at, format!("{what} is not supported"))
}

/// All that a decoder gives.
pub(super) fn inflate(decoder: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = decoder.take(MOST_INFLATED + 1).read_to_end(&mut bytes);
    match outcome.map_err(|cause| Error::new(format!("the compressed data is damaged or cut off: {cause}")))? as u64 {
        ..=MOST_INFLATED => Ok(bytes),
        _ => Err(Error::new("the compressed data is past the limit of 4 GiB")),
    }
}

/// What a file holds, whether or not gzip has compressed it.
pub(super) fn unzipped(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    if bytes.starts_with(&[0x1f, 0x8b]) {
        inflate(flate2::bufread::MultiGzDecoder::new(bytes)).map(Cow::Owned)
    } else {
        Ok(bytes.into())
    }
}

#[derive(Default)]
pub(super) struct Texts<'a>(FrozenVec<Box<(PathBuf, Cow<'a, str>)>>);

impl<'a> Texts<'a> {
    pub fn add(&self, path: &Path, text: Cow<'a, str>) -> &str {
        &self.0.push_get(Box::new((path.to_owned(), text))).1
    }

    /// Reads and adds an included file.
    pub fn read(&self, path: &Path, loading: &mut Loading) -> Result<&str> {
        let bytes = loading.read(path)?;
        let bytes = unzipped(&bytes).map_err(|error| error.in_file(path))?;
        Ok(self.add(path, Source::decode(path, &bytes).text.into_owned().into()))
    }

    /// The file that an error's span is in, and the error with a span in that.
    fn home(&self, error: Error) -> Option<(Source<'_>, Error)> {
        let at = error.span()?.start;
        let (path, text) = self.0.iter().find(|file| (span(&file.1).start..=span(&file.1).end).contains(&at))?;
        Some((Source { path, text: Cow::Borrowed(text) }, error.moved_by(span(text).start.wrapping_neg())))
    }

    pub fn locate(&self, error: Error) -> Error {
        self.home(error.clone()).map_or(error, |(source, error)| source.locate(error))
    }

    pub fn warn(&self, loading: &mut Loading, warning: Error) {
        self.home(warning).into_iter().for_each(|(source, warning)| loading.warn(&source, warning));
    }

    /// Where the file that a scene calls `name` is: in the first of `folders` that has it. Otherwise it is looked for as
    /// [`Loading::find_asset`] does.
    pub fn find(&self, loading: &mut Loading, folders: &[PathBuf], name: &str, at: Span) -> PathBuf {
        let mut beside = folders.iter().map(|folder| folder.join("scene"));
        if let Some(path) = beside.clone().map(|scene| loading.finder.same(&scene, name)).find(|path| path.exists()) {
            return path;
        }
        let found = loading.finder.nearest(&beside.next_back().unwrap_or_default(), name);
        found.doubt.into_iter().for_each(|doubt| self.warn(loading, doubt.or_at(at.clone())));
        found.path
    }
}
