//! The `model` key: other files as parts of a scene. A file is read once, however often it is used.

use std::collections::HashMap;
use std::path::PathBuf;

use hecs::{Entity, World};

use super::assets::Assets;
use crate::diagnostic::Result;
use crate::light::{
    AmbientLight, Daylight, DirectionalLight, Emissive, EnvironmentMap, PanelLight, PointLight, Sky, SpotLight,
};
use crate::params::rule::not_negative;
use crate::params::{Param, Value};
use crate::registry::{Kind, Loading};
use crate::scene::{Hidden, MaterialRef, Parent};
use crate::settings::RenderSettings;

/// Marks the entities that were there before a model was loaded.
struct Known;

/// Loads the model of each entity that has one.
pub(super) fn load_all(entities: &[(Entity, &Value)], assets: &mut Assets) -> Result<()> {
    let files = files_of(entities, assets)?;
    let loading = &mut *assets.loading;
    if files.is_empty() {
        return Ok(());
    }
    let mut marked = Vec::new();
    for (path, name, hosts) in files {
        let (blame, mut hosts) = (|error: crate::Error| error.or_at(name.span.clone()), hosts.into_iter());
        while hosts.len() > 0 {
            let known = newcomers(loading.world);
            known.iter().for_each(|&entity| _ = loading.world.insert_one(entity, Known));
            marked.extend(known);
            loading.load(&path).map_err(blame)?;
            let parts = newcomers(loading.world);
            let white = std::mem::replace(&mut loading.white, 1.0);
            parts.iter().filter(|_| white != 1.0).for_each(|&part| dim(loading.world, part, 1.0 / white));
            // What cannot be copied is read again.
            let copies = loading.duplicate(&parts, hosts.len() - 1).map_err(blame)?.unwrap_or_default();
            for (parts, (host, scale)) in std::iter::once(parts).chain(copies).zip(&mut hosts) {
                parts.iter().filter(|_| scale != 1.0).for_each(|&part| dim(loading.world, part, scale));
                adopt(host, &parts, loading);
            }
        }
    }
    marked.into_iter().for_each(|entity| _ = loading.world.remove_one::<Known>(entity));
    Ok(())
}

/// An entity that uses a model, and the factor on that model's light.
type Host = (Entity, f32);

/// In order of first use: each file, where it is first named, and the entities that use it.
fn files_of<'a>(entities: &[(Entity, &'a Value)], assets: &Assets) -> Result<Vec<(PathBuf, &'a Value, Vec<Host>)>> {
    let (mut files, mut numbers) = (Vec::new(), HashMap::new());
    for (host, table, name) in entities.iter().filter_map(|&(entity, table)| Some((entity, table, table.get("model")?)))
    {
        let read = |value| {
            f32::read(value, &mut ())
                .and_then(|own| not_negative(&own).map(|()| own).map_err(|wanted| value.expected(wanted)))
        };
        let scale = table.get("light_scale").map_or(Ok(1.0), read)?;
        let number = *numbers.entry(name.text()?).or_insert(files.len());
        if number == files.len() {
            files.push((assets.path(name)?, name, Vec::new()));
        }
        files[number].2.push((host, scale));
    }
    Ok(files)
}

/// The entities that are not yet [`Known`], in order.
fn newcomers(world: &mut World) -> Vec<Entity> {
    let mut new: Vec<_> = world.query_mut::<Entity>().without::<&Known>().into_iter().collect();
    new.sort_by_key(|entity| entity.id());
    new
}

/// Multiplies all the light that an entity gives.
fn dim(world: &World, entity: Entity, factor: f32) {
    let Ok(entity) = world.entity(entity) else { return };
    entity.get::<&mut PointLight>().into_iter().for_each(|mut own| own.intensity *= factor);
    entity.get::<&mut SpotLight>().into_iter().for_each(|mut own| own.intensity *= factor);
    entity.get::<&mut DirectionalLight>().into_iter().for_each(|mut own| own.irradiance *= factor);
    entity.get::<&mut PanelLight>().into_iter().for_each(|mut own| own.radiance *= factor);
    entity.get::<&mut AmbientLight>().into_iter().for_each(|mut own| own.radiance *= factor);
    entity.get::<&mut EnvironmentMap>().into_iter().for_each(|mut own| own.scale *= factor);
    entity.get::<&mut Daylight>().into_iter().for_each(|mut own| own.strength *= factor);
    entity
        .get::<&mut Sky>()
        .into_iter()
        .for_each(|mut own| *own = Sky { top: own.top * factor, bottom: own.bottom * factor });
    entity.get::<&mut Emissive>().into_iter().for_each(|mut own| own.radiance.color *= factor);
}

/// Hangs a model's entities under `host`, whose material, if it has one, replaces theirs.
fn adopt(host: Entity, parts: &[Entity], loading: &mut Loading) {
    let (world, types) = (&mut *loading.world, loading.registry.types());
    let is_material = types.iter().any(|known| known.kind == Kind::Material && known.is_on(world, host));
    let material = world.get::<&MaterialRef>(host).ok().map(|own| *own).or(is_material.then_some(MaterialRef(host)));
    for &part in parts {
        if !world.satisfies::<&Parent>(part) {
            _ = world.insert_one(part, Parent(host));
        }
        if world.satisfies::<&RenderSettings>(part) {
            _ = world.insert_one(part, Hidden);
        }
        material.map(|material| world.insert_one(part, material));
    }
}
