//! A data-oriented CPU ray tracer.

pub mod simd;

pub mod diagnostic;
pub mod math;

pub mod image;
pub mod params;
pub mod sampling;

mod bvh;

pub mod camera;
pub mod shape;
pub mod texture;

pub mod light;
pub mod material;
pub mod query;
pub mod settings;

pub mod flat;

pub mod scene;

pub mod flatten;

pub mod registry;

pub mod formats;

pub use diagnostic::{Error, Result};
