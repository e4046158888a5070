//! TOML text into format-neutral values.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Error, Result};
use crate::params::{Data, Entry, Value};

pub(super) fn parse(text: &str) -> Result<Value> {
    let root =
        DeTable::parse(text).map_err(|error| Error::at(error.span().unwrap_or(0..0), explained(error.message())))?;
    Ok(Value { span: 0..0, data: table(root.into_inner())? })
}

fn explained(message: &str) -> &str {
    if message.contains("recursion") {
        "tables and lists are nested past the limit of 80 levels"
    } else {
        message.trim()
    }
}

fn table(table: DeTable) -> Result<Data> {
    let entries = table
        .into_iter()
        .map(|(key, item)| Ok(Entry { span: key.span(), key: key.into_inner().into_owned(), value: value(item)? }));
    let mut entries = entries.collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(|entry| entry.span.start);
    Ok(Data::Table(entries))
}

/// The parser limits how deep this can go.
fn value(item: Spanned<DeValue>) -> Result<Value> {
    let span = item.span();
    let out_of_range = || Error::at(span.clone(), "this number is out of range");
    let data = match item.into_inner() {
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(whole) => {
            Data::Number(i64::from_str_radix(whole.as_str(), whole.radix()).map_err(|_| out_of_range())? as f64)
        }
        DeValue::Float(number) => Data::Number(number.as_str().parse().map_err(|_| out_of_range())?),
        DeValue::Boolean(set) => Data::Bool(set),
        DeValue::Datetime(_) => return Err(Error::at(span, "a scene has no use for a date or a time")),
        DeValue::Array(items) => Data::List(items.into_iter().map(value).collect::<Result<_>>()?),
        DeValue::Table(entries) => table(entries)?,
    };
    Ok(Value { data, span })
}
