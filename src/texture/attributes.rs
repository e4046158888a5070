//! Values of a scene's own, by name, for textures to read: one for each vertex of a mesh, or one for an entity.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::math::{Surface8, Vec3, gather3};
use crate::params::{Param, Resolver, Value};
use crate::shape::VertexValues;
use crate::simd::{Mask8, Vec3x8};

/// Where one entity's values come from.
#[derive(Clone, Debug)]
pub(crate) enum Holder {
    Entity(Vec3),
    Vertices(VertexValues),
}

/// One attribute throughout a scene: its holders, in the order of their entities' ids.
pub(crate) type Holders = Arc<[(u32, Holder)]>;

/// Finds a scene's attributes, for [`Texture::linked`](super::Texture::linked).
pub struct AttributeFinder<'a>(pub(crate) &'a dyn Fn(&str) -> Result<Holders>);

/// A parameter that names an attribute. It reads 0 until it has been [`linked`](Self::linked).
#[derive(Clone, Debug, Default)]
pub struct AttributeRef {
    name: String,
    holders: Option<Holders>,
}

impl AttributeRef {
    /// Names an attribute.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), holders: None }
    }

    /// The same attribute, ready to be read.
    ///
    /// # Errors
    /// If nothing in the scene has it.
    pub fn linked(&self, finder: &AttributeFinder) -> Result<Self> {
        Ok(Self { name: self.name.clone(), holders: Some(finder.0(&self.name)?) })
    }

    /// The values at eight points. A number is in all three components, and objects without the attribute have 0.
    pub fn at(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let [a, b, c] = self.corners(surface, on);
        a + (b - a) * surface.weights.x + (c - a) * surface.weights.y
    }

    /// The values at the corners of the points' triangles.
    pub(super) fn corners(&self, surface: &Surface8, on: Mask8) -> [Vec3x8; 3] {
        let holders = self.holders.as_deref().unwrap_or_default();
        let mut corners = [[Vec3::zero(); 3]; 8];
        for (entity, lanes) in on.groups(surface.entity) {
            let Ok(found) = holders.binary_search_by_key(&entity, |own| own.0) else { continue };
            for lane in lanes.lanes() {
                corners[lane] = match &holders[found].1 {
                    Holder::Entity(value) => [*value; 3],
                    Holder::Vertices(values) => values.corners(surface.triangle.as_array_ref()[lane] as usize),
                };
            }
        }
        [0, 1, 2].map(|corner| gather3(|lane| corners[lane][corner]))
    }
}

impl Param for AttributeRef {
    fn kind() -> String {
        "attribute's name".to_owned()
    }

    fn read(value: &Value, _: &mut dyn Resolver) -> Result<Self> {
        value.text().map(Self::new)
    }
}
