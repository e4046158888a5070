//! The statements in one stretch of an OBJ file.

use crate::diagnostic::{Error, Result, Span};
use crate::files::line_end;
use crate::formats::models::faces::{Faces, fan};
use crate::formats::plain::{self, Plain};
use crate::formats::words::Words;
use crate::math::{Vec2, Vec3};

/// The index of a corner that has no texture coordinate or no normal.
pub(super) const MISSING: u32 = u32::MAX;

/// What a corner's three indices count.
const LISTS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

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
    /// The first point, line or curve.
    pub first_line: Option<Span>,
    /// The first face that has normals at only some of its corners.
    pub first_mixed: Option<Span>,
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
            let comment = memchr::memchr3(b'\n', b'\r', b'#', &text[start..]).map_or(text.len(), |at| start + at);
            let mut end = comment;
            if text.get(comment) == Some(&b'#') {
                end = line_end(text, comment);
            }
            chunk.statement(Words::new(text, start..comment), end)?;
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
    fn statement(&mut self, mut words: Words, line_end: usize) -> Result<()> {
        let Some((keyword, span)) = words.word() else { return Ok(()) };
        match keyword {
            b"v" => self.vertex(&mut words),
            b"f" | b"fo" => self.face(&mut words),
            b"vn" => {
                self.normals.push(words.numbers::<3>()?.into());
                finish(&mut words)
            }
            b"vt" => {
                let (u, v) = (words.number()?, if words.more() { words.number()? } else { 0.0 });
                self.uvs.push(Vec2::new(u, 1.0 - v));
                if words.more() {
                    words.number()?;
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
            let red = words.number()?;
            if words.more() {
                self.colors.resize(self.positions.len() - 1, Vec3::broadcast(f32::NAN));
                self.colors.push(Vec3::new(red, words.number()?, words.number()?));
                if words.more() {
                    words.number()?;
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
    fn face(&mut self, words: &mut Words) -> Result<()> {
        self.corners.iter_mut().for_each(Vec::clear);
        let first = words.position();
        while words.more() {
            let start = words.position();
            let (position, uv, normal) = words.corner()?;
            for (list, index) in [Some(position), uv, normal].into_iter().enumerate() {
                if let Some(index) = index {
                    let index = self.resolve(list, index).map_err(|error| error.or_at(start..words.position()))?;
                    self.corners[list].push(index);
                }
            }
        }
        let ([positions, uvs, normals], before) = (&self.corners, self.faces.triangles.len());
        if positions.len() < 3 {
            return Err(words.expected("at least three corners"));
        }
        let is_partial = |corners: &[u32]| (1..positions.len()).contains(&corners.len());
        if is_partial(uvs) {
            return Err(Error::at(
                first + 1..words.position(),
                "expected texture coordinates at all corners or at none",
            ));
        }
        if is_partial(normals) {
            self.first_mixed.get_or_insert(first + 1..words.position());
        }
        self.faces.push(positions);
        for (corners, list) in [(uvs, &mut self.faces.uvs), (normals, &mut self.faces.normals)] {
            if corners.len() == positions.len() {
                list.resize(before, [MISSING; 3]);
                list.extend(fan(corners));
            }
        }
        Ok(())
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
        Err(Error::new(format!("there is no {} {index}: {expected}", LISTS[list])))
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
                    Some((b"on", _)) => 1,
                    _ => words.integer()? as u32,
                };
                self.changes.push((triangles, Change::Smoothing(group)));
            }
            "p" | "l" | "curv" => drop(self.first_line.get_or_insert(span)),
            "surf" | "trim" | "hole" | "scrv" | "con" => {
                return Err(
                    Error::at(span, "free-form surfaces are not supported").help("export the model as polygons")
                );
            }
            _ if IGNORED.contains(&keyword) => {}
            _ => {
                return Err(Error::unknown(
                    span,
                    "statement",
                    keyword,
                    ["v", "vt", "vn", "f", "s", "mtllib", "usemtl"],
                ));
            }
        }
        Ok(())
    }
}

#[inline(always)]
pub(super) fn finish(words: &mut Words) -> Result<()> {
    if words.more() { Err(words.expected("the end of the line")) } else { Ok(()) }
}
