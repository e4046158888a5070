//! The opening tags of an XML text, one after another. A mesh has millions, so no tree is built.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::diagnostic::{Error, Result, shortened};

/// The most levels of elements.
const MAX_DEPTH: usize = 64;

/// An opening tag. Names are taken without their prefixes, which each file chooses for itself.
pub(super) struct Tag<'a> {
    start: BytesStart<'a>,
    /// The name of the element that it is in.
    pub parent: &'a str,
}

/// Calls `visit` for each tag, and points any error of its at that tag.
pub(super) fn each_tag(text: &str, mut visit: impl FnMut(&Tag) -> Result<()>) -> Result<()> {
    let (mut reader, mut open) = (Reader::from_str(text), Vec::<String>::new());
    loop {
        let from = reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = from..reader.buffer_position() as usize;
        let (start, has_content) = match event.map_err(|cause| Error::at(span.clone(), cause.to_string()))? {
            Event::Start(start) => (start, true),
            Event::Empty(start) => (start, false),
            Event::End(_) => {
                open.pop();
                continue;
            }
            Event::Eof => {
                let cut_off = |name| Error::at(span, format!("the text is cut off before `</{}>`", shortened(name)));
                return open.last().map(String::as_str).map(cut_off).map_or(Ok(()), Err);
            }
            _ => continue,
        };
        let tag = Tag { start, parent: open.last().map_or("", String::as_str) };
        visit(&tag).map_err(|error| error.or_at(span.clone()))?;
        if has_content {
            open.push(tag.name().to_owned());
        }
        if open.len() > MAX_DEPTH {
            return Err(Error::at(span, format!("elements nest past the limit of {MAX_DEPTH} levels")));
        }
    }
}

#[cold]
fn unfit(name: &str, what: &str, found: Option<&str>) -> Error {
    let found = found.map_or_else(|| "none".to_owned(), |value| format!("`{}`", shortened(value)));
    Error::new(format!("expected {what} as `{name}`, found {found}"))
}

/// An attribute's name, and its value as it is written.
pub(super) struct Value<'a>(&'static str, Option<Cow<'a, str>>);

impl Value<'_> {
    /// What `parse` makes of it, if the tag has it. `what` describes a valid one.
    #[inline(always)]
    pub fn optional<T>(&self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<Option<T>> {
        let given = self.1.as_deref().map(str::trim_ascii).filter(|text| !text.is_empty());
        given.map(|text| parse(text).ok_or_else(|| unfit(self.0, what, given))).transpose()
    }

    #[inline(always)]
    pub fn required<T>(&self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.optional(what, parse)?.ok_or_else(|| unfit(self.0, what, None))
    }

    #[inline(always)]
    pub fn number(&self) -> Result<f64> {
        self.required("a finite number", finite)
    }

    #[inline(always)]
    pub fn index(&self) -> Result<u32> {
        self.required("a whole number", |text| text.parse().ok())
    }

    #[inline(always)]
    pub fn optional_index(&self) -> Result<Option<u32>> {
        self.optional("a whole number", |text| text.parse().ok())
    }

    pub fn list<T: FromStr>(&self) -> Result<Vec<T>> {
        self.required("numbers", |text| text.split_ascii_whitespace().map(|word| word.parse().ok()).collect())
    }
}

#[inline(always)]
pub(super) fn finite(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|&number: &f64| (number as f32).is_finite())
}

impl Tag<'_> {
    pub fn name(&self) -> &str {
        self.start.local_name().into_inner()
    }

    /// Finds several attributes in one pass.
    #[inline(always)]
    pub fn values<const N: usize>(&self, names: [&'static str; N]) -> Result<[Value<'_>; N]> {
        let mut values = names.map(|name| Value(name, None));
        for attribute in self.start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|cause| Error::new(cause.to_string()))?;
            let name = attribute.key.local_name().into_inner();
            if let Some(value) = values.iter_mut().find(|value| value.0 == name) {
                value.1.get_or_insert(attribute.value);
            }
        }
        Ok(values)
    }

    /// An attribute with its entities replaced.
    pub fn text(&self, name: &'static str) -> Result<Option<String>> {
        let [value] = self.values([name])?;
        value.optional("text", |text| Some(quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned()))
    }

    /// The namespace that this tag declares for a prefix.
    pub fn namespace(&self, prefix: &str) -> Option<String> {
        Some(self.start.try_get_attribute(&format!("xmlns:{prefix}")).ok()??.value.into_owned())
    }
}
