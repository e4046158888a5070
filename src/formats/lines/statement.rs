//! Lines, and the arguments on one.

use super::keyword::Syntax;
use crate::diagnostic::{Error, Result, Span};
use crate::files::line_end;
use crate::formats::words::Words;
use crate::math::Vec3;
use crate::params::rule::{Verdict, require};

/// A line that is not blank, with its keyword read.
pub(super) struct Line<'a> {
    pub syntax: &'static Syntax,
    /// The keyword as written.
    pub name: &'a [u8],
    /// From the keyword to the line's end or its `#`.
    pub span: Span,
    /// What follows the keyword.
    pub words: Words<'a>,
}

/// The lines in part of a file that hold more than a comment.
pub(super) struct Lines<'a> {
    /// The file, up to the end of the part.
    file: &'a [u8],
    start: usize,
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a [u8], part: Span) -> Self {
        Self { file: &file[..part.end], start: part.start }
    }

    /// Lets `read` take whole lines off the text that is left, for as long as it can.
    #[inline(always)]
    pub fn take_while_some(&mut self, mut read: impl FnMut(&'a [u8]) -> Option<&'a [u8]>) {
        let mut rest = self.file.get(self.start..).unwrap_or_default();
        while let Some(less) = read(rest) {
            rest = less;
        }
        self.start = self.file.len() - rest.len();
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline]
    fn next(&mut self) -> Option<Line<'a>> {
        let file = self.file;
        while self.start < file.len() {
            let end = memchr::memchr3(b'\n', b'\r', b'#', &file[self.start..]).map_or(file.len(), |at| self.start + at);
            let mut words = Words::new(file, self.start..end);
            let commented = file.get(end) == Some(&b'#');
            self.start = 1 + if commented { line_end(file, end) } else { end };
            if let Some((name, at)) = words.word().filter(|(name, _)| !name.starts_with(b"//")) {
                return Some(Line { syntax: Syntax::of(name), name, span: at.start..end, words });
            }
        }
        None
    }
}

/// Whether the next word is meant as a number, whether or not it is a valid one.
#[inline(always)]
pub(super) fn at_number(words: &mut Words) -> bool {
    words.more()
        && match words.rest() {
            [b'0'..=b'9' | b'.', ..] | [b'-' | b'+', b'0'..=b'9' | b'.', ..] => true,
            _ => words.clone().word().is_some_and(|(word, _)| fast_float2::parse::<f32, _>(word).is_ok()),
        }
}

/// Whether anything but a `//` comment is left.
#[inline(always)]
pub(super) fn goes_on(words: &mut Words) -> bool {
    words.more() && !words.rest().starts_with(b"//")
}

impl Line<'_> {
    /// Appends the numbers that follow the keyword, if there are as many as it takes.
    #[inline(always)]
    pub fn read_numbers(&mut self, numbers: &mut Vec<f32>) -> Result<()> {
        let (start, counts) = (numbers.len(), self.syntax.counts);
        while at_number(&mut self.words) {
            numbers.push(self.words.number()?);
        }
        if counts.contains(&(numbers.len() - start)) { Ok(()) } else { Err(self.miscount(numbers.len() - start)) }
    }

    #[cold]
    fn miscount(&mut self, found: usize) -> Error {
        let Syntax { name, counts, usage, .. } = self.syntax;
        let error = if goes_on(&mut self.words) && counts.iter().any(|&count| count > found) {
            self.words.expected("a number")
        } else {
            let mut listed: Vec<_> = counts.iter().map(usize::to_string).collect();
            let last = listed.pop().unwrap_or_default();
            let listed = if listed.is_empty() { last } else { format!("{} or {last}", listed.join(", ")) };
            let noun = if *counts == [1] { "number" } else { "numbers" };
            Error::at(self.span.clone(), format!("expected {listed} {noun} after `{name}`, found {found}"))
        };
        error.help(format!("write `{}`", format!("{name} {usage}").trim_end()))
    }

    /// The span of any words after the arguments.
    ///
    /// # Errors
    /// If numbers follow those words, because then a word stands where a number should.
    #[inline(always)]
    pub fn remark(&mut self) -> Result<Option<Span>> {
        if !goes_on(&mut self.words) {
            return Ok(None);
        }
        let mut rest = self.words.clone();
        while goes_on(&mut rest) {
            if at_number(&mut rest) {
                return Err(self.words.expected("a number or the end of the line"));
            }
            rest.word();
        }
        Ok(Some(self.words.position()..self.span.end))
    }
}

/// A line whose numbers have been read and counted.
#[derive(Clone)]
pub(super) struct Statement<'a> {
    pub file: &'a [u8],
    pub span: Span,
    pub numbers: &'a [f32],
}

impl<'a> Statement<'a> {
    /// The words from the one with this index on; the keyword has index 0.
    pub fn words_from(&self, index: usize) -> Words<'a> {
        let mut words = Words::new(self.file, self.span.clone());
        (0..index).for_each(|_| _ = words.word());
        words
    }

    /// Three numbers, from the one with this index on.
    #[inline]
    pub fn vector(&self, index: usize) -> Vec3 {
        Vec3::new(self.numbers[index], self.numbers[index + 1], self.numbers[index + 2])
    }

    /// A number that has to keep a rule.
    #[inline]
    pub fn checked(&self, index: usize, rule: impl Fn(&f32) -> Verdict) -> Result<f32> {
        rule(&self.numbers[index]).map_err(|expected| self.words_from(index + 1).expected(expected))?;
        Ok(self.numbers[index])
    }

    /// Three numbers that together have to keep a rule.
    pub fn checked_vector(&self, index: usize, rule: impl Fn(&Vec3) -> Verdict) -> Result<Vec3> {
        rule(&self.vector(index)).map_err(|expected| {
            let start = self.words_from(index + 1).word().map_or(self.span.start, |(_, span)| span.start);
            Error::at(start..self.words_from(index + 4).position(), format!("expected {expected}"))
        })?;
        Ok(self.vector(index))
    }

    /// Three numbers as a direction, scaled so that squaring them neither overflows nor gives 0.
    pub fn direction(&self, index: usize) -> Result<Vec3> {
        let not_zero = |vector: &Vec3| require(*vector != Vec3::zero(), "a direction that is not zero");
        let vector = self.checked_vector(index, not_zero)?;
        Ok(if vector.mag_sq().is_normal() { vector } else { vector.map(|part| part / vector.abs().component_max()) })
    }

    /// What follows the keyword, up to any comment, with its span.
    pub fn text(&self) -> Option<(&'a str, Span)> {
        let mut words = self.words_from(1);
        let start = goes_on(&mut words).then(|| words.position())?;
        let mut end = start;
        while goes_on(&mut words) {
            end = words.word()?.1.end;
        }
        Some((str::from_utf8(&self.file[start..end]).ok()?, start..end))
    }
}
