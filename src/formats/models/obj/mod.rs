//! Wavefront OBJ, with its MTL material libraries.

mod chunk;
mod geometry;

pub(super) use geometry::Geometry;
