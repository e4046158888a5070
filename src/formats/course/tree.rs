//! The tree of elements that both syntaxes are parsed into. Attributes are children like any other.

use std::borrow::Cow;
use std::cell::RefCell;

use crate::diagnostic::{Error, Result, Span, shortened};

/// What a tree is parsed from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Xml,
    Json,
}

/// How deeply elements may nest. Real scenes reach 6.
const MAX_DEPTH: usize = 32;
/// A file with more oddities than this has the same few many times over.
const MAX_WARNINGS: usize = 100;
/// Additions by students and settings for the rasteriser, which the course's ray tracers do not read either.
const SKIPPED: &str = "BackfaceCulling BackgroundTexture CullingEnabled CullingFace MeshType FarDistance ClampSamples \
                       LightSource Dimension3 artificial";

struct Element {
    name: Span,
    key: u32,
    /// What messages point at: the name, unless several elements share it.
    place: Span,
    content: Span,
    /// The number of the first element that is not a descendant.
    end: usize,
}

/// Tells most names apart without a look at the file.
#[inline]
fn key(name: &[u8]) -> u32 {
    let at = |index: usize| name.get(index).copied().unwrap_or(0);
    u32::from_le_bytes([name.len() as u8, at(0), at(name.len() / 2), at(name.len().saturating_sub(1))])
}

/// Elements in file order, which point into the file's text.
pub struct Tree<'a> {
    /// The file. It is copied only if some content has escapes or comments, which are then resolved in place, so that
    /// all spans hold for both.
    text: Cow<'a, str>,
    elements: Vec<Element>,
    open: Vec<usize>,
    warnings: RefCell<Vec<Error>>,
}

impl<'a> Tree<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.into(), elements: Vec::new(), open: Vec::new(), warnings: RefCell::default() }
    }

    /// Starts an element inside the open one.
    pub fn open(&mut self, name: Span) -> Result<()> {
        if self.open.len() == MAX_DEPTH {
            return Err(Error::at(name, format!("elements are nested past the limit of {MAX_DEPTH} levels")));
        }
        self.open.push(self.elements.len());
        self.elements.push(Element {
            key: key(&self.text.as_bytes()[name.clone()]),
            content: name.end..name.end,
            place: name.clone(),
            name,
            end: 0,
        });
        Ok(())
    }

    /// Says where messages about the open element should point.
    pub fn set_place(&mut self, place: Span) {
        if let Some(&open) = self.open.last() {
            self.elements[open].place = place;
        }
    }

    /// Says where the open element's content is.
    pub fn set_content(&mut self, content: Span) {
        if let Some(&open) = self.open.last() {
            self.elements[open].content = content;
        }
    }

    /// Replaces a part of the text by what it stands for, which is never longer, and fills up with blanks.
    pub fn rewrite(&mut self, part: Span, meaning: &str) {
        if let Some(spare) = part.len().checked_sub(meaning.len()).filter(|_| self.text[part.clone()] != *meaning) {
            self.text.to_mut().replace_range(part, &(meaning.to_owned() + &" ".repeat(spare)));
        }
    }

    /// Ends the open element.
    pub fn close(&mut self) {
        if let Some(open) = self.open.pop() {
            self.elements[open].end = self.elements.len();
        }
    }

    pub fn warn(&self, warning: impl FnOnce() -> Error) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() < MAX_WARNINGS {
            warnings.push(warning());
        }
    }

    pub fn into_warnings(self) -> Vec<Error> {
        self.warnings.into_inner()
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, number: 0 }
    }

    /// The elements with a name, at any depth.
    pub fn named(&self, name: &'static str) -> impl Iterator<Item = Node<'_>> {
        (0..self.elements.len()).map(|number| Node { tree: self, number }).filter(move |node| node.is(name))
    }
}

/// An element or an attribute.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    number: usize,
}

