//! The path integrator: one light sample and one ray on from every hit, joined by multiple importance sampling (MIS).

mod bounce;
mod resampling;
mod state;
mod waves;

pub(crate) use waves::PathTracer;
