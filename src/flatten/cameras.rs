//! Cameras into views.

use std::sync::Arc;

use hecs::{Entity, World};

use super::draft::{Draft, visible};
use crate::camera::{Camera, Clipping, Lens, Window};
use crate::diagnostic::Result;
use crate::flat::{Attachment, View};
use crate::params::Element;
use crate::scene::{GlobalTransform, Name, Subject, label};
use crate::settings::RenderSettings;

pub(crate) fn flatten_cameras<C: Camera + Element>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, Option<&GlobalTransform>, (&C, Option<&Lens>, Option<&RenderSettings>))>();
    for (entity, place, (camera, lens, settings)) in visible(query.iter()) {
        let (lens, mut settings) = (lens.copied().unwrap_or_default(), settings.cloned().unwrap_or_default());
        settings.transparent |= settings.display.backdrop.is_some();
        camera.check_rules().and(lens.check_rules()).map_err(|error| error.context(label(world, entity)))?;
        let (camera, &GlobalTransform { transform, motion, .. }) = (Arc::new(camera.clone()), place);
        let camera = world.get::<&Window>(entity).map_or(camera.clone() as _, |window| window.onto(camera));
        let clipping = world.get::<&Clipping>(entity).ok().map(|own| *own);
        let target = world.get::<&Subject>(entity).ok().map(|subject| transform.point(subject.0));
        draft.views.push((
            entity,
            View {
                name: String::new(),
                camera,
                transform,
                motion,
                target,
                lens,
                clipping,
                settings,
                attachments: Vec::new(),
            },
        ));
    }
    Ok(())
}

/// Reads an integrator's or an AOV's parameters from a camera's entity.
pub(crate) type Attacher = fn(&World, Entity) -> Result<Attachment>;

/// A camera's own `E`, or else the default.
pub(crate) fn parameters_of<E: Element>(world: &World, camera: Entity) -> Result<Arc<E>> {
    let own = world.get::<&E>(camera).map_or_else(|_| E::default(), |own| (*own).clone());
    own.check_rules().map(|()| Arc::new(own)).map_err(|error| error.context(label(world, camera)))
}

pub(super) fn finish(world: &World, attachers: &[(&'static str, Attacher)], draft: &mut Draft) -> Result<()> {
    draft.views.sort_by_key(|(entity, _)| entity.id());
    for (number, (entity, mut view)) in (1_u32..).zip(draft.views.drain(..)) {
        let name = world.get::<&Name>(entity).map_or_else(|_| number.to_string(), |name| name.0.clone());
        if view.lens.aperture > 0.0 && view.lens.focus == 0.0 {
            view.lens.focus = view.autofocus(&draft.scene);
        }
        let attachments = attachers.iter().map(|&(name, attach)| Ok((name, attach(world, entity)?)));
        draft.scene.views.push(View { name, attachments: attachments.collect::<Result<_>>()?, ..view });
    }
    Ok(())
}
