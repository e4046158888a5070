//! Measuring how two pictures differ.

use crate::image::Picture;
use crate::math::Vec3;
use crate::session::{from_colors, heat};
use crate::simd::large_zeroed;
use rayon::prelude::*;

/// The level of white.
pub(super) const PEAK: f32 = 255.0;
/// The tolerances that are always reported.
const USUAL_LEVELS: [f32; 4] = [0.0, 1.0, 2.0, 8.0];

/// How two pictures differ, in levels.
pub(super) struct Comparison {
    /// Each pixel's largest difference in any channel; infinite where either picture is not finite.
    gaps: Vec<f32>,
    /// The mean of B - A over finite pixels, and of its square.
    bias: [f64; 3],
    squared: f64,
}

fn added(sums: [f64; 5], more: [f64; 5]) -> [f64; 5] {
    std::array::from_fn(|at| sums[at] + more[at])
}

impl Comparison {
    pub fn new(a: &Picture, b: &Picture, scale: f32) -> Self {
        const CHUNK: usize = 1 << 14;
        let mut gaps = large_zeroed(a.channels[0].values.len());
        // Each chunk's sums of the three steps and of their squares, and its number of finite pixels.
        let sums = gaps.par_chunks_mut(CHUNK).enumerate().map(|(chunk, gaps)| {
            let mut sums = [0.0; 5];
            for (pixel, gap) in (chunk * CHUNK..).zip(gaps) {
                let steps = [0, 1, 2].map(|at| (b.channels[at].values[pixel] - a.channels[at].values[pixel]) * scale);
                *gap = f32::INFINITY;
                if steps.iter().all(|step| step.is_finite()) {
                    let [x, y, z] = steps.map(f64::from);
                    (*gap, sums) =
                        (Vec3::from(steps).abs().component_max(), added(sums, [x, y, z, x * x + y * y + z * z, 1.0]));
                }
            }
            sums
        });
        let [red, green, blue, squared, finite] = sums.collect::<Vec<_>>().into_iter().fold([0.0; 5], added);
        let count = finite.max(1.0);
        Self { gaps, bias: [red, green, blue].map(|sum| sum / count), squared: squared / (3.0 * count) }
    }

    fn beyond(&self, levels: f32) -> usize {
        self.gaps.iter().filter(|&&gap| gap > levels).count()
    }

    /// Rounded down to the decimals that are shown, so that 100% means every pixel.
    pub fn percent_within(&self, levels: f32) -> f64 {
        let count = self.gaps.len() as u64;
        ((count - self.beyond(levels) as u64) * 100_000 / count) as f64 / 1000.0
    }

    /// The first of the pixels that differ most.
    fn worst(&self) -> (usize, f32) {
        self.gaps.iter().copied().enumerate().fold((0, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst })
    }

    pub fn report(&self, [a, b]: [&Picture; 2], within: f32) -> String {
        let ([width, height], rmse, [red, green, blue]) = (a.size, self.squared.sqrt(), self.bias);
        let mut levels = [&USUAL_LEVELS[..], &[within]].concat();
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let mut lines = vec![format!("size         {width}x{height}")];
        lines.extend(levels.into_iter().map(|levels| {
            format!("within {levels:<5} {:.3}% ({} off by more)", self.percent_within(levels), self.beyond(levels))
        }));
        lines.push(format!("RMSE         {rmse:.4} levels"));
        lines.push(format!("PSNR         {:.2} dB", 20.0 * (f64::from(PEAK) / rmse).log10()));
        lines.push(format!("mean B - A   {red:+.4} {green:+.4} {blue:+.4}"));
        let (pixel, gap) = self.worst();
        if gap > 0.0 {
            let (x, y) = (pixel as u32 % width, pixel as u32 / width);
            let [first, second] = [a, b].map(|picture| picture.pixel(x, y)).map(|c| format!("{} {} {}", c.x, c.y, c.z));
            lines.push(format!("worst pixel  {x} {y}: A has {first}, B has {second}"));
        }
        if gap.is_infinite() {
            lines.push(format!("not finite   {} pixels, which the means leave out", self.beyond(f32::MAX)));
        }
        lines.join("\n")
    }

    /// The scale is logarithmic and fixed, so that small errors show and maps can be compared.
    pub fn heat_map(&self, size: [u32; 2], within: f32) -> Picture {
        let share = |gap: f32| if gap > within { 0.2 + 0.8 * gap.ln_1p() / PEAK.ln_1p() } else { 0.0 };
        from_colors(size, self.gaps.par_iter().map(|&gap| heat(share(gap))))
    }
}
