//! From conditions on lanes to errors that say what was wrong.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::diagnostic::{Error, Result};
use crate::math::{lane3, length, to_axes};
use crate::params::{Element, Parameter};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat};

/// Fails with the `fault` of the first lane in which a condition does not hold.
pub(super) fn require(holds: Mask8, fault: impl FnOnce(usize) -> String) -> Result<()> {
    (!holds).lanes().next().map_or(Ok(()), |lane| Err(Error::new(fault(lane))))
}

/// As [`require`], for one condition.
pub(super) fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(fault())) }
}

/// Runs `check`, and puts `subject` in front of its error or its panic's message.
pub(super) fn examine(subject: &str, check: impl FnOnce() -> Result<()>) -> Result<()> {
    let verdict = catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(format!("it panicked: {}", text.unwrap_or("no message"))))
    });
    verdict.map_err(|error| error.context(subject))
}

/// A type's name without its module.
pub(super) fn type_name<T>() -> &'static str {
    let full = std::any::type_name::<T>();
    let generics = full.find('<').unwrap_or(full.len());
    &full[full[..generics].rfind(':').map_or(0, |colon| colon + 1)..]
}

/// The type's name and the parameters that are not its defaults. `Debug` would print whole textures.
pub(super) fn label<E: Element>(element: &E) -> String {
    fn changed(own: &[Parameter], defaults: &[Parameter]) -> Vec<String> {
        let changes = |(own, usual): (&Parameter, &Parameter)| match &own.default {
            Some(value) if own.default != usual.default => vec![format!("{} = {value}", own.name)],
            _ => changed(&own.parts, &usual.parts).iter().map(|part| format!("{}.{part}", own.name)).collect(),
        };
        own.iter().zip(defaults).flat_map(changes).collect()
    }
    match changed(&element.describe(), &E::parameters()).join(", ").as_str() {
        "" => type_name::<E>().to_owned(),
        changes => format!("{} {{ {changes} }}", type_name::<E>()),
    }
}

/// One lane's number.
pub(super) fn number(values: f32x8, lane: usize) -> f32 {
    values.to_array()[lane]
}

/// One lane's vector, with the digits to type it in again.
pub(super) fn vector(vectors: Vec3x8, lane: usize) -> String {
    format!("{:?}", lane3(&vectors, lane).as_array())
}

/// The lanes in which `test` holds for each pair of matching fields.
pub(super) fn in_every_field<T: Lanes>(mut first: T, second: T, test: impl Fn(f32x8, f32x8) -> Mask8) -> Mask8 {
    let mut holds = Mask8::ALL;
    first.zip(&second, &mut |first, second| holds &= test(*first, second));
    holds
}

pub(super) fn is_finite<T: Lanes>(value: T) -> Mask8 {
    in_every_field(value, value, |field, _| field.abs().lt(f32::INFINITY))
}

/// Finite and not negative, as light, shares and pdfs are.
pub(super) fn is_amount<T: Lanes>(value: T) -> Mask8 {
    in_every_field(value, value, |field, _| field.ge(0.0) & field.lt(f32::INFINITY))
}

pub(super) fn is_unit(vectors: Vec3x8) -> Mask8 {
    (length(vectors) - 1.0).abs().lt(1e-3)
}

/// Where two values differ by at most `share` of the smaller, plus `floor`.
pub(super) fn are_close<T: Lanes>(first: T, second: T, share: f32, floor: f32) -> Mask8 {
    in_every_field(first, second, |a, b| a.equals(b) | (a - b).abs().le(a.abs().min(b.abs()) * share + splat(floor)))
}

/// The mean of the channels, as [`brightness`](crate::light::brightness) takes it, summed over the lanes.
pub(super) fn total_brightness(colors: Vec3x8) -> f64 {
    to_axes(colors).iter().map(|channel| f64::from(channel.reduce_add())).sum::<f64>() / 3.0
}
