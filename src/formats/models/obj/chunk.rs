//! The statements in one stretch of an OBJ file.

use crate::diagnostic::{Error, Result, Span};
use crate::files::line_end;
use crate::formats::models::faces::{Faces, fan};
use crate::formats::models::numbers::known;
use crate::formats::models::parts::NO_SURFACE;
use crate::formats::plain::{self, Plain};
use crate::formats::words::{Words, comment_start};
use crate::math::{Vec2, Vec3};

/// The index of a corner that has no texture coordinate or no normal.
pub(super) const MISSING: u32 = u32::MAX;

/// The warnings for a corner's second and third index, if they lead nowhere and if other corners lack them.
const ABSENT: [&str; 2] = [
    "a face names texture coordinates that the file does not have, so it has none",
    "a face names normals that the file does not have, so it is shaded as flat",
];
const PARTIAL: [&str; 2] = [
    "a face has texture coordinates at only some corners, so it has none",
    "a face has normals at only some corners, so it is shaded as flat; if it is the last, the file may be cut off",
];

/// How many warnings a chunk keeps.
const MAX_WARNINGS: usize = 8;

/// Statements that do not change any surface.
const IGNORED: [&str; 22] = [
    "mg",
    "vp",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
    "maplib",
    "usemap",
    "ctech",
    "stech",
    "cstype",
    "deg",
    "bmat",
    "step",
    "parm",
    "end",
    "curv2",
    "sp",
    "vw",
    "t",
];

/// A statement that applies to the faces after it.
#[derive(Clone, Debug)]
pub(super) enum Change {
    /// `mtllib`, with the rest of its line.
    Library(Span),
    /// `usemtl`, with the rest of its line.
    Material(Span),
    /// `o`, with the rest of its line.
    Object(Span),
    /// `g`, with the rest of its line.
    Group(Span),
    /// `s`, with 0 for off.
    Smoothing(u32),
}

/// How many positions, texture coordinates and normals come before a chunk, and how many the file has.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub before: [usize; 3],
    pub total: [usize; 3],
}

/// What a stretch of whole lines holds.
#[derive(Default)]
pub(super) struct Chunk {
    pub positions: Vec<Vec3>,
    /// As written. Shorter than `positions` if the last ones have none.
    pub colors: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// Its lists of attributes are short if the last faces have none.
    pub faces: Faces,
    /// Each with the number of this chunk's triangles before it.
    pub changes: Vec<(usize, Change)>,
    /// The first of each kind.
    pub warnings: Vec<Error>,
    /// The first statement of a free-form surface.
    pub first_surface: Option<Span>,
    /// The highest index into each list. An index that cannot be judged without `counts` is higher than any.
    highest: [u64; 3],
    counts: Option<Counts>,
    corners: [Vec<u32>; 3],
}

impl Chunk {
    /// Reads `part` of `text`. Without `counts` the indices are only right if [`fits`](Self::fits) says so.
    pub fn read(text: &[u8], part: Span, counts: Option<Counts>) -> Result<Self> {
        let (mut chunk, mut start) = (Self { counts, ..Self::default() }, part.start);
        let text = &text[..part.end];
        loop {
            while let Some(rest) = text.get(start..).and_then(|rest| chunk.plain_line(rest)) {
                start = text.len() - rest.len();
            }
            if start >= text.len() {
                return Ok(chunk);
            }
            let comment = comment_start(text, start);
            let mut end = comment;
            if text.get(comment) == Some(&b'#') {
                end = line_end(text, comment);
            }
            chunk.statement(Words::new(text, start..comment), end, end == text.len())?;
            start = end + 1;
        }
    }

