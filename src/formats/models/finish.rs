//! The last step of loading a model: making sure that it has something to show.

use hecs::{Entity, World};

use crate::diagnostic::{Error, Result};
use crate::material::Cutout;
use crate::math::Vec3;
use crate::registry::{Loading, SceneFile};
use crate::scene::{GlobalTransform, MaterialRef, propagate_transforms};
use crate::shape::Mesh;

/// The axis that a format's models stand along.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Up {
    Y,
    /// With the front towards -y, as CAD programs and slicers have it.
    Z,
}

/// Marks a root file as a bare model, which [`Scene`](crate::Scene) gives a camera and light, or says why its picture
/// would be empty.
pub(super) fn finish(file: SceneFile, loading: &mut Loading, up: Up) -> Result<()> {
    if !file.is_root {
        return Ok(());
    }
    propagate_transforms(loading.world)?;
    loading.loaded.model_up = Some(if up == Up::Y { Vec3::unit_y() } else { Vec3::unit_z() });
    // An animation may bring it into sight.
    let cause = loading.loaded.frames.is_none().then(|| why_nothing_shows(loading.world)).flatten();
    cause.map_or(Ok(()), |cause| Err(Error::new(format!("the model has nothing to show: {cause}"))))
}

fn why_nothing_shows(world: &World) -> Option<String> {
    let mut causes = Vec::new();
    let mut objects = world.query::<(Entity, &Mesh, Option<&GlobalTransform>, Option<&MaterialRef>)>();
    for (entity, mesh, place, material) in &mut objects {
        let cutout = world.get::<&Cutout>(material.map_or(entity, |material| material.0));
        let mut triangles = (0..mesh.triangle_count()).map(|triangle| mesh.positions().corners(triangle));
        let cause = match place {
            Some(place) if place.hidden => "marked as hidden",
            Some(place) if !place.transform.is_invertible() => "scaled to nothing",
            _ if cutout.is_ok_and(|cutout| cutout.alpha == 0.0) => "wholly transparent",
            _ if triangles.all(|[a, b, c]| (b - a).cross(c - a) == Vec3::zero()) => "without any area",
            _ => return None,
        };
        causes.extend((!causes.contains(&cause)).then_some(cause));
    }
    Some(if causes.is_empty() {
        "it has no faces".to_owned()
    } else {
        format!("every face is {}", causes.join(" or "))
    })
}
