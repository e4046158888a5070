//! A glTF primitive as a mesh, in its default pose.

use std::collections::HashMap;
use std::sync::Arc;

use gltf::json::accessor::Type;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Index};

use super::buffers::Buffers;
use super::document::{finite, valid};
use super::material::Needs;
use crate::diagnostic::{Error, Result};
use crate::formats::models::faces::{fan, strip};
use crate::formats::models::parts;
use crate::math::{Transform, Vec2, Vec3};
use crate::shape::Mesh;

/// How a mesh is bent from the way that it is stored.
#[derive(Default)]
pub(super) struct Pose<'a> {
    /// Of the morph targets.
    pub weights: &'a [f32],
    /// For each joint of a skin, from the mesh's space to the scene's.
    pub joints: Option<Vec<Transform>>,
}

/// Makes meshes. Primitives that name the same accessor share one list.
pub(super) struct MeshReader<'a> {
    buffers: &'a Buffers<'a>,
    vectors: HashMap<usize, Arc<Vec<Vec3>>>,
    uvs: HashMap<usize, Arc<Vec<Vec2>>>,
}

fn attribute(primitive: &Primitive, semantic: Semantic) -> Option<Index<Accessor>> {
    primitive.attributes.get(&Checked::Valid(semantic)).copied()
}

fn same_count(found: usize, positions: usize, what: &str) -> Result<()> {
    if found == positions {
        Ok(())
    } else {
        Err(Error::new(format!("it has {positions} positions, but {found} {what}")))
    }
}

fn cached<V: From<[f32; N]>, const N: usize>(
    cache: &mut HashMap<usize, Arc<Vec<V>>>,
    buffers: &Buffers,
    index: Index<Accessor>,
) -> Result<Arc<Vec<V>>> {
    if let Some(known) = cache.get(&index.value()) {
        return Ok(known.clone());
    }
    Ok(cache.entry(index.value()).or_insert(Arc::new(buffers.vectors(index)?)).clone())
}