impl<'t> Node<'t> {
    fn element(self) -> &'t Element {
        &self.tree.elements[self.number]
    }

    /// The text that all spans count in.
    pub fn file(self) -> &'t str {
        &self.tree.text
    }

    pub fn name(self) -> &'t str {
        &self.file()[self.element().name.clone()]
    }

    #[inline]
    pub fn is(self, name: &str) -> bool {
        self.element().key == key(name.as_bytes())
            && self.file().as_bytes()[self.element().name.clone()] == *name.as_bytes()
    }

    /// The name, cut to a length that a message can quote.
    pub fn shown_name(self) -> &'t str {
        shortened(self.name())
    }

    /// Where messages about it point.
    pub fn span(self) -> Span {
        self.element().place.clone()
    }

    /// Where the content is, without the blanks around it.
    pub fn content(self) -> Span {
        let span = self.element().content.clone();
        let kept = self.file()[span.clone()].trim_ascii_end();
        span.start + kept.len() - kept.trim_ascii_start().len()..span.start + kept.len()
    }

    pub fn text(self) -> &'t str {
        &self.file()[self.content()]
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let end = self.element().end;
        let at = move |number: usize| (number < end).then_some(Self { number, ..self });
        std::iter::successors(at(self.number + 1), move |child| at(child.element().end))
    }

    /// The children with a name.
    pub fn all(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children().filter(move |child| child.is(name))
    }

    /// What the children with a name hold, apart from what [`only`](Self::only) skips.
    pub fn section(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.all(name).flat_map(Self::children).filter(|child| !child.is_skipped())
    }

    /// The child with a name. As in the course's own reader, the first of several counts.
    pub fn get(self, name: &'static str) -> Option<Self> {
        let mut found = self.all(name);
        let first = found.next()?;
        let is_same = |other: &Self| other.text() == first.text() && other.children().next().is_none();
        if let Some(other) = found.find(|other| !is_same(other)) {
            other.warn(|| format!("`{name}` is given more than once, and the first is used"));
        }
        Some(first)
    }

    /// The child with a name, which must be there.
    pub fn need(self, name: &'static str) -> Result<Self> {
        self.get(name).ok_or_else(|| self.error(format!("expected `{name}` in this `{}`", self.shown_name())))
    }

    /// The child with a name, or else with the one that older files use.
    pub fn need_either(self, name: &'static str, older: &'static str) -> Result<Self> {
        self.need(name).or_else(|missing| self.get(older).ok_or(missing))
    }

    pub fn is_skipped(self) -> bool {
        self.is_among(SKIPPED)
    }

    /// Whether the name is one of the blank-separated `names`.
    pub fn is_among(self, names: &str) -> bool {
        let (name, names) = (self.name().as_bytes(), names.as_bytes());
        let is_word_at = |at: usize| {
            let stands_alone =
                names.get(at + name.len()).is_none_or(|&next| next == b' ') && (at == 0 || names[at - 1] == b' ');
            stands_alone && names[at..].starts_with(name)
        };
        !name.contains(&b' ') && name.first().is_some_and(|&first| memchr::memchr_iter(first, names).any(is_word_at))
    }

    /// Refuses every child whose name is not one of the blank-separated `names`.
    pub fn only(self, names: &str) -> Result<()> {
        self.children().filter(|child| !child.is_among(names)).try_for_each(|child| {
            if !child.is_skipped() {
                let what = format!("`{}` member", self.shown_name());
                return Err(Error::unknown(child.span(), &what, child.name(), names.split(' ')));
            }
            child.skip();
            Ok(())
        })
    }

    /// Warns that this element has no effect.
    pub fn skip(self) {
        self.warn(|| format!("`{}` is not part of the course's format, and is skipped", self.shown_name()));
    }

    pub fn warn(self, message: impl FnOnce() -> String) {
        self.tree.warn(|| self.error(message()));
    }

    /// An error about the element as a whole.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::at(self.span(), message)
    }
}
