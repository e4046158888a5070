//! Values as scene files give them, and components that can be read from such values.
//!
//! A component declared with [`element!`](crate::element) gets its reader, its defaults, its entry in
//! `raypack types` and its "did you mean" hints from that one declaration.

mod choice;
mod data_file;
mod element;
mod param;
pub mod rule;

use std::any::{Any, TypeId};

pub use choice::Choice;
pub use data_file::DataFile;
pub use element::Element;
pub use param::{Param, Parameter};

use crate::diagnostic::{Error, Result, Span};

/// A value and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// The content.
    pub data: Data,
    /// Its place in the file.
    pub span: Span,
}

/// The kinds of value.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// `true` or `false`.
    Bool(bool),
    /// Any number.
    Number(f64),
    /// A name or other text.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values by name, in the order written.
    Table(Vec<Entry>),
}

/// One key of a table and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The name.
    pub key: String,
    /// Where the name was written.
    pub span: Span,
    /// The value.
    pub value: Value,
}

impl Value {
    fn found(&self) -> String {
        match &self.data {
            Data::Bool(value) => format!("`{value}`"),
            Data::Number(value) => format!("`{value:?}`").replace(".0`", "`"),
            Data::Text(text) => format!("`{}`", crate::diagnostic::shortened(text)),
            Data::List(items)
                if (1..=4).contains(&items.len()) && items.iter().all(|item| matches!(item.data, Data::Number(_))) =>
            {
                format!("`[{}]`", items.iter().map(|item| item.found().replace('`', "")).collect::<Vec<_>>().join(", "))
            }
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".to_owned(),
        }
    }

    /// An error saying what should have stood here.
    pub fn expected(&self, what: &str) -> Error {
        Error::at(self.span.clone(), format!("expected {what}, found {}", self.found()))
    }

    /// The entries, or an error if this is no table.
    pub fn table(&self) -> Result<&[Entry]> {
        if let Data::Table(entries) = &self.data { Ok(entries) } else { Err(self.expected("a table")) }
    }

    /// The items, or an error if this is no list.
    pub fn list(&self) -> Result<&[Value]> {
        if let Data::List(items) = &self.data { Ok(items) } else { Err(self.expected("a list")) }
    }

    /// The text, or an error if this is none.
    pub fn text(&self) -> Result<&str> {
        if let Data::Text(text) = &self.data { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    /// The value under a key, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.table().ok()?.iter().find(|entry| entry.key == key).map(|entry| &entry.value)
    }
}

/// Supplies what a value can only name: images, textures, other entities. Loaders implement it.
pub trait Resolver {
    /// The thing of the `wanted` type that `value` names, or `None` if this resolver has no such type.
    fn resolve(&mut self, wanted: TypeId, value: &Value) -> Option<Result<Box<dyn Any>>>;

    /// Whether the values are blends of keyframes, which whole numbers take the nearest of.
    fn is_between_keys(&self) -> bool {
        false
    }
}

/// Resolves nothing.
impl Resolver for () {
    fn resolve(&mut self, _: TypeId, _: &Value) -> Option<Result<Box<dyn Any>>> {
        None
    }
}

impl dyn Resolver + '_ {
    /// The `T` that `value` names.
    pub fn named<T: Any>(&mut self, value: &Value) -> Result<T> {
        let refusal = || {
            Error::at(value.span.clone(), "a texture, a file, a mesh or an entity cannot be given here, only numbers")
        };
        self.try_named(value).unwrap_or_else(|| Err(refusal()))
    }

    /// As `named`; `None` if this resolver has no such type.
    pub fn try_named<T: Any>(&mut self, value: &Value) -> Option<Result<T>> {
        match self.resolve(TypeId::of::<T>(), value)? {
            Ok(found) => found.downcast().ok().map(|found| Ok(*found)),
            Err(error) => Some(Err(error.or_at(value.span.clone()))),
        }
    }
}
