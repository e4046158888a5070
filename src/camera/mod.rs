//! Projections and lenses. A camera stands at its entity's origin and looks along -z, with +y up.

mod interface;
mod lens;
mod orthographic;
mod perspective;
mod spherical;
mod window;

pub use interface::Camera;
pub use lens::{Aperture, Lens};
pub use orthographic::Orthographic;
pub use perspective::Perspective;
pub use spherical::Spherical;
pub use window::{Clipping, Window};
