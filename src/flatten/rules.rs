//! Holding components that were built in code to the rules that scene files keep.

use std::any::Any;

use hecs::{Entity, World};

use super::draft::Draft;
use crate::diagnostic::Result;
use crate::params::Element;
use crate::scene::{Vetted, label};
use crate::texture::Texture;

pub(crate) fn check_components<E: Element>(world: &World, _: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, &E)>().without::<&Vetted>();
    let faults = query.iter().filter_map(|(entity, own)| Some((entity, own.check_rules().err()?)));
    faults
        .min_by_key(|(entity, _)| entity.id())
        .map_or(Ok(()), |(entity, error)| Err(error.context(label(world, entity))))
}

pub(crate) fn check_textures<T: Texture + Element>(world: &World, draft: &mut Draft) -> Result<()> {
    // A texture does not say whose it is.
    if world.query::<&Vetted>().iter().next().is_some() {
        return Ok(());
    }
    let own = draft.scene.textures.given().filter_map(|texture| (texture as &dyn Any).downcast_ref::<T>());
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default();
    own.into_iter()
        .try_for_each(T::check_rules)
        .map_err(|error| error.context(format_args!("a texture of the type {name}")))
}
