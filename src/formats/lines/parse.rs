//! From text to vertices, runs of faces and statements, on all threads.

use std::ops::Range;

use rayon::prelude::*;

use super::faces::{Counts, FaceReader, Run, Vertices};
use super::keyword::{Keyword, begins_keyword};
use super::statement::{Line, lines};
use crate::diagnostic::{Error, Result, Span};
use crate::math::{Vec2, Vec3};

/// A file is cut at the first line end after each stretch of this many bytes.
const PIECE: usize = 1 << 16;

/// What has to be carried out in the file's order.
pub(super) enum Step {
    /// Its numbers are a range of [`Piece::numbers`].
    Statement {
        keyword: Keyword,
        span: Span,
        numbers: Range<usize>,
    },
    Run(Box<Run>),
    /// Words after a statement's arguments.
    Remark(Span),
    /// Always a piece's last step.
    Fault(Error),
}

/// The steps in a stretch of lines.
#[derive(Default)]
pub(super) struct Piece {
    pub steps: Vec<Step>,
    pub numbers: Vec<f32>,
}

/// A whole file. The vertices are complete unless a piece ends in a fault.
pub(super) struct Parsed {
    pub pieces: Vec<Piece>,
    pub vertices: Vertices,
}

impl Parsed {
    /// Each statement's keyword and how many numbers it has.
    pub fn keywords(&self) -> impl Iterator<Item = (Keyword, usize)> {
        self.pieces.iter().flat_map(|piece| &piece.steps).filter_map(|step| match step {
            Step::Statement { keyword, numbers, .. } => Some((*keyword, numbers.len())),
            _ => None,
        })
    }
}

pub(super) fn parse(file: &[u8]) -> Parsed {
    // Counting first lets each piece resolve and check its faces' indices, and write its vertices in their final place.
    let spans = cut(file);
    let counts: Vec<_> = spans.par_iter().map(|span| count(file, span.clone())).collect();
    let total = counts.iter().fold(Counts::default(), |sum, &own| sum + own);
    let [mut positions, mut normals] = [total.positions, total.normals].map(|count| vec![Vec3::zero(); count]);
    let mut uvs = vec![Vec2::zero(); total.uvs];

    let (mut free, mut before) = ((&mut positions[..], &mut normals[..], &mut uvs[..]), Counts::default());
    let share_out = |&own: &Counts| {
        let faces = FaceReader::new(before, total);
        before = before + own;
        Reader {
            positions: take(&mut free.0, own.positions),
            normals: take(&mut free.1, own.normals),
            uvs: take(&mut free.2, own.uvs),
            faces,
            piece: Piece::default(),
        }
    };
    let readers: Vec<_> = counts.iter().map(share_out).collect();
    let pieces = readers.into_par_iter().zip(spans).map(|(reader, span)| reader.read(file, span)).collect();
    Parsed { pieces, vertices: Vertices { positions: positions.into(), normals: normals.into(), uvs: uvs.into() } }
}

fn cut(file: &[u8]) -> Vec<Span> {
    let piece_from = |start: usize| {
        let least = file.len().min(start + PIECE);
        start..memchr::memchr2(b'\n', b'\r', &file[least..]).map_or(file.len(), |more| least + more + 1)
    };
    std::iter::successors(Some(piece_from(0)), |last| (last.end < file.len()).then(|| piece_from(last.end))).collect()
}

fn count(file: &[u8], span: Span) -> Counts {
    let mut counts = Counts::default();
    lines(file, span).for_each(|line| counts.note(line.syntax.keyword));
    counts
}

/// Splits the first `count` items off `free`.
#[inline(always)]
fn take<'a, T>(free: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    let (taken, rest) = std::mem::take(free).split_at_mut(count);
    *free = rest;
    taken
}

/// Reads one piece.
struct Reader<'a> {
    /// The places of the piece's vertices that are still to come.
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    uvs: &'a mut [Vec2],
    faces: FaceReader,
    piece: Piece,
}

impl Reader<'_> {
    fn read(mut self, file: &[u8], span: Span) -> Piece {
        let mut remark = None;
        let outcome = lines(file, span).try_for_each(|mut line| {
            if line.span.end == file.len() {
                refuse_cut_keyword(&line)?;
            }
            remark = remark.take().or(self.read_line(&mut line)?);
            Ok(())
        });
        self.piece.steps.extend(remark.map(Step::Remark).into_iter().chain(outcome.err().map(Step::Fault)));
        self.piece
    }

    /// Returns the span of any words after the arguments.
    #[inline(always)]
    fn read_line(&mut self, line: &mut Line) -> Result<Option<Span>> {
        let (Piece { steps, numbers }, keyword) = (&mut self.piece, line.syntax.keyword);
        let (start, numeric) = (numbers.len(), !line.syntax.counts.is_empty());
        if numeric {
            line.read_numbers(numbers)?;
        }
        match (keyword, &numbers[start..]) {
            (Keyword::Position, &[x, y, z]) => take(&mut self.positions, 1)[0] = Vec3::new(x, y, z),
            (Keyword::Normal, &[x, y, z]) => take(&mut self.normals, 1)[0] = Vec3::new(x, y, z),
            (Keyword::Uv, &[u, v, ..]) => take(&mut self.uvs, 1)[0] = Vec2::new(u, v),
            (Keyword::Face, _) => self.faces.read(line, steps)?,
            (Keyword::Ignored, _) => return Ok(None),
            _ => {
                steps.push(Step::Statement { keyword, span: line.span.clone(), numbers: start..numbers.len() });
                return if numeric { line.remark() } else { Ok(None) };
            }
        }
        numbers.truncate(start);
        self.faces.so_far.note(keyword);
        line.remark()
    }
}

/// Refuses a last line that would be skipped, when it is the start of a keyword and nothing more.
#[cold]
fn refuse_cut_keyword(line: &Line) -> Result<()> {
    let skipped = matches!(line.syntax.keyword, Keyword::Unknown | Keyword::Ignored);
    if skipped && line.words.rest().is_empty() && begins_keyword(line.name) {
        return Err(Error::at(line.span.clone(), "the file is cut off in the middle of a keyword"));
    }
    Ok(())
}
