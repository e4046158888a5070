//! One file's text into directives. Lists of numbers are only found here, and are read when they are needed.

use std::borrow::Cow;

use crate::diagnostic::{Error, Result, shortened};
use crate::files::line_end;
use crate::formats::renderers::texts::span;
use crate::formats::words::Words;

/// What follows a directive's name.
#[derive(Clone, Copy)]
enum Takes {
    Numbers(usize),
    /// So many strings, and then parameters.
    Names(usize),
    Word,
    /// One string, or two.
    Media,
}

#[rustfmt::skip]
const DIRECTIVES: [(&str, Takes); 40] = {
    use Takes::{Media, Names, Numbers, Word};
    [
        ("Shape", Names(1)), ("AttributeBegin", Numbers(0)), ("AttributeEnd", Numbers(0)), ("ObjectInstance", Names(1)),
        ("Transform", Numbers(16)), ("ConcatTransform", Numbers(16)), ("Translate", Numbers(3)), ("Scale", Numbers(3)),
        ("Rotate", Numbers(4)), ("LookAt", Numbers(9)), ("Identity", Numbers(0)), ("NamedMaterial", Names(1)),
        ("Material", Names(1)), ("MakeNamedMaterial", Names(1)), ("Texture", Names(3)), ("LightSource", Names(1)),
        ("AreaLightSource", Names(1)), ("ObjectBegin", Names(1)), ("ObjectEnd", Numbers(0)), ("Attribute", Names(1)),
        ("TransformBegin", Numbers(0)), ("TransformEnd", Numbers(0)), ("CoordinateSystem", Names(1)),
        ("CoordSysTransform", Names(1)), ("ActiveTransform", Word), ("TransformTimes", Numbers(2)),
        ("ReverseOrientation", Numbers(0)), ("ColorSpace", Names(1)), ("Option", Names(0)), ("Camera", Names(1)),
        ("Film", Names(1)), ("Sampler", Names(1)), ("PixelFilter", Names(1)), ("Integrator", Names(1)),
        ("Accelerator", Names(1)), ("MakeNamedMedium", Names(1)), ("MediumInterface", Media), ("Include", Names(1)),
        ("Import", Names(1)), ("WorldBegin", Numbers(0)),
    ]
};

#[rustfmt::skip]
const TYPES: [&str; 17] = [
    "float", "integer", "string", "bool", "rgb", "texture", "point3", "point2", "normal", "normal3", "vector3", "vector2",
    "spectrum", "blackbody", "point", "vector", "color",
];

const OLD_MATERIALS: [&str; 11] = [
    "matte",
    "plastic",
    "uber",
    "glass",
    "metal",
    "mirror",
    "substrate",
    "translucent",
    "disney",
    "fourier",
    "kdsubsurface",
];

/// All of these are slices of the file.
#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    /// Without brackets.
    pub values: &'a str,
}

