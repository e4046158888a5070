//! Where a glTF node puts its contents.

use gltf::json::{Index, Node};
use ultraviolet::{Mat4, Rotor3, Vec4};

use super::buffers::Buffers;
use super::document::{finite, typed};
use crate::diagnostic::{Error, Result};
use crate::math::{Transform, Vec3};

const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub(super) fn affine(matrix: Mat4) -> Transform {
    Transform { linear: matrix.truncate(), translation: matrix.cols[3].xyz() }
}

pub(super) fn composed(translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3]) -> Result<Transform> {
    let rotation = Vec4::from(rotation).normalized();
    finite(rotation.as_slice()).map_err(|_| Error::new("expected a unit quaternion as the rotation"))?;
    finite(translation.iter().chain(&scale))?;
    let linear = Rotor3::from_quaternion_array(rotation.into()).into_matrix();
    Ok(Transform { linear, translation: Vec3::from(translation) } * Transform::scaling(scale))
}

/// From a node's space to its parent's.
pub(super) fn local_transform(node: &Node) -> Result<Transform> {
    if let Some(matrix) = node.matrix {
        return finite(&matrix).map(|()| affine(matrix.into()));
    }
    composed(node.translation.unwrap_or_default(), node.rotation.unwrap_or_default().0, node.scale.unwrap_or([1.0; 3]))
}

/// The places of the copies that `EXT_mesh_gpu_instancing` makes of a node's mesh.
pub(super) fn instances(buffers: &Buffers, node: &Node) -> Result<Option<Vec<Transform>>> {
    let extension = node.extensions.as_ref().and_then(|more| more.others.get("EXT_mesh_gpu_instancing"));
    let Some(attributes) = extension.map(|extension| &extension["attributes"]) else { return Ok(None) };
    let translations = column(buffers, &attributes["TRANSLATION"])?;
    let (rotations, scales) = (column(buffers, &attributes["ROTATION"])?, column(buffers, &attributes["SCALE"])?);
    let counts = [translations.len(), rotations.len(), scales.len()];
    let count = counts.into_iter().max().unwrap_or(0);
    if counts.iter().any(|&own| own != 0 && own != count) {
        return Err(Error::new("expected the same number of translations, rotations and scales for its instances"));
    }
    let place = |at: usize| {
        let (translation, rotation) =
            (translations.get(at).unwrap_or(&[0.0; 3]), rotations.get(at).unwrap_or(&NO_ROTATION));
        composed(*translation, *rotation, *scales.get(at).unwrap_or(&[1.0; 3]))
    };
    (0..count).map(place).collect::<Result<_>>().map(Some)
}

/// Empty if there is no `accessor`.
fn column<const N: usize>(buffers: &Buffers, accessor: &serde_json::Value) -> Result<Vec<[f32; N]>> {
    let index = typed(accessor.clone()).map_err(|_| Error::new("expected the index of an accessor"))?;
    Option::<Index<_>>::map_or(index, Ok(Vec::new()), |index| buffers.vectors(index))
}
