//! Mitsuba 3's XML scenes, and those of Mitsuba 0.5 and 0.6. See `docs/mitsuba.md`.

mod bsdfs;
mod document;
mod emitters;
mod format;
mod meshes;
mod properties;
mod reader;
mod sensors;
mod serialized;
mod shapes;
mod textures;
mod transforms;
mod xml;

pub(super) use format::Mitsuba;
