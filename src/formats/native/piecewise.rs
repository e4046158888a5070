//! Parsing a large scene in pieces, on all threads.
//!
//! The TOML parser holds thirty to a hundred times the size of its text. So it is given a few entities, or a stretch
//! of a long list of numbers, at a time. Where a cut turns out not to be what it seemed, as within a string, or where
//! there is any error, the result is `None`, and parsing the whole file settles it.

use rayon::prelude::*;

use super::document;
use super::keys::SECTIONS;
use crate::diagnostic::Span;
use crate::params::{Data, Entry, Value};

/// About how many bytes are parsed at a time.
const PIECE: usize = 1 << 14;

/// The same as [`document::parse`] gives, or `None`.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut cuts = vec![0];
    for header in memchr::memmem::find_iter(text.as_bytes(), "\n[[entity]]") {
        if header + 1 - cuts[cuts.len() - 1] > PIECE {
            cuts.push(header + 1);
        }
    }
    cuts.push(text.len());
    let pieces: Vec<_> =
        cuts.par_windows(2).map(|cut| parse_piece(&text[cut[0]..cut[1]], cut[0])).collect::<Option<_>>()?;
    let mut sections = Vec::<Entry>::new();
    for Entry { key, span, value } in pieces.into_iter().flatten() {
        let (is_headed, has_room) = (|span: &Span| text[..span.start].ends_with("[["), sections.len() < SECTIONS.len());
        match (sections.iter_mut().find(|known| known.key == key), value.data) {
            (None, data) if has_room => sections.push(Entry { key, span, value: Value { data, ..value } }),
            (Some(Entry { span, value: Value { data: Data::List(all), .. }, .. }), Data::List(mut more))
                if key == "entity" && is_headed(span) =>
            {
                all.append(&mut more);
            }
            _ => return None,
        }
    }
    Some(Value { span: 0..0, data: Data::Table(sections) })
}

fn parse_piece(text: &str, offset: usize) -> Option<Vec<Entry>> {
    let starts = memchr::memchr_iter(b'=', text.as_bytes()).map(|at| text.len() - text[at + 1..].trim_start().len());
    let lists: Vec<_> = starts.filter_map(|start| cut_list(text.as_bytes(), start)).collect();
    let mut outline = std::borrow::Cow::from(text);
    for cuts in &lists {
        let inside = cuts[0]..cuts[cuts.len() - 1];
        outline.to_mut().replace_range(inside.clone(), &" ".repeat(inside.len()));
    }
    let mut root = document::parse(&outline, offset).ok()?;
    for cuts in lists {
        let stretch =
            |cut: &[usize]| match document::parse_value(&format!("[{}]", &text[cut[0]..cut[1]]), offset + cut[0] - 1)?
                .data
            {
                Data::List(items) => Some(items),
                _ => None,
            };
        let stretches: Vec<_> = cuts.par_windows(2).map(stretch).collect::<Option<_>>()?;
        list_at(&mut root, offset + cuts[0] - 1)?.extend(stretches.into_iter().flatten());
    }
    if let Data::Table(entries) = root.data { Some(entries) } else { None }
}

/// If a long list of nothing but numbers starts here: where its inside starts, where items end, and where it ends.
fn cut_list(text: &[u8], start: usize) -> Option<Vec<usize>> {
    text.get(start).filter(|&&byte| byte == b'[')?;
    let (mut depth, mut cuts, mut last) = (0_usize, Vec::new(), start);
    for (at, byte) in text.iter().enumerate().skip(start) {
        match byte {
            b'[' => depth += 1,
            b']' if depth > 1 => depth -= 1,
            b']' => return (!cuts.is_empty()).then(|| [&[start + 1], &cuts[..], &[at]].concat()),
            b',' if depth == 1 && at - last > PIECE => {
                last = at + 1;
                cuts.push(last);
            }
            b'0'..=b'9' | b',' | b'.' | b'-' | b'+' | b'e' | b'E' | b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => break,
        }
    }
    None
}

/// The items of the list whose bracket is at `start`.
fn list_at(value: &mut Value, start: usize) -> Option<&mut Vec<Value>> {
    match &mut value.data {
        Data::List(items) => {
            if value.span.start == start {
                Some(items)
            } else {
                items.iter_mut().find_map(|item| list_at(item, start))
            }
        }
        Data::Table(entries) => entries.iter_mut().find_map(|entry| list_at(&mut entry.value, start)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn large(between: &str) -> String {
        let entities = "[[entity]]\nname = 'a'\n[entity.sphere]\ncenter = [1, 2, 3]\n".repeat(1000);
        let list = "[0.5, -1e3, 2],\r\n".repeat(4000);
        format!("version = 1\n{entities}{between}\n{entities}[meshes.a]\npositions = [{list}]\ntriangles = [{list} 1]")
    }

    #[test]
    fn pieces_add_up_to_the_whole() {
        for between in ["", "[materials.a]\ndiffuse = {}"] {
            assert_eq!(parse(&large(between)), Some(document::parse(&large(between), 0).unwrap()));
        }
    }

    #[test]
    fn false_cuts_and_faults_are_left_to_the_whole() {
        let quoted =
            [large(""), format!("a = [{}]", "1, ".repeat(9000))].map(|text| format!("note = \"\"\"\n{text}\n\"\"\""));
        for between in [&quoted[0], &quoted[1], "[meshes.a]", "[version]"] {
            assert_eq!(parse(&large(between)), None);
        }
        assert_eq!(parse(&format!("entity = []\n{}", large(""))), None);
        assert_eq!(parse(&large("").replace("],", "],,")), None);
    }
}
