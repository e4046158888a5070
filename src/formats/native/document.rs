//! TOML text into format-neutral values.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Error, Result, Span};
use crate::params::{Data, Entry, Value};

/// Parses a document that starts `offset` bytes into its file.
pub(super) fn parse(text: &str, offset: usize) -> Result<Value> {
    let root = DeTable::parse(text).map_err(|error| explained(&error, text, offset))?;
    Ok(Value { span: 0..0, data: table(root.into_inner(), offset)? })
}

/// As [`parse`], for a single value.
pub(super) fn parse_value(text: &str, offset: usize) -> Option<Value> {
    value(DeValue::parse(text).ok()?, offset).ok()
}

fn shifted(span: Span, offset: usize) -> Span {
    span.start + offset..span.end + offset
}

fn explained(cause: &toml::de::Error, text: &str, offset: usize) -> Error {
    let (span, message) = (cause.span().unwrap_or(0..0), cause.message().trim());
    let at = |message| Error::at(shifted(span.clone(), offset), message);
    let around = text.as_bytes().get(span.start.saturating_sub(1)..).unwrap_or_default();
    if message.contains("recursion") {
        at("tables and lists are nested past the limit of 80 levels")
    } else if message.contains("escape") || message.contains("unicode value") {
        at(message).help("write paths with `/`, or between single quotes")
    } else if matches!(around, [b'0'..=b'9', b',', b'0'..=b'9', ..]) {
        at(message).help("write decimals with a point, and lists between brackets")
    } else {
        at(message)
    }
}

/// Collecting results would round the capacity up, and a large scene is millions of short lists.
fn converted<T, U>(items: impl ExactSizeIterator<Item = T>, convert: impl Fn(T) -> Result<U>) -> Result<Vec<U>> {
    let mut list = Vec::with_capacity(items.len());
    for item in items {
        list.push(convert(item)?);
    }
    Ok(list)
}

fn table(table: DeTable, offset: usize) -> Result<Data> {
    let mut entries = converted(table.into_iter(), |(key, item)| {
        Ok(Entry { span: shifted(key.span(), offset), key: key.into_inner().into_owned(), value: value(item, offset)? })
    })?;
    entries.sort_by_key(|entry| entry.span.start);
    Ok(Data::Table(entries))
}

/// The parser limits how deep this can go.
fn value(item: Spanned<DeValue>, offset: usize) -> Result<Value> {
    let span = shifted(item.span(), offset);
    let out_of_range = || Error::at(span.clone(), "this number is out of range");
    let data = match item.into_inner() {
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(whole) => {
            Data::Number(i64::from_str_radix(whole.as_str(), whole.radix()).map_err(|_| out_of_range())? as f64)
        }
        DeValue::Float(number) => Data::Number(number.as_str().parse().map_err(|_| out_of_range())?),
        DeValue::Boolean(set) => Data::Bool(set),
        DeValue::Datetime(_) => return Err(Error::at(span, "a scene has no use for a date or a time")),
        DeValue::Array(items) => Data::List(converted(items.into_iter(), |item| value(item, offset))?),
        DeValue::Table(entries) => table(entries, offset)?,
    };
    Ok(Value { data, span })
}
