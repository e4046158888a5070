//! Sample sequences, and maps from them to directions and weighted choices.

mod distribution;
mod sobol;
mod warp;

pub use distribution::Distribution;
pub use sobol::{Sampler8, derive, hash, unit_float};
pub use warp::{cosine_hemisphere, uniform_cone, uniform_disc};
