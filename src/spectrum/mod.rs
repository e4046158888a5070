//! Spectra as linear sRGB, which is all that the renderer carries.

use std::sync::LazyLock;

use crate::diagnostic::{Error, Result, Source, shortened};
use crate::math::Vec3;

/// For each wavelength in nanometres: the observer's response as sRGB, and the power of D65, with a luminance of 1.
static TABLE: LazyLock<Vec<(f32, Vec3, f32)>> = LazyLock::new(|| {
    let rows = crate::files::rows::<4>(include_str!("cie.txt"));
    let total = |weight: fn(&[f32; 4]) -> f32| rows.iter().map(|row| row[1] * weight(row)).sum::<f32>();
    let (even, daylight) = (total(|_| 1.0), total(|row| row[3]));
    let entry = |(step, &[x, y, z, d65]): (u16, &[f32; 4])| {
        (f32::from(360 + 5 * step), from_xyz([x, y, z]) / even, d65 * even / daylight)
    };
    (0..).zip(&rows).map(entry).collect()
});

/// A colour in CIE XYZ. Those outside sRGB get negative channels.
pub fn from_xyz(xyz: impl Into<Vec3>) -> Vec3 {
    let (rows, xyz) = (
        [[3.240_479, -1.537_15, -0.498_535], [-0.969_256, 1.875_991, 0.041_556], [0.055_648, -0.204_043, 1.057_311]],
        xyz.into(),
    );
    rows.map(|row| Vec3::from(row).dot(xyz)).into()
}

/// The brightness of a colour.
pub fn luminance(color: Vec3) -> f32 {
    color.dot(LUMINANCE)
}

/// What each channel counts for in that.
pub const LUMINANCE: Vec3 = Vec3::new(0.212_671, 0.715_16, 0.072_169);

/// The colour of light with this power at each wavelength in nanometres. A power of 1 throughout has a luminance of 1.
pub fn of_light(power: impl Fn(f32) -> f32) -> Vec3 {
    // Several steps to an entry keep the narrow lines of fluorescent lamps.
    let mean = |middle: f32| [-2.0, -1.0, 0.0, 1.0, 2.0].map(|step| power(middle + step)).iter().sum::<f32>() / 5.0;
    TABLE.iter().map(|&(wavelength, response, _)| response * mean(wavelength)).sum()
}

/// The colour, under daylight, of a surface that returns this share of each wavelength.
pub fn of_surface(share: impl Fn(f32) -> f32) -> Vec3 {
    let (white, seen): (Vec3, Vec3) =
        TABLE.iter().fold(Default::default(), |(white, seen), &(wavelength, response, d65)| {
            (white + response * d65, seen + response * (d65 * share(wavelength)))
        });
    seen / white
}

/// The radiance of a black body by Planck's law, in W / (m² sr nm).
pub fn blackbody(kelvin: f32) -> Vec3 {
    of_light(|nanometres| {
        let (length, kelvin) = (f64::from(nanometres), f64::from(kelvin));
        (1.191_042_972e20 / length.powi(5) / (1.438_776_877e7 / (length * kelvin)).exp_m1()) as f32
    })
}

/// A spectrum that runs straight from one measurement to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Measured(Vec<[f32; 2]>);

impl Measured {
    /// From wavelengths in nanometres, each followed by its value.
    ///
    /// # Errors
    /// If there is no pair, a number is left over, or the wavelengths do not rise.
    pub fn new(numbers: &[f32]) -> Result<Self> {
        let (pairs @ [_, ..], []) = numbers.as_chunks::<2>() else {
            return Err(Error::new("expected pairs of a wavelength and a value"));
        };
        match pairs.windows(2).find(|two| two[0][0] >= two[1][0]) {
            Some(two) => {
                Err(Error::new(format!("expected rising wavelengths, found {} after {}", two[1][0], two[0][0])))
            }
            None => Ok(Self(pairs.to_vec())),
        }
    }

    /// From a text file of such pairs, in which `#` starts a comment.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if a word is no number.
    pub fn read(source: &Source) -> Result<Self> {
        let words = source.text.lines().flat_map(|line| line.split('#').next().unwrap_or_default().split_whitespace());
        let number = |word: &str| {
            let number = word.parse().ok().filter(|number: &f32| number.is_finite());
            number.ok_or_else(|| {
                Error::at(source.span_of(word), format!("expected a finite number, found `{}`", shortened(word)))
            })
        };
        words
            .map(number)
            .collect::<Result<Vec<_>>>()
            .and_then(|all| Self::new(&all))
            .map_err(|error| source.locate(error))
    }

    /// The value at a wavelength; 0 outside the measurements.
    pub fn at(&self, wavelength: f32) -> f32 {
        if (self.0[0][0]..=self.0[self.0.len() - 1][0]).contains(&wavelength) { self.extended(wavelength) } else { 0.0 }
    }

    /// As [`at`](Self::at), with the first and the last value going on for ever.
    pub fn extended(&self, wavelength: f32) -> f32 {
        let after = self.0.partition_point(|pair| pair[0] < wavelength);
        let ([from, low], [to, high]) = (self.0[after.saturating_sub(1)], self.0[after.min(self.0.len() - 1)]);
        if from == to { low } else { low + (high - low) * (wavelength - from) / (to - from) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_spectra_have_their_published_colours() {
        assert!((of_light(|_| 1.0) - Vec3::new(1.2048, 0.9484, 0.9087)).mag() < 1e-3);
        assert!((of_surface(|_| 0.25) - Vec3::broadcast(0.25)).mag() < 1e-6);
        // Illuminant A is a black body at 2856 K, with X = 1.0985 and Z = 0.3558 times Y.
        assert!((blackbody(2856.0) / luminance(blackbody(2856.0)) - from_xyz([1.0985, 1.0, 0.3558])).mag() < 2e-3);
        // A black body at the freezing point of platinum, 2042 K, defined the candela as 60 per cm².
        assert!((luminance(blackbody(2042.0)) * 683.0 * 106.857 / 6e5 - 1.0).abs() < 0.03);
    }

    #[test]
    fn measurements_are_joined_and_checked() {
        let measured = Measured::new(&[400.0, 1.0, 500.0, 3.0]).unwrap();
        assert_eq!([399.0, 400.0, 425.0, 501.0].map(|at| measured.at(at)), [0.0, 1.0, 1.5, 0.0]);
        assert_eq!(measured.extended(700.0), 3.0);
        assert!([&[][..], &[400.0], &[500.0, 1.0, 400.0, 1.0]].iter().all(|bad| Measured::new(bad).is_err()));
    }
}
