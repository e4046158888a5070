//! Meshes that morph targets and skeletons bend.

use std::sync::Arc;

use hecs::{Entity, World};
use rayon::prelude::*;

use super::{GlobalTransform, Parent, Transform, label};
use crate::diagnostic::{Error, Result};
use crate::math::{Vec3, Vec4};
use crate::shape::{Attribute, Mesh};

/// Vertices that one thread takes at a time.
const RUN: usize = 2048;

/// What a morph target adds to each of a mesh's positions at a weight of 1, and to the normals and tangents there.
/// A list may be empty.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// To the positions.
    pub positions: Vec<Vec3>,
    /// To the normals.
    pub normals: Vec<Vec3>,
    /// To the tangents.
    pub tangents: Vec<Vec3>,
}

/// The weights of the morph targets of its entity's [`Deformable`], or of its children's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphWeights(pub Vec<f32>);

/// A bone that a mesh follows.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// What moves.
    pub entity: Entity,
    /// From the mesh's space to that entity's, in the pose in which they were bound.
    pub inverse_bind: Transform,
}

/// For each of a mesh's positions, the numbers and weights of four joints.
pub type Influences = Vec<[(u32, f32); 4]>;

/// Gives its entity a new [`Mesh`] at each frame: `rest`, morphed and then skinned. Add [`Dynamic`](super::Dynamic), so
/// that its tree is refitted on its own.
#[derive(Clone, Debug)]
pub struct Deformable {
    /// The mesh as it is stored.
    pub rest: Mesh,
    /// Its morph targets.
    pub targets: Arc<[MorphTarget]>,
    /// Its skeleton, if it has one.
    pub joints: Arc<[Joint]>,
    /// Which joints each position follows. Several sets add up.
    pub influences: Arc<[Influences]>,
}

impl Deformable {
    /// The mesh under these `weights`, where `place` gives a joint's transform to the mesh's space.
    ///
    /// # Errors
    /// If a list does not fit the mesh, or names a joint that is not there.
    pub fn posed(&self, weights: &[f32], place: impl Fn(Entity) -> Transform) -> Result<Mesh> {
        self.check()?;
        let targets: Vec<_> = self.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0).collect();
        let joints: Vec<_> = self.joints.iter().map(|joint| place(joint.entity) * joint.inverse_bind).collect();
        let (mut mesh, corners) = (self.rest.clone(), self.rest.positions());
        if targets.is_empty() && joints.is_empty() {
            return Ok(mesh);
        }
        let vertices = (0..corners.values.len()).into_par_iter().with_min_len(RUN);
        let bend = |vertex| if joints.is_empty() { Ok(Transform::IDENTITY) } else { self.bend(vertex, &joints) };
        let bends: Vec<_> = vertices.map(bend).collect::<Result<_>>()?;
        let morphed = |stored: Vec3, vertex: usize, list: fn(&MorphTarget) -> &[Vec3]| {
            let offsets = targets.iter().filter_map(|(target, weight)| Some(*list(target).get(vertex)? * **weight));
            offsets.fold(stored, |sum, offset| sum + offset)
        };
        mesh.positions_mut().par_iter_mut().enumerate().with_min_len(RUN).for_each(|(vertex, position)| {
            *position = bends[vertex].point(morphed(*position, vertex, |own| &own.positions));
        });
        change_each(self.rest.normals().zip(mesh.normals_mut()), corners, |normal, vertex| {
            let ([x, y, z], own) = (bends[vertex].linear.cols, morphed(normal, vertex, |own| &own.normals));
            let bent = (y.cross(z) * own.x + z.cross(x) * own.y + x.cross(y) * own.z) * x.dot(y.cross(z)).signum();
            Some(bent.normalized()).filter(|bent| bent.mag_sq().is_finite()).unwrap_or_default()
        });
        change_each(self.rest.tangents().zip(mesh.tangents_mut()), corners, |tangent, vertex| {
            let Vec3 { x, y, z } = bends[vertex].vector(morphed(tangent.xyz(), vertex, |own| &own.tangents));
            Vec4::new(x, y, z, tangent.w)
        });
        Ok(mesh)
    }

    fn check(&self) -> Result<()> {
        let lists = self.targets.iter().flat_map(|own| [&own.positions, &own.normals, &own.tangents]);
        let offsets = lists.map(|list| (list.len(), "offsets in a morph target")).filter(|list| list.0 > 0);
        let mut counts = offsets.chain(self.influences.iter().map(|set| (set.len(), "sets of joints")));
        let positions = self.rest.positions().values.len();
        let misfit = counts.find(|count| count.0 != positions);
        misfit.map_or(Ok(()), |(found, what)| {
            Err(Error::new(format!("it has {positions} positions, but {found} {what}")))
        })
    }

    /// The weighted mean of a vertex's joints' transforms.
    fn bend(&self, vertex: usize, joints: &[Transform]) -> Result<Transform> {
        let (mut sum, mut total) = (Transform::scaling(Vec3::zero()), 0.0);
        for &(number, weight) in self.influences.iter().flat_map(|set| &set[vertex]).filter(|own| own.1 > 0.0) {
            let outside = || Error::new(format!("expected a joint below {}, found {number}", joints.len()));
            let joint = joints.get(number as usize).ok_or_else(outside)?;
            sum.linear += joint.linear * weight;
            sum.translation += joint.translation * weight;
            total += weight;
        }
        Ok(if total > 0.0 { Transform::scaling(Vec3::broadcast(1.0 / total)) * sum } else { Transform::IDENTITY })
    }
}

/// Changes each of an attribute's values, given the number of a position that it lies at.
fn change_each<T: Copy + Send>(
    attribute: Option<(&Attribute<T>, &mut [T])>,
    positions: &Attribute<Vec3>,
    change: impl Fn(T, usize) -> T + Sync,
) {
    let Some((attribute, values)) = attribute.filter(|_| !positions.values.is_empty()) else { return };
    let mut vertices = vec![0; values.len()];
    let corners = attribute.indices.as_flattened().iter().zip(positions.indices.as_flattened());
    corners.for_each(|(&own, &vertex)| vertices[own as usize] = vertex);
    let pairs = values.par_iter_mut().zip(vertices).with_min_len(RUN);
    pairs.for_each(|(value, vertex)| *value = change(*value, vertex as usize));
}

/// The system that poses every [`Deformable`]. Transforms must have been propagated.
///
/// # Errors
/// As [`Deformable::posed`].
pub fn deform(world: &mut World) -> Result<()> {
    let pose = |(entity, own, parent): (Entity, &Deformable, Option<&Parent>)| {
        let place = |entity| world.get::<&GlobalTransform>(entity).map_or(Transform::IDENTITY, |own| own.transform);
        let weights = world.get::<&MorphWeights>(entity).ok().or_else(|| world.get::<&MorphWeights>(parent?.0).ok());
        let back = place(entity).inverse().unwrap_or_default();
        let mesh = own.posed(weights.as_ref().map_or(&[], |own| &own.0), |joint| back * place(joint));
        mesh.map(|mesh| (entity, mesh)).map_err(|error| error.context(label(world, entity)))
    };
    let mut query = world.query::<(Entity, &Deformable, Option<&Parent>)>();
    let posed: Vec<_> = query.iter().collect::<Vec<_>>().into_par_iter().map(pose).collect();
    drop(query);
    posed.into_iter().try_for_each(|posed| posed.map(|(entity, mesh)| _ = world.insert_one(entity, mesh)))
}
