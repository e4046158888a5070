//! All of a scene's meshes and shapes as one thing to trace, and the surfaces at its hits.

mod meshes;
mod objects;
mod shapes;
mod triangle_surface;
mod whole;

pub(crate) use meshes::{Meshes, Part};
pub(crate) use objects::{NO_EMITTER, Object, Objects, Placement8, RayBits};
pub(crate) use shapes::{ShapeGroup, Shapes};
pub(crate) use triangle_surface::Plane8;
pub(crate) use whole::Geometry;
