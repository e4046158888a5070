//! JSON into a tree. `_name` is an attribute, `_data` is an element's own text, and an array repeats an element.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::tree::Tree;
use crate::diagnostic::{Error, Result, Span};
use crate::formats::json;

/// An object's keys and values as slices of the file, in order and with any repeats.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut object: A) -> Result<Self, A::Error> {
        while let Some(member) = object.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

struct Reader<'a> {
    file: &'a str,
    tree: Tree<'a>,
}

impl<'a> Reader<'a> {
    fn span(&self, part: &str) -> Span {
        let start = part.as_ptr().addr() - self.file.as_ptr().addr();
        start..start + part.len()
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T> {
        json::parse(self.file, part).map_err(|error| error.context("this is not a well-formed JSON scene"))
    }

    fn add(&mut self, name: Span, value: &'a str, in_array: bool) -> Result<()> {
        self.tree.open(name)?;
        if in_array {
            self.tree.set_place(self.span(&value[..1]));
        }
        if value.starts_with('{') {
            for (key, value) in self.parse::<Members>(value)?.0 {
                self.add_member(key.get().trim_matches('"'), value.get())?;
            }
        } else {
            self.add_content(value)?;
        }
        self.tree.close();
        Ok(())
    }

    fn add_member(&mut self, key: &'a str, value: &'a str) -> Result<()> {
        let name = self.span(key.strip_prefix('_').unwrap_or(key));
        if key == "_data" {
            self.add_content(value)
        } else if let Some(items) = value.strip_prefix('[') {
            if items.contains(',')
                && items.trim_start().starts_with(|first: char| first.is_ascii_digit() || first == '-')
            {
                return self.add_content(value);
            }
            self.parse::<Vec<&RawValue>>(value)?.iter().try_for_each(|item| self.add(name.clone(), item.get(), true))
        } else {
            self.add(name, value, false)
        }
    }

    fn add_content(&mut self, value: &'a str) -> Result<()> {
        let mut span = self.span(value);
        if value.starts_with(['[', '{']) {
            return Err(Error::at(span.start..span.start + 1, "expected a string such as \"0 1 0\""));
        } else if value.starts_with('"') {
            span = span.start + 1..span.end - 1;
            if memchr::memchr(b'\\', value.as_bytes()).is_some() {
                self.tree.rewrite(span.clone(), &self.parse::<String>(value)?);
            }
        } else if value == "null" {
            // This is what converters make of an empty element.
            span.end = span.start;
        }
        self.tree.set_content(span);
        Ok(())
    }
}

pub fn parse(text: &str) -> Result<Tree<'_>> {
    let mut reader = Reader { file: text, tree: Tree::new(text) };
    let members = reader.parse::<Members>(text)?.0;
    let [(key, value)] = members[..] else {
        let span = members.get(1).map_or(0..1, |second| reader.span(second.0.get()));
        return Err(Error::at(span, "expected an object whose only key is \"Scene\""));
    };
    reader.add(reader.span(key.get().trim_matches('"')), value.get(), false)?;
    Ok(reader.tree)
}
