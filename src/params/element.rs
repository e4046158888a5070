//! Components that are read from tables of parameters.

use super::{Entry, Parameter, Resolver, Value};
use crate::diagnostic::{Error, Result};

/// A component that scene files can describe. Declare one with [`element!`](crate::element).
pub trait Element: Clone + Default + Send + Sync + 'static {
    /// What it is.
    const DOC: &str;

    /// Describes its parameters, with the values of this one as their defaults.
    fn describe(&self) -> Vec<Parameter>;

    /// Describes its parameters.
    fn parameters() -> Vec<Parameter> {
        Self::default().describe()
    }

    /// Changes one parameter. Returns `None` if there is none of that name.
    fn try_set(&mut self, key: &str, value: &Value, resolver: &mut dyn Resolver) -> Option<Result<()>>;

    /// Checks values that were set in code against the rules that scene files must keep.
    fn check_rules(&self) -> Result<()>;

    /// Changes the parameters that `entries` give. An unknown key is an error that suggests a known one.
    fn set_all(&mut self, entries: &[Entry], resolver: &mut dyn Resolver) -> Result<()> {
        entries.iter().try_for_each(|Entry { key, span, value }| {
            self.try_set(key, value, resolver).unwrap_or_else(|| {
                Err(Error::unknown(span.clone(), "parameter", key, Self::parameters().iter().map(|known| known.name)))
            })
        })
    }

    /// The defaults, changed by a table.
    fn from_table(table: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        let mut element = Self::default();
        element.set_all(table.table()?, resolver).map(|()| element)
    }
}

/// Declares a struct that is an [`Element`](crate::params::Element).
///
/// Each field has a doc comment, a [`Param`](crate::params::Param) type, a default and, after `=>`, an optional
/// [`rule`](crate::params::rule). The first paragraph of the doc comments is what `raypack types` shows.
///
/// ```
/// use raypack::params::rule::positive;
///
/// raypack::element! {
///     /// Turns an entity about the vertical.
///     pub struct Spin {
///         /// Degrees per frame.
///         pub speed: f32 = 3.0 => positive,
///     }
/// }
/// assert_eq!(Spin::default().speed, 3.0);
/// ```
#[macro_export]
macro_rules! element {
    ($(#[doc = $summary:literal])+ $(#[derive($($derive:path),*)])? $vis:vis struct $name:ident {
        $($(#[doc = $doc:literal])+ $field_vis:vis $field:ident: $type:ty = $default:expr $(=> $rule:expr)?),* $(,)?
    }) => {
        $(#[doc = $summary])+
        #[derive(Clone, Debug $($(, $derive)*)?)]
        $vis struct $name {
            $($(#[doc = $doc])+ $field_vis $field: $type),*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default),* }
            }
        }

        impl $crate::params::Element for $name {
            const DOC: &str = concat!($($summary, "\n"),+).trim_ascii();

            fn describe(&self) -> Vec<$crate::params::Parameter> {
                vec![$($crate::params::Parameter {
                    name: stringify!($field),
                    kind: <$type as $crate::params::Param>::kind(),
                    default: $crate::params::Param::show(&self.$field),
                    doc: concat!($($doc),+).trim_ascii(),
                    parts: <$type as $crate::params::Param>::parts(Some(&self.$field)),
                }),*]
            }

            #[inline]
            fn check_rules(&self) -> $crate::Result<()> {
                $($($rule(&self.$field).map_err(|wanted| {
                    $crate::Error::new(format!("expected {wanted}")).context(stringify!($field))
                })?;)?
                $crate::params::Param::check(&self.$field).map_err(|error| error.context(stringify!($field)))?;)*
                Ok(())
            }

            fn try_set(
                &mut self,
                key: &str,
                _value: &$crate::params::Value,
                _resolver: &mut dyn $crate::params::Resolver,
            ) -> Option<$crate::Result<()>> {
                match key {
                    $(stringify!($field) => Some((|| {
                        $crate::params::Param::update(&mut self.$field, _value, _resolver)?;
                        $($rule(&self.$field).map_err(|wanted| _value.expected(wanted))?;)?
                        Ok(())
                    })().map_err(|error: $crate::Error| error.context(key))),)*
                    _ => None,
                }
            }
        }

        impl $crate::params::Param for $name {
            fn kind() -> String {
                "table".to_owned()
            }
            fn read(value: &$crate::params::Value, resolver: &mut dyn $crate::params::Resolver) -> $crate::Result<Self> {
                $crate::params::Element::from_table(value, resolver)
            }
            fn update(&mut self, value: &$crate::params::Value, resolver: &mut dyn $crate::params::Resolver) -> $crate::Result<()> {
                $crate::params::Element::set_all(self, value.table()?, resolver)
            }
            fn check(&self) -> $crate::Result<()> {
                $crate::params::Element::check_rules(self)
            }
            fn parts(default: Option<&Self>) -> Vec<$crate::params::Parameter> {
                $crate::params::Element::describe(default.unwrap_or(&Self::default()))
            }
        }
    };
}
