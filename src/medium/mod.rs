//! What fills a transparent object, and which of those a ray is in.

mod interior;
mod solids;

pub use interior::Interior8;
pub use solids::Medium;
pub(crate) use solids::{Solid, Solids};
