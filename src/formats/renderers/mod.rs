//! The scene files of other renderers, Mitsuba and pbrt, and what their readers share.

mod assembly;
mod camera;
mod look;
mod mitsuba;
mod paints;
mod parameters;
mod pbrt;
mod texts;

use crate::registry::Registry;

pub(super) fn register(registry: Registry) -> Registry {
    registry.format(pbrt::Pbrt).format(mitsuba::Mitsuba)
}
