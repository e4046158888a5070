//! Spawning a tree of nodes whose transforms a file states in double precision.

use hecs::{Entity, EntityBuilder};
use ultraviolet::{DMat4, DVec3};

use super::parts;
use crate::diagnostic::{Error, Result};
use crate::math::{Aabb, Transform, Vec3, relative};
use crate::registry::Loading;
use crate::scene::{Hidden, MaterialRef, Name, Parent};
use crate::shape::Mesh;

/// The most levels of nodes.
pub(super) const MAX_DEPTH: u32 = 1000;
/// The most nodes and pieces together. A few objects that each repeat the last would otherwise make any number.
pub(super) const MAX_ENTITIES: usize = 1_000_000;

/// Triangles of one material. Clones become instances.
#[derive(Clone)]
pub(super) struct Piece {
    pub mesh: Mesh,
    pub material: Option<Entity>,
    /// The mesh's own, taken out of it so that it can be added to the transforms before they are rounded.
    origin: Vec3,
    bounds: Aabb,
}

impl Piece {
    pub fn new(mesh: Mesh, material: Option<Entity>) -> Self {
        Self { origin: mesh.origin(), bounds: mesh.bounds(), mesh: mesh.with_origin(Vec3::zero()), material }
    }

    /// Where its positions count from, if `place` is its node's.
    fn start(&self, place: &DMat4) -> DVec3 {
        place.transform_point3(widened(self.origin))
    }
}

pub(super) struct Node {
    pub name: String,
    /// What [`Hierarchy::add`] returned for it.
    pub parent: Option<usize>,
    pub transform: DMat4,
    pub is_hidden: bool,
    pub pieces: Vec<Piece>,
}

#[derive(Default)]
pub(super) struct Hierarchy {
    /// Each with its transform to the file's space.
    nodes: Vec<(Node, DMat4)>,
    entities: usize,
}

fn widened(vector: Vec3) -> DVec3 {
    <[f32; 3]>::from(vector).map(f64::from).into()
}

fn narrowed(vector: DVec3) -> Vec3 {
    relative(vector.into(), Vec3::zero())
}

fn rounded(matrix: &DMat4) -> Transform {
    let [x, y, z, translation] = matrix.cols.map(|column| narrowed(column.xyz()));
    Transform::from_axes([x, y, z], translation)
}

impl Hierarchy {
    /// Adds a node after its parent, and returns its number.
    pub fn add(&mut self, node: Node) -> Result<usize> {
        self.entities += 1 + node.pieces.len();
        if self.entities > MAX_ENTITIES {
            return Err(Error::new(format!("the model is past the limit of {MAX_ENTITIES} objects")));
        }
        let place = node.parent.map_or(node.transform, |parent| self.nodes[parent].1 * node.transform);
        if !place.as_slice().iter().chain(node.transform.as_slice()).all(|&number| (number as f32).is_finite()) {
            return Err(Error::new("expected finite numbers in an object's transform"));
        }
        self.nodes.push((node, place));
        Ok(self.nodes.len() - 1)
    }

    /// The middle of the model, if it is too small for single precision beside the steps that lead to it.
    fn far_center(&self) -> Option<Vec3> {
        let (mut bounds, mut reach) = (Aabb::EMPTY, 0.0_f32);
        for (node, place) in &self.nodes {
            let rough = rounded(place);
            reach = reach.max(rough.translation.abs().component_max());
            for piece in &node.pieces {
                let translation = narrowed(piece.start(place));
                reach = reach.max(translation.abs().component_max());
                bounds = bounds.union(piece.bounds.transformed(&Transform { translation, ..rough }));
            }
        }
        bounds.is_small_beside(reach).then(|| bounds.center())
    }

    /// Spawns it all under one entity, which multiplies lengths by `scale`.
    ///
    /// In a far model that entity takes the one long step. The nodes then only turn and scale, and each piece takes
    /// the short step that is left.
    pub fn spawn(self, scale: f64, loading: &mut Loading) {
        let center = self.far_center();
        loading.loaded.has_far_parts |= center.is_some();
        let top = Transform::translation(center.unwrap_or_default()).then(Transform::scaling([scale as f32; 3]));
        let (top, mut spawned, mut entity) = (loading.world.spawn((top,)), Vec::new(), EntityBuilder::new());
        for (node, place) in self.nodes {
            let name = (!node.name.is_empty()).then_some(Name(node.name));
            let own = rounded(&node.transform);
            entity.add(center.map_or(own, |_| Transform { translation: Vec3::zero(), ..own }));
            entity.add(Parent(node.parent.map_or(top, |parent| spawned[parent])));
            name.clone().map(|name| entity.add(name));
            node.is_hidden.then(|| entity.add(Hidden));
            let holder = loading.world.spawn(entity.build());
            spawned.push(holder);
            for piece in node.pieces {
                let rest = |center| narrowed(place.truncate().inversed() * (piece.start(&place) - widened(center)));
                let step = Some(center.map_or(piece.origin, rest)).filter(|step| step.mag_sq().is_finite());
                match piece.material {
                    Some(material) => entity.add(MaterialRef(material)),
                    None => entity.add(parts::neutral(&piece.mesh)),
                };
                name.clone().map(|name| entity.add(name));
                entity.add(Transform::translation(step.unwrap_or_default())).add(Parent(holder)).add(piece.mesh);
                loading.world.spawn(entity.build());
            }
        }
    }
}
