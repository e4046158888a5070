//! Whitted's integrator: every light at every hit, and up to two rays on from it. It keeps the courses' conventions.

mod direct;
mod gathering;
mod tree;

pub(crate) use tree::Whitted;
