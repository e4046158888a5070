//! [`Scene`]: a world with all that is needed to render it, and what a bare model is given.

mod opening;
mod scene;
pub(crate) mod stage;

pub use scene::{Identity, Scene};
