//! Parameters that pick one of a few names.

use super::Value;
use crate::diagnostic::{Error, Result};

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
    ($(#[$meta:meta])* $vis:vis enum $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal),+ $(,)? }
     $($(#[doc = $open_doc:literal])+ else $open:ident)?) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $($(#[doc = $doc])+ $variant,)+
            $($(#[doc = $open_doc])+ $open(&'static str))?
        }

        impl $crate::params::Choice for $name {
            const ALL: &[(Self, &str, &str)] = &[$((Self::$variant, $text, concat!($($doc),+).trim_ascii())),+];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                    $(Self::$open(name) => name,)?
                }
            }
        }

        impl $crate::params::Param for $name {
            fn kind() -> String {
                [$($text),+].join(" | ")
            }
            fn read(value: &$crate::params::Value, resolver: &mut dyn $crate::params::Resolver) -> $crate::Result<Self> {
                resolver.try_named(value).unwrap_or_else(|| $crate::params::Choice::choose(value))
            }
            fn show(&self) -> Option<String> {
                Some(format!("{:?}", $crate::params::Choice::name(*self)))
            }
        }
    };
}
