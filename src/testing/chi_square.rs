//! Pearson's chi-square test of sampled directions against their pdf.
//!
//! The sphere is split more finely where the samples gather, both into cells and for integrating the pdf. So a narrow
//! lobe is judged as strictly as a wide one, at the same cost.

use super::random::{independent, stratified};
use super::verdict::{ensure, is_amount, is_unit, number, require, vector};
use crate::diagnostic::Result;
use crate::math::{Frame8, Vec3, dot, lane3, length, normalize, splat3};
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

const SAMPLES: usize = 1 << 15;
/// A patch with more samples than this is split into smaller cells.
const MOST_IN_CELL: usize = SAMPLES / 64;
/// This many of the samples guide the integral. It splits patches that have more than `MOST_GUIDES` of them nearby.
const GUIDES: usize = 2048;
const MOST_GUIDES: usize = 12;
/// The sides of the largest cell and the smallest patch. A whole face has 2.
const LARGEST: f32 = 0.5;
const SMALLEST: f32 = 1.0 / 65_536.0;
/// Cells that expect fewer samples are pooled.
const FEWEST_EXPECTED: f64 = 10.0;
/// The standard deviations that chance is allowed. A right pdf exceeds them once in three million tests.
const DEVIATIONS: f64 = 5.0;

/// A square on a face of a cube around the sphere. Unlike latitude and longitude, that has no pole to pinch a lobe.
#[derive(Clone, Copy)]
struct Patch {
    middle: Vec3,
    /// The face's own axes, of length 1. Its middle is their cross product.
    axes: [Vec3; 2],
    side: f32,
}

impl Patch {
    /// The cube's faces, in pairs across x, y and z.
    fn faces() -> [Self; 6] {
        let unit = |axis: usize| [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()][axis % 3];
        std::array::from_fn(|face| {
            let axes = [unit(face / 2 + 1), unit(face / 2 + 2) * [1.0, -1.0][face % 2]];
            Self { middle: axes[0].cross(axes[1]), axes, side: 2.0 }
        })
    }

    fn quarters(self) -> [Self; 4] {
        let [across, up] = self.axes.map(|axis| axis * (self.side / 4.0));
        let steps = [-across - up, across - up, up - across, across + up];
        steps.map(|step| Self { middle: self.middle + step, side: self.side / 2.0, ..self })
    }

    /// Which of the [`quarters`](Self::quarters) a direction through this patch is in.
    fn quarter_of(self, direction: Vec3) -> usize {
        let offset = direction / direction.abs().component_max() - self.middle;
        usize::from(offset.dot(self.axes[0]) >= 0.0) + 2 * usize::from(offset.dot(self.axes[1]) >= 0.0)
    }

    /// The directions through it and around it: the edge of a lobe next door may reach in.
    fn nearby(self, directions: &[Vec3]) -> Vec<Vec3> {
        let middle = self.middle.normalized();
        directions.iter().copied().filter(|&own| (own - middle).mag_sq() <= self.side * self.side).collect()
    }
}

/// Which of the [`faces`](Patch::faces) a direction goes through.
fn face_of(direction: Vec3) -> usize {
    let size = direction.abs();
    let axis = if size.x == size.component_max() { 0 } else { 1 + usize::from(size.z > size.y) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

fn split<const N: usize>(directions: &[Vec3], part_of: impl Fn(Vec3) -> usize) -> [Vec<Vec3>; N] {
    let mut parts = [const { Vec::new() }; N];
    directions.iter().for_each(|&direction| parts[part_of(direction)].push(direction));
    parts
}

struct Cell {
    patch: Patch,
    seen: f64,
    expected: f64,
}

struct Survey<'a> {
    frame: Frame8,
    pdf: &'a dyn Fn(Vec3x8) -> f32x8,
    /// Where in a patch the pdf is taken, in sides from its middle.
    nodes: [Vec2x8; 8],
}

impl Survey<'_> {
    fn integral(&self, patch: Patch, guides: &[Vec3]) -> Result<f64> {
        let guides = patch.nearby(guides);
        if guides.len() > MOST_GUIDES && patch.side > SMALLEST {
            return patch.quarters().into_iter().map(|quarter| self.integral(quarter, &guides)).sum();
        }
        let (mut sum, [across, up]) = (splat(0.0), patch.axes.map(|axis| splat3(axis * patch.side)));
        for node in self.nodes {
            let on_cube = splat3(patch.middle) + across * node.x + up * node.y;
            let nearness = splat(1.0) / length(on_cube);
            let directions = self.frame.to_world(on_cube * nearness);
            let pdf = (self.pdf)(directions);
            require(is_amount(pdf), |lane| {
                format!("the pdf is {} towards {}", number(pdf, lane), vector(directions, lane))
            })?;
            sum += pdf * nearness * nearness * nearness;
        }
        Ok(f64::from(sum.reduce_add() * patch.side * patch.side) / (8 * self.nodes.len()) as f64)
    }

    fn add_cells(&self, patch: Patch, samples: &[Vec3], guides: &[Vec3], cells: &mut Vec<Cell>) -> Result<()> {
        if patch.side <= SMALLEST || patch.side <= LARGEST && samples.len() <= MOST_IN_CELL {
            let expected = self.integral(patch, guides)? * SAMPLES as f64;
            cells.push(Cell { patch, seen: samples.len() as f64, expected });
            return Ok(());
        }
        let (guides, parts) = (patch.nearby(guides), split::<4>(samples, |sample| patch.quarter_of(sample)));
        patch.quarters().into_iter().zip(parts).try_for_each(|(own, part)| self.add_cells(own, &part, &guides, cells))
    }
}

