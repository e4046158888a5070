//! What the systems work on.

use hecs::Entity;

use crate::flat::{FlatScene, View};
use crate::geometry::ShapeGroup;
use crate::math::{Transform, Vec3};
use crate::medium::Medium;
use crate::scene::{GlobalTransform, Visibility};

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

/// A flat scene in the making.
#[derive(Default)]
pub(crate) struct Draft {
    pub(super) scene: FlatScene,
    pub(super) work: Work,
    pub(super) radius: Option<f32>,
    pub(super) old_shapes: Vec<Box<dyn ShapeGroup>>,
    /// By entity id: the number of the entity's own material, or 0, which is the default material's.
    pub(super) material_numbers: Vec<u32>,
    /// What fills each material and whether that is physical, as far as the last that has a medium.
    pub(super) media: Vec<Option<(Medium, bool)>>,
    pub(super) views: Vec<(Entity, View)>,
}

impl Draft {
    /// The number of a live entity's own material.
    #[inline]
    pub(super) fn material_of(&self, entity: Entity) -> Option<u32> {
        self.material_numbers.get(entity.id() as usize).copied().filter(|&number| number != 0)
    }
}

/// The entities that are not hidden, in the order of their ids: a query's own order shifts as entities come and go.
pub(super) fn visible<'a, T>(
    found: impl Iterator<Item = (Entity, Option<&'a GlobalTransform>, T)>,
) -> Vec<(Entity, &'a GlobalTransform, T)> {
    const UNPLACED: GlobalTransform = GlobalTransform {
        transform: Transform::IDENTITY,
        motion: Vec3::broadcast(0.0),
        dynamic: false,
        hidden: false,
        visibility: Visibility::ALL,
    };
    let mut list = crate::simd::large_vec(found.size_hint().0);
    list.extend(
        found.map(|(entity, place, item)| (entity, place.unwrap_or(&UNPLACED), item)).filter(|found| !found.1.hidden),
    );
    list.sort_by_key(|found| found.0.id());
    list
}
