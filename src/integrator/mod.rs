//! Integrators, which find the radiance along camera rays. The two built-in ones use the same trait as yours.

mod conventions;
mod interface;
mod path;
mod record;
mod whitted;

pub use interface::{Context, Integrate};
pub use record::{LightShare, PointHit, Step};

pub(crate) use interface::{AnyIntegrator, Running};
pub(crate) use path::PathTracer;
pub(crate) use record::Recorder;
pub(crate) use whitted::Whitted;
