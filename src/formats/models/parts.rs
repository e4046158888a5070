//! Helpers for making a file's triangles into entities.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use hecs::Entity;

use crate::diagnostic::Result;
use crate::material::Diffuse;
use crate::math::Vec2;
use crate::registry::Loading;
use crate::scene::PartNames;
use crate::shape::{Attribute, Mesh, VertexValues};

/// The warning for a file with points or lines among its faces.
pub(super) const NO_SURFACE: &str = "points and lines have no surface, and do not show";

/// Sorts a mesh's triangles by the key that each of `changes` gives to those from its place on. Triangles before the
/// first change have the default key. The groups come in order of first use, and none is empty.
pub fn split<K: Default + Clone + Eq + Hash>(
    mesh: &Mesh,
    changes: impl IntoIterator<Item = (usize, K)>,
) -> Result<Vec<(K, Mesh)>> {
    let (mut groups, mut numbers) = (Vec::<(K, Vec<_>)>::new(), HashMap::new());
    for (run, key) in runs(changes, mesh.triangle_count()) {
        let number = *numbers.entry(key.clone()).or_insert(groups.len());
        if number == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[number].1.push(run);
    }
    let is_whole = groups.len() == 1;
    groups
        .into_iter()
        .map(|(key, runs)| Ok((key, if is_whole { mesh.clone() } else { select(mesh, &runs)? })))
        .collect()
}

/// For each key that [`split`] groups by, the names of its group's triangles. Both lists are changes, as there.
pub(super) fn names_by_key<'a>(
    keys: impl IntoIterator<Item = (usize, &'a str)>,
    names: &[(usize, &str)],
    count: usize,
) -> HashMap<&'a str, PartNames> {
    let mut groups = HashMap::<_, (usize, Vec<(u32, String)>)>::new();
    for (run, key) in runs(keys, count).filter(|_| !names.is_empty()) {
        let (before, own) = groups.entry(key).or_default();
        let [first, end] = [run.start + 1, run.end].map(|place| names.partition_point(|name| name.0 < place));
        for &(start, name) in &names[first.saturating_sub(1)..end] {
            if own.last().is_none_or(|last| last.1 != name) {
                own.push(((*before + start.saturating_sub(run.start)) as u32, name.to_owned()));
            }
        }
        *before += run.len();
    }
    groups.into_iter().map(|(key, (_, names))| (key, PartNames(names.into()))).collect()
}

/// The runs of triangles between changes, with their keys. Empty ones are left out.
pub(super) fn runs<K: Default>(
    changes: impl IntoIterator<Item = (usize, K)>,
    count: usize,
) -> impl Iterator<Item = (Range<usize>, K)> {
    let mut current = (0, K::default());
    changes.into_iter().chain([(count, K::default())]).filter_map(move |next| {
        let (start, key) = std::mem::replace(&mut current, next);
        (start < current.0).then_some((start..current.0, key))
    })
}

/// Some of a mesh's triangles, sharing its lists of values.
fn select(mesh: &Mesh, runs: &[Range<usize>]) -> Result<Mesh> {
    fn pick(indices: &[[u32; 3]], runs: &[Range<usize>]) -> Arc<Vec<[u32; 3]>> {
        Arc::new(runs.iter().map(|run| &indices[run.clone()]).collect::<Vec<_>>().concat())
    }
    fn own<T>(all: &Attribute<T>, mesh: &Mesh, part: &Mesh, runs: &[Range<usize>]) -> Attribute<T> {
        if Arc::ptr_eq(&all.indices, &mesh.positions().indices) {
            return part.per_vertex(all.values.clone());
        }
        Attribute { values: all.values.clone(), indices: pick(&all.indices, runs) }
    }
    let bare =
        Mesh::new(mesh.positions().values.clone(), pick(&mesh.positions().indices, runs))?.with_origin(mesh.origin());
    let mut part = bare.clone();
    if let Some(normals) = mesh.normals() {
        part = part.with_normals(own(normals, mesh, &bare, runs))?;
    }
    if let Some(uvs) = mesh.uvs() {
        part = part.with_uvs(own(uvs, mesh, &bare, runs))?;
    }
    if let Some(colors) = mesh.colors() {
        part = part.with_colors(own(colors, mesh, &bare, runs))?;
    }
    mesh.attributes().try_fold(part, |part, (name, values)| match values {
        VertexValues::Numbers(all) => part.with_attribute(name, own(all, mesh, &bare, runs)),
        VertexValues::Vectors(all) => part.with_attribute(name, own(all, mesh, &bare, runs)),
    })
}

/// The mesh as a textured material needs it. With no texture coordinates it shows one texel all over.
pub(super) fn mapped(mesh: Mesh) -> Result<Mesh> {
    if mesh.uvs().is_some() {
        return Ok(mesh);
    }
    let indices = Arc::new(vec![[0; 3]; mesh.triangle_count()]);
    mesh.with_uvs(Attribute { values: Arc::new(vec![Vec2::zero()]), indices })
}

/// The material of a mesh that names none: matte, in its vertex colours or in grey.
pub(super) fn neutral(mesh: &Mesh) -> Diffuse {
    if mesh.colors().is_some() { Diffuse::new(1.0) } else { Diffuse::default() }
}

/// Spawns a mesh that has no material.
pub(super) fn spawn_plain(mesh: Mesh, loading: &mut Loading) -> Entity {
    loading.loaded.has_far_parts |= mesh.origin() != Default::default();
    loading.world.spawn((neutral(&mesh), mesh))
}
