//! glTF's material: a metallic-roughness base, and the layers that its extensions add.

mod base;
mod clearcoat;
mod finish;
mod iridescence;
mod layered;
mod parameters;
mod plain;
mod sheen;
mod whitted;

pub use parameters::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Pbr, Sheen, Specular};

pub(crate) use plain::PlainPbr;
pub(crate) use whitted::AsIfPolished;
