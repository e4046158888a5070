//! Limits on parameters, for use after `=>` in [`element!`](crate::element).
//! Each returns what was expected if the value breaks it.

use crate::math::Vec3;

/// The outcome of a rule.
pub type Verdict = Result<(), &'static str>;

/// Parameters that are made of numbers.
pub trait Numbers {
    /// Whether every number passes.
    fn all(&self, test: impl Fn(f32) -> bool) -> bool;
}

impl Numbers for f32 {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        test(*self)
    }
}

impl Numbers for u32 {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        test(*self as f32)
    }
}

impl Numbers for Vec3 {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        test(self.x) && test(self.y) && test(self.z)
    }
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        let test: &dyn Fn(f32) -> bool = &test;
        self.iter().all(|value| value.all(test))
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn all(&self, test: impl Fn(f32) -> bool) -> bool {
        self.as_ref().is_none_or(|value| value.all(test))
    }
}

/// Passes if `holds`, and otherwise says what was `expected`.
pub fn require(holds: bool, expected: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(expected) }
}

/// Above 0.
pub fn positive(value: &impl Numbers) -> Verdict {
    require(value.all(|number| number > 0.0), "a value above 0")
}

/// 0 or above.
pub fn not_negative(value: &impl Numbers) -> Verdict {
    require(value.all(|number| number >= 0.0), "a value of 0 or more")
}

/// From 0 to 1.
pub fn fraction(value: &impl Numbers) -> Verdict {
    require(value.all(|number| (0.0..=1.0).contains(&number)), "a value from 0 to 1")
}

/// A colour that may be somewhat over 1, but is not on a scale of 255.
pub fn not_levels(color: &impl Numbers) -> Verdict {
    require(color.all(|number| number <= 10.0), "a colour on a scale from 0 to 1, not to 255")
}

/// Above 0 and below 180.
pub fn opening_angle(value: &impl Numbers) -> Verdict {
    require(value.all(|number| number > 0.0 && number < 180.0), "an angle above 0 and below 180 degrees")
}

/// Not all zero.
pub fn direction(value: &Vec3) -> Verdict {
    require(value.mag_sq() > 0.0, "a direction that is not zero")
}

/// The terms of a divisor: 0 or above, and not all 0.
pub fn falloff(terms: &Vec3) -> Verdict {
    require(terms.component_min() >= 0.0 && terms.component_max() > 0.0, "three numbers of 0 or more, not all 0")
}
