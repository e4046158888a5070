//! A glTF animation sampler: a few numbers that change with time.

use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::buffers::Buffers;
use crate::diagnostic::{Error, Result};

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    input: Index<Accessor>,
    output: Index<Accessor>,
    #[serde(default)]
    interpolation: Interpolation,
}

pub(super) struct Curve {
    /// In seconds. There is at least one.
    times: Vec<f32>,
    /// For each time, `width` numbers. A spline has the tangent before them and the one after.
    values: Vec<f32>,
    pub width: usize,
    interpolation: Interpolation,
    is_rotation: bool,
}

impl Curve {
    pub fn read(sampler: &Sampler, is_rotation: bool, buffers: &Buffers) -> Result<Self> {
        let (times, values) =
            (buffers.vectors::<[f32; 1], 1>(sampler.input)?.into_flattened(), buffers.numbers(sampler.output)?);
        let keys = times.len() * if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if values.is_empty() || !values.len().is_multiple_of(keys) {
            return Err(Error::new(format!("a sampler has {} times, but {} numbers", times.len(), values.len())));
        }
        if !times.is_sorted() {
            return Err(Error::new("expected a sampler's times to rise"));
        }
        Ok(Self { width: values.len() / keys, times, values, interpolation: sampler.interpolation, is_rotation })
    }

    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Before the first key and after the last, the value stays as it is there. A rotation has yet to be normalised.
    pub fn at(&self, seconds: f32) -> Vec<f32> {
        let is_spline = self.interpolation == Interpolation::CubicSpline;
        let row = |row: usize| &self.values[row * self.width..][..self.width];
        let value = |key: usize| row(if is_spline { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&time| time <= seconds);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return value(next.saturating_sub(1)).to_vec();
        }
        let (from, to, span) = (value(next - 1), value(next), self.times[next] - self.times[next - 1]);
        let share = (seconds - self.times[next - 1]) / span;
        let rest = 1.0 - share;
        let sum = |terms: &[(&[f32], f32)]| {
            (0..self.width).map(|at| terms.iter().map(|(row, weight)| row[at] * weight).sum()).collect()
        };
        if is_spline {
            let eased = share * share * (3.0 - 2.0 * share);
            let (leaving, arriving) = (span * share * rest * rest, -span * share * share * rest);
            return sum(&[(from, 1.0 - eased), (to, eased), (row(3 * next - 1), leaving), (row(3 * next), arriving)]);
        }
        if !self.is_rotation {
            return sum(&[(from, rest), (to, share)]);
        }
        // The shorter arc, at an even pace.
        let cosine: f32 = from.iter().zip(to).map(|(from, to)| from * to).sum();
        let angle = cosine.abs().min(1.0).acos().max(1e-3);
        sum(&[(from, (rest * angle).sin() / angle.sin()), (to, (share * angle).sin() / angle.sin() * cosine.signum())])
    }
}
