//! The materials that graphics courses teach, with their conventions.

mod base;
mod conductor;
mod dielectric;
mod translucent;

pub(crate) use base::CourseRules;
pub use base::{Highlight, Phong};
pub use conductor::Conductor;
pub use dielectric::Dielectric;
pub use translucent::Translucent;
