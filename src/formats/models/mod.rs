//! OBJ, PLY, glTF, STL, 3MF, OFF and FBX models.

pub(super) mod faces;
mod fbx;
mod finish;
mod gltf;
mod hierarchy;
mod maps;
mod numbers;
mod obj;
mod off;
pub(super) mod parts;
mod ply;
mod stl;
mod three_mf;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Result, Source};
use crate::registry::{Finder, Registry};
use crate::shape::Mesh;

pub(super) fn register(registry: Registry) -> Registry {
    registry
        .format(obj::Obj)
        .format(ply::Ply)
        .format(gltf::Gltf)
        .format(stl::Stl)
        .format(three_mf::ThreeMf)
        .format(off::Off)
        .format(fbx::Fbx)
}

/// All the geometry of an OBJ or PLY file as one mesh, with any normals, texture coordinates and colours that it stores.
///
/// ```
/// let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
/// let mesh = raypack::formats::models::read_mesh("square.obj".as_ref(), square)?;
/// assert_eq!(mesh.triangle_count(), 2);
/// # Ok::<(), raypack::Error>(())
/// ```
///
/// # Errors
/// If the file is malformed, cut off or has no faces. The error names `path`, and the line if there is one.
pub fn read_mesh(path: &Path, bytes: &[u8]) -> Result<Mesh> {
    read_centered_mesh(path, bytes).map(Mesh::without_origin)
}

/// As [`read_mesh`], with an [origin](Mesh::origin) of its own if it is far from zero.
pub(super) fn read_centered_mesh(path: &Path, bytes: &[u8]) -> Result<Mesh> {
    if is_ply(path, bytes) {
        return ply::read_mesh(path, bytes);
    }
    let source = Source::decode(path, bytes);
    obj::Geometry::read(&source.text).map(|geometry| geometry.mesh).map_err(|error| source.locate(error))
}

/// The images that belong to a model of which [`read_mesh`] takes only the geometry.
pub(super) fn named_files(path: &Path, bytes: &[u8], finder: &Finder) -> Vec<PathBuf> {
    if is_ply(path, bytes) {
        ply::named_files(path, bytes, finder)
    } else {
        obj::named_files(&Source::decode(path, bytes), finder)
    }
}

fn is_ply(path: &Path, bytes: &[u8]) -> bool {
    bytes.starts_with(b"ply") || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ply"))
}
