//! From linear radiance to the bytes that a screen shows.

use super::tone_maps;
use crate::math::{Vec3, luminance, map3, pow, splat3};
use crate::params::rule::{fraction, not_negative, positive, require};
use crate::simd::{Compare, Vec3x8, clamp, f32x8, splat, to_index, u32x8};

crate::choice! {
    /// How radiance above white is brought into range.
    #[non_exhaustive]
    pub enum ToneMap {
        /// Cuts each channel off at white
        None = "none",
        /// Keeps colours up to 80% of white, and rolls brighter ones off towards white
        Soft = "soft",
        /// Khronos's PBR Neutral: shows a material's own colour under white light, and rolls highlights off
        Neutral = "neutral",
        /// Sobotka's AgX: low in contrast, and turns very bright colours white as film does
        Agx = "agx",
        /// x / (1 + x) on the brightness
        Reinhard = "reinhard",
        /// Narkowicz's fit of the ACES film curve
        Aces = "aces",
        /// Reinhard's photographic operator, which exposes for the whole picture
        Photographic = "photographic",
    }
}

crate::choice! {
    /// How a level between two bytes is stored.
    pub enum Rounding {
        /// As the nearer one.
        Nearest = "nearest",
        /// As the lower one.
        Down = "down",
    }
}

crate::element! {
    /// How 8-bit files show radiance. EXR and PFM files hold it unchanged.
    #[derive(Copy, PartialEq)]
    pub struct Display {
        /// Each stop doubles the brightness.
        pub exposure: f32 = 0.0,
        /// The radiance that shows as white.
        pub white: f32 = 1.0 => positive,
        /// What happens to radiance above white.
        pub tonemap: ToneMap = ToneMap::None,
        /// Encodes with a power of 1 / gamma in place of the sRGB curve; 1 is linear.
        pub gamma: Option<f32> = None => positive,
        /// How levels become bytes.
        pub rounding: Rounding = Rounding::Nearest,
        /// For `photographic`: the brightness given to the logarithmic mean.
        pub key: f32 = 0.18 => positive,
        /// For `photographic`: the percentage of pixels that burn out.
        pub burn: f32 = 0.0 => |burn: &f32| require((0.0..=100.0).contains(burn), "a percentage from 0 to 100"),
        /// For `photographic`: 0 is grey, 1 keeps the colours.
        pub saturation: f32 = 1.0 => not_negative,
        /// A linear colour that shows, whatever the exposure and the tone map, where the camera sees no object.
        pub backdrop: Option<Vec3> = None => fraction,
    }
}

/// A [`Display`] ready to encode pixels.
#[derive(Clone, Copy, Debug)]
pub struct Encoder {
    display: Display,
    /// From radiance to multiples of white, and to levels of 255. Both are kept so that neither is rounded twice.
    scales: [f32; 2],
    /// 1 / white², for the photographic operator.
    burn_rate: f32,
}

impl Encoder {
    /// `None` if the display has to see the whole picture first.
    pub fn new(display: Display) -> Option<Self> {
        (display.tonemap != ToneMap::Photographic).then(|| Self::scaled(display, 1.0 / f64::from(display.white), 0.0))
    }

    pub(super) fn scaled(display: Display, scale: f64, burn_rate: f32) -> Self {
        let scale = scale * f64::from(display.exposure).exp2();
        Self { display, scales: [scale as f32, (255.0 * scale) as f32], burn_rate }
    }

    #[inline(always)]
    fn tone_map(&self, color: Vec3x8) -> Vec3x8 {
        let one = splat(1.0);
        match self.display.tonemap {
            ToneMap::None => color,
            ToneMap::Soft => tone_maps::roll_off(color, 0.8),
            ToneMap::Neutral => tone_maps::neutral(color),
            ToneMap::Agx => tone_maps::agx(color),
            ToneMap::Reinhard => color * (one / (one + luminance(color))),
            ToneMap::Aces => map3(color * splat(0.6), |x| x * (x * 2.51 + 0.03) / (x * (x * 2.43 + 0.59) + 0.14)),
            ToneMap::Photographic => {
                let level = luminance(color).fast_max(splat(1e-30));
                let shown = level * level.mul_add(splat(self.burn_rate), one) / (one + level);
                map3(
                    color,
                    #[inline(always)]
                    |part| shown * pow(part / level, splat(self.display.saturation)),
                )
            }
        }
    }

