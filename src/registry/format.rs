//! Picking the format for a file.

use std::path::Path;

use super::{Format, Registry};
use crate::diagnostic::{Error, Result, Source};

/// How much of a file's start is shown to [`Format::recognizes`] first. If no format claims that, they see all of it.
const HEAD: usize = 1 << 16;

impl Registry {
    /// The format of a file: by its extension, or else by its content.
    pub fn format_of(&self, path: &Path, bytes: &[u8]) -> Result<&dyn Format> {
        if bytes.is_empty() {
            return Err(Error::new("the file is empty").in_file(path));
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let named = self
            .formats()
            .find(|format| format.extensions().contains(&extension.as_str()) && !format.declines(path, bytes));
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
