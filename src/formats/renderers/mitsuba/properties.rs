//! Reading one plugin's properties, by name and type.

use super::document::{Data, Document, Plugin, Property};
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::formats::renderers::parameters::Parameters;
use crate::math::{Transform, Vec3};

pub(super) struct Properties<'a> {
    document: &'a Document,
    /// The plugin's place in the document.
    pub number: usize,
    pub plugin: &'a Plugin,
    pub given: Parameters<'a, Property>,
}

impl Document {
    pub fn properties(&self, number: usize) -> Properties<'_> {
        let plugin = &self.plugins[number];
        let given = Parameters::new(plugin.properties.iter().map(|own| (own.name.as_str(), own.at.clone(), own)));
        Properties { document: self, number, plugin, given }
    }
}

impl Property {
    pub fn expected(&self, what: &str) -> Error {
        Error::at(self.at.clone(), format!("expected `{}` to be {what}", shortened(&self.name)))
    }
}

impl<'a> Properties<'a> {
    pub fn kind(&self) -> &'a str {
        &self.plugin.kind
    }

    pub fn at(&self) -> Span {
        self.plugin.at.clone()
    }

    /// Where a property is, or else where the plugin is.
    pub fn at_name(&self, name: &'static str) -> Span {
        self.given.get(name).map_or(self.at(), |own| own.at.clone())
    }

    /// The error for a type that is `refused`, or else is not one of the `known`. Blanks separate the names.
    pub fn unknown(&self, known: &str, refused: &str) -> Error {
        let (class, kind) = (self.plugin.class, self.kind());
        if refused.split_ascii_whitespace().any(|name| name == kind) {
            return crate::formats::renderers::texts::unsupported(self.at(), format_args!("the {class} `{kind}`"));
        }
        Error::unknown(self.at(), class, kind, known.split_ascii_whitespace())
    }

    fn read<T>(&self, name: &'static str, what: &str, read: impl Fn(&'a Data) -> Option<T>) -> Result<Option<T>> {
        self.given.get(name).map(|own| read(&own.data).ok_or_else(|| own.expected(what))).transpose()
    }

    pub fn float(&self, name: &'static str) -> Result<Option<f32>> {
        self.read(name, "a `float`", |data| if let Data::Number(number) = data { Some(*number as f32) } else { None })
    }

    pub fn float_or(&self, name: &'static str, default: f32) -> Result<f32> {
        Ok(self.float(name)?.unwrap_or(default))
    }

    pub fn integer<T: TryFrom<i64>>(&self, name: &'static str, default: T) -> Result<T> {
        let read = |data: &Data| match *data {
            Data::Number(number) if number.fract() == 0.0 => T::try_from(number as i64).ok(),
            _ => None,
        };
        Ok(self.read(name, "a whole number within its range", read)?.unwrap_or(default))
    }

    pub fn flag(&self, name: &'static str, default: bool) -> Result<bool> {
        Ok(self
            .read(name, "a `boolean`", |data| if let Data::Bool(set) = data { Some(*set) } else { None })?
            .unwrap_or(default))
    }

    pub fn text(&self, name: &'static str) -> Result<Option<&'a str>> {
        self.read(name, "a `string`", |data| if let Data::Text(text) = data { Some(text.as_str()) } else { None })
    }

    /// The value of the choice that a string names, in any letter case. The first is the default.
    pub fn choice<T: Copy>(&self, name: &'static str, choices: &[(&str, T)]) -> Result<T> {
        let Some(text) = self.text(name)? else { return Ok(choices[0].1) };
        let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text.trim()));
        found
            .map(|choice| choice.1)
            .ok_or_else(|| Error::unknown(self.at_name(name), name, text, choices.iter().map(|own| own.0)))
    }

    pub fn vector(&self, name: &'static str) -> Result<Option<Vec3>> {
        self.read(
            name,
            "a `point` or a `vector`",
            |data| if let Data::Vector(vector) = data { Some(*vector) } else { None },
        )
    }

    pub fn transform(&self, name: &'static str) -> Result<Transform> {
        let read = |data: &Data| if let Data::Transform(transform) = data { Some(*transform) } else { None };
        Ok(self.read(name, "a `transform`", read)?.unwrap_or_default())
    }

    /// The properties that are plugins of a class, whatever their names.
    pub fn plugins(&self, class: &str) -> Vec<&'a Property> {
        self.given.all(|own| matches!(own.data, Data::Plugin(number) if self.document.plugins[number].class == class))
    }

    /// The same, opened.
    pub fn nested(&self, class: &str) -> Vec<Self> {
        let open = |own: &Property| {
            if let Data::Plugin(number) = own.data { Some(self.document.properties(number)) } else { None }
        };
        self.plugins(class).into_iter().filter_map(open).collect()
    }

    /// The one of a class, if there is any.
    pub fn one(&self, class: &str) -> Result<Option<Self>> {
        match &self.plugins(class)[..] {
            [_, second, ..] => Err(Error::at(
                second.at.clone(),
                format!("expected at most one `{class}` in a `{}`", self.plugin.class),
            )),
            _ => Ok(self.nested(class).pop()),
        }
    }

    pub fn need(&self, class: &str) -> Result<Self> {
        self.one(class)?.ok_or_else(|| Error::at(self.at(), format!("expected `{}` to hold a `{class}`", self.kind())))
    }
}
