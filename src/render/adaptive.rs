//! When a block of pixels has had enough samples.
//!
//! The verdict rests on the block's own sums at fixed sample counts, so threads, crops, shards and pauses cannot sway it.

use super::tile::Tile;
use crate::settings::RenderSettings;
use crate::simd::{Vec3x8, splat};

/// Fewer samples than this say too little about rare bright paths.
const FIRST_CHECK: u32 = 16;
/// Below this share of white, the sRGB curve gets no steeper.
const DARK: f32 = 0.003;

/// The first sample count after `samples` at which a block is judged: every 16, and later eight times per doubling.
pub(super) fn next_check(samples: u32) -> u32 {
    let step = FIRST_CHECK.max((samples + 1).next_power_of_two() / 16);
    (samples + 1).next_multiple_of(step)
}

/// Whether the root mean square of a block's standard errors, as a screen would show them, is within the threshold.
pub(super) fn is_quiet(tile: &Tile, block: usize, settings: &RenderSettings) -> bool {
    let (count, white) = (tile.samples[block] as f32, settings.display.white);
    let shown_variance = |packet: usize| {
        let mean = Vec3x8::new(tile.mean(0, packet), tile.mean(1, packet), tile.mean(2, packet));
        let spread = (tile.mean(tile.sums.len() - 1, packet) - mean.mag_sq()).abs();
        let level = ((mean.x + mean.y + mean.z) / (3.0 * white)).max(splat(DARK));
        // A screen shows about the square root of a level, whose slope is 1 / 2√level. Above white, ratios count.
        let variance = spread / (3.0 * white * white * (count - 1.0)) / (level.max(level * level) * 4.0);
        // The order of a sum across lanes would depend on the instruction set.
        variance.to_array().into_iter().sum::<f32>()
    };
    let [columns, rows] = [0, 1].map(|axis| (settings.size[axis] - 8 * tile.place(block)[axis]).min(8));
    let variance = (8 * block..8 * block + 8).map(shown_variance).sum::<f32>() / (columns * rows) as f32;
    settings.noise_threshold.is_some_and(|threshold| variance <= threshold * threshold)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Rect;
    use crate::render::tile::PACKETS;

    #[test]
    fn checks_thin_out() {
        assert_eq!([0, 15, 16, 255, 256, 1000, 1024].map(next_check), [16, 16, 32, 256, 288, 1024, 1152]);
    }

    #[test]
    fn noise_is_the_standard_error_of_the_square_root() {
        // Eight samples of 0 and eight of 1/2 have a mean of 1/4, where the slope is 1, and an error of 1/4 / √15.
        let mut tile = Tile::new([0, 0], Rect { x: 0, y: 0, width: 8, height: 8 });
        (tile.samples[0], tile.sums) = (16, [4.0, 4.0, 4.0, 6.0].map(|sum| [splat(sum); PACKETS]).into());
        let within = |threshold| RenderSettings { noise_threshold: Some(threshold), ..RenderSettings::default() };
        assert!(is_quiet(&tile, 0, &within(0.0646)) && !is_quiet(&tile, 0, &within(0.0645)));
    }
}
