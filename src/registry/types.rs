//! A registered type.

use hecs::{Component, Entity, EntityBuilder, EntityBuilderClone, EntityRef, World};

use crate::diagnostic::{Error, Result};
use crate::params::{Element, Entry, Param, Parameter, Resolver, Value};
use crate::texture::TextureRef;

pub(super) type Copier = fn(EntityRef, &mut EntityBuilderClone);

pub(super) fn copy<C: Component + Clone>(from: EntityRef, to: &mut EntityBuilderClone) {
    from.get::<&C>().map(|component| to.add((*component).clone()));
}

crate::choice! {
    /// What a registered type is for.
    #[non_exhaustive]
    pub enum Kind {
        /// A [`Shape`](crate::shape::Shape).
        Shape = "shape",
        /// A [`Material`](crate::material::Material).
        Material = "material",
        /// A [`Texture`](crate::texture::Texture).
        Texture = "texture",
        /// A [`Light`](crate::light::Light) or an [`Environment`](crate::light::Environment).
        Light = "light",
        /// A [`Camera`](crate::camera::Camera).
        Camera = "camera",
        /// An [`Integrate`](crate::integrator::Integrate).
        Integrator = "integrator",
        /// An [`AovShader`](crate::render::AovShader).
        Aov = "aov",
        /// Any other component.
        Component = "component",
    }
}

/// When a system runs within a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// After keyframes, before transforms are propagated.
    Animate,
    /// When every [`GlobalTransform`](crate::scene::GlobalTransform) is up to date, before flattening.
    Placed,
}

type TextureReader = fn(&Value, &mut dyn Resolver) -> Result<TextureRef>;

/// A type that scene files can name.
#[derive(Clone)]
pub struct Type {
    /// Its key in scene files.
    pub name: &'static str,
    /// What it is for.
    pub kind: Kind,
    /// Its documentation.
    pub doc: &'static str,
    /// Describes its parameters.
    pub parameters: fn() -> Vec<Parameter>,
    /// For a type that follows a course's conventions: the one to use for physical pictures.
    pub physical_twin: Option<&'static str>,
    add: fn(&Value, &mut dyn Resolver, &mut EntityBuilder) -> Result<()>,
    is_on: fn(&World, Entity) -> bool,
    change: fn(&World, Entity, &[Entry], &mut dyn Resolver) -> Result<()>,
    pub(super) copy: Copier,
    pub(super) texture: Option<TextureReader>,
}

impl Type {
    pub(super) fn of<E: Element>(name: &'static str, kind: Kind) -> Self {
        Self {
            name,
            kind,
            doc: E::DOC,
            parameters: E::parameters,
            physical_twin: None,
            add: |table, resolver, entity| E::from_table(table, resolver).map(|element| _ = entity.add(element)),
            change: |world, entity, entries, resolver| {
                world
                    .get::<&mut E>(entity)
                    .map_err(|_| Error::new("the entity has no such component"))?
                    .set_all(entries, resolver)
            },
            is_on: |world, entity| world.satisfies::<&E>(entity),
            copy: copy::<E>,
            texture: None,
        }
    }

    /// Reads a component of this type from a table, and adds it to an entity in the making.
    pub fn add(&self, table: &Value, resolver: &mut dyn Resolver, entity: &mut EntityBuilder) -> Result<()> {
        (self.add)(table, resolver, entity).map_err(|error| match self.physical_twin {
            Some(twin) => error.also(format!("`{}` is a course's material; the physical one is `{twin}`", self.name)),
            None => error,
        })
    }

    /// Whether a parameter of it can name an entity, which a copy would have to name another in place of.
    pub(super) fn names_entities(&self) -> bool {
        fn any(parameters: &[Parameter]) -> bool {
            parameters.iter().any(|own| own.kind.ends_with(&Entity::kind()) || any(&own.parts))
        }
        any(&(self.parameters)())
    }

    /// Whether an entity has a component of this type.
    pub fn is_on(&self, world: &World, entity: Entity) -> bool {
        (self.is_on)(world, entity)
    }

    /// Changes some parameters of an entity's component of this type.
    pub fn change(&self, world: &World, entity: Entity, entries: &[Entry], resolver: &mut dyn Resolver) -> Result<()> {
        (self.change)(world, entity, entries, resolver)
    }

    /// Reads a texture of this type from a table; `None` if the type is no texture.
    pub fn texture(&self, table: &Value, resolver: &mut dyn Resolver) -> Option<Result<TextureRef>> {
        self.texture.map(|read| read(table, resolver))
    }
}
