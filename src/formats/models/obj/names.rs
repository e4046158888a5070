//! Reading and matching the names of materials and libraries.

use crate::diagnostic::{Span, near_miss};

/// Programs that rewrite a file change the letter case of names, and turn their blanks into underscores.
pub(super) fn folded(name: &str) -> String {
    name.trim_matches('"').to_lowercase().replace(' ', "_")
}

/// The one of the `unused` materials that `name` misspells. Names that differ in their numbers are different names.
pub(super) fn slip_for<'a>(name: &str, unused: &[&'a str]) -> Option<&'a str> {
    const MOST_COMPARED: usize = 100;
    let same_digits =
        |other: &&str| other.chars().filter(char::is_ascii_digit).eq(name.chars().filter(char::is_ascii_digit));
    near_miss(name, unused.iter().copied().take(MOST_COMPARED).filter(same_digits))
}

/// A name that takes the rest of a line. A `#` starts a comment after a blank, but not before a digit: `Material #25`.
pub(super) fn name_at(text: &str, span: Span) -> &str {
    let rest = &text[span];
    let is_comment = |&at: &usize| {
        rest[..at].ends_with([' ', '\t']) && !rest[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    rest[..rest.match_indices('#').map(|found| found.0).find(is_comment).unwrap_or(rest.len())].trim()
}

/// Blanks separate names only after `.mtl`, since a name may have blanks of its own.
pub(super) fn library_names(list: &str) -> Vec<&str> {
    let lower = list.to_ascii_lowercase().replace('\t', " ");
    let (mut start, ends) = (0, lower.match_indices(".mtl ").map(|(at, found)| at + found.len()));
    let names = ends.chain([list.len()]).map(|end| list[std::mem::replace(&mut start, end)..end].trim());
    names.map(|name| name.trim_matches('"')).filter(|name| !name.is_empty()).collect()
}
