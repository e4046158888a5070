//! The directives of a scene and of all the files that it includes. Each file is read once.

use std::collections::HashMap;
use std::path::PathBuf;

use super::syntax::{Directive, directives};
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::texts::{MAX_INCLUDE_DEPTH, Texts, span, too_deep};
use crate::registry::Loading;

/// The most directives, counting those of a file each time that it is included.
const MAX_DIRECTIVES: usize = 50_000_000;

pub(super) struct File<'a> {
    pub directives: Vec<Directive<'a>>,
    /// For each `Include` and `Import` in turn, the file's number.
    pub included: Vec<usize>,
    /// With those of the included files.
    count: usize,
    /// How many levels of files lie below it.
    height: usize,
}

pub(super) struct Script<'a> {
    /// The scene's own is the last.
    pub files: Vec<File<'a>>,
    pub end: &'a str,
}

struct Reader<'a, 'r, 't, 'l> {
    texts: &'a Texts<'t>,
    folder: &'r [PathBuf],
    loading: &'r mut Loading<'l>,
    files: Vec<File<'a>>,
    numbers: HashMap<PathBuf, usize>,
}

impl<'a> Script<'a> {
    pub fn read(texts: &'a Texts, text: &'a str, folder: &[PathBuf], loading: &mut Loading) -> Result<Self> {
        let mut reader = Reader { texts, folder, loading, files: Vec::new(), numbers: HashMap::new() };
        reader.add(text, 0)?;
        Ok(Self { files: reader.files, end: &text[text.trim_end().len()..][..0] })
    }
}

impl<'a> Reader<'a, '_, '_, '_> {
    fn add(&mut self, text: &'a str, depth: usize) -> Result<usize> {
        let directives = directives(text)?;
        let (mut included, mut count, mut height) = (Vec::new(), directives.len(), 0);
        for name in directives.iter().filter(|own| matches!(own.name, "Include" | "Import")).map(|own| own.names[0]) {
            let number = self.include(name, depth + 1).map_err(|error| error.or_at(span(name)))?;
            (count, height) = (count + self.files[number].count, height.max(self.files[number].height + 1));
            if count > MAX_DIRECTIVES {
                return Err(Error::at(
                    span(name),
                    format!("with what it includes, the file is past the limit of {MAX_DIRECTIVES} directives"),
                ));
            }
            included.push(number);
        }
        self.files.push(File { directives, included, count, height });
        Ok(self.files.len() - 1)
    }

    fn include(&mut self, name: &str, depth: usize) -> Result<usize> {
        let path = self.texts.find(self.loading, self.folder, name, span(name));
        let known = self.numbers.get(&path).copied();
        if depth + known.map_or(0, |number| self.files[number].height) > MAX_INCLUDE_DEPTH {
            return Err(too_deep());
        }
        if let Some(number) = known {
            return Ok(number);
        }
        let number = self.texts.read(&path, self.loading).and_then(|text| self.add(text, depth))?;
        self.numbers.insert(path, number);
        Ok(number)
    }
}
