//! What a file is parsed into: vertices, runs of faces and statements.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::keyword::Keyword;
use crate::diagnostic::{Error, Result, Span};
use crate::formats::models::faces::Faces;
use crate::math::{Vec2, Vec3};
use crate::shape::{Attribute, Mesh};

/// The lists that all of a file's meshes share.
pub(super) struct Vertices {
    pub positions: Arc<Vec<Vec3>>,
    pub normals: Arc<Vec<Vec3>>,
    pub uvs: Arc<Vec<Vec2>>,
}

/// Consecutive faces whose corners have the same form, as triangles with indices from 0.
#[derive(Default)]
pub(super) struct Run {
    pub faces: Faces,
    /// The first corner that names a `vt` which does not exist. That only matters under a texture.
    pub missing_uv: Option<Error>,
    /// The first face.
    pub span: Span,
}

impl Run {
    /// Whether the corners have texture coordinates, and whether they have normals.
    #[inline(always)]
    pub fn form(&self) -> [bool; 2] {
        [!self.faces.uvs.is_empty(), !self.faces.normals.is_empty()]
    }

    /// Keeps the texture coordinates if they are `needed`, and then requires them to exist.
    pub fn keep_uvs(&mut self, needed: bool) -> Result<()> {
        if !needed {
            (self.faces.uvs, self.missing_uv) = (Vec::new(), None);
        }
        self.missing_uv.take().map_or(Ok(()), Err)
    }

    /// One mesh of runs that have the same form.
    pub fn join(runs: &mut [Self], vertices: &Vertices) -> Result<Mesh> {
        runs.par_iter_mut().for_each(|run| run.faces.recut_concave(&vertices.positions));
        let joined = |list: fn(&Faces) -> &[[u32; 3]]| {
            Some(runs.iter().map(|run| list(&run.faces)).collect::<Vec<_>>().concat())
                .filter(|all| !all.is_empty())
                .map(Arc::new)
        };
        let mut mesh = Mesh::new(vertices.positions.clone(), joined(|faces| &faces.triangles).unwrap_or_default())?;
        if let Some(indices) = joined(|faces| &faces.uvs) {
            mesh = mesh.with_uvs(Attribute { values: vertices.uvs.clone(), indices })?;
        }
        if let Some(indices) = joined(|faces| &faces.normals) {
            mesh = mesh.with_normals(Attribute { values: vertices.normals.clone(), indices })?;
        }
        Ok(mesh)
    }
}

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
