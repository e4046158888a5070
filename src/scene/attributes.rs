//! Values of a scene's own on an entity.

use std::collections::BTreeMap;

use crate::diagnostic::Result;
use crate::math::Vec3;
use crate::params::{Element, Param, Parameter, Resolver, Value};

/// Values by name, for textures to read. Descendants inherit them, and a mesh's own attributes come first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes(pub BTreeMap<String, Vec3>);

impl Attributes {
    /// With one more: a colour, or a number in all three components.
    pub fn with(mut self, name: &str, value: impl Into<Vec3>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }
}

impl Element for Attributes {
    const DOC: &str =
        "Numbers or colours under names of your own, for the `attribute` texture. Descendants inherit them.";

    fn describe(&self) -> Vec<Parameter> {
        Vec::new()
    }

    fn try_set(&mut self, key: &str, value: &Value, resolver: &mut dyn Resolver) -> Option<Result<()>> {
        Some(Vec3::read(value, resolver).map(|value| _ = self.0.insert(key.to_owned(), value)))
    }

    fn check_rules(&self) -> Result<()> {
        Ok(())
    }
}
