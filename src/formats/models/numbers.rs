//! Checking and decoding the numbers that model files hold.

use rayon::prelude::*;

use crate::diagnostic::{Error, Result};
use crate::image::srgb_to_linear;
use crate::math::{Aabb, Vec3};
use crate::simd::{clamp, f32x8, per_lane};

/// The sRGB level of the neutral material's grey.
pub(super) const NEUTRAL_LEVEL: f32 = 0.854;
/// The most facets, vertices or faces of a file. Three corners for each still have 32-bit numbers.
const MAX_RECORDS: usize = 1 << 30;

/// Refuses a declared number of records before any memory is set aside, if the file only has `room` for fewer.
pub(super) fn check_count(count: usize, room: usize, what: &str) -> Result<()> {
    if count > MAX_RECORDS {
        Err(Error::new(format!("{count} {what} are past the limit of {MAX_RECORDS}")))
    } else if count > room {
        Err(Error::new(format!("the file is cut off: it declares {count} {what} and has room for {room}")))
    } else {
        Ok(())
    }
}

/// A normal or texture coordinates, or zeros where a program has written NaN for what it could not work out.
#[inline(always)]
pub(super) fn known<const N: usize>(numbers: [f32; N]) -> [f32; N] {
    if numbers.iter().all(|number| number.is_finite()) { numbers } else { [0.0; N] }
}

#[inline(always)]
pub(super) fn finite(value: f32) -> Result<f32> {
    if value.is_finite() { Ok(value) } else { Err(Error::new(format!("expected a finite number, found {value}"))) }
}

/// An origin for triangles that are far from zero for their size. A few of them acquit an ordinary model.
pub(super) fn far_center(positions: &[Vec3], triangles: &[[u32; 3]]) -> Option<Vec3> {
    let corners = |step| triangles.iter().step_by(step).flatten().filter_map(|&index| positions.get(index as usize));
    let every = |step| Aabb::of_points(corners(step).copied()).far_center();
    every(256).and_then(|_| every(1))
}

/// Decodes sRGB colours that run from 0 to 1, or to 255 if any is well above 1. NaN stands for no colour: white.
pub(super) fn linear_colors(mut colors: Vec<Vec3>) -> Vec<Vec3> {
    let scale = if colors.iter().any(|color| color.component_max() >= 2.0) { 1.0 / 255.0 } else { 1.0 };
    colors.par_chunks_mut(8).with_min_len(512).for_each(|eight| {
        for channel in 0..3 {
            let level = |lane: usize| eight.get(lane).map_or(0.0, |color| (color[channel] * scale).min(1.0));
            let linear = srgb_to_linear(clamp(f32x8::new(per_lane(level)), 0.0, 1.0)).to_array();
            eight.iter_mut().zip(linear).for_each(|(color, linear)| color[channel] = linear);
        }
    });
    colors
}
