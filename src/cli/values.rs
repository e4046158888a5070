//! Reading the values of flags.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};
use clap::{Arg, Command};

use crate::image::srgb_to_linear;
use crate::math::Vec3;
use crate::params::{Choice, rule};
use crate::render::Rect;
use crate::simd::splat;

type Parsed<T> = Result<T, String>;

/// The most frames in one run.
pub(super) const MAX_FRAMES: u32 = 1_000_000;

pub(super) fn choice<C: Choice>() -> impl TypedValueParser<Value = C> {
    let names = PossibleValuesParser::new(C::ALL.iter().map(|&(_, name, doc)| PossibleValue::new(name).help(doc)));
    names.try_map(|name| C::named(&name).ok_or("unknown name"))
}

/// Lists the built-in choices for help and completion, and takes any name: the registry may have more.
pub(super) fn open_choice<C: Choice>() -> impl TypedValueParser<Value = String> {
    #[derive(Clone)]
    struct Open<P>(P);

    impl<P: TypedValueParser> TypedValueParser for Open<P> {
        type Value = String;

        fn parse_ref(&self, command: &Command, flag: Option<&Arg>, text: &OsStr) -> Result<String, clap::Error> {
            StringValueParser::new().parse_ref(command, flag, text)
        }

        fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
            self.0.possible_values()
        }
    }

    Open(choice::<C>())
}

/// `N` values between separators.
pub(super) fn several<T: FromStr, const N: usize>(text: &str, separator: &str, example: &str) -> Parsed<[T; N]> {
    let values: Option<Vec<T>> = text.split(separator).map(|part| part.trim().parse().ok()).collect();
    values.and_then(|values| values.try_into().ok()).ok_or_else(|| format!("expected something like {example}"))
}

pub(super) fn threads() -> impl TypedValueParser<Value = u16> {
    clap::value_parser!(u16).range(1..=1024)
}

pub(super) fn number(text: &str) -> Parsed<f32> {
    text.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| "expected a finite number".to_owned())
}

fn ruled(text: &str, rule: fn(&f32) -> rule::Verdict) -> Parsed<f32> {
    number(text).and_then(|number| rule(&number).map(|()| number).map_err(|wanted| format!("expected {wanted}")))
}

pub(super) fn positive(text: &str) -> Parsed<f32> {
    ruled(text, rule::positive)
}

pub(super) fn not_negative(text: &str) -> Parsed<f32> {
    ruled(text, rule::not_negative)
}

pub(super) fn angle(text: &str) -> Parsed<f32> {
    ruled(text, rule::opening_angle)
}

pub(super) fn vector(text: &str) -> Parsed<Vec3> {
    let [x, y, z] = several::<String, 3>(text, ",", "0,1.5,-4")?;
    Ok(Vec3::new(number(&x)?, number(&y)?, number(&z)?))
}

pub(super) fn orbit(text: &str) -> Parsed<[f32; 2]> {
    let [azimuth, elevation] = several::<String, 2>(text, ",", "30,20")?;
    let angles = [number(&azimuth)?, number(&elevation)?];
    if angles[1].abs() <= 90.0 { Ok(angles) } else { Err("expected an elevation from -90 to 90".to_owned()) }
}

/// An sRGB colour, made linear.
pub(super) fn color(text: &str) -> Parsed<Vec3> {
    let color = csscolorparser::parse(text).ok().filter(|color| color.a == 1.0);
    let [red, green, blue, _] = color.ok_or("expected an opaque colour such as '#f4f1ea' or white")?.to_rgba8();
    Ok(Vec3::from(
        [red, green, blue].map(|level| srgb_to_linear(splat(f32::from(level) / 255.0)).to_array()[0].min(1.0)),
    ))
}

/// In double precision, as map coordinates need.
pub(super) fn point(text: &str) -> Parsed<[f64; 3]> {
    vector(text).and_then(|_| several(text, ",", "0,1.5,-4"))
}

pub(super) fn size(text: &str) -> Parsed<[u32; 2]> {
    let size = several(&text.to_lowercase(), "x", "1920x1080")?;
    crate::image::check_size(size).map(|()| size).map_err(|error| error.message().to_owned())
}

pub(super) fn crop(text: &str) -> Parsed<Rect> {
    several(text, ",", "100,50,320,240").map(|[x, y, width, height]| Rect { x, y, width, height })
}

pub(super) fn frames(text: &str) -> Parsed<RangeInclusive<u32>> {
    let [first, last] =
        several(text, "..", "1..48").or_else(|_| several(text, "..", "1..48").map(|[only]| [only; 2]))?;
    match u32::checked_sub(last, first) {
        None => Err("the last frame comes before the first".to_owned()),
        Some(_) if last >= MAX_FRAMES => Err(format!("frame numbers have a limit of {}", MAX_FRAMES - 1)),
        Some(_) => Ok(first..=last),
    }
}

pub(super) fn switch(text: &str) -> Parsed<bool> {
    ["0", "1"].iter().position(|known| *known == text).map(|on| on == 1).ok_or_else(|| "expected 0 or 1".to_owned())
}

pub(super) fn definition(text: &str) -> Parsed<(String, String)> {
    let parts = text.split_once('=').filter(|(name, _)| !name.is_empty());
    parts
        .map(|(name, value)| (name.trim_start_matches('$').to_owned(), value.to_owned()))
        .ok_or_else(|| "expected NAME=VALUE, such as spp=64".to_owned())
}
