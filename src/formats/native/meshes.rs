//! The `mesh` table.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::assets::Assets;
use crate::diagnostic::{Error, Result};
use crate::formats::models::{named_files, read_centered_mesh};
use crate::math::{Vec2, Vec3};
use crate::params::rule::require;
use crate::params::{Element, Value};
use crate::shape::{Attribute, Mesh};

crate::element! {
    /// Triangles. Give one of `file`, `quad`, `box_size`, `icosphere`, or `positions` with `triangles`.
    pub(super) struct MeshTable {
        /// The geometry of an OBJ or PLY file, without its materials.
        file: Option<String> = None,
        /// Four corners, counter-clockwise from a texture's bottom left.
        quad: Option<[Vec3; 4]> = None,
        /// The sides of a box around the origin.
        box_size: Option<Vec3> = None,
        /// A unit sphere of 20 × 4^n triangles.
        icosphere: Option<u32> = None => |steps: &Option<u32>| require(*steps <= Some(9), "a number within the limit of 9"),
        /// The vertices.
        positions: Option<Vec<Vec3>> = None,
        /// Three vertex numbers each, counted from 0.
        triangles: Vec<[u32; 3]> = Vec::new(),
        /// One shading normal for each vertex.
        normals: Option<Vec<Vec3>> = None,
        /// Numbers of normals for each triangle, if they differ from the vertices'.
        normal_triangles: Option<Vec<[u32; 3]>> = None,
        /// Texture coordinates for each vertex, with v = 0 at an image's top.
        uvs: Option<Vec<Vec2>> = None,
        /// Numbers of texture coordinates for each triangle, if they differ from the vertices'.
        uv_triangles: Option<Vec<[u32; 3]>> = None,
        /// One linear colour for each vertex.
        colors: Option<Vec<Vec3>> = None,
        /// Numbers of colours for each triangle, if they differ from the vertices'.
        color_triangles: Option<Vec<[u32; 3]>> = None,
        /// Attributes of your own, by name: a number or a colour for each vertex.
        attributes: BTreeMap<String, Vec<Vec3>> = BTreeMap::new(),
        /// Works out shading normals if true, and drops any if false.
        smooth: Option<bool> = None,
        /// Takes it as the cage of a smooth surface, and splits each triangle in four this many times. That keeps no
        /// texture coordinates, colours or attributes.
        subdivide: Option<u32> = None,
        /// Puts its front on the other side.
        inverted: bool = false,
    }
}

/// Adds an attribute if its values are given.
fn with<T>(
    mesh: Mesh,
    values: Option<Vec<T>>,
    indices: Option<Vec<[u32; 3]>>,
    add: fn(Mesh, Attribute<T>) -> Result<Mesh>,
) -> Result<Mesh> {
    match (values, indices) {
        (None, None) => Ok(mesh),
        (None, Some(_)) => Err(Error::new("a list of triangles' numbers is given without the values that it numbers")),
        (Some(values), indices) => {
            let indices = indices.map_or_else(|| mesh.positions().indices.clone(), Arc::new);
            add(mesh, Attribute { values: values.into(), indices })
        }
    }
}

fn shaded(mesh: Mesh, smooth: Option<bool>) -> Mesh {
    match smooth {
        Some(true) => mesh.smoothed(),
        Some(false) => mesh.faceted(),
        None => mesh,
    }
}

impl MeshTable {
    pub fn build(table: &Value, assets: &mut Assets) -> Result<Mesh> {
        Self::from_table(table, &mut ())?.into_mesh(table, assets).map_err(|error| error.or_at(table.span.clone()))
    }

    fn into_mesh(self, table: &Value, assets: &mut Assets) -> Result<Mesh> {
        let mesh = match (
            table.get("file"),
            self.quad,
            self.box_size,
            self.icosphere,
            self.positions,
            self.triangles.is_empty(),
        ) {
            (Some(name), None, None, None, None, true) => from_file(name, self.smooth, assets)?,
            (None, Some(corners), None, None, None, true) => shaded(Mesh::quad(corners), self.smooth),
            (None, None, Some(size), None, None, true) => shaded(Mesh::cuboid(size), self.smooth),
            (None, None, None, Some(steps), None, true) => shaded(Mesh::icosphere(steps), self.smooth),
            (None, None, None, None, Some(positions), false) => {
                shaded(Mesh::new(positions, self.triangles)?, self.smooth)
            }
            _ => {
                return Err(Error::new(
                    "a mesh needs exactly one of `file`, `quad`, `box_size`, `icosphere`, or `positions` with `triangles`",
                ));
            }
        };
        let mesh = with(mesh, self.normals, self.normal_triangles, Mesh::with_normals)?;
        let mesh = with(mesh, self.uvs, self.uv_triangles, Mesh::with_uvs)?;
        let mesh = with(mesh, self.colors, self.color_triangles, Mesh::with_colors)?;
        let mesh = self.attributes.into_iter().try_fold(mesh, |mesh, (name, values)| {
            let values = mesh.per_vertex(values);
            mesh.with_attribute(&name, values)
        })?;
        let mesh = self.subdivide.map_or(Ok(mesh.clone()), |levels| mesh.subdivided(levels))?;
        Ok(if self.inverted { mesh.inverted() } else { mesh })
    }
}

fn from_file(name: &Value, smooth: Option<bool>, assets: &mut Assets) -> Result<Mesh> {
    let key = (assets.path(name)?, smooth);
    if !assets.mesh_files.contains_key(&key) {
        let blame = |error: Error| error.or_at(name.span.clone());
        let bytes = assets.loading.read(&key.0).map_err(blame)?;
        assets.loading.loaded.named.extend(named_files(&key.0, &bytes, &assets.loading.finder));
        let mesh = read_centered_mesh(&key.0, &bytes).map_err(blame)?;
        assets.loading.loaded.has_far_parts |= mesh.origin() != Vec3::zero();
        assets.mesh_files.insert(key.clone(), shaded(mesh, smooth));
    }
    Ok(assets.mesh_files[&key].clone())
}
