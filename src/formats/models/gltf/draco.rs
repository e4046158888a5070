//! Primitives under `KHR_draco_mesh_compression`.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::buffer::View;
use gltf::json::mesh::Primitive;
use gltf::json::{Accessor, Index};
use serde::Deserialize;

use super::accessor::highest;
use super::buffers::Buffers;
use super::document::{extension, finite, valid};
use crate::diagnostic::{Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Packed {
    buffer_view: Index<View>,
    /// For each of glTF's names, the id of an attribute in the stream.
    attributes: HashMap<String, u32>,
}

/// A primitive's decoded triangles and attributes.
pub(super) struct Draco {
    mesh: Mesh,
    attributes: HashMap<String, u32>,
}

impl Draco {
    pub fn of(primitive: &Primitive, buffers: &Buffers) -> Result<Option<Self>> {
        let all = primitive.extensions.as_ref().map(|more| &more.others);
        let Some(Packed { buffer_view, attributes }) = extension(all, "KHR_draco_mesh_compression")? else {
            return Ok(None);
        };
        let most = buffers.allowance() as u64;
        let limits =
            DecodeLimits::default().with_max_points(most / 3).with_max_faces(most / 3).with_max_decoded_bytes(most * 4);
        let (mut stream, mut mesh) =
            (DecoderBuffer::new(buffers.view(buffer_view)?.0).with_limits(limits), Mesh::new());
        let outcome = MeshDecoder::new().decode(&mut stream, &mut mesh);
        outcome.map_err(|cause| {
            Error::new(format!("the Draco data is damaged or past the limit for a file of its size: {cause}"))
        })?;
        buffers.spend(3 * mesh.num_faces()).map(|()| Some(Self { mesh, attributes }))
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.mesh.faces().iter().map(|face| face.map(|corner| corner.0)).collect()
    }

    /// An attribute that `accessor` describes; `None` if it is not among the compressed ones.
    pub fn attribute<const N: usize>(
        &self,
        name: &str,
        accessor: &Accessor,
        buffers: &Buffers,
    ) -> Result<Option<Vec<[f32; N]>>> {
        let Some(&id) = self.attributes.get(name) else { return Ok(None) };
        let own = self.mesh.attribute_by_unique_id(id).filter(|own| usize::from(own.num_components()) == N);
        let own = own.ok_or_else(|| Error::new(format!("the Draco data has no {name} of {N} numbers")))?;
        buffers.spend(self.mesh.num_points().saturating_mul(N))?;
        let mut values = own.read_f32s(self.mesh.num_points(), N);
        if accessor.normalized && own.data_type().is_integral() {
            let highest = highest(valid(&accessor.component_type, "componentType")?.0);
            values.iter_mut().for_each(|value| *value = (*value / highest).max(-1.0));
        }
        finite(&values).map(|()| Some(values.as_chunks().0.to_vec()))
    }
}
