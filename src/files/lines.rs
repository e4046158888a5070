//! Cutting a text into whole lines, to be read on all threads.

use crate::diagnostic::Span;

/// About how many bytes one thread reads at a time.
const PIECE: usize = 1 << 16;

/// Where the line that holds `from` ends.
#[inline]
pub(crate) fn line_end(text: &[u8], from: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[from..]).map_or(text.len(), |at| from + at)
}

/// Stretches that cover `text` from `start` on. Each but the last ends with a line break.
pub(crate) fn pieces(text: &[u8], start: usize) -> Vec<Span> {
    let piece_from = |start: usize| start..text.len().min(line_end(text, text.len().min(start + PIECE)) + 1);
    std::iter::successors(Some(piece_from(start)), |last| (last.end < text.len()).then(|| piece_from(last.end)))
        .collect()
}

/// The rows of `N` numbers in a table that is built in, without its comments.
pub fn rows<const N: usize>(table: &str) -> Vec<[f32; N]> {
    let words = table.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace);
    words.flat_map(str::parse).collect::<Vec<f32>>().as_chunks().0.to_vec()
}
