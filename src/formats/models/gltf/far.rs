//! Nodes that are far from the origin for their size, as in a city model on the globe. Their transforms are composed in
//! double precision, and narrowed around a new origin.

use std::collections::HashSet;

use gltf::json::{Index, Node, mesh::Semantic, validation::Checked};
use serde_json::Value;
use ultraviolet::{DMat3, DMat4, DRotor3, DVec3, DVec4};

use super::document::Document;
use crate::math::{Aabb, Transform, Vec3, relative};

/// A node, and where its parent is in the same list. Parents come first.
pub(super) struct Link {
    pub index: Index<Node>,
    pub parent: Option<usize>,
    pub own: Transform,
}

fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
    list.as_array()?.iter().map(Value::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// The schema has narrowed the node's numbers, so its text is read again.
fn precise_transform(document: &Document, index: Index<Node>) -> (DMat3, DVec3) {
    let node: Value = serde_json::from_str(&document.source.text[document.nodes.span(index)]).unwrap_or_default();
    if let Some(matrix) = numbers::<16>(&node["matrix"]).map(DMat4::from) {
        return (matrix.truncate(), matrix.cols[3].xyz());
    }
    let rotation = DVec4::from(numbers(&node["rotation"]).unwrap_or([0.0, 0.0, 0.0, 1.0])).normalized();
    let scale = DMat3::from_nonuniform_scale(numbers(&node["scale"]).unwrap_or([1.0; 3]).into());
    let translation = numbers(&node["translation"]).unwrap_or([0.0; 3]);
    (DRotor3::from_quaternion_array(rotation.into()).into_matrix() * scale, translation.into())
}

/// A box around a node's mesh and its own origin, from the limits that glTF requires positions to state. Without
/// them it is taken to reach a metre each way.
fn extent(document: &Document, index: Index<Node>) -> Option<Aabb> {
    let mesh = document.meshes.get(document.nodes.get(index).ok()?.mesh?).ok()?;
    let positions = mesh.primitives.iter().filter_map(|own| own.attributes.get(&Checked::Valid(Semantic::Positions)));
    let accessors = positions.filter_map(|&index| document.accessors.get(index).ok());
    let limits = accessors.flat_map(|own| [&own.min, &own.max]).flatten().filter_map(numbers::<3>);
    let stated = Aabb::of_points(limits.map(|limit| relative(limit, Vec3::zero())));
    Some(if stated.is_empty() {
        Aabb::around(Vec3::zero(), Vec3::one())
    } else {
        stated.union(Aabb::of_points([Vec3::zero()]))
    })
}

/// If the meshes or their ancestors are far away, changes the nodes' translations so that they count from a new origin, and returns that.
pub(super) fn move_origin(document: &Document, links: &mut [Link]) -> Option<Vec3> {
    // For each node: where it is, and the farthest that it or an ancestor is from the origin.
    let mut rough = Vec::<(Transform, f32)>::with_capacity(links.len());
    for link in &*links {
        let (above, reach) = link.parent.map_or((Transform::IDENTITY, 0.0), |parent| rough[parent]);
        let place = above * link.own;
        rough.push((place, reach.max(place.translation.abs().component_max())));
    }
    let has_mesh = |link: &Link| document.nodes.get(link.index).is_ok_and(|node| node.mesh.is_some());
    let placed = || links.iter().zip(&rough).filter(|(link, _)| has_mesh(link));
    let reach = placed().fold(0.0, |most, (_, (_, reach))| reach.max(most));
    Aabb::of_points(placed().map(|(_, (place, _))| place.translation)).is_small_beside(reach).then_some(())?;
    let extents = placed().filter_map(|(link, (place, _))| Some(extent(document, link.index)?.transformed(place)));
    let origin = Some(extents.fold(Aabb::EMPTY, Aabb::union)).filter(|bounds| bounds.is_small_beside(reach))?.center();
    let far = DVec3::from(<[f32; 3]>::from(origin).map(f64::from));
    let skins = document.skins.indices().filter_map(|index| document.skins.get(index).ok());
    let joints: HashSet<_> = skins.flat_map(|skin| &skin.joints).collect();
    // For each node: its transform to the file's space, and where it is from the new origin.
    let mut precise = Vec::<(DMat3, DVec3, DVec3)>::with_capacity(links.len());
    for link in links {
        let (linear, translation) = precise_transform(document, link.index);
        let (above, start, moved_start) =
            link.parent.map_or((DMat3::identity(), DVec3::zero(), DVec3::zero()), |at| precise[at]);
        let position = start + above * translation;
        // A group that is not itself near the model stays with its parent, so that no long step is left.
        let has_light = |node: &Node| node.extensions.as_ref().is_some_and(|more| more.khr_lights_punctual.is_some());
        let is_empty = |node: &Node| node.mesh.is_none() && node.camera.is_none() && !has_light(node);
        let is_group = document.nodes.get(link.index).is_ok_and(is_empty) && !joints.contains(&link.index);
        let is_near = (position - far).mag() < f64::from(reach) / 8.0;
        let moved = if is_group && !is_near { moved_start } else { position - far };
        let step = relative((above.inversed() * (moved - moved_start)).into(), Vec3::zero());
        link.own.translation = if step.mag_sq().is_finite() { step } else { Vec3::zero() };
        precise.push((above * linear, position, moved));
    }
    Some(origin)
}
