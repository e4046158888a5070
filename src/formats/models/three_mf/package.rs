//! The archive, whose files 3MF calls parts.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::path::Path;

use zip::ZipArchive;

use super::xml;
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::registry::SceneFile;

/// The parts that are read may unpack to this many bytes, and [`MAX_RATIO`] more for each byte of the archive.
const FREE_BYTES: u64 = 1 << 26;
/// Meshes shrink to about a sixth.
const MAX_RATIO: u64 = 100;

pub(super) struct Package<'a> {
    pub path: &'a Path,
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// The entries' numbers by their [`key`].
    entries: HashMap<String, usize>,
    limit: u64,
    unpacked: u64,
}

/// What all spellings of a part's name have in common.
pub(super) fn key(name: &str) -> String {
    let decoded = percent_encoding::percent_decode_str(name).decode_utf8_lossy();
    decoded.replace('\\', "/").trim_start_matches(['.', '/']).to_lowercase()
}

impl<'a> Package<'a> {
    pub fn open(file: SceneFile<'a>) -> Result<Self> {
        let archive = ZipArchive::new(Cursor::new(file.bytes)).map_err(|cause| {
            let fault = if file.bytes.starts_with(b"PK") { "cut off or damaged" } else { "not a ZIP archive" };
            Error::new(format!("the file is {fault}: {cause}"))
        })?;
        let entries = (0..archive.len()).filter_map(|at| Some((key(&archive.name_for_index(at)?.ok()?), at))).collect();
        let limit = FREE_BYTES + MAX_RATIO * file.bytes.len() as u64;
        Ok(Self { path: file.path, archive, entries, limit, unpacked: 0 })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(&key(name))
    }

    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let shown = shortened(name);
        let damaged = |cause: &dyn std::fmt::Display| Error::new(format!("cannot unpack `{shown}`: {cause}"));
        let &number = self.entries.get(&key(name)).ok_or_else(|| damaged(&"the archive has no such part"))?;
        let entry = self.archive.by_index(number).map_err(|cause| damaged(&cause))?;
        let size = entry.size();
        self.unpacked = self.unpacked.saturating_add(size);
        if self.unpacked > self.limit {
            return Err(damaged(&format_args!("it is past the limit of {} bytes for a file of this size", self.limit)));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size as usize + 1).map_err(|cause| damaged(&cause))?;
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|cause| damaged(&cause))?;
        if bytes.len() as u64 == size { Ok(bytes) } else { Err(damaged(&"it is not of the size that it declares")) }
    }

    /// Parses a part's text. An error names the part, and its line is one of the part's.
    pub fn parse<T>(&mut self, name: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let bytes = self.read(name)?;
        let source = Source::decode(self.path, &bytes);
        parse(&source.text).map_err(|error| source.locate(error.context(format_args!("in `{}`", shortened(name)))))
    }

    /// The name of the model that has the build.
    pub fn root(&mut self) -> Result<String> {
        const RELATIONSHIPS: &str = "_rels/.rels";
        let mut root = None;
        if self.has(RELATIONSHIPS) {
            self.parse(RELATIONSHIPS, |text| {
                xml::each_tag(text, |tag| {
                    if root.is_none() && tag.text("Type")?.is_some_and(|kind| kind.ends_with("/3dmodel")) {
                        root = tag.text("Target")?;
                    }
                    Ok(())
                })
            })?;
        }
        Ok(root.unwrap_or_else(|| "3D/3dmodel.model".to_owned()))
    }
}
