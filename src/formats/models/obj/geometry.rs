//! An OBJ file's geometry, read in chunks on all threads.

use std::borrow::Cow;

use rayon::prelude::*;

use super::chunk::{Change, Chunk, Counts, MISSING};
use crate::diagnostic::{Error, Result};
use crate::files::pieces;
use crate::formats::models::faces::attribute;
use crate::formats::models::numbers::{far_center, linear_colors};
use crate::math::{Vec2, Vec3, relative};
use crate::shape::Mesh;

/// All that an OBJ file says, apart from what its libraries hold.
pub(in crate::formats::models) struct Geometry {
    /// Every face, in the file's order.
    pub mesh: Mesh,
    /// Each with the number of triangles before it.
    pub(super) changes: Vec<(usize, Change)>,
    pub(super) warnings: Vec<Error>,
}

impl Geometry {
    pub fn read(text: &str) -> Result<Self> {
        let plain = Self::read_around(None, text)?;
        let positions = plain.mesh.positions();
        let Some(origin) = far_center(&positions.values, &positions.indices) else { return Ok(plain) };
        drop(plain);
        Self::read_around(Some(origin), text)
    }

    fn read_around(origin: Option<Vec3>, text: &str) -> Result<Self> {
        if ends_within_a_face(text) {
            return Err(Error::at(text.len() - 1..text.len(), "the file is cut off in the middle of a face"));
        }
        let joined = join_continued_lines(text.as_bytes());
        let mut chunks = read_chunks(&joined)?;
        if let Some(origin) = origin {
            let parts = chunks.par_iter_mut().zip(pieces(&joined, 0));
            parts.for_each(|(chunk, part)| reread(origin, &joined[part], &mut chunk.positions));
        }
        drop(joined);
        let (mut changes, mut triangles) = (Vec::new(), 0);
        for chunk in &mut chunks {
            changes.extend(chunk.changes.drain(..).map(|(before, change)| (triangles + before, change)));
            triangles += chunk.faces.triangles.len();
        }
        let surface = chunks.iter().find_map(|chunk| chunk.first_surface.clone());
        let surface =
            surface.map(|span| Error::at(span, "free-form surfaces do not show").help("export the model as polygons"));
        if triangles == 0 {
            let end = text.trim_end().len();
            return Err(surface.unwrap_or_else(|| Error::at(end..end, "expected at least one face (`f`), found none")));
        }
        let warnings =
            surface.into_iter().chain(chunks.iter_mut().flat_map(|chunk| chunk.warnings.drain(..))).collect();
        Ok(Self { mesh: assemble(&mut chunks)?.with_origin(origin.unwrap_or_default()), changes, warnings })
    }
}

/// Whether the text stops after a slash, or in a vertex index, where the face's first corner goes on.
fn ends_within_a_face(text: &str) -> bool {
    let line = text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let Some(corners) = line.strip_prefix("f ").filter(|_| !line.contains('#')) else { return false };
    let first = corners.split_ascii_whitespace().next().unwrap_or_default();
    let last = corners.rsplit([' ', '\t']).next().unwrap_or_default();
    let is_bare = !last.is_empty() && !last.contains('/');
    first.contains('/') && is_bare || last.ends_with('/') && !first.ends_with('/')
}

/// Blanks out each backslash that ends a line, and the line break after it. Nothing moves, so spans stay right.
fn join_continued_lines(text: &[u8]) -> Cow<'_, [u8]> {
    let mut joined = Cow::Borrowed(text);
    for at in memchr::memchr_iter(b'\\', text) {
        let blanks = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let length = match text[at + 1 + blanks..] {
            [b'\r', b'\n', ..] => 2,
            [b'\r' | b'\n', ..] => 1,
            _ => continue,
        };
        // A comment may end in the name of a folder.
        if memchr::memrchr3(b'#', b'\n', b'\r', &text[..at]).is_none_or(|mark| text[mark] != b'#') {
            joined.to_mut()[at..=at + blanks + length].fill(b' ');
        }
    }
    joined
}