    /// Eight pixels as red, green, blue and alpha bytes, lowest first. `color` is already multiplied by `alpha`.
    #[inline(always)]
    pub fn encode(&self, mut color: Vec3x8, alpha: f32x8) -> u32x8 {
        // A shadow catcher's estimate can be above 1.
        let alpha = alpha.fast_min(splat(1.0));
        if alpha.lt(1.0).any() {
            color *= splat(1.0) / alpha.fast_max(splat(1e-6));
        }
        let levels = match (self.display.tonemap, self.display.gamma) {
            (ToneMap::None, Some(1.0)) if self.display.backdrop.is_none() => color * splat(self.scales[1]),
            (_, gamma) => {
                let mut mapped = self.tone_map(map3(color, |part| clamp(part * self.scales[0], 0.0, 1e18)));
                if let Some(backdrop) = self.display.backdrop {
                    mapped = mapped.min_by_component(Vec3x8::one()) * alpha + splat3(backdrop) * (splat(1.0) - alpha);
                }
                map3(
                    mapped,
                    #[inline(always)]
                    |part| {
                        let curved = pow(part, splat(1.0 / gamma.unwrap_or(2.4)));
                        let srgb =
                            part.lt(0.003_130_8).select(part * 12.92, curved.mul_sub(splat(1.055), splat(0.055)));
                        part.lt(1.0).select(if gamma.is_some() { curved } else { srgb }, splat(1.0)) * 255.0
                    },
                )
            }
        };
        let bias = if self.display.rounding == Rounding::Nearest { 0.5 } else { 0.0 };
        let byte = |level: f32x8| to_index(level + bias, 255);
        byte(levels.x)
            | byte(levels.y) << 8_u32
            | byte(levels.z) << 16_u32
            | to_index(alpha * 255.0 + 0.5, 255) << 24_u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::image::Picture;

    fn shown(greys: &[f32], display: Display) -> Vec<u8> {
        let picture = Picture::from_planes([greys.len() as u32, 1], [(); 3].map(|()| greys.to_vec()), display);
        picture.to_bytes().into_iter().step_by(3).collect()
    }

    #[test]
    fn srgb_levels() {
        assert_eq!(shown(&[-1.0, 0.001, 0.18, 0.5, 1.0, 9.0], Display::default()), [0, 3, 118, 188, 255, 255]);
        assert_eq!(shown(&[0.09], Display { exposure: 1.0, ..Display::default() }), [118]);
    }

    #[test]
    fn neutral_and_agx_give_their_published_values() {
        let linear = |tonemap| Display { tonemap, gamma: Some(1.0), ..Display::default() };
        // The toe is 6.25 x², the middle is x - 0.04, and the shoulder is 1 - 0.24² / (x - 0.56).
        assert_eq!(shown(&[0.04, 0.54, 0.8, 1.0, 1e4], linear(ToneMap::Neutral)), [3, 128, 194, 222, 255]);
        // AgX puts middle grey at half of the display's range.
        let agx =
            shown(&[0.0, 0.18, 1.0, 17.0], Display { tonemap: ToneMap::Agx, gamma: Some(2.2), ..Display::default() });
        assert!(agx[0] == 0 && agx[1].abs_diff(128) <= 1 && (195..210).contains(&agx[2]) && agx[3] >= 254, "{agx:?}");
    }

    #[test]
    fn whole_levels_survive_truncation() {
        let display = Display { white: 255.0, gamma: Some(1.0), rounding: Rounding::Down, ..Display::default() };
        let levels: Vec<u8> = (0..=255).collect();
        assert_eq!(shown(&levels.iter().map(|&level| level.into()).collect::<Vec<_>>(), display), levels);
    }

    #[test]
    fn photographic_operator_exposes_for_the_logarithmic_mean() {
        // The mean of 1, 4 and 16 is 4, so they become 1/8, 1/2 and 2, and then 1/9, 1/3 and 2/3.
        let display = Display { tonemap: ToneMap::Photographic, key: 0.5, gamma: Some(1.0), ..Display::default() };
        assert_eq!(shown(&[1.0, 4.0, 16.0], display), [28, 85, 170]);
        // With white at the median, 1/8 becomes (1/8)(1 + 1/2) / (9/8) = 1/6.
        assert_eq!(shown(&[1.0, 4.0, 16.0], Display { burn: 50.0, rounding: Rounding::Down, ..display })[0], 42);
    }
}
