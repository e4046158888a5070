//! Lights and environments. An area light is a mesh or a shape with an [`Emissive`] component.

mod ambient;
mod daylight;
mod directional;
mod emissive;
mod environment_map;
mod group;
mod interface;
mod panel;
mod point;
mod range;
mod rig;
mod shape_emitters;
mod sheet_emitters;
mod sky;
mod spot;
mod studio;
mod triangle_emitters;

pub use ambient::AmbientLight;
pub use daylight::{Daylight, SolarTime};
pub use directional::DirectionalLight;
pub use emissive::Emissive;
pub use environment_map::{EnvironmentMap, Panorama};
pub use interface::{Environment, Incident8, Light, brightness};
pub use panel::PanelLight;
pub use point::PointLight;
pub use range::LightRange;
pub use sky::Sky;
pub use spot::{SpotEdge, SpotLight};
pub use studio::Studio;

pub(crate) use group::{LightGroup, LightTable, PlacedEnvironment};
pub(crate) use shape_emitters::ShapeEmitters;
pub(crate) use sheet_emitters::SheetEmitters;
pub(crate) use triangle_emitters::TriangleEmitters;
