//! What a format works with while it loads: the world, other scene files and warnings.

use std::collections::HashMap;
use std::path::Path;

use hecs::World;

use super::{LoadOptions, Loaded, Loading, Registry, SceneFile};
use crate::diagnostic::{Error, Result, Source};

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
            finder: Default::default(),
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
        // A bare model is moved when it is framed.
        let is_left_far = is_root && self.loaded.has_far_parts && self.loaded.model_up.is_none();
        outcome
            .and_then(|()| if is_left_far { self.center_on_meshes() } else { Ok(()) })
            .map_err(|error| error.in_file(path))
    }

    /// Notes an oddity, which may have a span in `source`. Never use this where the picture would be wrong.
    pub fn warn(&mut self, source: &Source, warning: Error) {
        let warnings = &mut self.loaded.warnings;
        if warnings.len() < MAX_WARNINGS && warnings.iter().all(|known| known.message() != warning.message()) {
            warnings.push(source.locate(warning));
        }
    }
}
