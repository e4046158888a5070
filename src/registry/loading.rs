//! What a format works with while it loads: the world, asset files and warnings.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hecs::World;

use super::{LoadOptions, Loaded, Loading, Registry, SceneFile};
use crate::diagnostic::{Error, Result, Source};
use crate::files;
use crate::image::Image;
use crate::params::DataFile;

/// How many warnings are kept. A file with more has one fault many times over.
const MAX_WARNINGS: usize = 20;
/// How deeply scene files may include each other.
const MAX_INCLUDE_DEPTH: usize = 16;
/// How many times scene files may include others in all, which a few small files could otherwise make astronomical.
const MAX_INCLUDES: usize = 10_000;

impl<'a> Loading<'a> {
    /// Prepares to load into `world`.
    pub fn new(world: &'a mut World, registry: &'a Registry, options: &'a LoadOptions, loaded: &'a mut Loaded) -> Self {
        Self {
            world,
            registry,
            options,
            loaded,
            white: 1.0,
            images: HashMap::new(),
            data_files: HashMap::new(),
            depth: 0,
            includes: 0,
            copied: 0,
        }
    }

    /// Loads a file of any format: the scene itself, or, when a format calls this, a part of it.
    pub fn load(&mut self, path: &Path) -> Result<()> {
        let bytes = self.read(path)?;
        self.load_bytes(path, &bytes)
    }

    /// As [`load`](Self::load), with the content already in memory.
    pub fn load_bytes(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        if self.depth >= MAX_INCLUDE_DEPTH {
            let message =
                format!("files include each other in a cycle, or past the limit of {MAX_INCLUDE_DEPTH} levels");
            return Err(Error::new(message).in_file(path));
        }
        self.includes += 1;
        if self.includes > MAX_INCLUDES {
            return Err(
                Error::new(format!("the scene includes files past the limit of {MAX_INCLUDES} times")).in_file(path)
            );
        }
        let (format, is_root) = (self.registry.format_of(path, bytes)?, self.depth == 0);
        self.depth += 1;
        let outcome = format.load(SceneFile { path, bytes, is_root }, self);
        self.depth -= 1;
        outcome.map_err(|error| error.in_file(path))
    }

    /// Reads a file and records it as an input, which output never replaces and `--watch` watches.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        self.loaded.inputs.push(path.to_owned());
        files::read(path)
    }

    /// Records that `scene` names an asset, which may never be read.
    pub fn mention(&mut self, scene: &Path, name: &str) {
        self.loaded.named.push(Self::asset_path(scene, name));
    }

    /// Reads an image file, once however often it is named.
    pub fn image(&mut self, path: &Path) -> Result<Arc<Image>> {
        if let Some(image) = self.images.get(path) {
            return Ok(image.clone());
        }
        let image = Arc::new(Image::decode(&self.read(path)?).map_err(|error| error.in_file(path))?);
        self.images.insert(path.to_owned(), image.clone());
        Ok(image)
    }

    /// Reads any other file, once however often it is named.
    pub fn data_file(&mut self, path: &Path) -> Result<DataFile> {
        if let Some(file) = self.data_files.get(path) {
            return Ok(file.clone());
        }
        let file = DataFile::new(path, self.read(path)?);
        self.data_files.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// Where the asset that `scene` calls `name` is. Backslashes separate folders too. If there is nothing at that
    /// path, as with an absolute one from another machine, the name in another letter case or beside the scene stands in.
    pub fn asset_path(scene: &Path, name: &str) -> PathBuf {
        let (folder, name) = (scene.parent().unwrap_or(Path::new("")), name.trim().replace('\\', "/"));
        let (written, beside) = (folder.join(&name), folder.join(name.rsplit('/').next().unwrap_or_default()));
        let ignoring_case = |path: &Path| {
            let files =
                std::path::absolute(path).ok()?.parent()?.read_dir().ok()?.flatten().map(|entry| entry.file_name());
            let name =
                files.filter(|name| path.file_name().is_some_and(|wanted| wanted.eq_ignore_ascii_case(name))).min()?;
            Some(path.with_file_name(name)).filter(|path| path.is_file())
        };
        if written.exists() {
            return written;
        }
        ignoring_case(&written)
            .or_else(|| beside.is_file().then(|| beside.clone()))
            .or_else(|| ignoring_case(&beside))
            .unwrap_or(written)
    }

    /// Notes an oddity, which may have a span in `source`. Never use this where the picture would be wrong.
    pub fn warn(&mut self, source: &Source, warning: Error) {
        let warnings = &mut self.loaded.warnings;
        if warnings.len() < MAX_WARNINGS && warnings.iter().all(|known| known.message() != warning.message()) {
            warnings.push(source.locate(warning));
        }
    }
}
