//! The sun and a clear sky.

mod model;
mod parameters;
mod sun_position;

pub use parameters::Daylight;
pub use sun_position::SolarTime;
