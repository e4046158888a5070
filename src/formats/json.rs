//! Parsing a part of a JSON file, with errors that point into the whole.

use serde::Deserialize;

use crate::diagnostic::{Error, Result};

/// Parses `part`, a slice of `file`.
pub(super) fn parse<'a, T: Deserialize<'a>>(file: &str, part: &'a str) -> Result<T> {
    serde_json::from_str(part).map_err(|cause| {
        let (line, column) = (cause.line(), cause.column());
        let lines: usize = part.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let at = part.as_ptr().addr() - file.as_ptr().addr() + lines + column.saturating_sub(1);
        let message = cause.to_string().replace(&format!(" at line {line} column {column}"), "");
        let message = match file.as_bytes().get(at..) {
            _ if cause.is_eof() => "the file is cut off",
            Some([b'/', b'/' | b'*', ..]) => "JSON does not allow comments",
            _ => &message,
        };
        Error::at(at..at + 1, message)
    })
}
