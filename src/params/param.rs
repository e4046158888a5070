//! Reading single parameters.

use std::collections::BTreeMap;

use super::{Data, Resolver, Value};
use crate::diagnostic::{Error, Result};
use crate::math::{Vec2, Vec3};

/// The description of one parameter.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its key.
    pub name: &'static str,
    /// What to write.
    pub kind: String,
    /// What it is when left out, if that can be written.
    pub default: Option<String>,
    /// What it means.
    pub doc: &'static str,
    /// Its own parameters, if it is a table.
    pub parts: Vec<Parameter>,
}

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

    /// Its own parameters, if it is a table. They start from `default`, if there is one.
    fn parts(default: Option<&Self>) -> Vec<Parameter> {
        let _ = default;
        Vec::new()
    }

    /// Checks one that was set in code for what [`read`](Self::read) would refuse.
    #[inline]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// How a scene file would write it, if that is short.
    fn show(&self) -> Option<String> {
        None
    }
}

macro_rules! params {
    ($($type:ty: $kind:expr, |$value:ident, $resolver:pat_param| $read:expr, |$this:ident| $show:expr $(, finite $numbers:expr)?;)*) => {$(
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
            $(#[inline]
            fn check(&self) -> Result<()> {
                let $this = self;
                if $numbers.iter().all(|number| number.is_finite()) { Ok(()) } else { Err(Error::new("expected a finite number")) }
            })?
        }
    )*};
}

params! {
    f32: "number", |value, _| match value.data {
        Data::Number(number) if (number as f32).is_finite() => Ok(number as f32),
        _ => Err(value.expected("a finite number")),
    }, |number| Some((number + 0.0).to_string()), finite [number]; // Adding 0 turns -0 into 0.
    u32: "whole number", |value, resolver| match value.data {
        Data::Number(number) if resolver.is_between_keys() => Ok(number.round() as u32),
        Data::Number(number) if f64::from(number as u32) == number => Ok(number as u32),
        _ => Err(value.expected("a whole number from 0 to 4294967295")),
    }, |number| Some(number.to_string());
    bool: "true or false", |value, _| match value.data {
        Data::Bool(set) => Ok(set),
        _ => Err(value.expected("`true` or `false`")),
    }, |set| Some(set.to_string());
    String: "text", |value, _| value.text().map(str::to_owned), |text| Some(format!("{text:?}"));
    Vec2: "2 numbers", |value, resolver| one_or_all(value, resolver).map(Vec2::from), |vector| [vector.x, vector.y].show(), finite vector.as_array();
    Vec3: "3 numbers", |value, resolver| one_or_all(value, resolver).map(Vec3::from), |vector| {
        if *vector == Vec3::broadcast(vector.x) { vector.x.show() } else { <[f32; 3]>::from(*vector).show() }
    }, finite vector.as_array();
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

    fn check(&self) -> Result<()> {
        self.iter().try_for_each(T::check)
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

    fn check(&self) -> Result<()> {
        self.iter().try_for_each(T::check)
    }
}

impl<T: Param> Param for BTreeMap<String, T> {
    fn kind() -> String {
        format!("table of {}", T::kind())
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        value.table()?.iter().map(|entry| Ok((entry.key.clone(), T::read(&entry.value, resolver)?))).collect()
    }
}

impl<T: Param> Param for Option<T> {
    fn kind() -> String {
        T::kind()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        T::read(value, resolver).map(Some)
    }

    fn check(&self) -> Result<()> {
        self.iter().try_for_each(T::check)
    }

    fn parts(default: Option<&Self>) -> Vec<Parameter> {
        T::parts(default.and_then(Option::as_ref))
    }

    fn show(&self) -> Option<String> {
        self.as_ref()?.show()
    }
}
