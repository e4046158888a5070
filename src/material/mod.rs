//! Materials, each of which is a BSDF. One trait serves every integrator.

mod beckmann;
mod bsdf;
mod coat;
mod coated_metal;
mod complex_index;
mod diffuse;
mod diffuse_sheet;
mod dispatch;
mod energy;
mod fuzzy;
mod ggx;
mod glass;
mod lobes;
mod metal;
mod microfacets;
pub mod optics;
mod pbr;
mod phong;
mod plastic;
mod principled;
mod rules;
mod surface_maps;
mod unlit;

pub use bsdf::{Branch8, Evaluation8, Material, Prepared};
pub use coat::Coat;
pub use coated_metal::CoatedMetal;
pub use complex_index::{ComplexIndex, MetalIndex};
pub use diffuse::Diffuse;
pub use diffuse_sheet::DiffuseSheet;
pub use fuzzy::FuzzyMetal;
pub use glass::Glass;
pub use metal::Metal;
pub use microfacets::{FacetDistribution, Microfacets};
pub use pbr::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Pbr, Sheen, Specular};
pub use phong::{Conductor, Dielectric, Highlight, Phong, Translucent};
pub use plastic::Plastic;
pub use principled::Principled;
pub use surface_maps::{BumpMap, Cutout, NormalMap, SingleSided};
pub use unlit::Unlit;

pub use crate::medium::Medium;
pub(crate) use dispatch::{Bound, MaterialGroup, MaterialTable, Scattered8, smooth_share};
pub(crate) use pbr::{AsIfPolished, PlainPbr};
pub(crate) use phong::CourseRules;
pub(crate) use rules::{Physical, Rules};
