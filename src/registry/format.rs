//! The trait for scene formats, and picking one for a file.

use std::path::Path;

use super::{Loading, Registry};
use crate::diagnostic::{Error, Result, Source};

/// How much of a file's start is shown to [`Format::recognizes`] first. If no format claims that, they see all of it.
const HEAD: usize = 1 << 16;

/// A file to load.
#[derive(Clone, Copy, Debug)]
pub struct SceneFile<'a> {
    /// Where it is. Its assets are looked for beside it.
    pub path: &'a Path,
    /// What it holds.
    pub bytes: &'a [u8],
    /// Whether it is the scene itself, and not a part of another. Only then should it supply what it lacks, such as a
    /// camera or a light.
    pub is_root: bool,
}

impl<'a> SceneFile<'a> {
    /// The content as text.
    pub fn source(&self) -> Source<'a> {
        Source::decode(self.path, self.bytes)
    }
}

/// A kind of scene file. All that a format does is spawn entities.
pub trait Format: Send + Sync + 'static {
    /// What messages call it.
    fn name(&self) -> &'static str;

    /// The extensions that settle a file as this format, in lower case and without the dot.
    fn extensions(&self) -> &[&str];

    /// Whether a file with another extension looks like this format, from the text at its start.
    fn recognizes(&self, head: &str) -> bool {
        let _ = head;
        false
    }

    /// Spawns the file's entities into `loading.world`.
    ///
    /// # Errors
    /// Should say what was expected, and be passed through [`Source::locate`] to get a line and a column.
    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()>;
}

impl Registry {
    /// The format of a file: by its extension, or else by its content.
    pub fn format_of(&self, path: &Path, bytes: &[u8]) -> Result<&dyn Format> {
        if bytes.is_empty() {
            return Err(Error::new("the file is empty").in_file(path));
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let named = self.formats().find(|format| format.extensions().contains(&extension.as_str()));
        let by_content = |length: usize| {
            let head = Source::decode(path, &bytes[..bytes.len().min(length)]);
            self.formats().find(|format| format.recognizes(&head.text))
        };
        named.or_else(|| by_content(HEAD)).or_else(|| by_content(usize::MAX)).ok_or_else(|| {
            let names: Vec<_> = self.formats().map(Format::name).collect();
            Error::new("this is not a scene file")
                .help(format!("the known formats are: {}", names.join(", ")))
                .in_file(path)
        })
    }
}
