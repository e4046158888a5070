//! Materials, each of which is a BSDF. One trait serves every integrator.

mod bsdf;
mod diffuse;
mod dispatch;
mod energy;
mod fuzzy;
mod ggx;
mod glass;
mod metal;
pub mod optics;
mod pbr;
mod phong;
mod rules;
mod surface_maps;
mod unlit;

pub use bsdf::{Branch8, Evaluation8, Material, Prepared};
pub use diffuse::Diffuse;
pub use fuzzy::FuzzyMetal;
pub use glass::Glass;
pub use metal::Metal;
pub use pbr::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Pbr, Sheen, Specular};
pub use phong::{Conductor, Dielectric, Highlight, Phong, Translucent};
pub use surface_maps::{BumpMap, Cutout, NormalMap, SingleSided};
pub use unlit::Unlit;

pub use crate::medium::Medium;
pub(crate) use dispatch::{Bound, MaterialGroup, MaterialTable, Scattered8, smooth_share};
pub(crate) use pbr::{AsIfPolished, PlainPbr};
pub(crate) use phong::CourseRules;
pub(crate) use rules::{Physical, Rules};
