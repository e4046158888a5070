//! Reading blank-separated words and numbers fast, with errors that point at the word.

use rayon::prelude::*;

use crate::diagnostic::{Error, Result, Span, shortened};

/// Number lists are cut into pieces of this many bytes, to be read in parallel.
const PIECE: usize = 1 << 16;

/// Whether a word that is no finite number is one such as `1e999`, `-nan(ind)` or `1.#QNAN0`.
fn is_not_finite(word: &[u8]) -> bool {
    match fast_float2::parse_partial::<f32, _>(word) {
        Ok((number, length)) => {
            !number.is_finite() || word[..length].ends_with(b".") && word[length..].starts_with(b"#")
        }
        Err(_) => false,
    }
}

/// Where the line that `from` is in ends, or its comment starts. The `#` of `-1.#IND` starts none.
#[inline(always)]
pub fn comment_start(text: &[u8], from: usize) -> usize {
    let is_in_number = |at: usize| text[..at].ends_with(b"1.") && matches!(text[at..], [b'#', b'I' | b'Q' | b'S', ..]);
    let mut marks = memchr::memchr3_iter(b'\n', b'\r', b'#', &text[from..]).map(|at| from + at);
    marks.find(|&at| !is_in_number(at)).unwrap_or(text.len())
}

/// A cursor over part of a file. Spans count from the start of the whole file.
#[derive(Clone, Debug)]
pub struct Words<'a> {
    /// The file, up to the end of the part.
    text: &'a [u8],
    at: usize,
}

impl<'a> Words<'a> {
    /// A cursor over `part` of `file`.
    #[inline]
    pub fn new(file: &'a [u8], part: Span) -> Self {
        Self { text: &file[..part.end], at: part.start }
    }

    /// Moves to the next word. Returns false if there is none.
    #[inline(always)]
    pub fn more(&mut self) -> bool {
        while let Some(&byte) = self.text.get(self.at) {
            if byte > b' ' {
                return true;
            }
            self.at += 1;
        }
        false
    }

