//! What the formats that are written in XML share.

use roxmltree::TextPos;

use crate::diagnostic::Error;

/// The parser's error, with a span in `text`. `end` is the tag that a whole file ends with.
pub(super) fn error(text: &str, error: &roxmltree::Error, end: &str) -> Error {
    use roxmltree::Error::{NoRootNode, UnclosedRootNode, UnexpectedEndOfStream};
    if matches!(error, NoRootNode | UnclosedRootNode | UnexpectedEndOfStream) {
        let at = text.trim_end().len();
        return Error::at(at..at, format!("expected more XML up to `{end}`, but the file ends here"));
    }
    let TextPos { row, col } = error.pos();
    let line: usize = text.split_inclusive('\n').take(row as usize - 1).map(str::len).sum();
    let at = line + text[line..].chars().take(col as usize - 1).map(char::len_utf8).sum::<usize>();
    let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
    Error::at(at..at, format!("this is not well-formed XML: {cause}"))
}
