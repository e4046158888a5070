//! The scene as the renderer reads it: immutable tables, packed primitives and linear trees.

mod aim;
mod digest;
mod lights;
mod materials;
mod revisions;
mod scene;
mod sparse;
mod view;

pub use scene::{Census, FlatScene};
pub use view::View;

pub(crate) use lights::{Emission8, Lights, Source, TexturedLight8};
pub(crate) use materials::{Blend8, Cutout8, Materials};
use sparse::Sparse;
pub(crate) use view::Attachment;
