//! The order in which the systems run.

use hecs::World;

use super::draft::{Draft, Work};
use super::{attributes, cameras, catcher, lights, materials, meshes, solids, stand_ins};
use crate::diagnostic::Result;
use crate::flat::FlatScene;
use crate::light::Emissive;

/// Flattens the components of one type.
pub(crate) type System = fn(&World, &mut Draft) -> Result<()>;

/// The systems of the registered types, by the phase that they run in.
#[derive(Clone, Default)]
pub(crate) struct Systems {
    pub checks: Vec<System>,
    pub materials: Vec<System>,
    pub shapes: Vec<System>,
    pub lights: Vec<System>,
    pub texture_checks: Vec<System>,
    pub cameras: Vec<System>,
    pub attachers: Vec<(&'static str, cameras::Attacher)>,
}

/// Brings `scene` up to date with `world`. After an error it is empty.
pub(crate) fn flatten(world: &World, systems: &Systems, scene: &mut FlatScene) -> Result<Work> {
    let old = std::mem::take(scene).geometry;
    let mut draft =
        Draft { old_shapes: old.shapes.into_iter().map(|(shapes, _)| shapes).collect(), ..Draft::default() };
    let run = |systems: &[System], draft: &mut Draft| systems.iter().try_for_each(|system| system(world, draft));
    run(&systems.checks, &mut draft)?;
    run(&systems.materials, &mut draft)?;
    materials::flatten_surface_maps(world, &mut draft)?;
    stand_ins::flatten_stand_ins(world, &mut draft)?;
    let mut emitters = world.query::<&Emissive>();
    draft.scene.is_mapped |=
        !draft.scene.textures.is_empty() || emitters.iter().any(|own| own.radiance.texture.is_some());
    meshes::flatten_meshes(world, old.meshes, &mut draft)?;
    run(&systems.shapes, &mut draft)?;
    materials::count_used_types(&mut draft.scene);
    solids::flatten_solids(&mut draft);
    run(&systems.lights, &mut draft)?;
    run(&systems.texture_checks, &mut draft)?;
    lights::finish(world, &mut draft);
    attributes::link_textures(world, &mut draft)?;
    catcher::flatten_catcher(world, &mut draft)?;
    run(&systems.cameras, &mut draft)?;
    cameras::finish(world, &systems.attachers, &mut draft)?;
    *scene = draft.scene;
    Ok(draft.work)
}
