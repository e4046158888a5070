//! The tree of nodes, and the meshes on them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ultraviolet::{DMat4, DVec4};

use super::material::Materials;
use super::mesh;
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::formats::models::hierarchy::{Hierarchy, Node, Piece};
use crate::formats::models::parts::NO_SURFACE;
use crate::registry::Loading;

fn matrix(own: &ufbx::Matrix) -> DMat4 {
    DMat4::new(
        DVec4::new(own.m00, own.m10, own.m20, 0.0),
        DVec4::new(own.m01, own.m11, own.m21, 0.0),
        DVec4::new(own.m02, own.m12, own.m22, 0.0),
        DVec4::new(own.m03, own.m13, own.m23, 1.0),
    )
}

pub(super) fn read(scene: &ufbx::Scene, source: &Source, loading: &mut Loading) -> Result<Hierarchy> {
    if !scene.nurbs_surfaces.is_empty() {
        loading.warn(source, Error::new("NURBS surfaces are left out").help("export the model as polygons"));
    }
    if scene.meshes.iter().any(|mesh| mesh.num_point_faces + mesh.num_line_faces > 0) {
        loading.warn(source, Error::new(NO_SURFACE));
    }
    let (mut hierarchy, mut materials, mut known) = (Hierarchy::default(), Materials::default(), HashMap::new());
    let mut pending = vec![(&*scene.root_node, None, false)];
    while let Some((node, parent, is_in_hidden)) = pending.pop() {
        let inherits =
            ufbx::find_prop(&node.element.props, "Visibility Inheritance").is_none_or(|own| own.value_int != 0);
        let is_hidden = !node.visible || is_in_hidden && inherits;
        let name = node.element.name.to_string();
        let in_node = |error: Error| error.context(format_args!("`{}`", shortened(&node.element.name)));
        let group =
            Node { name, parent, transform: matrix(&node.node_to_parent), is_hidden: false, pieces: Vec::new() };
        let number = hierarchy.add(group).map_err(in_node)?;
        pending.extend(node.children.iter().rev().map(|child| (&**child, Some(number), is_hidden)));

        let Some(own) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        let worn: Vec<_> = node.materials.iter().map(|material| material.element.typed_id).collect();
        let pieces: &Vec<Piece> = match known.entry((own.element.typed_id, worn)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let dress = |(slot, mesh)| materials.dress(mesh, node.materials.get(slot), source, loading);
                let meshes = mesh::read(own, &node.materials).map_err(in_node)?;
                new.insert(meshes.into_iter().map(dress).collect::<Result<_>>()?)
            }
        };
        // The mesh has a node of its own, since children don't inherit its geometric transform.
        // A skin's positions are in the scene's space.
        let (parent, transform) = if own.skinned_is_local {
            (Some(number), matrix(&node.geometry_to_node))
        } else {
            (None, DMat4::identity())
        };
        let (name, pieces) = (node.element.name.to_string(), pieces.clone());
        hierarchy.add(Node { name, parent, transform, is_hidden, pieces }).map_err(in_node)?;
    }
    Ok(hierarchy)
}