    /// How many positions, texture coordinates and normals there are.
    #[inline(always)]
    pub fn lengths(&self) -> [usize; 3] {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    /// Whether every index counts from the file's start and is within `total`.
    pub fn fits(&self, total: [usize; 3]) -> bool {
        (0..3).all(|list| self.highest[list] <= total[list] as u64)
    }

    #[inline(always)]
    fn statement(&mut self, mut words: Words, line_end: usize, ends_file: bool) -> Result<()> {
        let Some((keyword, span)) = words.word() else { return Ok(()) };
        match keyword {
            b"v" => self.vertex(&mut words),
            b"f" | b"fo" => self.face(&mut words, ends_file),
            b"vn" => {
                self.normals
                    .push(known([words.number_or_nan()?, words.number_or_nan()?, words.number_or_nan()?]).into());
                finish(&mut words)
            }
            b"vt" => {
                let (u, v) = (words.number_or_nan()?, if words.more() { words.number_or_nan()? } else { 0.0 });
                self.uvs.push(known([u, 1.0 - v]).into());
                if words.more() {
                    words.number_or_nan()?;
                }
                finish(&mut words)
            }
            _ => self.other(&String::from_utf8_lossy(keyword), span, words, line_end),
        }
    }

    #[inline(always)]
    fn vertex(&mut self, words: &mut Words) -> Result<()> {
        self.positions.push(words.numbers::<3>()?.into());
        // One more number is a weight, which only curves use. Three or four are a colour.
        if words.more() {
            let red = words.number_or_nan()?;
            if words.more() {
                self.colors.resize(self.positions.len() - 1, Vec3::broadcast(f32::NAN));
                self.colors.push(Vec3::new(red, words.number_or_nan()?, words.number_or_nan()?));
                if words.more() {
                    words.number_or_nan()?;
                }
            }
        }
        finish(words)
    }

    /// Reads the first line of `text` if it is a [`plain`] one, and returns what follows it.
    #[inline(always)]
    fn plain_line<'t>(&mut self, text: &'t [u8]) -> Option<&'t [u8]> {
        let (line, rest) = plain::line(text)?;
        match line {
            Plain::Position(position) => self.positions.push(position),
            Plain::Normal(normal) => self.normals.push(normal),
            Plain::Uv(uv) => self.uvs.push(Vec2::new(uv.x, 1.0 - uv.y)),
            // A second reading is for finding the index at fault, which the general code does.
            Plain::Triangle(_) if self.counts.is_some() => return None,
            Plain::Triangle(lists) => {
                let before = self.faces.triangles.len();
                let Faces { triangles, uvs, normals, .. } = &mut self.faces;
                for ((list, indices), highest) in
                    [triangles, uvs, normals].into_iter().zip(lists).zip(&mut self.highest)
                {
                    if let Some([a, b, c]) = indices {
                        *highest = (*highest).max(u64::from(a.max(b).max(c)) + 1);
                        list.resize(before, [MISSING; 3]);
                        list.push([a, b, c]);
                    }
                }
            }
        }
        Some(rest)
    }

    #[inline(always)]
    fn face(&mut self, words: &mut Words, ends_file: bool) -> Result<()> {
        self.corners.iter_mut().for_each(Vec::clear);
        let first = words.position();
        while words.more() {
            let start = words.position();
            let (position, uv, normal) = words.corner()?;
            for (list, index) in [Some(position), uv, normal].into_iter().enumerate() {
                match index.map(|index| self.resolve(list, index)) {
                    Some(Ok(index)) => self.corners[list].push(index),
                    Some(Err(error)) if list == 0 => return Err(error.or_at(start..words.position())),
                    Some(Err(_)) => self.warn(start..words.position(), ABSENT[list - 1]),
                    None => {}
                }
            }
        }
        let (counts, span) = (self.corners.each_ref().map(Vec::len), first..words.position());
        if counts[0] < 3 {
            self.warn(span, NO_SURFACE);
            return if ends_file { Err(words.expected("at least three corners")) } else { Ok(()) };
        }
        for list in (1..3).filter(|&list| (1..counts[0]).contains(&counts[list])) {
            self.warn(span.clone(), PARTIAL[list - 1]);
        }
        let ([positions, uvs, normals], before) = (&self.corners, self.faces.triangles.len());
        self.faces.push(positions);
        for (corners, list) in [(uvs, &mut self.faces.uvs), (normals, &mut self.faces.normals)] {
            if corners.len() == positions.len() {
                list.resize(before, [MISSING; 3]);
                list.extend(fan(corners));
            }
        }
        Ok(())
    }

    #[cold]
    fn warn(&mut self, span: Span, message: &str) {
        if self.warnings.iter().all(|known| known.message() != message) {
            self.keep(Error::at(span, message));
        }
    }

    fn keep(&mut self, warning: Error) {
        if self.warnings.len() < MAX_WARNINGS && self.warnings.iter().all(|known| known.message() != warning.message())
        {
            self.warnings.push(warning);
        }
    }

    /// An index as written into one that counts from 0.
    #[inline(always)]
    fn resolve(&mut self, list: usize, index: i64) -> Result<u32> {
        let Some(Counts { before, total }) = &self.counts else {
            self.highest[list] = self.highest[list].max(((index - 1) as u64).saturating_add(1));
            return Ok((index - 1) as u32);
        };
        let count = if index < 0 { before[list] + self.lengths()[list] } else { total[list] };
        let resolved = if index < 0 { count as i64 + index } else { index - 1 };
        if (0..count as i64).contains(&resolved) {
            return Ok(resolved as u32);
        }
        let expected = match count {
            0 => "there are none".to_owned(),
            _ if index < 0 => format!("expected -1 to -{count}"),
            _ => format!("expected 1 to {count}"),
        };
        Err(Error::new(format!("there is no vertex {index}: {expected}")))
    }

    #[inline(never)]
    fn other(&mut self, keyword: &str, span: Span, mut words: Words, line_end: usize) -> Result<()> {
        // Names may hold a `#`, as in `Material #25`, so these take the whole line.
        let (rest, triangles) = (span.end..line_end, self.faces.triangles.len());
        match keyword {
            "mtllib" => self.changes.push((triangles, Change::Library(rest))),
            "usemtl" => self.changes.push((triangles, Change::Material(rest))),
            "o" => self.changes.push((triangles, Change::Object(rest))),
            "g" => self.changes.push((triangles, Change::Group(rest))),
            "s" => {
                let group = match words.clone().word() {
                    None | Some((b"off" | b"null", _)) => 0,
                    _ => words.integer().map_or(1, |group| group as u32),
                };
                self.changes.push((triangles, Change::Smoothing(group)));
            }
            "p" | "l" | "curv" => self.warn(span, NO_SURFACE),
            "surf" | "trim" | "hole" | "scrv" | "con" => drop(self.first_surface.get_or_insert(span)),
            _ if IGNORED.contains(&keyword) => {}
            _ => {
                let unknown =
                    Error::unknown(span, "statement", keyword, ["v", "vt", "vn", "f", "s", "mtllib", "usemtl"]);
                // Anything but a name may be a vertex that is damaged, which would shift all later ones.
                if !keyword.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
                    return Err(unknown);
                }
                self.keep(unknown.context("a line is skipped"));
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn finish(words: &mut Words) -> Result<()> {
    if words.more() { Err(words.expected("the end of the line")) } else { Ok(()) }
}
