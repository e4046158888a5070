//! A PLY file's header: which elements follow, and how their records are laid out.

use crate::diagnostic::{Error, Result, Source, Span};
use crate::files::line_end;
use crate::formats::words::Words;

/// The type of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

#[rustfmt::skip]
const TYPES: [(&str, Type); 18] = [
    ("char", Type::I8), ("int8", Type::I8), ("uchar", Type::U8), ("uint8", Type::U8),
    ("short", Type::I16), ("int16", Type::I16), ("ushort", Type::U16), ("uint16", Type::U16),
    ("int", Type::I32), ("int32", Type::I32), ("uint", Type::U32), ("uint32", Type::U32),
    ("int64", Type::I64), ("uint64", Type::U64),
    ("float", Type::F32), ("float32", Type::F32), ("double", Type::F64), ("float64", Type::F64),
];

impl Type {
    #[inline(always)]
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn read(words: &mut Words) -> Result<Self> {
        let (name, span) = name(words, "a type")?;
        let known = TYPES.iter().find(|known| known.0 == name).map(|known| known.1);
        known.ok_or_else(|| Error::unknown(span, "type", &name, TYPES.map(|known| known.0)))
    }
}

/// How the data after the header is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

/// One field of a record.
pub(super) struct Property {
    pub name: String,
    pub kind: Type,
    /// For a list, the type of its length.
    pub length: Option<Type>,
}

/// A run of records with the same fields.
pub(super) struct Element {
    pub name: String,
    pub count: usize,
    /// Where the count is written.
    pub span: Span,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The names in `TextureFile` comments.
    pub textures: Vec<Span>,
    /// Where the word `end_header` ends.
    pub end: usize,
}

fn name(words: &mut Words, what: &str) -> Result<(String, Span)> {
    let (word, span) = words.word().ok_or_else(|| words.expected(what))?;
    Ok((String::from_utf8_lossy(word).into_owned(), span))
}

impl Header {
    pub fn read(source: &Source) -> Result<Self> {
        let text = source.text.as_bytes();
        let mut file = Words::new(text, 0..text.len());
        if !file.clone().word().is_some_and(|(word, _)| word.eq_ignore_ascii_case(b"ply")) {
            return Err(file.expected("`ply`"));
        }
        let (mut encoding, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
        loop {
            let (keyword, span) = name(&mut file, "`end_header`")?;
            let end = line_end(text, span.end);
            let mut words = Words::new(text, span.end..end);
            file = Words::new(text, end..text.len());
            match keyword.as_str() {
                "format" => encoding = Some(Encoding::read(&mut words)?),
                "element" => elements.push(Element::read(&mut words)?),
                "property" => {
                    let element = elements.last_mut().ok_or_else(|| Error::at(span, "expected an `element` first"))?;
                    element.properties.push(Property::read(&mut words)?);
                }
                "comment" if words.word().is_some_and(|(word, _)| word.eq_ignore_ascii_case(b"TextureFile")) => {
                    textures.push(source.span_of(words.rest().trim_ascii()));
                }
                "end_header" => {
                    let encoding = encoding.ok_or_else(|| Error::at(span.clone(), "expected a `format` line first"))?;
                    return Ok(Self { encoding, elements, textures, end: span.end });
                }
                // Some programs write remarks with no `comment` in front, but not among the properties.
                _ if elements.is_empty() || matches!(keyword.as_str(), "comment" | "obj_info") => {}
                _ => return Err(Error::unknown(span, "keyword", &keyword, ["element", "property", "end_header"])),
            }
        }
    }
}

impl Encoding {
    fn read(words: &mut Words) -> Result<Self> {
        let (name, span) = name(words, "a format")?;
        match name.as_str() {
            "ascii" => Ok(Self::Text),
            "binary_little_endian" => Ok(Self::LittleEndian),
            "binary_big_endian" => Ok(Self::BigEndian),
            _ => Err(Error::unknown(span, "format", &name, ["ascii", "binary_little_endian", "binary_big_endian"])),
        }
    }
}

impl Element {
    fn read(words: &mut Words) -> Result<Self> {
        let name = name(words, "the element's name")?.0;
        words.more();
        let start = words.clone();
        let count = usize::try_from(words.integer()?).map_err(|_| start.expected("a count of 0 or more"))?;
        Ok(Self { name, count, span: start.position()..words.position(), properties: Vec::new() })
    }
}

impl Property {
    fn read(words: &mut Words) -> Result<Self> {
        let mut length = None;
        if words.clone().word().is_some_and(|(word, _)| word == b"list") {
            words.word();
            length = Some(Type::read(words)?);
        }
        Ok(Self { length, kind: Type::read(words)?, name: name(words, "the property's name")?.0.to_lowercase() })
    }
}