fn read_chunks(text: &[u8]) -> Result<Vec<Chunk>> {
    let parts = pieces(text, 0);
    let chunks: Vec<_> = parts.par_iter().map(|part| Chunk::read(text, part.clone(), None)).collect();
    let chunks = chunks.into_iter().collect::<Result<Vec<_>>>()?;
    let (mut total, mut befores) = ([0; 3], Vec::new());
    for chunk in &chunks {
        befores.push(total);
        total = [0, 1, 2].map(|list| total[list] + chunk.lengths()[list]);
    }
    if total.iter().any(|&count| count >= MISSING as usize) {
        return Err(Error::new(format!("the file is past the limit of {} vertices", MISSING - 1)));
    }
    // Only chunks with negative or wrong indices need to know about the others, and those are read again.
    let settle = |(chunk, part, before): (Chunk, _, _)| {
        if chunk.fits(total) { Ok(chunk) } else { Chunk::read(text, part, Some(Counts { before, total })) }
    };
    (chunks, parts, befores).into_par_iter().map(settle).collect::<Vec<_>>().into_iter().collect()
}

/// Reads the `positions` of a valid text again, in double precision and less `origin`.
fn reread(origin: Vec3, text: &[u8], positions: &mut [Vec3]) {
    let lines = text.split(|byte| matches!(byte, b'\n' | b'\r'));
    let words = lines.map(|line| line.split(|&byte| byte <= b' ').filter(|word| !word.is_empty()));
    let vertices = words.filter_map(|mut words| (words.next() == Some(b"v")).then_some(words));
    for (position, mut words) in positions.iter_mut().zip(vertices) {
        let mut number = || Some(fast_float2::parse_partial::<f64, _>(words.next()?).ok()?.0);
        *position = relative([(); 3].map(|()| number().unwrap_or_default()), origin);
    }
}

/// One list from every chunk's, with room for one more value. Each is freed once it is copied.
fn join<T: Copy>(chunks: &mut [Chunk], list: fn(&mut Chunk) -> &mut Vec<T>) -> Vec<T> {
    let mut joined = Vec::with_capacity(chunks.iter_mut().map(|chunk| list(chunk).len()).sum::<usize>() + 1);
    chunks.iter_mut().for_each(|chunk| joined.append(&mut std::mem::take(list(chunk))));
    joined
}

/// Values with their indices, if any face has them. Faces that have none get `default`.
fn join_attribute<T: Copy + Sync>(
    chunks: &mut [Chunk],
    lengths: &[usize],
    (mut values, default): (Vec<T>, T),
    list: fn(&mut Chunk) -> &mut Vec<[u32; 3]>,
) -> Option<(Vec<T>, Vec<[u32; 3]>)> {
    if chunks.iter_mut().all(|chunk| list(chunk).is_empty()) {
        return None;
    }
    chunks.par_iter_mut().zip(lengths).for_each(|(chunk, &length)| {
        list(chunk).resize(length, [MISSING; 3]);
        list(chunk).as_flattened_mut().iter_mut().for_each(|index| *index = (*index).min(values.len() as u32));
    });
    values.push(default);
    Some((values, join(chunks, list)))
}

fn assemble(chunks: &mut [Chunk]) -> Result<Mesh> {
    if chunks.iter().any(|chunk| !chunk.colors.is_empty()) {
        chunks.iter_mut().for_each(|chunk| chunk.colors.resize(chunk.positions.len(), Vec3::broadcast(f32::NAN)));
    }
    let (positions, colors) = (join(chunks, |chunk| &mut chunk.positions), join(chunks, |chunk| &mut chunk.colors));
    chunks.par_iter_mut().for_each(|chunk| chunk.faces.recut_concave(&positions));
    let lengths: Vec<_> = chunks.iter().map(|chunk| chunk.faces.triangles.len()).collect();
    let mut mesh = Mesh::new(positions, join(chunks, |chunk| &mut chunk.faces.triangles))?;

    let uvs = (join(chunks, |chunk| &mut chunk.uvs), Vec2::unit_y());
    if let Some((values, indices)) = join_attribute(chunks, &lengths, uvs, |chunk| &mut chunk.faces.uvs) {
        let uvs = attribute(&mesh, values, indices);
        mesh = mesh.with_uvs(uvs)?;
    }
    let normals = (join(chunks, |chunk| &mut chunk.normals), Vec3::zero());
    if let Some((values, indices)) = join_attribute(chunks, &lengths, normals, |chunk| &mut chunk.faces.normals) {
        let normals = attribute(&mesh, values, indices);
        mesh = mesh.with_normals(normals)?;
    }
    if !colors.is_empty() {
        let colors = mesh.per_vertex(linear_colors(colors));
        mesh = mesh.with_colors(colors)?;
    }
    Ok(mesh)
}
