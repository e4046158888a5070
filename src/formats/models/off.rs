//! OFF, Geomview's Object File Format: counts, then a line for each vertex and for each face.

use super::faces::{Faces, colored};
use super::finish::{Up, finish};
use super::numbers::{check_count, known};
use super::parts::{self, NO_SURFACE};
use crate::diagnostic::{Error, Result};
use crate::files::line_end;
use crate::formats::words::{Words, comment_start};
use crate::math::{Vec2, Vec3};
use crate::registry::{Format, Loading, SceneFile};
use crate::shape::Mesh;

/// OFF. A file becomes one entity.
pub(super) struct Off;

impl Format for Off {
    fn name(&self) -> &'static str {
        "OFF"
    }

    fn extensions(&self) -> &[&str] {
        &["off", "coff", "noff"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.split_whitespace().next().is_some_and(|word| word.trim_start_matches(['S', 'T', 'C', 'N']) == "OFF")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let source = file.source();
        let (mesh, warning) = read(source.text.as_bytes()).map_err(|error| source.locate(error))?;
        warning.into_iter().for_each(|warning| loading.warn(&source, warning));
        parts::spawn_plain(mesh, loading);
        finish(file, loading, Up::Y)
    }
}

/// The lines that hold more than blanks and a comment.
struct Lines<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Lines<'a> {
    #[inline(always)]
    fn next(&mut self) -> Option<Words<'a>> {
        while self.at < self.text.len() {
            let end = comment_start(self.text, self.at);
            let mut words = Words::new(self.text, self.at..end);
            self.at = line_end(self.text, end) + 1;
            if words.more() {
                return Some(words);
            }
        }
        None
    }

    #[inline(always)]
    fn need(&mut self, what: &str) -> Result<Words<'a>> {
        let end = self.text.len();
        self.next().ok_or_else(|| Words::new(self.text, end..end).expected(what).context("the file is cut off"))
    }
}

/// What follows each position, in this order.
#[derive(Default)]
struct Extras {
    normals: bool,
    colors: bool,
    uvs: bool,
}

impl Extras {
    /// Reads the keyword, which is optional and may have the first count stuck to it.
    fn read(words: &mut Words) -> Result<Self> {
        if words.rest()[0].is_ascii_digit() {
            return Ok(Self::default());
        }
        let start = words.clone();
        let mut extras = Self { uvs: words.eat(b'S') && words.eat(b'T'), ..Self::default() };
        // Programs disagree on the order of these two letters.
        (extras.colors, extras.normals) = (words.eat(b'C'), words.eat(b'N'));
        extras.colors |= words.eat(b'C');
        if !b"OFF".iter().all(|&letter| words.eat(letter) || words.eat(letter.to_ascii_lowercase())) {
            return Err(start.expected("`OFF` for three dimensions, perhaps after `ST`, `C` and `N`"));
        }
        if words.clone().keyword("BINARY") {
            return Err(words.expected("text").help("binary OFF is not supported: export the model as text"));
        }
        Ok(extras)
    }
}

/// A count of records that each take at least `bytes` of `text`.
fn count(words: &mut Words, text: &[u8], bytes: usize, what: &str) -> Result<usize> {
    words.more();
    let start = words.clone();
    let count = usize::try_from(words.integer()?).map_err(|_| start.expected("a count of 0 or more"))?;
    check_count(count, text.len() / bytes, what).map_err(|error| error.or_at(start.position()..words.position()))?;
    Ok(count)
}

/// Reads the rest of a line into `numbers`, and returns those that it had.
#[inline(always)]
fn optional<'n>(words: &mut Words, numbers: &'n mut Vec<f32>) -> Result<&'n [f32]> {
    numbers.clear();
    while words.more() {
        numbers.push(words.number_or_nan()?);
    }
    Ok(numbers)
}

/// NaN for none. A single number is an entry of the viewer's own palette, and a fourth is an alpha.
fn color(numbers: &[f32]) -> Vec3 {
    numbers.first_chunk().map_or(Vec3::broadcast(f32::NAN), Vec3::from)
}

/// The mesh, and perhaps a warning.
fn read(text: &[u8]) -> Result<(Mesh, Option<Error>)> {
    let mut lines = Lines { text, at: 0 };
    let mut words = lines.need("`OFF`")?;
    let extras = Extras::read(&mut words)?;
    if !words.more() {
        words = lines.need("the numbers of vertices and faces")?;
    }
    let (vertex_count, face_count) = (count(&mut words, text, 6, "vertices")?, count(&mut words, text, 4, "faces")?);

    let (mut points, mut numbers) = (Vec::with_capacity(vertex_count), Vec::new());
    let (mut normals, mut colors, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..vertex_count {
        let mut words = lines.need("a vertex")?;
        points.push(words.point()?);
        let mut rest = optional(&mut words, &mut numbers)?;
        if extras.normals {
            let (&normal, after) = rest.split_first_chunk().ok_or_else(|| words.expected("a normal"))?;
            normals.push(known::<3>(normal).into());
            rest = after;
        }
        if extras.uvs {
            let (before, &uv) = rest.split_last_chunk().ok_or_else(|| words.expected("texture coordinates"))?;
            let [u, v] = known(uv);
            uvs.push(Vec2::new(u, 1.0 - v));
            rest = before;
        }
        colors.extend(extras.colors.then(|| color(rest)));
    }

    let (mut faces, mut face_colors, mut corners, mut warning) = (Faces::default(), Vec::new(), Vec::new(), None);
    for _ in 0..face_count {
        let mut words = lines.need("a face")?;
        let (start, before) = (words.position(), faces.triangles.len());
        corners.clear();
        for _ in 0..words.integer()? {
            let start = words.clone();
            let index = Some(words.integer()?).filter(|index| (0..vertex_count as i64).contains(index));
            corners.push(index.ok_or_else(|| start.expected(&format!("a vertex index below {vertex_count}")))? as u32);
        }
        if corners.len() < 3 {
            warning.get_or_insert_with(|| Error::at(start..words.position(), NO_SURFACE));
        }
        faces.push(&corners);
        if let own @ [_, _, _, ..] = optional(&mut words, &mut numbers)? {
            face_colors.resize(before, color(&[]));
            face_colors.resize(faces.triangles.len(), color(own));
        }
    }
    if let Some(words) = lines.next() {
        let message = "what follows the declared faces is left out";
        warning = Some(Error::at(words.position()..words.position() + 1, message));
    }

    let mut mesh = faces.take_mesh(points.len(), |index| points[index])?;
    if extras.normals {
        mesh = mesh.clone().with_normals(mesh.per_vertex(normals))?;
    }
    if extras.uvs {
        mesh = mesh.clone().with_uvs(mesh.per_vertex(uvs))?;
    }
    Ok((colored(mesh, colors, face_colors)?, warning))
}
