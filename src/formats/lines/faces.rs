//! Reading faces into runs.

use std::ops::Add;

use super::keyword::Keyword;
use super::parsed::{Run, Step};
use super::statement::{Line, at_number};
use crate::diagnostic::{Error, Result, Span};
use crate::formats::models::faces::fan;
use crate::formats::words::Words;

/// How many `v`, `vn` and `vt` lines there are.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub positions: usize,
    pub normals: usize,
    pub uvs: usize,
}

impl Counts {
    #[inline(always)]
    pub fn note(&mut self, keyword: Keyword) {
        self.positions += usize::from(keyword == Keyword::Position);
        self.normals += usize::from(keyword == Keyword::Normal);
        self.uvs += usize::from(keyword == Keyword::Uv);
    }
}

impl Add for Counts {
    type Output = Self;
    fn add(self, more: Self) -> Self {
        let positions = self.positions + more.positions;
        Self { positions, normals: self.normals + more.normals, uvs: self.uvs + more.uvs }
    }
}

/// Reads `f` lines.
pub(super) struct FaceReader {
    /// What negative indices count back from.
    pub so_far: Counts,
    /// Positive indices may name later lines too.
    total: Counts,
    /// The current face's positions, texture coordinates and normals.
    corners: [Vec<u32>; 3],
    /// The index and the span of the current face's first `vt` that does not exist.
    missing_uv: Option<(i64, Span)>,
}

impl FaceReader {
    pub fn new(so_far: Counts, total: Counts) -> Self {
        Self { so_far, total, corners: Default::default(), missing_uv: None }
    }

    /// Adds a [plain triangle](crate::formats::plain::Plain::Triangle) to `run`, if it has the run's form and names nothing missing.
    #[inline(always)]
    pub fn extend(&self, run: &mut Run, [positions, uvs, normals]: [Option<[u32; 3]>; 3]) -> bool {
        let fits = |indices: Option<[u32; 3]>, total: usize| {
            indices.is_none_or(|[a, b, c]| (a.max(b).max(c) as usize) < total)
        };
        let fitting = run.form() == [uvs.is_some(), normals.is_some()]
            && fits(positions, self.total.positions)
            && fits(uvs, self.total.uvs)
            && fits(normals, self.total.normals);
        if fitting {
            run.faces.triangles.extend(positions);
            run.faces.uvs.extend(uvs);
            run.faces.normals.extend(normals);
        }
        fitting
    }

    /// Adds a face to the run that ends `steps`, or to a new one.
    #[inline(always)]
    pub fn read(&mut self, line: &mut Line, steps: &mut Vec<Step>) -> Result<()> {
        self.corners.iter_mut().for_each(Vec::clear);
        let form = self.corner(&mut line.words)?;
        while self.corners[0].len() < 3 || at_number(&mut line.words) {
            line.words.more();
            let start = line.words.position();
            if self.corner(&mut line.words)? != form {
                return Err(Error::at(start..line.words.position(), "expected a corner of the same form as the first"));
            }
        }
        if !matches!(steps.last(), Some(Step::Run(run)) if run.form() == form) {
            steps.push(Step::Run(Box::new(Run { span: line.span.clone(), ..Run::default() })));
        }
        let Some(Step::Run(run)) = steps.last_mut() else { unreachable!("a run was just pushed") };
        let [positions, uvs, normals] = &self.corners;
        run.faces.push(positions);
        run.faces.uvs.extend(fan(uvs));
        run.faces.normals.extend(fan(normals));
        if let Some((index, span)) = self.missing_uv.take() {
            run.missing_uv.get_or_insert_with(|| no_such("vt", index, [self.so_far.uvs, self.total.uvs], span));
        }
        Ok(())
    }

    /// Adds the next corner to the current face, and returns its form.
    #[inline(always)]
    fn corner(&mut self, words: &mut Words) -> Result<[bool; 2]> {
        words.more();
        let (start, (position, uv, normal)) = (words.position(), words.corner()?);
        let (span, so_far, total) = (start..words.position(), self.so_far, self.total);
        let required =
            |name, index, counts| resolve(index, counts).ok_or_else(|| no_such(name, index, counts, span.clone()));
        let [positions, uvs, normals] = &mut self.corners;
        positions.push(required("v", position, [so_far.positions, total.positions])?);
        if let Some(index) = normal {
            normals.push(required("vn", index, [so_far.normals, total.normals])?);
        }
        if let Some(index) = uv {
            uvs.push(resolve(index, [so_far.uvs, total.uvs]).unwrap_or_else(|| {
                self.missing_uv.get_or_insert((index, span));
                0
            }));
        }
        Ok([uv.is_some(), normal.is_some()])
    }
}

/// An index as written, counted from 0.
#[inline(always)]
fn resolve(index: i64, [so_far, total]: [usize; 2]) -> Option<u32> {
    let place = if index < 0 { so_far as i64 + index } else { index - 1 };
    u32::try_from(place).ok().filter(|&place| (place as usize) < total)
}

#[cold]
fn no_such(name: &str, index: i64, [so_far, total]: [usize; 2], span: Span) -> Error {
    let reason = match index {
        ..0 => format!("only {so_far} come before this face"),
        0 => "they are counted from 1".to_owned(),
        1.. => format!("the file has {total}"),
    };
    Error::at(span, format!("there is no `{name}` number {index}: {reason}"))
}
