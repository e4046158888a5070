//! Making sure that finishes and textures have something to act on.

use std::collections::HashMap;
use std::sync::LazyLock;

use hecs::{Entity, Or, World};

use crate::diagnostic::{Error, Result, Span};
use crate::material::Diffuse;
use crate::params::Value;
use crate::registry::{Kind, Loading, Registry};
use crate::scene::{Hidden, MaterialRef, MeshRef};
use crate::shape::Mesh;

/// The components that change the material beside them.
const FINISHES: [&str; 4] = ["normal_map", "bump_map", "cutout", "back_face"];

/// Gives the default material to an entity whose finishes need one, and refuses those that would do nothing.
/// `is_shared` marks a table of `[materials]`.
pub(super) fn complete(entity: Entity, table: &Value, is_shared: bool, loading: &mut Loading) -> Result<()> {
    let entries = table.table()?;
    let finish = entries.iter().find(|own| FINISHES.contains(&&*own.key));
    let Some(first) = finish.or(entries.iter().find(|own| own.key == "emissive")) else { return Ok(()) };
    let has =
        |kind| entries.iter().any(|own| loading.registry.component_type(&own.key).is_some_and(|own| own.kind == kind));
    if has(Kind::Material) {
        return Ok(());
    }
    // The system of an outside component may yet give the entity a surface.
    let may_be_surface = |key: &str| key == "mesh" || is_outside(key, loading);
    let has_surface = is_shared || has(Kind::Shape) || entries.iter().any(|own| may_be_surface(&own.key));
    if !has_surface || finish.is_some() && table.get("material").is_some() {
        let error =
            Error::at(first.span.clone(), format!("`{}` has no material of its own entity to change", first.key));
        return Err(error.help("put it beside a material's type, such as `diffuse = {}`, here or in `[materials]`"));
    }
    if finish.is_some() {
        _ = loading.world.insert_one(entity, Diffuse::default());
    }
    Ok(())
}

fn is_outside(key: &str, loading: &Loading) -> bool {
    static BUILT_IN: LazyLock<Registry> = LazyLock::new(Registry::with_builtin_types);
    loading.registry.component_type(key).is_some() && BUILT_IN.component_type(key).is_none()
}

/// Refuses a mesh without texture coordinates under a texture that needs them. `mapped` tells where entities name one.
pub(super) fn check_uvs(world: &World, mapped: &HashMap<Entity, Span>) -> Result<()> {
    if mapped.is_empty() {
        return Ok(());
    }
    let meshes = world.view::<&Mesh>();
    let mut users = world
        .query::<(Entity, Option<&MeshRef>, Option<&MaterialRef>)>()
        .with::<Or<&Mesh, &MeshRef>>()
        .without::<&Hidden>();
    let unmapped = users.iter().filter_map(|(entity, mesh, material)| {
        let span = mapped.get(&entity).or_else(|| mapped.get(&material?.0))?;
        meshes.get(mesh.map_or(entity, |mesh| mesh.0))?.uvs().is_none().then_some(span)
    });
    unmapped.min_by_key(|span| span.start).map_or(Ok(()), |span| {
        let error = Error::at(span.clone(), "this texture is used on a mesh that has no texture coordinates");
        Err(error.help("give the mesh `uvs`, or use a solid texture such as `checker` or `noise`"))
    })
}
