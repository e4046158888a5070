//! Marking a file as a bare model, which [`Scene`](crate::Scene) then gives a camera and light.

use crate::diagnostic::{Error, Result};
use crate::math::Vec3;
use crate::registry::Loading;
use crate::shape::Mesh;

/// The axis that a format's models stand along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Up {
    Y,
    /// With the front towards -y, as CAD programs and slicers have it.
    Z,
}

pub(super) fn complete(loading: &mut Loading, up: Up) -> Result<()> {
    if loading.world.query_mut::<&Mesh>().into_iter().all(|mesh| mesh.triangle_count() == 0) {
        return Err(Error::new("the model has no triangles to show"));
    }
    loading.loaded.model_up = Some(if up == Up::Y { Vec3::unit_y() } else { Vec3::unit_z() });
    Ok(())
}
