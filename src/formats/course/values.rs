//! Reading an element's content as numbers or as a choice.

use super::tree::Node;
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::formats::words::Words;
use crate::math::Vec3;
use crate::params::rule::Verdict;

/// What a whole element can be read as.
pub trait Content: Sized {
    fn read(words: &mut Words) -> Result<Self>;
}

impl Content for f32 {
    fn read(words: &mut Words) -> Result<Self> {
        words.number()
    }
}

impl<const N: usize> Content for [f32; N] {
    fn read(words: &mut Words) -> Result<Self> {
        words.numbers()
    }
}

impl Content for Vec3 {
    fn read(words: &mut Words) -> Result<Self> {
        words.numbers().map(Self::from)
    }
}

impl Content for i64 {
    fn read(words: &mut Words) -> Result<Self> {
        words.integer()
    }
}

/// Numbers past the type's range become its largest, for a limit to refuse.
impl Content for u32 {
    fn read(words: &mut Words) -> Result<Self> {
        let (start, number) = (words.clone(), words.integer()?);
        if number < 0 {
            Err(start.expected("a whole number of 0 or more"))
        } else {
            Ok(number.try_into().unwrap_or(Self::MAX))
        }
    }
}

impl Content for [u32; 2] {
    fn read(words: &mut Words) -> Result<Self> {
        Ok([u32::read(words)?, u32::read(words)?])
    }
}

impl<'t> Node<'t> {
    pub fn words(self) -> Words<'t> {
        Words::new(self.file().as_bytes(), self.content())
    }

    /// Each word of the content, with its place.
    pub fn names(self) -> impl Iterator<Item = (&'t str, Span)> {
        let mut words = self.words();
        std::iter::from_fn(move || words.word()).map(move |(_, span)| (&self.file()[span.clone()], span))
    }

    /// The content, which must hold nothing else.
    pub fn value<T: Content>(self) -> Result<T> {
        self.only("id")?;
        let mut words = self.words();
        let value = T::read(&mut words).map_err(|error| error.context(self.shown_name()))?;
        if words.more() { Err(words.expected("nothing more").context(self.shown_name())) } else { Ok(value) }
    }

    /// The content, which must also meet a rule.
    pub fn checked<T: Content>(self, rule: impl Fn(&T) -> Verdict) -> Result<T> {
        let value = self.value()?;
        rule(&value).map(|()| value).map_err(|wanted| self.expected(wanted))
    }

    /// An error saying what the content should have been.
    pub fn expected(self, wanted: &str) -> Error {
        let (name, found) = (self.shown_name(), shortened(self.text()));
        Error::at(self.content(), format!("{name}: expected {wanted}, found `{found}`"))
    }

    /// The content of a child, or a default if there is none.
    pub fn value_or<T: Content>(self, name: &'static str, default: T) -> Result<T> {
        self.get(name).map_or(Ok(default), Self::value)
    }

    /// As [`value_or`](Self::value_or), with a rule.
    pub fn checked_or<T: Content>(self, name: &'static str, default: T, rule: impl Fn(&T) -> Verdict) -> Result<T> {
        self.get(name).map_or(Ok(default), |child| child.checked(rule))
    }

    /// What the word in a child stands for, in either case; `None` if there is no such child.
    pub fn choice<T: Copy>(self, name: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let choose = |child: Self| {
            let chosen = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(child.text()));
            let unknown = || Error::unknown(child.content(), name, child.text(), choices.iter().map(|choice| choice.0));
            chosen.map(|choice| choice.1).ok_or_else(unknown)
        };
        self.get(name).map(choose).transpose()
    }

    /// Whether a child is there and says `true`.
    pub fn flag(self, name: &'static str) -> Result<bool> {
        Ok(self.choice(name, &[("true", true), ("false", false), ("1", true), ("0", false)])? == Some(true))
    }
}
