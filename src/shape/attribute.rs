//! Values at the corners of triangles.

use std::sync::Arc;

use crate::diagnostic::{Error, Result};
use crate::math::Vec3;

/// Values at the corners of a mesh's triangles.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute<T> {
    /// The values.
    pub values: Arc<Vec<T>>,
    /// For each triangle, which three values its corners have.
    pub indices: Arc<Vec<[u32; 3]>>,
}

impl<T: Copy> Attribute<T> {
    /// The values at the corners of one triangle.
    #[inline(always)]
    pub fn corners(&self, triangle: usize) -> [T; 3] {
        let [a, b, c] = self.indices[triangle];
        [self.values[a as usize], self.values[b as usize], self.values[c as usize]]
    }

    pub(super) fn checked(self, what: &str, triangles: usize) -> Result<Self> {
        check_indices(&self.indices, self.values.len(), what)?;
        if self.indices.len() != triangles {
            let count = self.indices.len();
            return Err(Error::new(format!("{count} triangles have a {what} index, but the mesh has {triangles}")));
        }
        Ok(self)
    }
}

/// Refuses indices past the end of a list of `count` values.
pub(crate) fn check_indices(indices: &[[u32; 3]], count: usize, what: &str) -> Result<()> {
    match indices.as_flattened().iter().copied().max().filter(|&index| index as usize >= count) {
        Some(index) => {
            Err(Error::new(format!("a triangle uses {what} {index}, counting from 0, but there are only {count}")))
        }
        None => Ok(()),
    }
}

/// An attribute of a scene's own, for textures to read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum VertexValues {
    /// Such as temperatures.
    Numbers(Attribute<f32>),
    /// Such as velocities or colours.
    Vectors(Attribute<Vec3>),
}

impl VertexValues {
    /// The values at the corners of one triangle. A number is in all three components.
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        match self {
            Self::Numbers(own) => own.corners(triangle).map(Vec3::broadcast),
            Self::Vectors(own) => own.corners(triangle),
        }
    }
}

impl From<Attribute<f32>> for VertexValues {
    fn from(numbers: Attribute<f32>) -> Self {
        Self::Numbers(numbers)
    }
}

impl From<Attribute<Vec3>> for VertexValues {
    fn from(vectors: Attribute<Vec3>) -> Self {
        Self::Vectors(vectors)
    }
}
