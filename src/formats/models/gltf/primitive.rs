//! A glTF primitive as a mesh, with its morph targets and joint weights.

use std::any::Any;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use gltf::json::mesh::{Mode, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::buffers::Buffers;
use super::document::valid;
use super::draco::Draco;
use super::material::{Needs, VERTEX_ALPHA};
use super::tangents;
use crate::diagnostic::{Error, Result};
use crate::formats::models::faces::{fan, strip};
use crate::formats::models::parts;
use crate::math::{Vec2, Vec3, Vec4};
use crate::scene::{Deformable, Influences, MorphTarget};
use crate::shape::Mesh;

/// The lists that accessors have been read into, so that primitives which name the same one share it.
#[derive(Default)]
pub(super) struct Lists(Mutex<HashMap<usize, Arc<dyn Any + Send + Sync>>>);

struct Reader<'a> {
    buffers: &'a Buffers<'a>,
    lists: &'a Lists,
    primitive: &'a Primitive,
    draco: Option<Draco>,
}

/// It has no joints yet. `None` for points and lines.
pub(super) fn read(
    primitive: &Primitive,
    needs: &Needs,
    buffers: &Buffers,
    lists: &Lists,
) -> Result<Option<Deformable>> {
    let mode = valid(&primitive.mode, "mode")?;
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        return Ok(None);
    }
    let reader = Reader { buffers, lists, primitive, draco: Draco::of(primitive, buffers)? };
    let Some(positions) = reader.list::<Vec3, 3>(Semantic::Positions)? else { return Ok(None) };
    let mut mesh = Mesh::new(positions.clone(), reader.triangles(mode, positions.len())?)?;
    if let Some(normals) = reader.list::<Vec3, 3>(Semantic::Normals)? {
        mesh = mesh.clone().with_normals(mesh.per_vertex(normals))?;
    }
    let rest = reader.mapped(reader.colored(mesh, needs)?, needs)?;
    Ok(Some(Deformable { rest, targets: reader.targets()?, joints: Arc::default(), influences: reader.influences()? }))
}

impl Reader<'_> {
    fn accessor(&self, semantic: &Semantic) -> Option<Index<Accessor>> {
        self.primitive.attributes.get(&Checked::Valid(semantic.clone())).copied()
    }

    fn list<V, const N: usize>(&self, semantic: Semantic) -> Result<Option<Arc<Vec<V>>>>
    where
        V: From<[f32; N]> + Send + Sync + 'static,
    {
        let Some(index) = self.accessor(&semantic) else { return Ok(None) };
        let accessor = self.buffers.document.accessors.get(index)?;
        let decoded = self.draco.as_ref().map(|draco| draco.attribute(&semantic.to_string(), accessor, self.buffers));
        if let Some(values) = decoded.transpose()?.flatten() {
            return Ok(Some(Arc::new(values.into_iter().map(V::from).collect())));
        }
        let known = || self.lists.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(list) = known().get(&index.value()).and_then(|list| list.clone().downcast().ok()) {
            return Ok(Some(list));
        }
        let list = Arc::new(self.buffers.vectors::<V, N>(index)?);
        known().insert(index.value(), list.clone());
        Ok(Some(list))
    }

    fn triangles(&self, mode: Mode, vertices: usize) -> Result<Vec<[u32; 3]>> {
        let corners = match (&self.draco, self.primitive.indices) {
            (Some(draco), _) => return Ok(draco.triangles()),
            (_, Some(indices)) => self.buffers.elements::<u32, 1>(indices)?.into_flattened(),
            (_, None) => self.buffers.spend(vertices).map(|()| (0..vertices as u32).collect())?,
        };
        match (mode, corners.as_chunks()) {
            (Mode::TriangleStrip, _) => Ok(strip(&corners).collect()),
            (Mode::TriangleFan, _) => Ok(fan(&corners).collect()),
            (_, (triangles, [])) => Ok(triangles.to_vec()),
            _ => Err(Error::new(format!("expected three corners for each triangle, found {} in all", corners.len()))),
        }
    }

    fn colored(&self, mut mesh: Mesh, needs: &Needs) -> Result<Mesh> {
        let Some(index) = self.accessor(&Semantic::Colors(0)) else { return Ok(mesh) };
        let colors = if self.buffers.width(index)? == 4 {
            let colors = self.list::<Vec4, 4>(Semantic::Colors(0))?.unwrap_or_default();
            if needs.alpha && colors.iter().any(|color| color.w < 1.0) {
                let alphas: Vec<_> = colors.iter().map(|color| color.w).collect();
                mesh = mesh.clone().with_attribute(VERTEX_ALPHA, mesh.per_vertex(alphas))?;
            }
            Arc::new(colors.iter().map(Vec4::xyz).collect())
        } else {
            self.list::<Vec3, 3>(Semantic::Colors(0))?.unwrap_or_default()
        };
        mesh.clone().with_colors(mesh.per_vertex(colors))
    }

    /// Adds the texture coordinates and the tangents that the material reads.
    fn mapped(&self, mut mesh: Mesh, needs: &Needs) -> Result<Mesh> {
        for &set in &needs.other_sets {
            let uvs = self.list::<Vec2, 2>(Semantic::TexCoords(set))?;
            let mut values: Vec<_> = uvs.iter().flat_map(|uvs| uvs.iter().map(Vec2::xyz)).collect();
            if uvs.is_none() {
                self.buffers.spend(mesh.positions().values.len())?;
                values.resize(mesh.positions().values.len(), Vec3::zero());
            }
            mesh = mesh.clone().with_attribute(&Semantic::TexCoords(set).to_string(), mesh.per_vertex(values))?;
        }
        let Some(set) = needs.uv_set else { return Ok(mesh) };
        if let Some(uvs) = self.list::<Vec2, 2>(Semantic::TexCoords(set))? {
            mesh = mesh.clone().with_uvs(mesh.per_vertex(uvs))?;
        }
        if let Some(mapping) = needs.frame {
            // Stored tangents go with stored normals.
            mesh = match self.list::<Vec4, 4>(Semantic::Tangents)?.filter(|_| mesh.normals().is_some()) {
                Some(stored) => mesh.clone().with_tangents(mesh.per_vertex(stored))?,
                None => tangents::generated(mesh, mapping)?,
            };
        }
        parts::mapped(mesh)
    }

    fn targets(&self) -> Result<Arc<[MorphTarget]>> {
        let offsets = |index: Option<_>| index.map_or(Ok(Vec::new()), |index| self.buffers.vectors::<Vec3, 3>(index));
        let target = |own: &gltf::json::mesh::MorphTarget| {
            Ok(MorphTarget {
                positions: offsets(own.positions)?,
                normals: offsets(own.normals)?,
                tangents: offsets(own.tangents)?,
            })
        };
        self.primitive.targets.iter().flatten().map(target).collect()
    }

    fn influences(&self) -> Result<Arc<[Influences]>> {
        let set = |set| {
            let joints = self.list::<[f32; 4], 4>(Semantic::Joints(set))?;
            let Some((joints, weights)) = joints.zip(self.list::<[f32; 4], 4>(Semantic::Weights(set))?) else {
                return Ok(None);
            };
            let pairs = joints.iter().zip(weights.iter());
            Ok(Some(
                pairs.map(|(joints, weights)| std::array::from_fn(|at| (joints[at] as u32, weights[at]))).collect(),
            ))
        };
        (0..).map_while(|number| set(number).transpose()).collect()
    }
}
