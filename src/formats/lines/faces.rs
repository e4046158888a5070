//! Faces, in runs that become meshes.

use std::ops::Add;
use std::sync::Arc;

use super::keyword::Keyword;
use super::parse::Step;
use super::statement::{Line, at_number};
use crate::diagnostic::{Error, Result, Span};
use crate::formats::words::Words;
use crate::math::{Vec2, Vec3};
use crate::shape::{Attribute, Mesh};

/// The lists that all of a file's meshes share.
pub(super) struct Vertices {
    pub positions: Arc<Vec<Vec3>>,
    pub normals: Arc<Vec<Vec3>>,
    pub uvs: Arc<Vec<Vec2>>,
}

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

/// Consecutive faces whose corners have the same form, as triangles with indices from 0.
#[derive(Default)]
pub(super) struct Faces {
    positions: Vec<[u32; 3]>,
    /// Empty if the corners have none, as are `normals`.
    uvs: Vec<[u32; 3]>,
    normals: Vec<[u32; 3]>,
    /// The first corner that names a `vt` which does not exist. That only matters under a texture.
    missing_uv: Option<Error>,
    /// The first face.
    pub span: Span,
}

impl Faces {
    /// Whether the corners have texture coordinates, and whether they have normals.
    #[inline(always)]
    pub fn form(&self) -> [bool; 2] {
        [!self.uvs.is_empty(), !self.normals.is_empty()]
    }

    /// Keeps the texture coordinates if they are `needed`, and then requires them to exist.
    pub fn keep_uvs(&mut self, needed: bool) -> Result<()> {
        if !needed {
            (self.uvs, self.missing_uv) = (Vec::new(), None);
        }
        self.missing_uv.take().map_or(Ok(()), Err)
    }

    /// One mesh of runs that have the same form.
    pub fn join(runs: &[Self], vertices: &Vertices) -> Result<Mesh> {
        let joined = |list: fn(&Self) -> &[[u32; 3]]| {
            Some(runs.iter().map(list).collect::<Vec<_>>().concat()).filter(|all| !all.is_empty()).map(Arc::new)
        };
        let mut mesh = Mesh::new(vertices.positions.clone(), joined(|run| &run.positions).unwrap_or_default())?;
        if let Some(indices) = joined(|run| &run.uvs) {
            mesh = mesh.with_uvs(Attribute { values: vertices.uvs.clone(), indices })?;
        }
        if let Some(indices) = joined(|run| &run.normals) {
            mesh = mesh.with_normals(Attribute { values: vertices.normals.clone(), indices })?;
        }
        Ok(mesh)
    }
}

#[derive(Clone, Copy)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

impl Corner {
    #[inline(always)]
    fn form(&self) -> [bool; 2] {
        [self.uv.is_some(), self.normal.is_some()]
    }
}

/// Reads `f` lines.
pub(super) struct FaceReader {
    /// What negative indices count back from.
    pub so_far: Counts,
    /// Positive indices may name later lines too.
    total: Counts,
    /// The index and the span of the current face's first `vt` that does not exist.
    missing_uv: Option<(i64, Span)>,
}

impl FaceReader {
    pub fn new(so_far: Counts, total: Counts) -> Self {
        Self { so_far, total, missing_uv: None }
    }

    /// Adds a face, as a fan around its first corner, to the run that ends `steps` or to a new one.
    #[inline(always)]
    pub fn read(&mut self, line: &mut Line, steps: &mut Vec<Step>) -> Result<()> {
        let first = self.corner(&mut line.words, None)?;
        let form = first.form();
        let [mut second, mut third] =
            [self.corner(&mut line.words, Some(form))?, self.corner(&mut line.words, Some(form))?];
        if !matches!(steps.last(), Some(Step::Faces(run)) if run.form() == form) {
            steps.push(Step::Faces(Box::new(Faces { span: line.span.clone(), ..Faces::default() })));
        }
        let Some(Step::Faces(run)) = steps.last_mut() else { unreachable!("a run was just pushed") };
        loop {
            let corners = [first, second, third];
            run.positions.push(corners.map(|corner| corner.position));
            if form[0] {
                run.uvs.push(corners.map(|corner| corner.uv.unwrap_or(0)));
            }
            if form[1] {
                run.normals.push(corners.map(|corner| corner.normal.unwrap_or(0)));
            }
            if !at_number(&mut line.words) {
                break;
            }
            (second, third) = (third, self.corner(&mut line.words, Some(form))?);
        }
        if let Some((index, span)) = self.missing_uv.take() {
            run.missing_uv.get_or_insert_with(|| no_such("vt", index, [self.so_far.uvs, self.total.uvs], span));
        }
        Ok(())
    }

    /// The next corner, which must have `form` if that is given.
    #[inline(always)]
    fn corner(&mut self, words: &mut Words, form: Option<[bool; 2]>) -> Result<Corner> {
        words.more();
        let (start, (position, uv, normal)) = (words.position(), words.corner()?);
        let (span, so_far, total) = (start..words.position(), self.so_far, self.total);
        let required =
            |name, index, counts| resolve(index, counts).ok_or_else(|| no_such(name, index, counts, span.clone()));
        let corner = Corner {
            position: required("v", position, [so_far.positions, total.positions])?,
            normal: normal.map(|index| required("vn", index, [so_far.normals, total.normals])).transpose()?,
            uv: uv.map(|index| {
                resolve(index, [so_far.uvs, total.uvs]).unwrap_or_else(|| {
                    self.missing_uv.get_or_insert((index, span.clone()));
                    0
                })
            }),
        };
        if form.is_some_and(|form| form != corner.form()) {
            return Err(Error::at(span, "expected a corner of the same form as the face's first"));
        }
        Ok(corner)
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