/// The samples in `frame`, without those that give no direction.
fn draw(frame: &Frame8, sample: &dyn Fn(Vec2x8) -> Vec3x8) -> Result<Vec<Vec3>> {
    let mut samples = Vec::with_capacity(SAMPLES);
    for random in (0..SAMPLES as u32 / 8).map(independent) {
        let directions = sample(random);
        let is_none = dot(directions, directions).equals(0.0);
        require(is_none | is_unit(directions), |lane| {
            let (found, x, y) = (vector(directions, lane), number(random.x, lane), number(random.y, lane));
            format!("`sample` gives {found} for [{x}, {y}], which is neither zero nor of length 1")
        })?;
        let local = normalize(frame.to_local(directions));
        samples.extend((!is_none).lanes().map(|lane| lane3(&local, lane)));
    }
    Ok(samples)
}

/// Checks that `sample` picks directions as often as `pdf` says. No cell crosses the horizon around `up`.
pub(super) fn check_sampling(up: Vec3, sample: &dyn Fn(Vec2x8) -> Vec3x8, pdf: &dyn Fn(Vec3x8) -> f32x8) -> Result<()> {
    let nodes = std::array::from_fn(|packet| stratified(packet as u32).pair(0) - Vec2x8::broadcast(splat(0.5)));
    let survey = Survey { frame: Frame8::around(splat3(up)), pdf, nodes };
    let (samples, mut cells) = (draw(&survey.frame, sample)?, Vec::new());
    for (face, part) in Patch::faces().into_iter().zip(split::<6>(&samples, face_of)) {
        survey.add_cells(face, &part, &samples[..samples.len().min(GUIDES)], &mut cells)?;
    }

    let count = SAMPLES as f64;
    let (given, integral) = (samples.len() as f64 / count, cells.iter().map(|cell| cell.expected).sum::<f64>() / count);
    // The constant is for the error of the integral.
    ensure((given - integral).abs() < 0.005 + DEVIATIONS * (given * (1.0 - given) / count).sqrt(), || {
        format!("the pdf integrates to {integral:.4}, but {given:.4} of the samples give a direction")
    })?;

    let (large, small): (Vec<_>, Vec<_>) = cells.iter().partition(|cell| cell.expected >= FEWEST_EXPECTED);
    let term = |seen: f64, expected: f64| (seen - expected).powi(2) / expected.max(FEWEST_EXPECTED);
    let pooled = term(small.iter().map(|cell| cell.seen).sum(), small.iter().map(|cell| cell.expected).sum());
    let statistic = large.iter().map(|cell| term(cell.seen, cell.expected)).sum::<f64>() + pooled;
    // Wilson and Hilferty: the cube root of a chi-square variable is close to normal.
    let freedom = large.len() as f64 + 1.0;
    let variance = 2.0 / (9.0 * freedom);
    let limit = freedom * (1.0 - variance + DEVIATIONS * variance.sqrt()).powi(3);
    ensure(statistic <= limit, || {
        let worst = cells.iter().max_by(|a, b| term(a.seen, a.expected).total_cmp(&term(b.seen, b.expected)));
        let example = worst.map_or_else(String::new, |Cell { patch, seen, expected }| {
            let middle = vector(survey.frame.to_world(splat3(patch.middle.normalized())), 0);
            format!("; {seen} samples lie around {middle}, where {expected:.1} should")
        });
        format!("samples do not follow the pdf: chi-square is {statistic:.0}, above its limit of {limit:.0}{example}")
    })
}
