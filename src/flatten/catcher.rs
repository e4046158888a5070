//! The shadow catcher's plane.

use hecs::{Entity, World};

use super::draft::{Draft, visible};
use crate::diagnostic::{Error, Result};
use crate::scene::{GlobalTransform, ShadowCatcher, label};

pub(super) fn flatten_catcher(world: &World, draft: &mut Draft) -> Result<()> {
    for (entity, place, catcher) in visible(world.query::<(Entity, Option<&GlobalTransform>, &ShadowCatcher)>().iter())
    {
        let Some(back) = place.transform.inverse() else { continue };
        let plane = [place.transform.point(catcher.point), (back.linear.transposed() * catcher.normal).normalized()];
        if draft.scene.catcher.replace(plane).is_some() {
            return Err(Error::new(format!(
                "{} is a second shadow catcher, and a scene has room for one",
                label(world, entity)
            )));
        }
    }
    Ok(())
}
