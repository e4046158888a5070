//! The systems that turn a [`World`] into a [`FlatScene`].
//!
//! Tables are cheap, and are written anew for every frame. Trees are not: each is taken over from the last frame if
//! what it was built from is unchanged, and refitted if only positions have moved. Every choice is made from the world
//! as it is, and hits do not depend on a tree's shape, so an update renders exactly as a fresh build does.

mod cameras;
mod lights;
mod materials;
mod mesh_lights;
mod meshes;
mod objects;
mod shapes;
mod trees;

use hecs::{Entity, World};

use crate::diagnostic::Result;
use crate::flat::{FlatScene, ShapeGroup};
use crate::math::{Transform, Vec3};
use crate::scene::GlobalTransform;

pub(crate) use cameras::flatten_cameras;
pub(crate) use lights::{flatten_environments, flatten_lights};
pub(crate) use materials::flatten_materials;
pub(crate) use shapes::flatten_shapes;

/// The costly things that one update did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Triangle trees built. All merged meshes share one.
    pub meshes_built: usize,
    /// Triangle trees refitted.
    pub meshes_refitted: usize,
    /// Whether the tree over the instances was built.
    pub top_level_built: bool,
    /// Whether it was refitted.
    pub top_level_refitted: bool,
    /// Trees built over a type of shape.
    pub shape_trees_built: usize,
}

/// Flattens the components of one type.
pub(crate) type System = fn(&World, &mut Draft) -> Result<()>;

/// The systems of the registered types, by the phase that they run in.
#[derive(Clone, Default)]
pub(crate) struct Systems {
    pub materials: Vec<System>,
    pub shapes: Vec<System>,
    pub lights: Vec<System>,
    pub cameras: Vec<System>,
}

/// A flat scene in the making.
#[derive(Default)]
pub(crate) struct Draft {
    scene: FlatScene,
    work: Work,
    textured_world: bool,
    radius: Option<f32>,
    old_shapes: Vec<Box<dyn ShapeGroup>>,
    /// By entity id: the number of the entity's own material, or 0, which is the default material's.
    material_numbers: Vec<u32>,
    /// The power of each light so far.
    powers: Vec<f32>,
    /// The numbers of the lights that are endlessly far away.
    distant: Vec<usize>,
    views: Vec<(Entity, crate::flat::View)>,
}

/// Brings `scene` up to date with `world`. After an error it is empty.
pub(crate) fn flatten(world: &World, systems: &Systems, scene: &mut FlatScene) -> Result<Work> {
    let old = std::mem::take(scene).geometry;
    let mut draft =
        Draft { old_shapes: old.shapes.into_iter().map(|(shapes, _)| shapes).collect(), ..Draft::default() };
    let run = |systems: &[System], draft: &mut Draft| systems.iter().try_for_each(|system| system(world, draft));
    run(&systems.materials, &mut draft)?;
    materials::flatten_finishes(world, &mut draft)?;
    let mut glows = world.query::<&crate::light::Emissive>();
    draft.textured_world = !draft.scene.textures.is_empty() || glows.iter().any(|glow| glow.radiance.texture.is_some());
    meshes::flatten_meshes(world, old.meshes, &mut draft)?;
    run(&systems.shapes, &mut draft)?;
    materials::count_used_types(&mut draft.scene);
    run(&systems.lights, &mut draft)?;
    lights::finish(world, &mut draft);
    run(&systems.cameras, &mut draft)?;
    cameras::finish(world, &mut draft);
    *scene = draft.scene;
    Ok(draft.work)
}

/// The entities that are not hidden, in the order of their ids: a query's own order shifts as entities come and go.
fn visible<'a, T>(
    found: impl Iterator<Item = (Entity, Option<&'a GlobalTransform>, T)>,
) -> Vec<(Entity, &'a GlobalTransform, T)> {
    const UNPLACED: GlobalTransform =
        GlobalTransform { transform: Transform::IDENTITY, motion: Vec3::broadcast(0.0), dynamic: false, hidden: false };
    let mut list = crate::simd::large_vec(found.size_hint().0);
    list.extend(
        found.map(|(entity, place, item)| (entity, place.unwrap_or(&UNPLACED), item)).filter(|found| !found.1.hidden),
    );
    list.sort_by_key(|found| found.0.id());
    list
}