    /// Where the cursor is.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at
    }

    /// What has not been read.
    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Steps over `byte` if it comes next, with no blank before it.
    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.text.get(self.at) == Some(&byte);
        self.at += usize::from(found);
        found
    }

    /// Whether the cursor is at the end of a word.
    #[inline(always)]
    pub fn at_word_end(&self) -> bool {
        self.text.get(self.at).is_none_or(|&byte| byte <= b' ')
    }

    /// The next word and its span.
    #[inline]
    pub fn word(&mut self) -> Option<(&'a [u8], Span)> {
        let start = self.more().then_some(self.at)?;
        while !self.at_word_end() {
            self.at += 1;
        }
        Some((&self.text[start..self.at], start..self.at))
    }

    /// An error saying what should have stood where the next word does.
    #[cold]
    pub fn expected(&self, what: &str) -> Error {
        let Some((word, span)) = self.clone().word() else {
            let end = self.text.trim_ascii_end().len();
            return Error::at(end..end, format!("expected {what}, found nothing more"));
        };
        let error = Error::at(span, format!("expected {what}, found `{}`", shortened(&String::from_utf8_lossy(word))));
        if word.contains(&b',') && word.iter().any(u8::is_ascii_digit) {
            return error.help("a comma is ambiguous: write decimals with a point, and separate numbers with blanks");
        }
        if let Some(blank) = String::from_utf8_lossy(word).chars().find(|own| own.is_whitespace()) {
            return error.help(format!("replace the special blank U+{:04X} by an ordinary one", u32::from(blank)));
        }
        error
    }

    /// Steps over the next word if it is `keyword`, in any letter case.
    #[inline(always)]
    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.more();
        let found = self.rest().split_at_checked(keyword.len()).is_some_and(|(word, after)| {
            (word == keyword.as_bytes() || word.eq_ignore_ascii_case(keyword.as_bytes()))
                && after.first().is_none_or(|&byte| byte <= b' ')
        });
        self.at += if found { keyword.len() } else { 0 };
        found
    }

    /// The next word as a finite number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<f32> {
        self.float(f32::is_finite)
    }

    /// The next word as a number, with NaN for any of the ways that C libraries print one that is not finite.
    #[inline(always)]
    pub fn number_or_nan(&mut self) -> Result<f32> {
        self.number().or_else(|error| {
            let mut after = self.clone();
            after.word().filter(|(word, _)| is_not_finite(word)).ok_or(error)?;
            *self = after;
            Ok(f32::NAN)
        })
    }

    /// The next three words in double precision, as numbers that are finite in single.
    #[inline(always)]
    pub fn point(&mut self) -> Result<[f64; 3]> {
        let mut number = || self.float(|number: f64| (number as f32).is_finite());
        Ok([number()?, number()?, number()?])
    }

    #[inline(always)]
    fn float<T: fast_float2::FastFloat>(&mut self, is_finite: impl Fn(T) -> bool) -> Result<T> {
        self.more();
        match fast_float2::parse_partial::<T, _>(self.rest()) {
            Ok((number, length))
                if is_finite(number) && self.text.get(self.at + length).is_none_or(|&byte| byte <= b' ') =>
            {
                self.at += length;
                Ok(number)
            }
            _ => Err(self.expected("a finite number")),
        }
    }

    /// The next `N` words as finite numbers.
    #[inline(always)]
    pub fn numbers<const N: usize>(&mut self) -> Result<[f32; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        Ok(numbers)
    }

    /// A sign and digits at the cursor, whatever follows them. `None`, without moving, if there are none or too many.
    #[inline(always)]
    pub fn digits(&mut self) -> Option<i64> {
        let negative = self.text.get(self.at) == Some(&b'-');
        let start = self.at + usize::from(negative || self.text.get(self.at) == Some(&b'+'));
        let (mut end, mut value) = (start, 0_i64);
        while let Some(digit) = self.text.get(end).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10) {
            (end, value) = (end + 1, value.wrapping_mul(10).wrapping_add(digit.into()));
        }
        (1..=18).contains(&(end - start)).then(|| {
            self.at = end;
            if negative { -value } else { value }
        })
    }

    /// The next word as a whole number.
    #[inline(always)]
    pub fn integer(&mut self) -> Result<i64> {
        self.more();
        let start = self.at;
        self.digits()
            .filter(|_| self.at_word_end())
            .ok_or_else(|| Self { at: start, ..*self }.expected("a whole number"))
    }

    /// The next word as a face's corner, `v`, `v/t`, `v//n` or `v/t/n`, with its indices as written.
    #[inline(always)]
    pub fn corner(&mut self) -> Result<(i64, Option<i64>, Option<i64>)> {
        self.more();
        let (start, position) = (self.at, self.digits());
        let texture = if self.eat(b'/') { self.digits() } else { None };
        let normal = if self.eat(b'/') { self.digits() } else { None };
        let corner = position.filter(|_| self.at_word_end()).map(|position| (position, texture, normal));
        corner.ok_or_else(|| Self { at: start, ..*self }.expected("a corner such as `1`, `1/2`, `1//3` or `1/2/3`"))
    }

    /// Reads every remaining word with `read`, on all threads. The error is the first in the file.
    pub fn all<T: Send + Copy>(self, read: impl Fn(&mut Self) -> Result<T> + Sync) -> Result<Vec<T>> {
        let boundary = |at: usize| (at..self.text.len()).find(|&at| self.text[at] <= b' ').unwrap_or(self.text.len());
        let read_piece = |piece: usize| {
            let start = self.at + piece * PIECE;
            let mut words =
                Self::new(self.text, if piece == 0 { start } else { boundary(start) }..boundary(start + PIECE));
            let mut values = Vec::with_capacity(words.rest().len().min(PIECE) / 4);
            while words.more() {
                values.push(read(&mut words)?);
            }
            Ok(values)
        };
        if self.rest().len() <= PIECE {
            return read_piece(0);
        }
        let pieces: Vec<_> = (0..self.rest().len().div_ceil(PIECE)).into_par_iter().map(read_piece).collect();
        Ok(pieces.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
