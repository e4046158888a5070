//! OBJ, PLY and glTF models.

pub(super) mod faces;
mod gltf;
mod obj;
mod parts;
mod ply;
mod stage;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::diagnostic::{Error, Result, Source};
use crate::image::srgb_to_linear;
use crate::math::Vec3;
use crate::registry::Registry;
use crate::shape::Mesh;
use crate::simd::{clamp, f32x8, per_lane};

pub(super) fn register(registry: Registry) -> Registry {
    registry.format(obj::Obj).format(ply::Ply).format(gltf::Gltf)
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
    if is_ply(path, bytes) {
        return ply::read_mesh(path, bytes);
    }
    let source = Source::decode(path, bytes);
    obj::Geometry::read(&source.text).map(|geometry| geometry.mesh).map_err(|error| source.locate(error))
}

/// The images that belong to a model of which [`read_mesh`] takes only the geometry.
pub(super) fn named_files(path: &Path, bytes: &[u8]) -> Vec<PathBuf> {
    if is_ply(path, bytes) { ply::named_files(path, bytes) } else { obj::named_files(&Source::decode(path, bytes)) }
}

fn is_ply(path: &Path, bytes: &[u8]) -> bool {
    bytes.starts_with(b"ply") || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ply"))
}

#[inline(always)]
fn finite(value: f32) -> Result<f32> {
    if value.is_finite() { Ok(value) } else { Err(Error::new(format!("expected a finite number, found {value}"))) }
}

/// Decodes sRGB colours that run from 0 to 1, or to 255 if any is well above 1. NaN stands for no colour: white.
fn linear_colors(mut colors: Vec<Vec3>) -> Vec<Vec3> {
    let scale = if colors.iter().any(|color| color.component_max() >= 2.0) { 1.0 / 255.0 } else { 1.0 };
    colors.par_chunks_mut(8).with_min_len(512).for_each(|eight| {
        for channel in 0..3 {
            let level = |lane: usize| eight.get(lane).map_or(0.0, |color| (color[channel] * scale).min(1.0));
            let linear = srgb_to_linear(clamp(f32x8::new(per_lane(level)), 0.0, 1.0)).to_array();
            eight.iter_mut().zip(linear).for_each(|(color, linear)| color[channel] = linear);
        }
    });
    colors
}
