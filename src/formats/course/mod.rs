//! The XML and JSON scenes of the METU graphics courses.

use crate::registry::Registry;

pub(super) fn register(registry: Registry) -> Registry {
    registry
}
