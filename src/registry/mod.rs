//! What the names in a scene file mean, and which systems run. Built-in and outside types enter by the same methods.

mod builtin;
mod copying;
mod format;
mod loading;

use std::sync::Arc;

use hecs::{Entity, EntityBuilder, World};

pub use format::{Format, SceneFile};
pub use loading::{LoadOptions, Loaded, Loading};

use crate::camera::Camera;
use crate::diagnostic::{Error, Result};
use crate::flatten::{self, Systems};
use crate::light::{Environment, Light};
use crate::material::Material;
use crate::params::{Element, Entry, Parameter, Resolver, Value};
use crate::scene::Time;
use crate::shape::Shape;
use crate::texture::{Texture, TextureRef};

crate::choice! {
    /// What a registered type is for.
    pub enum Kind {
        /// A [`Shape`].
        Shape = "shape",
        /// A [`Material`].
        Material = "material",
        /// A [`Texture`].
        Texture = "texture",
        /// A [`Light`] or an [`Environment`].
        Light = "light",
        /// A [`Camera`].
        Camera = "camera",
        /// Any other component.
        Component = "component",
    }
}

/// When a system runs within a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    add: fn(&Value, &mut dyn Resolver, &mut EntityBuilder) -> Result<()>,
    is_on: fn(&World, Entity) -> bool,
    change: fn(&World, Entity, &[Entry]) -> Result<()>,
    copy: copying::Copier,
    texture: Option<TextureReader>,
}

impl Type {
    /// Reads a component of this type from a table, and adds it to an entity in the making.
    pub fn add(&self, table: &Value, resolver: &mut dyn Resolver, entity: &mut EntityBuilder) -> Result<()> {
        (self.add)(table, resolver, entity)
    }

    /// Whether an entity has a component of this type.
    pub fn is_on(&self, world: &World, entity: Entity) -> bool {
        (self.is_on)(world, entity)
    }

    /// Changes some parameters of an entity's component of this type.
    pub fn change(&self, world: &World, entity: Entity, entries: &[Entry]) -> Result<()> {
        (self.change)(world, entity, entries)
    }

    /// Reads a texture of this type from a table; `None` if the type is no texture.
    pub fn texture(&self, table: &Value, resolver: &mut dyn Resolver) -> Option<Result<TextureRef>> {
        self.texture.map(|read| read(table, resolver))
    }
}

type System = Arc<dyn Fn(&mut World, Time) + Send + Sync>;

/// The types, systems and formats that scenes can use. [`Registry::default`] has all the built-in ones.
///
/// Each method panics if its name is already taken by a type of the same use, which is a mistake in the program.
#[derive(Clone)]
pub struct Registry {
    types: Vec<Type>,
    systems: Vec<(Stage, System)>,
    formats: Vec<Arc<dyn Format>>,
    pub(crate) flatteners: Systems,
}

impl Registry {
    fn element<E: Element>(mut self, name: &'static str, kind: Kind) -> Self {
        let taken = if kind == Kind::Texture { self.texture_type(name) } else { self.component_type(name) };
        assert!(taken.is_none(), "the type name `{name}` is registered twice");
        self.types.push(Type {
            name,
            kind,
            doc: E::DOC,
            parameters: E::parameters,
            add: |table, resolver, entity| E::from_table(table, resolver).map(|element| _ = entity.add(element)),
            change: |world, entity, entries| {
                world
                    .get::<&mut E>(entity)
                    .map_err(|_| Error::new("the entity has no such component"))?
                    .set_all(entries, &mut ())
            },
            is_on: |world, entity| world.satisfies::<&E>(entity),
            copy: copying::copy::<E>,
            texture: None,
        });
        self
    }

    /// Adds a shape.
    pub fn shape<S: Shape>(mut self, name: &'static str) -> Self {
        self.flatteners.shapes.push(flatten::flatten_shapes::<S>);
        self.element::<S>(name, Kind::Shape)
    }

    /// Adds a material.
    pub fn material<M: Material>(mut self, name: &'static str) -> Self {
        self.flatteners.materials.push(flatten::flatten_materials::<M>);
        self.element::<M>(name, Kind::Material)
    }

    /// Adds a light.
    pub fn light<L: Light>(mut self, name: &'static str) -> Self {
        self.flatteners.lights.push(flatten::flatten_lights::<L>);
        self.element::<L>(name, Kind::Light)
    }

    /// Adds an environment.
    pub fn environment<E: Environment + Element>(mut self, name: &'static str) -> Self {
        self.flatteners.lights.push(flatten::flatten_environments::<E>);
        self.element::<E>(name, Kind::Light)
    }

    /// Adds a projection.
    pub fn camera<C: Camera + Element>(mut self, name: &'static str) -> Self {
        self.flatteners.cameras.push(flatten::flatten_cameras::<C>);
        self.element::<C>(name, Kind::Camera)
    }

    /// Adds a texture.
    pub fn texture<T: Texture + Element>(self, name: &'static str) -> Self {
        let mut registry = self.element::<T>(name, Kind::Texture);
        if let Some(added) = registry.types.last_mut() {
            added.texture = Some(|table, resolver| Ok(Arc::new(T::from_table(table, resolver)?)));
        }
        registry
    }

    /// Adds a plain data component, for a [`system`](Self::system) to act on.
    pub fn component<C: Element>(self, name: &'static str) -> Self {
        self.element::<C>(name, Kind::Component)
    }

    /// Adds a system. Those of one stage run in the order in which they were added.
    pub fn system(mut self, stage: Stage, system: impl Fn(&mut World, Time) + Send + Sync + 'static) -> Self {
        self.systems.push((stage, Arc::new(system)));
        self
    }

    /// Adds a scene format. It is tried before those added earlier.
    pub fn format(mut self, format: impl Format) -> Self {
        self.formats.insert(0, Arc::new(format));
        self
    }

    /// Every registered type.
    pub fn types(&self) -> &[Type] {
        &self.types
    }

    /// The type that a key on an entity names.
    pub fn component_type(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|known| known.name == name && known.kind != Kind::Texture)
    }

    /// The texture type with a name.
    pub fn texture_type(&self, name: &str) -> Option<&Type> {
        self.types.iter().find(|known| known.name == name && known.kind == Kind::Texture)
    }

    /// Every registered format.
    pub fn formats(&self) -> impl Iterator<Item = &dyn Format> {
        self.formats.iter().map(|format| &**format)
    }

    pub(crate) fn run(&self, stage: Stage, world: &mut World, time: Time) {
        self.systems.iter().filter(|system| system.0 == stage).for_each(|(_, system)| system(world, time));
    }
}