pub(super) struct Directive<'a> {
    pub name: &'a str,
    /// Without their quotes.
    pub names: [&'a str; 3],
    pub numbers: Box<[f32]>,
    pub parameters: Box<[Parameter<'a>]>,
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// The first byte of the next token.
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b'#' => self.at = line_end(self.text.as_bytes(), self.at),
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    fn word(&mut self) -> &'a str {
        self.peek();
        self.take(self.text[self.at..].bytes().take_while(|byte| *byte > b' ' && !b"\"[]#".contains(byte)).count())
    }

    fn expected(&mut self, what: &str) -> Error {
        if self.peek().is_none() {
            let text = self.text.trim_end();
            return Error::at(span(&text[text.len()..]), format!("expected {what}, but the file ends here"));
        }
        let word = self.text[self.at..].split_ascii_whitespace().next().unwrap_or_default();
        Error::at(span(word), format!("expected {what}, found `{}`", shortened(word)))
    }

    /// Without its quotes.
    fn string(&mut self, what: &str) -> Result<&'a str> {
        if self.peek() != Some(b'"') {
            return Err(self.expected(what));
        }
        let (start, bytes) = (self.at + 1, self.text.as_bytes());
        let mut end = start;
        while let Some(&byte) = bytes.get(end).filter(|byte| !b"\"\n\r".contains(byte)) {
            end += 1 + usize::from(byte == b'\\');
        }
        if bytes.get(end) != Some(&b'"') {
            return Err(Error::at(span(&self.text[self.at..start]), "this string has no closing quote on its line"));
        }
        self.at = end + 1;
        Ok(&self.text[start..end])
    }

    /// One value, or what is between brackets.
    fn values(&mut self) -> Result<&'a str> {
        let (first, start) = (self.peek(), self.at);
        match first {
            Some(b'"') => return self.string("a value").map(|_| &self.text[start..self.at]),
            Some(b'[') => self.at += 1,
            Some(b'0'..=b'9' | b'-' | b'+' | b'.' | b't' | b'f' | b'n' | b'i') => return Ok(self.word()),
            _ => return Err(self.expected("a value")),
        }
        let unclosed = || Error::at(span(&self.text[start..=start]), "this list has no closing `]`");
        while let Some(step) = memchr::memchr3(b']', b'"', b'#', &self.text.as_bytes()[self.at..]) {
            self.at += step;
            match self.peek() {
                Some(b']')
                    if !self.text[start + 1..self.at].contains('[')
                        || self.text[start..self.at].contains(['#', '"']) =>
                {
                    self.at += 1;
                    return Ok(&self.text[start + 1..self.at - 1]);
                }
                Some(b']') => break,
                Some(b'"') => _ = self.string("a value")?,
                _ => {}
            }
        }
        Err(unclosed())
    }

    fn parameter(&mut self) -> Result<Parameter<'a>> {
        let declaration = self.string("a parameter")?;
        let mut words = declaration.split_ascii_whitespace();
        let (Some(kind), Some(name), None) = (words.next(), words.next(), words.next()) else {
            let message =
                format!("expected a type and a name, such as \"float radius\", found \"{}\"", shortened(declaration));
            return Err(Error::at(span(declaration), message));
        };
        if !TYPES.contains(&kind) {
            return Err(if kind == "xyz" {
                is_version_3(kind)
            } else {
                Error::unknown(span(kind), "type", kind, TYPES)
            });
        }
        Ok(Parameter { kind, name, values: self.values()? })
    }

    fn numbers(&mut self, name: &str, count: usize) -> Result<Box<[f32]>> {
        if count > 0 && self.peek() == Some(b'[') {
            let list = self.values()?;
            let found = read_all(list, |words| words.number())?;
            let wrong =
                Error::at(span(list), format!("expected {count} numbers after `{name}`, found {}", found.len()));
            return if found.len() == count { Ok(found.into()) } else { Err(wrong) };
        }
        let one = |_| {
            let (mut before, word) = (Self { ..*self }, self.word());
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| before.expected(&format!("{count} finite numbers after `{name}`")))
        };
        (0..count).map(one).collect()
    }

    fn directive(&mut self) -> Result<Directive<'a>> {
        let name = self.word();
        let takes = match DIRECTIVES.iter().find(|known| known.0 == name) {
            Some(known) => known.1,
            None if name == "WorldEnd" => return Err(is_version_3(name)),
            None if !name.starts_with(char::is_alphabetic) => {
                return Err(Self { at: self.at - name.len(), ..*self }.expected("a directive"));
            }
            None => return Err(Error::unknown(span(name), "directive", name, DIRECTIVES.map(|known| known.0))),
        };
        let (mut names, mut numbers, mut parameters) = ([&name[name.len()..]; 3], Box::default(), Vec::new());
        match takes {
            Takes::Numbers(count) => numbers = self.numbers(name, count)?,
            Takes::Word => names[0] = self.word(),
            Takes::Media => {
                names[0] = self.string("a medium's name in quotes")?;
                names[1] = if self.peek() == Some(b'"') { self.string("a name")? } else { names[0] };
            }
            Takes::Names(count) => {
                for own in &mut names[..count] {
                    *own = self.string("a name in quotes")?;
                }
                while self.peek() == Some(b'"') {
                    parameters.push(self.parameter()?);
                }
            }
        }
        let kind = match name {
            "MakeNamedMaterial" => {
                parameters.iter().find(|own| own.name == "type").map(|own| own.values.trim().trim_matches('"'))
            }
            _ => (name == "Material").then_some(names[0]),
        };
        if let Some(sign) = kind
            .filter(|kind| OLD_MATERIALS.contains(kind))
            .or((name == "Film" && names[0] == "image").then_some(names[0]))
        {
            return Err(is_version_3(sign));
        }
        Ok(Directive { name, names, numbers, parameters: parameters.into() })
    }
}

fn is_version_3(sign: &str) -> Error {
    Error::at(span(sign), format!("`{sign}` belongs to pbrt-v3, and only pbrt-v4 scenes are read"))
        .help("upgrade the scene with pbrt-v4: `pbrt --upgrade old.pbrt > new.pbrt`")
}

pub(super) fn directives(text: &str) -> Result<Vec<Directive<'_>>> {
    let mut cursor = Cursor { text, at: 0 };
    std::iter::from_fn(|| cursor.peek().map(|_| cursor.directive())).collect()
}

/// Each word of a list, on all threads.
pub(super) fn read_all<T: Send + Copy>(
    list: &str,
    read: impl for<'w> Fn(&mut Words<'w>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (mut bytes, mut at) = (Cow::Borrowed(list.as_bytes()), 0);
    while let Some(step) = memchr::memchr(b'#', &bytes[at..]) {
        let comment = at + step..line_end(&bytes, at + step);
        at = comment.end;
        bytes.to_mut()[comment].fill(b' ');
    }
    Words::new(&bytes, 0..bytes.len()).all(read).map_err(|error| error.moved_by(span(list).start))
}

/// Each string of a list, as it is written.
pub(super) fn strings(list: &str) -> Result<Vec<&str>> {
    let mut cursor = Cursor { text: list, at: 0 };
    std::iter::from_fn(|| cursor.peek().map(|_| cursor.string("a string in quotes"))).collect()
}
