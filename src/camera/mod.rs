//! Projections and lenses. A camera stands at its entity's origin and looks along -z, with +y up.

mod interface;
mod lens;
mod orthographic;
mod perspective;
mod zoomed;

pub use interface::Camera;
pub use lens::{Aperture, Lens};
pub use orthographic::Orthographic;
pub use perspective::Perspective;

pub(crate) use zoomed::Zoomed;
