//! Reading single parameters.

use super::{Data, Parameter, Resolver, Value};
use crate::diagnostic::{Error, Result};
use crate::math::{Vec2, Vec3};

/// A type that a parameter can have.
pub trait Param: Sized {
    /// What to write, in a word or two.
    fn kind() -> String;

    /// Reads one from a value.
    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self>;

    /// Changes this one to a value. Tables keep the parameters that the value leaves out.
    fn update(&mut self, value: &Value, resolver: &mut dyn Resolver) -> Result<()> {
        Self::read(value, resolver).map(|new| *self = new)
    }

    /// Its own parameters, if it is a table.
    fn parts() -> Vec<Parameter> {
        Vec::new()
    }

    /// How a scene file would write it, if that is short.
    fn show(&self) -> Option<String> {
        None
    }
}

macro_rules! params {
    ($($type:ty: $kind:expr, |$value:ident, $resolver:pat_param| $read:expr, |$this:ident| $show:expr;)*) => {$(
        impl Param for $type {
            fn kind() -> String {
                $kind.to_owned()
            }
            fn read($value: &Value, $resolver: &mut dyn Resolver) -> Result<Self> {
                $read
            }
            fn show(&self) -> Option<String> {
                let $this = self;
                $show
            }
        }
    )*};
}

params! {
    f32: "number", |value, _| match value.data {
        Data::Number(number) if (number as f32).is_finite() => Ok(number as f32),
        _ => Err(value.expected("a finite number")),
    }, |number| Some(number.to_string());
    u32: "whole number", |value, _| match value.data {
        Data::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
        _ => Err(value.expected("a whole number from 0 to 4294967295")),
    }, |number| Some(number.to_string());
    bool: "true or false", |value, _| match value.data {
        Data::Bool(set) => Ok(set),
        _ => Err(value.expected("`true` or `false`")),
    }, |set| Some(set.to_string());
    String: "text", |value, _| value.text().map(str::to_owned), |text| Some(format!("{text:?}"));
    Vec2: "2 numbers", |value, resolver| one_or_all(value, resolver).map(Vec2::from), |vector| [vector.x, vector.y].show();
    Vec3: "3 numbers", |value, resolver| one_or_all(value, resolver).map(Vec3::from), |vector| {
        if *vector == Vec3::broadcast(vector.x) { vector.x.show() } else { <[f32; 3]>::from(*vector).show() }
    };
}

/// A single number stands for that number in every place.
fn one_or_all<const N: usize>(value: &Value, resolver: &mut dyn Resolver) -> Result<[f32; N]> {
    if let Data::Number(_) = value.data { Ok([f32::read(value, resolver)?; N]) } else { Param::read(value, resolver) }
}

impl<T: Param, const N: usize> Param for [T; N] {
    fn kind() -> String {
        format!("{N} × {}", T::kind())
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        let wrong = || value.expected(&format!("a list of {N}"));
        value.list().map_err(|_| wrong())?;
        Vec::read(value, resolver)?.try_into().map_err(|_| wrong())
    }

    fn show(&self) -> Option<String> {
        Some(format!("[{}]", self.iter().map(T::show).collect::<Option<Vec<_>>>()?.join(", ")))
    }
}

impl<T: Param> Param for Vec<T> {
    fn kind() -> String {
        format!("list of {}", T::kind())
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        value.list()?.iter().map(|item| T::read(item, resolver)).collect()
    }
}

impl<T: Param> Param for Option<T> {
    fn kind() -> String {
        T::kind()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        T::read(value, resolver).map(Some)
    }

    fn parts() -> Vec<Parameter> {
        T::parts()
    }

    fn show(&self) -> Option<String> {
        self.as_ref()?.show()
    }
}

/// An enum whose variants scene files and flags pick by name. Declare one with [`choice!`](crate::choice).
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each variant with its name and description.
    const ALL: &[(Self, &str, &str)];

    /// The variant's name.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|choice| choice.0 == self).map_or("", |choice| choice.1)
    }

    /// The variant with a name.
    fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|choice| choice.1 == name).map(|choice| choice.0)
    }

    /// The variant that a value names, or an error that suggests one.
    fn choose(value: &Value) -> Result<Self> {
        let (name, known) = (value.text()?, Self::ALL.iter().map(|choice| choice.1));
        Self::named(name).ok_or_else(|| Error::unknown(value.span.clone(), "choice", name, known))
    }
}

/// Declares an enum that is a [`Choice`](crate::params::Choice) and a [`Param`](crate::params::Param).
///
/// ```
/// raypack::choice! {
///     /// How cloth is woven.
///     pub enum Weave {
///         /// Over one, under one.
///         Plain = "plain",
///         /// Over two, under two.
///         Twill = "twill",
///     }
/// }
/// ```
#[macro_export]
macro_rules! choice {
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $($(#[doc = $doc])+ $variant),+
        }

        impl $crate::params::Choice for $name {
            const ALL: &[(Self, &str, &str)] = &[$((Self::$variant, $text, concat!($($doc),+).trim_ascii())),+];
        }

        impl $crate::params::Param for $name {
            fn kind() -> String {
                [$($text),+].join(" | ")
            }
            fn read(value: &$crate::params::Value, _: &mut dyn $crate::params::Resolver) -> $crate::Result<Self> {
                $crate::params::Choice::choose(value)
            }
            fn show(&self) -> Option<String> {
                Some(format!("{:?}", $crate::params::Choice::name(*self)))
            }
        }
    };
}
