//! From text to vertices, runs of faces and statements, on all threads.

use rayon::prelude::*;

use super::faces::{Counts, FaceReader};
use super::keyword::{Keyword, Syntax, begins_keyword};
use super::parsed::{Parsed, Piece, Step, Vertices};
use super::statement::{Line, Lines};
use crate::diagnostic::{Error, Result, Span};
use crate::files::pieces;
use crate::formats::plain::{self, Plain};
use crate::math::{Vec2, Vec3};

pub(super) fn parse(file: &[u8]) -> Parsed {
    // Counting first lets each piece resolve and check its faces' indices, and write its vertices in their final place.
    let spans = pieces(file, 0);
    let counts: Vec<_> = spans.par_iter().map(|span| count(&file[span.clone()])).collect();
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

/// Counts the vertex lines as [`Lines`] would find them, without visiting the others.
fn count(text: &[u8]) -> Counts {
    let (mut counts, ends_line) = (Counts::default(), |byte: &u8| matches!(byte, b'\n' | b'\r'));
    for at in memchr::memchr2_iter(b'v', b'V', text) {
        if text[..at].iter().rfind(|byte| **byte > b' ' || ends_line(byte)).is_none_or(ends_line) {
            let length = text[at..].iter().take_while(|&&byte| byte > b' ' && byte != b'#').count();
            counts.note(Syntax::of(&text[at..at + length]).keyword);
        }
    }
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
        let (mut lines, mut remark) = (Lines::new(file, span), None);
        let fault = loop {
            lines.take_while_some(|text| self.read_plain(text));
            let Some(mut line) = lines.next() else { break None };
            let whole = if line.span.end == file.len() { refuse_cut_keyword(&line) } else { Ok(()) };
            match whole.and_then(|()| self.read_line(&mut line)) {
                Ok(own) => remark = remark.or(own),
                Err(error) => break Some(error),
            }
        };
        self.piece.steps.extend(remark.map(Step::Remark).into_iter().chain(fault.map(Step::Fault)));
        self.piece
    }

    /// Reads the first line of `text` if it is a [`plain`] one, and returns what follows it.
    #[inline(always)]
    fn read_plain<'t>(&mut self, text: &'t [u8]) -> Option<&'t [u8]> {
        let (line, rest) = plain::line(text)?;
        match line {
            Plain::Position(position) => self.add_vertex(Keyword::Position, position),
            Plain::Normal(normal) => self.add_vertex(Keyword::Normal, normal),
            Plain::Uv(uv) => self.add_vertex(Keyword::Uv, uv.into()),
            Plain::Triangle(lists) => {
                let Step::Run(run) = self.piece.steps.last_mut()? else { return None };
                return self.faces.extend(run, lists).then_some(rest);
            }
        }
        Some(rest)
    }

    #[inline(always)]
    fn add_vertex(&mut self, keyword: Keyword, value: Vec3) {
        match keyword {
            Keyword::Position => take(&mut self.positions, 1)[0] = value,
            Keyword::Normal => take(&mut self.normals, 1)[0] = value,
            _ => take(&mut self.uvs, 1)[0] = value.xy(),
        }
        self.faces.so_far.note(keyword);
    }

    /// Returns the span of any words after the arguments.
    #[inline(always)]
    fn read_line(&mut self, line: &mut Line) -> Result<Option<Span>> {
        let (Piece { steps, numbers }, keyword) = (&mut self.piece, line.syntax.keyword);
        let (start, numeric) = (numbers.len(), !line.syntax.counts.is_empty());
        if numeric {
            line.read_numbers(numbers)?;
        }
        match keyword {
            Keyword::Position | Keyword::Normal | Keyword::Uv => {
                let value = Vec3::new(numbers[start], numbers[start + 1], *numbers.get(start + 2).unwrap_or(&0.0));
                numbers.truncate(start);
                self.add_vertex(keyword, value);
            }
            Keyword::Face => self.faces.read(line, steps)?,
            Keyword::Ignored => {}
            _ => steps.push(Step::Statement { keyword, span: line.span.clone(), numbers: start..numbers.len() }),
        }
        if numeric || keyword == Keyword::Face { line.remark() } else { Ok(None) }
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
