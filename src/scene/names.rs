//! What entities, and parts of their meshes, are called.

use std::sync::Arc;

use hecs::{Entity, World};

use crate::diagnostic::Result;
use crate::params::{Param, Resolver, Value};

/// What an entity is called in messages, in scene files and by `--camera`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name(pub String);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.to_owned())
    }
}

/// Names for runs of the triangles of an entity's mesh, such as an OBJ file's objects: each run's first triangle, in
/// rising order, and its name, which may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PartNames(pub Arc<[(u32, String)]>);

impl PartNames {
    /// The name of the run that a triangle is in.
    pub fn of(&self, triangle: u32) -> Option<&str> {
        let (_, name) = self.0[..self.0.partition_point(|run| run.0 <= triangle)].last()?;
        Some(name.as_str()).filter(|name| !name.is_empty())
    }
}

/// An entity as messages name it.
pub fn label(world: &World, entity: Entity) -> String {
    world.get::<&Name>(entity).map_or_else(|_| format!("entity {}", entity.id()), |name| format!("`{}`", name.0))
}

/// A scene file gives another entity's name.
impl Param for Entity {
    fn kind() -> String {
        "entity".to_owned()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value)
    }
}