impl<'a> MeshReader<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self { buffers, vectors: HashMap::new(), uvs: HashMap::new() }
    }

    /// `None` for points and lines.
    pub fn read(&mut self, primitive: &Primitive, pose: &Pose, needs: Needs) -> Result<Option<Mesh>> {
        let mode = valid(&primitive.mode, "mode")?;
        let is_surface = matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(positions) = attribute(primitive, Semantic::Positions).filter(|_| is_surface) else { return Ok(None) };
        let mut positions = self.morphed(positions, primitive, pose, |target| target.positions)?;
        let normals = attribute(primitive, Semantic::Normals);
        let mut normals =
            normals.map(|index| self.morphed(index, primitive, pose, |target| target.normals)).transpose()?;
        if let Some(joints) = &pose.joints {
            let skin = self.skin(primitive, joints, positions.len())?;
            positions = Arc::new(positions.iter().zip(&skin).map(|(&position, bend)| bend.point(position)).collect());
            normals = normals.map(|normals| Arc::new(normals.iter().zip(&skin).map(bent_normal).collect()));
        }
        let mut mesh = Mesh::new(positions.clone(), self.triangles(primitive, mode, positions.len())?)?;
        if let Some(normals) = normals {
            mesh = mesh.clone().with_normals(mesh.per_vertex(normals))?;
        }
        if let Some(colors) = attribute(primitive, Semantic::Colors(0)) {
            mesh = mesh.clone().with_colors(mesh.per_vertex(self.colors(colors, needs)?))?;
        }
        let Some(set) = needs.uv_set else { return Ok(Some(mesh)) };
        if let Some(uvs) = attribute(primitive, Semantic::TexCoords(set)) {
            mesh = mesh.clone().with_uvs(mesh.per_vertex(cached::<_, 2>(&mut self.uvs, self.buffers, uvs)?))?;
        }
        parts::mapped(mesh).map(Some)
    }

    fn triangles(&self, primitive: &Primitive, mode: Mode, vertices: usize) -> Result<Vec<[u32; 3]>> {
        let corners = match primitive.indices {
            Some(indices) => self.buffers.elements::<u32, 1>(indices)?.into_flattened(),
            None => self.buffers.spend(vertices).map(|()| (0..vertices as u32).collect())?,
        };
        match (mode, corners.as_chunks()) {
            (Mode::TriangleStrip, _) => Ok(strip(&corners).collect()),
            (Mode::TriangleFan, _) => Ok(fan(&corners).collect()),
            (_, (triangles, [])) => Ok(triangles.to_vec()),
            _ => Err(Error::new(format!("expected three corners for each triangle, found {} in all", corners.len()))),
        }
    }

    fn colors(&mut self, index: Index<Accessor>, needs: Needs) -> Result<Arc<Vec<Vec3>>> {
        if self.buffers.document.accessors.get(index)?.type_ != Checked::Valid(Type::Vec4) {
            return cached::<_, 3>(&mut self.vectors, self.buffers, index);
        }
        let colors: Vec<[f32; 4]> = self.buffers.vectors::<_, 4>(index)?;
        if needs.alpha && colors.iter().any(|color| color[3] < 0.99) {
            let error = Error::new("transparency from vertex colours is not supported");
            return Err(error.help("bake the alpha into the base colour texture, or make the material opaque"));
        }
        Ok(Arc::new(colors.into_iter().map(|[red, green, blue, _]| Vec3::new(red, green, blue)).collect()))
    }

    /// An attribute plus its weighted morph targets.
    fn morphed(
        &mut self,
        index: Index<Accessor>,
        primitive: &Primitive,
        pose: &Pose,
        of_target: fn(&MorphTarget) -> Option<Index<Accessor>>,
    ) -> Result<Arc<Vec<Vec3>>> {
        let mut values = cached::<_, 3>(&mut self.vectors, self.buffers, index)?;
        finite(pose.weights)?;
        for (target, &weight) in primitive.targets.iter().flatten().zip(pose.weights).filter(|pair| *pair.1 != 0.0) {
            let Some(offsets) = of_target(target) else { continue };
            let offsets: Vec<Vec3> = self.buffers.vectors::<_, 3>(offsets)?;
            same_count(offsets.len(), values.len(), "offsets in a morph target")?;
            Arc::make_mut(&mut values).iter_mut().zip(offsets).for_each(|(value, offset)| *value += offset * weight);
        }
        Ok(values)
    }

    /// For each vertex, the weighted mean of its joints' transforms.
    fn skin(&self, primitive: &Primitive, joints: &[Transform], vertices: usize) -> Result<Vec<Transform>> {
        self.buffers.spend(vertices)?;
        let mut sums = vec![(Transform::scaling(Vec3::zero()), 0.0); vertices];
        let set = |set| attribute(primitive, Semantic::Joints(set)).zip(attribute(primitive, Semantic::Weights(set)));
        for (numbers, weights) in (0..).map_while(set) {
            let numbers = self.buffers.elements::<u32, 4>(numbers)?;
            let weights: Vec<[f32; 4]> = self.buffers.vectors::<_, 4>(weights)?;
            same_count(numbers.len(), vertices, "sets of joints")?;
            same_count(weights.len(), vertices, "sets of weights")?;
            let pairs = numbers.as_flattened().iter().zip(weights.as_flattened()).enumerate();
            for (at, (&number, &weight)) in pairs.filter(|(_, pair)| *pair.1 > 0.0) {
                let outside = || Error::new(format!("expected a joint below {}, found {number}", joints.len()));
                let (joint, (sum, total)) = (joints.get(number as usize).ok_or_else(outside)?, &mut sums[at / 4]);
                sum.linear += joint.linear * weight;
                sum.translation += joint.translation * weight;
                *total += weight;
            }
        }
        let mean = |(sum, total): (Transform, f32)| {
            if total > 0.0 { Transform::scaling(Vec3::broadcast(1.0 / total)) * sum } else { Transform::IDENTITY }
        };
        Ok(sums.into_iter().map(mean).collect())
    }
}

fn bent_normal((&normal, bend): (&Vec3, &Transform)) -> Vec3 {
    let bent = bend.inverse().map(|back| (back.linear.transposed() * normal).normalized());
    bent.filter(|bent| bent.mag_sq().is_finite()).unwrap_or_default()
}
