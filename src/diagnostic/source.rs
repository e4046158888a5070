//! A text file, and turning spans of it into lines and columns.

use std::borrow::Cow;
use std::path::Path;

use super::{Error, Excerpt, Place, Span};

/// How many characters of a long line are kept after the start of a fault.
const SHOWN_AFTER: usize = 100;

/// The text of a file.
#[derive(Debug)]
pub struct Source<'a> {
    /// Where it came from.
    pub path: &'a Path,
    /// Its content.
    pub text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// Decodes UTF-8, or what a byte order mark names.
    pub fn decode(path: &'a Path, bytes: &'a [u8]) -> Self {
        Self { path, text: encoding_rs::UTF_8.decode(bytes).0 }
    }

    /// Where `part`, a slice of the text, lies in it.
    pub fn span_of(&self, part: impl AsRef<[u8]>) -> Span {
        let start = (part.as_ref().as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        if start <= self.text.len() { start..start + part.as_ref().len() } else { 0..0 }
    }

    /// Ties an error to this file, and its span to a line and column.
    pub fn locate(&self, mut error: Error) -> Error {
        let Some(span) = error.0.span.take() else { return error.in_file(self.path) };
        let boundary =
            |at: usize| (0..=at.min(self.text.len())).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let (before, rest) = self.text.split_at(boundary(span.start));
        let lead = &before[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let rest = &rest[..rest.find(['\n', '\r']).unwrap_or(rest.len())];
        let count = |end: u8| memchr::memchr_iter(end, before.as_bytes()).count();

        let column = lead.chars().count() + 1;
        let rest = &rest[..rest.char_indices().nth(SHOWN_AFTER).map_or(rest.len(), |(at, _)| at)];
        let (marked, tail) = rest.split_at((boundary(span.end.max(span.start)) - before.len()).min(rest.len()));
        // One character stands for each, so that the column stays right.
        let [lead, marked, tail] =
            [lead, marked, tail].map(|part| part.replace('\t', " ").replace(super::text::is_harmful, "\u{fffd}"));
        let (text, marked) = ([&*lead, &marked, &tail].concat(), lead.len()..lead.len() + marked.len());
        let excerpt = Excerpt { line: count(b'\n').max(count(b'\r')) + 1, column, text, marked };
        // A file that includes itself names the same place at every level.
        let place = Place { path: self.path.to_owned(), excerpt: Some(excerpt) };
        if !error.0.places.contains(&place) {
            error.0.places.push(place);
        }
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_line_and_column_and_keeps_escapes_out() {
        let source = Source::decode(Path::new("a.txt"), "\u{feff}one\r\né \x1b[2J two\r\n".as_bytes());
        let error = source.locate(Error::at(source.span_of(&source.text[13..16]), "bad \x07"));
        assert_eq!(error.position(), Some((2, 8)));
        let shown = error.to_string();
        assert!(shown.contains("a.txt:2:8") && shown.contains("two") && shown.contains("^^^"), "{shown}");
        assert!(!shown.contains(['\x1b', '\x07']));
    }
}
