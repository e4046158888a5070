//! The line-based `eye / viewdir / mtlcolor` scenes.

use crate::registry::Registry;

pub(super) fn register(registry: Registry) -> Registry {
    registry
}
