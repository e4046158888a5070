//! Where the sun stands, by the low-precision formulas of the Astronomical Almanac. They are good to 0.01 degrees.

use crate::math::Vec3;

/// A moment at a place on the Earth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolarTime {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// The year, the month and the day.
    pub date: [i32; 3],
    /// Hours since midnight of that day at Greenwich.
    pub hours: f64,
}

impl SolarTime {
    /// The way to the sun, with +x east, +y up and -z north.
    pub fn sun(&self) -> Vec3 {
        let [year, month, day] = self.date.map(i64::from);
        // Years that start in March have their leap day last.
        let (year, month) = (year + (month - 3).div_euclid(12), (month - 3).rem_euclid(12));
        let whole = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
        let days = (whole - 730_426) as f64 + (self.hours - 12.0) / 24.0;

        let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
        let along = (280.46 + 0.985_647_4 * days + 1.915 * anomaly.sin() + 0.02 * (2.0 * anomaly).sin()).to_radians();
        let tilt = (23.439 - 4e-7 * days).to_radians();
        let [equinox, solstice, pole] = [along.cos(), along.sin() * tilt.cos(), along.sin() * tilt.sin()];
        let (sin, cos) = (280.460_618_37 + 360.985_647_366_29 * days + self.longitude).to_radians().sin_cos();
        let (outwards, east) = (equinox * cos + solstice * sin, solstice * cos - equinox * sin);
        let (sin, cos) = self.latitude.to_radians().sin_cos();
        [east, outwards * cos + pole * sin, outwards * sin - pole * cos].map(|own| own as f32).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_midsummer_noon_the_sun_is_in_the_south_by_the_latitude_less_the_tilt() {
        // The sun crosses Greenwich's meridian two minutes after twelve on that day.
        let sun = SolarTime { latitude: 51.48, longitude: 0.0, date: [2021, 6, 21], hours: 12.03 }.sun();
        let (sin, cos) = (51.48_f32 - 23.44).to_radians().sin_cos();
        assert!((sun - Vec3::new(0.0, cos, sin)).mag() < 1e-3, "{sun:?}");
        assert!(SolarTime { latitude: 0.0, longitude: 0.0, date: [2024, 3, 20], hours: 6.1 }.sun().x > 0.999);
    }
}
