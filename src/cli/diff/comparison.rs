//! Measuring how two pictures differ.

use super::{PEAK, USUAL_LEVELS};
use crate::cli::layers::{from_colors, heat};
use crate::image::Picture;
use crate::math::Vec3;

/// How two pictures differ, in levels.
pub(super) struct Comparison {
    /// Each pixel's largest difference in any channel; infinite where either picture is not finite.
    gaps: Vec<f32>,
    /// The mean of B - A over finite pixels, and of its square.
    bias: [f64; 3],
    squared: f64,
}

impl Comparison {
    pub fn new(a: &Picture, b: &Picture, scale: f32) -> Self {
        let (mut bias, mut squared, mut finite) = ([0.0; 3], 0.0, 0_u64);
        let gap = |pixel: usize| {
            let steps = [0, 1, 2].map(|at| (b.channels[at].values[pixel] - a.channels[at].values[pixel]) * scale);
            if !steps.iter().all(|step| step.is_finite()) {
                return f32::INFINITY;
            }
            for (bias, step) in bias.iter_mut().zip(steps.map(f64::from)) {
                (*bias, squared) = (*bias + step, squared + step * step);
            }
            finite += 1;
            Vec3::from(steps).abs().component_max()
        };
        let gaps = (0..a.channels[0].values.len()).map(gap).collect();
        let count = finite.max(1) as f64;
        Self { gaps, bias: bias.map(|sum| sum / count), squared: squared / (3.0 * count) }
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
        from_colors(size, self.gaps.iter().map(|&gap| heat(share(gap))))
    }
}
