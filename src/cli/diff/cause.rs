//! Naming the mistake that would turn one picture into the other.
//!
//! Each suspect predicts B from A. It fits if that leaves much less of a difference than there was.

use super::comparison::PEAK;
use crate::image::Picture;
use crate::math::Vec3;

/// About how many pixels are looked at.
const SAMPLES: usize = 1 << 16;
/// The mean squared difference that rounding alone stays under, in levels.
const ROUNDING: f64 = 0.6;
/// The share of the squared difference that a suspect may leave.
const FIT: f64 = 0.25;
/// The same for a shift. Half a pixel cannot be predicted exactly at an edge, where it leaves half.
const SHIFT_FIT: f64 = 0.7;

/// A suspect's description, and the mean squared difference that it leaves.
type Suspect = (String, f64);

/// Two pictures of one size.
pub(super) struct Pair<'a> {
    a: &'a Picture,
    /// Turns A's numbers into levels.
    scale: f32,
    /// The highest level that the files can hold.
    ceiling: f32,
    /// Some of B's pixels: the column, the row and the levels.
    samples: Vec<(i32, i32, Vec3)>,
}

impl<'a> Pair<'a> {
    pub fn new([a, b]: [&'a Picture; 2], scale: f32, is_radiance: bool) -> Self {
        let [width, height] = b.size.map(|side| side as usize);
        // A step that shares no factor with the width comes round to every column.
        let is_coprime =
            |step: &usize| (2..=*step).all(|factor| !step.is_multiple_of(factor) || !width.is_multiple_of(factor));
        let step = ((width * height).div_ceil(SAMPLES)..).find(is_coprime).unwrap_or(1);
        let places = (0..width * height).step_by(step).map(|at| ((at % width) as u32, (at / width) as u32));
        let samples = places.map(|(x, y)| (x as i32, y as i32, b.pixel(x, y) * scale)).collect();
        Self { a, scale, ceiling: if is_radiance { f32::INFINITY } else { PEAK }, samples }
    }

    /// A line of the report, if any suspect fits.
    pub fn likely_cause(&self) -> Option<String> {
        let whole = Some(self.left_by(|x, y| self.a(x, y))).filter(|&whole| whole > ROUNDING)?;
        let exact = self.flips().chain(self.swaps()).chain(self.factor()).chain(self.gamma());
        let shifts = self.shifts().filter(|suspect| suspect.1 < SHIFT_FIT * whole);
        let fitting = exact.filter(|suspect| suspect.1 < FIT * whole).chain(shifts);
        let (cause, left) = fitting.min_by(|one, other| one.1.total_cmp(&other.1))?;
        Some(format!("likely cause {cause}, which leaves an RMSE of {:.2}", left.sqrt()))
    }

    /// A's levels, with its edges repeated.
    fn a(&self, x: i32, y: i32) -> Vec3 {
        let [width, height] = self.a.size.map(|side| side as i32);
        self.a.pixel(x.clamp(0, width - 1) as u32, y.clamp(0, height - 1) as u32) * self.scale
    }

    fn left_by(&self, predict: impl Fn(i32, i32) -> Vec3) -> f64 {
        let gap = |&(x, y, b): &(i32, i32, Vec3)| {
            f64::from((predict(x, y).map(|level| level.clamp(f32::MIN, self.ceiling)) - b).mag_sq())
        };
        let finite = self.samples.iter().map(gap).filter(|gap| gap.is_finite());
        let (sum, count) = finite.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 3.0));
        sum / count
    }

    fn flips(&self) -> impl Iterator<Item = Suspect> {
        let [right, bottom] = self.a.size.map(|side| side as i32 - 1);
        let mut flips = vec![
            ("B is A flipped top to bottom", self.left_by(|x, y| self.a(x, bottom - y))),
            ("B is A flipped left to right", self.left_by(|x, y| self.a(right - x, y))),
            ("B is A flipped both ways", self.left_by(|x, y| self.a(right - x, bottom - y))),
        ];
        flips.extend(
            (right == bottom).then(|| ("B is A with rows and columns swapped", self.left_by(|x, y| self.a(y, x)))),
        );
        flips.into_iter().map(|(cause, left)| (cause.to_owned(), left))
    }

    fn swaps(&self) -> impl Iterator<Item = Suspect> {
        [[2, 1, 0], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1]].into_iter().map(|order| {
            let letters: String = order.iter().map(|&channel| ['R', 'G', 'B'][channel]).collect();
            let left = self.left_by(|x, y| order.map(|channel| self.a(x, y)[channel]).into());
            (format!("B has A's channels swapped, in the order {letters}"), left)
        })
    }

    /// Blending neighbours also hides noise, whichever way it goes. So a shift must do far better than its opposite.
    fn shifts(&self) -> impl Iterator<Item = Suspect> {
        let left_by = |[across, down]: [i32; 2], is_half: bool| {
            self.left_by(|x, y| {
                let moved = self.a(x - across, y - down);
                if is_half { (moved + self.a(x, y) + self.a(x - across, y) + self.a(x, y - down)) / 4.0 } else { moved }
            })
        };
        let steps = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
        [true, false].into_iter().flat_map(move |is_half| steps.map(|step| (step, is_half))).filter_map(
            move |(step, is_half)| {
                let left = left_by(step, is_half);
                let ways = [["left", "", "right"], ["up", "", "down"]];
                let ways: Vec<_> =
                    (0..2).filter(|&axis| step[axis] != 0).map(|axis| ways[axis][(step[axis] + 1) as usize]).collect();
                let cause = format!(
                    "B is A shifted by {} pixel {}",
                    if is_half { "half a" } else { "one" },
                    ways.join(" and ")
                );
                (left < 0.5 * left_by(step.map(|part| -part), is_half)).then_some((cause, left))
            },
        )
    }

    /// The slope of the line through zero that best fits `measure` of B's levels against that of A's. Levels that
    /// clamping may have changed are left out.
    fn slope(&self, measure: impl Fn(f64) -> f64, weight: impl Fn(f64) -> f64) -> Option<f32> {
        let levels =
            self.samples.iter().flat_map(|&(x, y, b)| [0, 1, 2].map(|channel| [self.a(x, y)[channel], b[channel]]));
        let unclamped = levels.filter(|pair| pair.iter().all(|&level| level > 0.0 && level < self.ceiling));
        let (above, below) = unclamped.map(|pair| pair.map(f64::from)).fold((0.0, 0.0), |(above, below), [a, b]| {
            (above + weight(b) * measure(a) * measure(b), below + weight(b) * measure(a).powi(2))
        });
        Some((above / below) as f32).filter(|&slope| slope.is_normal() && slope > 0.0)
    }

    fn factor(&self) -> Option<Suspect> {
        let factor = self.slope(|level| level, |_| 1.0)?;
        let cause = format!("B is A times a constant factor of {factor:.3} (1 / {:.3})", factor.recip());
        Some((cause, self.left_by(|x, y| self.a(x, y) * factor)))
    }

    fn gamma(&self) -> Option<Suspect> {
        // The weights turn errors in the logarithm back into levels.
        let power = self.slope(|level| (level / f64::from(PEAK)).ln(), |level| level * level)?;
        let left = self.left_by(|x, y| self.a(x, y).map(|level| PEAK * (level.max(0.0) / PEAK).powf(power)));
        let (gamma, encoded, linear) = if power < 1.0 { (power.recip(), "B", "A") } else { (power, "A", "B") };
        Some((format!("{encoded} has a gamma of {gamma:.2} that {linear} lacks"), left))
    }
}
