//! Moving the world's origin to a scene that is far from its own, as map coordinates are. Single precision has steps
//! of half a metre there.

use std::collections::HashMap;

use hecs::{Entity, Or};

use super::{Loaded, Loading};
use crate::diagnostic::Result;
use crate::math::{Aabb, Transform, Vec3};
use crate::scene::{GlobalTransform, MeshRef, MovedOrigin, Parent, propagate_transforms};
use crate::shape::Mesh;

impl Loaded {
    /// A point in the file's own coordinates, in the world's.
    pub fn to_world(&self, point: [f64; 3]) -> Vec3 {
        crate::math::relative(point, self.origin)
    }

    /// A point of the world, in the file's own coordinates.
    pub fn to_file(&self, point: Vec3) -> [f64; 3] {
        [0, 1, 2].map(|axis| f64::from(point[axis]) + f64::from(self.origin[axis]))
    }
}

impl Loading<'_> {
    /// Moves everything so that the middle of `bounds` becomes the origin, if they are far from it. Returns whether so.
    pub(crate) fn center_on(&mut self, bounds: Aabb) -> Result<bool> {
        let Some(origin) = bounds.far_center() else { return Ok(false) };
        let roots: Vec<_> = self.world.query_mut::<Entity>().without::<&Parent>().into_iter().collect();
        let shift = self.world.spawn((Transform::translation(-origin), MovedOrigin(origin)));
        roots.into_iter().for_each(|root| _ = self.world.insert_one(root, Parent(shift)));
        (self.loaded.origin, self.loaded.has_far_parts) = (origin, true);
        propagate_transforms(self.world).map(|()| true)
    }

    /// Does that for a scene that has left its far parts where they are.
    pub(super) fn center_on_meshes(&mut self) -> Result<()> {
        propagate_transforms(self.world)?;
        let (mut known, mut all, meshes) = (HashMap::new(), Aabb::EMPTY, self.world.view::<&Mesh>());
        for (entity, place, source) in self.world.query::<(Entity, &GlobalTransform, Or<&Mesh, &MeshRef>)>().iter() {
            let owner = if let Or::Right(shared) = source { shared.0 } else { entity };
            let Some(mesh) = meshes.get(owner).filter(|_| !place.hidden) else { continue };
            let bounds = known.entry(mesh.identity()).or_insert_with(|| mesh.bounds());
            all = all.union(bounds.transformed(&mesh.placed(&place.transform)));
        }
        drop(meshes);
        self.center_on(all).map(drop)
    }
}
