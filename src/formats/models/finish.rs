//! The last step of loading a model: making sure that it has something to show, and staging it.

use hecs::{Entity, World};

use super::stage::{self, Up};
use crate::diagnostic::{Error, Result};
use crate::material::Cutout;
use crate::math::Vec3;
use crate::registry::{Loading, SceneFile};
use crate::scene::{GlobalTransform, MaterialRef, propagate_transforms};
use crate::shape::Mesh;

/// Gives a root file what it lacks to make a picture, or says why that would be empty.
pub(super) fn finish(file: SceneFile, loading: &mut Loading, up: Up) -> Result<()> {
    if !file.is_root {
        return Ok(());
    }
    propagate_transforms(loading.world)?;
    match why_nothing_shows(loading.world) {
        Some(cause) => Err(Error::new(format!("the model has nothing to show: {cause}"))),
        None => stage::complete(loading, up),
    }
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
