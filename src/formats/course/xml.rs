//! XML into a tree.
//!
//! A general parser checks, and may copy, every character of a number list that is megabytes long. So it is given an
//! outline of the file without those lists, which are later read where they lie.

use roxmltree::Document;

use super::tree::Tree;
use crate::diagnostic::{Error, Result, Span};

/// Text between two tags is left out of the outline from this length on.
const LONG_TEXT: usize = 128;

struct Outline<'a> {
    file: &'a str,
    text: String,
    /// For each cut: where the outline goes on after it, and how many bytes have been left out up to there.
    cuts: Vec<(usize, usize)>,
    /// Whether the file has references or CDATA, so that its text may not mean what it says. Nothing is cut then.
    has_escapes: bool,
}

impl<'a> Outline<'a> {
    fn of(file: &'a str) -> Self {
        let bytes = file.as_bytes();
        let mut outline = Self { file, text: String::new(), cuts: Vec::new(), has_escapes: false };
        let (mut copied, mut previous) = (0, 0);
        for at in memchr::memchr3_iter(b'<', b'>', b'&', bytes) {
            if bytes[at] == b'&' || bytes[at..].starts_with(b"<![") {
                return Self { file, text: file.to_owned(), cuts: Vec::new(), has_escapes: true };
            }
            if (bytes[previous], bytes[at]) == (b'>', b'<') && at - previous > LONG_TEXT {
                // The blank keeps a text node in that place.
                outline.text.extend([&file[copied..=previous], " "]);
                outline.cuts.push((outline.text.len(), at - outline.text.len()));
                copied = at;
            }
            previous = at;
        }
        outline.text.push_str(&file[copied..]);
        outline
    }

    /// Where a part of the outline is in the file.
    fn in_file(&self, part: Span) -> Span {
        let shift = |at: usize| self.cuts[..self.cuts.partition_point(|cut| cut.0 <= at)].last().map_or(0, |cut| cut.1);
        part.start + shift(part.start)..part.end + shift(part.end)
    }

    fn error(&self, error: &roxmltree::Error) -> Error {
        let error = crate::formats::xml::error(&self.text, error, "</Scene>");
        let at = error.span().map_or(0, |span| span.start);
        // What is cut off may end in a list that the outline lacks.
        let place =
            if at == self.text.trim_end().len() { self.file.trim_end().len() } else { self.in_file(at..at).start };
        error.moved_by(place.wrapping_sub(at))
    }

    fn add(&self, element: roxmltree::Node, tree: &mut Tree) -> Result<()> {
        let name = element.range().start + 1;
        let length = self.text[name..].bytes().take_while(|byte| *byte > b' ' && !b"/>".contains(byte)).count();
        tree.open(self.in_file(name..name + length))?;
        // Those in a namespace, such as a schema's location, are about the file and not about the scene.
        for attribute in element.attributes().filter(|attribute| attribute.namespace().is_none()) {
            let value = self.in_file(attribute.range_value());
            tree.open(self.in_file(attribute.range_qname()))?;
            if self.has_escapes && self.file.is_char_boundary(value.start) {
                tree.rewrite(value.clone(), attribute.value());
            }
            tree.set_content(value);
            tree.close();
        }
        if element.first_element_child().is_none() {
            self.add_content(element, tree);
        } else {
            for child in element.children() {
                if child.is_element() {
                    self.add(child, tree)?;
                } else if child.is_text() && !self.file[self.in_file(child.range())].trim_ascii().is_empty() {
                    tree.warn(|| Error::at(self.in_file(child.range()), "text between elements is skipped"));
                }
            }
        }
        tree.close();
        Ok(())
    }

    fn add_content(&self, element: roxmltree::Node, tree: &mut Tree) {
        let closing_tag = self.text[..element.range().end].rfind('<').unwrap_or(0);
        let starts = element.children().map(|child| child.range().start);
        let ends = starts.clone().skip(1).chain([closing_tag]);
        let parts = element.children().zip(starts.zip(ends));
        // Comments at either end are left outside, since blanking one out copies the file.
        let mut filled = parts.clone().filter(|&(child, (start, end))| {
            child.is_text() && !self.file[self.in_file(start..end)].trim_ascii_start().is_empty()
        });
        let Some((_, first)) = filled.next() else { return };
        let content = first.0..filled.last().map_or(first.1, |(_, last)| last.1);
        for (child, (start, end)) in parts.filter(|(_, (start, _))| content.contains(start)) {
            if !child.is_text() {
                tree.rewrite(self.in_file(start..end), "");
            } else if self.has_escapes && self.text[start..end].contains(['&', '<']) {
                tree.rewrite(start..end, child.text().unwrap_or_default());
            }
        }
        tree.set_content(self.in_file(content));
    }
}

pub fn parse(text: &str) -> Result<Tree<'_>> {
    let (outline, mut tree) = (Outline::of(text), Tree::new(text));
    let document = Document::parse(&outline.text).map_err(|error| outline.error(&error))?;
    outline.add(document.root_element(), &mut tree)?;
    Ok(tree)
}
