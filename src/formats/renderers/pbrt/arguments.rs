//! Reading one directive's parameters, by name and type.

use super::outline::Stated;
use super::spectra::ColorSpace;
use super::syntax::{Parameter, read_all, strings};
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::formats::renderers::parameters::Parameters;
use crate::formats::renderers::texts::{span, unsupported};
use crate::math::Vec3;

pub(super) struct Arguments<'a> {
    /// What the directive declares, such as `sphere`.
    pub kind: &'a str,
    pub space: ColorSpace,
    pub given: Parameters<'a, Parameter<'a>>,
}

impl<'a> Stated<'a> {
    /// With those that `Attribute` has given to things of the `target` kind.
    pub fn arguments(&self, target: &str) -> Arguments<'a> {
        let inherited = std::iter::successors(self.inherited.as_deref(), |own| own.earlier.as_deref());
        let inherited = inherited
            .filter(|own| own.directive.names[0] == target)
            .flat_map(|own| own.directive.parameters.iter().rev());
        // Of two with one name, the last counts.
        let given = Parameters::new(self.directive.parameters.iter().rev().map(|own| (own.name, span(own.name), own)));
        let kind = self.directive.names[if self.directive.name == "Texture" { 2 } else { 0 }];
        Arguments { kind, space: self.space, given: given.or(inherited.map(|own| (own.name, own))) }
    }
}

impl<'a> Parameter<'a> {
    pub fn expected(&self, what: &str) -> Error {
        Error::at(
            span(self.kind).start..span(self.name).end,
            format!("expected `{}` to be {what}", shortened(self.name)),
        )
    }

    /// Any count of numbers.
    pub fn numbers(&self) -> Result<Vec<f32>> {
        match self.kind {
            "string" | "bool" | "texture" => Err(self.expected("numbers")),
            _ => read_all(self.values, |words| words.number()),
        }
    }

    pub fn array<const N: usize>(&self) -> Result<[f32; N]> {
        self.numbers()?
            .try_into()
            .map_err(|_| self.expected(&if N == 1 { "one number".to_owned() } else { format!("{N} numbers") }))
    }

    pub fn vectors<const N: usize, T: From<[f32; N]>>(&self) -> Result<Vec<T>> {
        match self.numbers()?.as_chunks() {
            (all, []) => Ok(all.iter().map(|&vector| vector.into()).collect()),
            _ => Err(self.expected(&format!("a multiple of {N} numbers"))),
        }
    }

    pub fn whole_numbers(&self) -> Result<Vec<u32>> {
        read_all(self.values, |words| {
            let before = words.clone();
            words.integer()?.try_into().map_err(|_| before.expected("a whole number of 0 or more"))
        })
    }

    pub fn text(&self) -> Result<&'a str> {
        match strings(self.values).as_deref() {
            Ok(&[text]) => Ok(text),
            _ => Err(self.expected("one string in quotes")),
        }
    }

    pub fn flag(&self) -> Result<bool> {
        self.text().unwrap_or(self.values.trim()).parse().map_err(|_| self.expected("`true` or `false`"))
    }
}

impl<'a> Arguments<'a> {
    pub fn at(&self) -> Span {
        span(self.kind)
    }

    /// Where a parameter is, or else where the directive is.
    pub fn at_name(&self, name: &'static str) -> Span {
        self.given.get(name).map_or(self.at(), |own| span(own.name))
    }

    /// The error for a kind that is `refused`, or else is not one of the `known`. Blanks separate the names.
    pub fn unknown(&self, what: &str, known: &str, refused: &str) -> Error {
        if refused.split(' ').any(|name| name == self.kind && !name.is_empty()) {
            return unsupported(self.at(), format_args!("the {what} `{}`", self.kind));
        }
        Error::unknown(self.at(), what, self.kind, known.split_ascii_whitespace())
    }

    pub fn array<const N: usize>(&self, name: &'static str) -> Result<Option<[f32; N]>> {
        self.given.get(name).map(Parameter::array).transpose()
    }

    pub fn float(&self, name: &'static str) -> Result<Option<f32>> {
        Ok(self.array(name)?.map(|[number]| number))
    }

    pub fn float_or(&self, name: &'static str, default: f32) -> Result<f32> {
        Ok(self.float(name)?.unwrap_or(default))
    }

    /// A number that may not be negative.
    pub fn amount(&self, name: &'static str, default: f32) -> Result<f32> {
        match self.float_or(name, default)? {
            amount @ 0.0.. => Ok(amount),
            _ => Err(Error::at(self.at_name(name), format!("expected `{name}` to be 0 or more"))),
        }
    }

    pub fn whole(&self, name: &'static str, default: u32) -> Result<u32> {
        let Some(own) = self.given.get(name) else { return Ok(default) };
        if let [number] = own.whole_numbers()?[..] { Ok(number) } else { Err(own.expected("one whole number")) }
    }

    pub fn vector(&self, name: &'static str, default: Vec3) -> Result<Vec3> {
        Ok(self.array(name)?.map_or(default, Vec3::from))
    }

    pub fn text(&self, name: &'static str) -> Result<Option<&'a str>> {
        self.given.get(name).map(Parameter::text).transpose()
    }

    pub fn flag(&self, name: &'static str, default: bool) -> Result<bool> {
        self.given.get(name).map_or(Ok(default), Parameter::flag)
    }

    /// The value of the choice that a string names. The first is the default.
    pub fn choice<T: Copy>(&self, name: &'static str, choices: &[(&str, T)]) -> Result<T> {
        let Some(text) = self.text(name)? else { return Ok(choices[0].1) };
        let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(text)).map(|choice| choice.1);
        found.ok_or_else(|| Error::unknown(span(text), name, text, choices.iter().map(|own| own.0)))
    }

    /// Gives `outcome`'s error the directive's place, and refuses a parameter that has no use, as pbrt does.
    pub fn close<T>(&self, outcome: Result<T>) -> Result<T> {
        let value = outcome.map_err(|error| error.or_at(self.at()))?;
        self.given.unknown().next().map_or(Ok(value), Err)
    }
}
