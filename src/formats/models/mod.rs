//! OBJ, PLY and glTF models.

use crate::registry::Registry;

pub(super) fn register(registry: Registry) -> Registry {
    registry
}
