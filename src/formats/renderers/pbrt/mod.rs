//! The scenes of pbrt-v4. See `docs/pbrt.md`.
//!
//! The files are cut into directives, those are followed to find the state that each is under, and only then is anything
//! built, since a material or a texture may be used before it is defined.

mod arguments;
mod builder;
mod camera;
mod format;
mod lights;
mod materials;
mod meshes;
mod outline;
mod script;
mod shapes;
mod spectra;
mod syntax;
mod textures;

pub(super) use format::Pbrt;
