//! Telling a scene, even a damaged one, from other text.

use super::keyword::Keyword;
use super::statement::{Lines, at_number};

/// Whether a good share of the lines are statements, and they are not just those that an OBJ file has too.
pub(super) fn is_scene(head: &[u8]) -> bool {
    let (mut own, mut shared, mut foreign) = (0, 0, 0);
    for mut line in Lines::new(head, 0..head.len()) {
        // Prose may start with "light" or "eye" too, but does not go on with a number.
        let prose = line.words.more() && !at_number(&mut line.words);
        match line.syntax.keyword {
            Keyword::Unknown => foreign += 1,
            Keyword::Position | Keyword::Normal | Keyword::Uv | Keyword::Face | Keyword::Ignored => shared += 1,
            _ if line.syntax.counts.is_empty() => shared += 1,
            _ if prose => foreign += 1,
            _ => own += 1,
        }
    }
    own > 0 && foreign <= 2 * (own + shared)
}
