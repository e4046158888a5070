//! The systems that turn a [`World`] into a [`FlatScene`].
//!
//! Tables are cheap, and are written anew for every frame. Trees are not: each is taken over from the last frame if
//! what it was built from is unchanged, and refitted if only positions have moved. Every choice is made from the world
//! as it is, and hits do not depend on a tree's shape, so an update renders exactly as a fresh build does.

mod attributes;
mod cameras;
mod catcher;
mod draft;
mod lights;
mod materials;
mod mesh_emitters;
mod meshes;
mod objects;
mod rules;
mod shapes;
mod solids;
mod stand_ins;
mod systems;
mod trees;

pub use draft::Work;

pub(crate) use cameras::{flatten_cameras, parameters_of};
pub(crate) use lights::{flatten_environments, flatten_lights};
pub(crate) use materials::{flatten_materials, flatten_pbr};
pub(crate) use rules::{check_components, check_textures};
pub(crate) use shapes::flatten_shapes;
pub(crate) use systems::{System, Systems, flatten};
