//! Adding types, systems and formats, and looking them up.

use std::sync::Arc;

use hecs::World;

use super::interface::System;
use super::{Format, Kind, Registry, Stage, SystemResult, Type};
use crate::camera::Camera;
use crate::diagnostic::{Error, Result};
use crate::flatten;
use crate::integrator::{AnyIntegrator, Integrate};
use crate::light::{Environment, Light};
use crate::material::{Material, Physical, Rules};
use crate::params::{Choice, Element};
use crate::render::{Aov, AovShader};
use crate::scene::Time;
use crate::settings::Integrator;
use crate::shape::Shape;
use crate::texture::Texture;

impl Registry {
    fn element<E: Element>(mut self, name: &'static str, kind: Kind) -> Self {
        let taken = if kind == Kind::Texture { self.texture_type(name) } else { self.component_type(name) };
        assert!(taken.is_none(), "the type name `{name}` is registered twice");
        self.types.push(Type::of::<E>(name, kind));
        self
    }

    /// As `element`, for a type whose values from code are held to its rules before anything is flattened.
    fn checked<E: Element>(mut self, name: &'static str, kind: Kind) -> Self {
        self.flatteners.checks.push(flatten::check_components::<E>);
        self.element::<E>(name, kind)
    }

    pub(super) fn checked_component<C: Element>(self, name: &'static str) -> Self {
        self.checked::<C>(name, Kind::Component)
    }

    /// Adds a shape.
    pub fn shape<S: Shape>(mut self, name: &'static str) -> Self {
        self.flatteners.shapes.push(flatten::flatten_shapes::<S>);
        self.element::<S>(name, Kind::Shape)
    }

    /// Adds a material.
    pub fn material<M: Material>(self, name: &'static str) -> Self {
        self.material_with::<M, Physical>(name)
    }

    pub(super) fn material_with<M: Material, R: Rules<M>>(self, name: &'static str) -> Self {
        self.material_by::<M>(name, flatten::flatten_materials::<M, R>)
    }

    pub(super) fn material_by<M: Material>(mut self, name: &'static str, system: flatten::System) -> Self {
        self.flatteners.materials.push(system);
        self.checked::<M>(name, Kind::Material)
    }

    /// Marks the last type as a course's.
    pub(super) fn in_place_of(mut self, physical: &'static str) -> Self {
        self.types.last_mut().into_iter().for_each(|added| added.physical_twin = Some(physical));
        self
    }

    /// Adds a light.
    pub fn light<L: Light>(mut self, name: &'static str) -> Self {
        self.flatteners.lights.push(flatten::flatten_lights::<L>);
        self.checked::<L>(name, Kind::Light)
    }

    /// Adds an environment.
    pub fn environment<E: Environment + Element>(mut self, name: &'static str) -> Self {
        self.flatteners.lights.push(flatten::flatten_environments::<E>);
        self.checked::<E>(name, Kind::Light)
    }

    /// Adds a projection.
    pub fn camera<C: Camera + Element>(mut self, name: &'static str) -> Self {
        self.flatteners.cameras.push(flatten::flatten_cameras::<C>);
        self.element::<C>(name, Kind::Camera)
    }

    /// Adds a texture.
    pub fn texture<T: Texture + Element>(self, name: &'static str) -> Self {
        let mut registry = self.element::<T>(name, Kind::Texture);
        registry.flatteners.texture_checks.push(flatten::check_textures::<T>);
        if let Some(added) = registry.types.last_mut() {
            added.texture = Some(|table, resolver| Ok(Arc::new(T::from_table(table, resolver)?)));
        }
        registry
    }

    /// Adds an integrator. A camera's entity may have it as a component, to set its parameters.
    pub fn integrator<I: Integrate + Element>(mut self, name: &'static str) -> Self {
        assert!(Integrator::named(name).is_none(), "the integrator `{name}` is built in");
        self.flatteners.attachers.push((name, |world, camera| {
            Ok(Arc::new(flatten::parameters_of::<I>(world, camera)? as Arc<dyn AnyIntegrator>))
        }));
        self.element::<I>(name, Kind::Integrator)
    }

    /// Adds an AOV. A camera's entity may have it as a component, to set its parameters.
    pub fn aov<A: AovShader + Element>(mut self, name: &'static str) -> Self {
        assert!(Aov::named(name).is_none(), "the AOV `{name}` is built in");
        assert!(crate::render::is_layer_name(name), "an AOV's name has only ASCII letters, digits, `_` and `-`");
        self.flatteners.attachers.push((name, |world, camera| {
            Ok(Arc::new(flatten::parameters_of::<A>(world, camera)? as Arc<dyn AovShader>))
        }));
        self.element::<A>(name, Kind::Aov)
    }

    /// The built-in or registered integrator with a name.
    pub fn integrator_named(&self, name: &str) -> Result<Integrator> {
        self.choose(name, Kind::Integrator, Integrator::Named)
    }

    /// The built-in or registered AOV with a name.
    pub fn aov_named(&self, name: &str) -> Result<Aov> {
        self.choose(name, Kind::Aov, Aov::Named)
    }

    fn choose<C: Choice>(&self, name: &str, kind: Kind, registered: fn(&'static str) -> C) -> Result<C> {
        let own = self.types.iter().filter(|known| known.kind == kind).map(|known| registered(known.name));
        let all = C::ALL.iter().map(|known| known.0).chain(own);
        let found = all.clone().find(|known| known.name() == name);
        found.ok_or_else(|| Error::unknown_name(kind.name(), name, all.map(C::name)))
    }

    /// Adds a plain data component, for a [`system`](Self::system) to act on.
    pub fn component<C: Element>(self, name: &'static str) -> Self {
        self.element::<C>(name, Kind::Component)
    }

    /// Adds a system. Those of one stage run in the order in which they were added.
    /// Entities that it spawns are [`Generated`](crate::scene::Generated).
    pub fn system<R: SystemResult>(
        mut self,
        stage: Stage,
        system: impl Fn(&mut World, Time) -> R + Send + Sync + 'static,
    ) -> Self {
        self.systems.push((stage, Arc::new(move |world, time| system(world, time).into_result())));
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

    fn size(&self) -> usize {
        self.types.len() + self.systems.len() + self.formats.len()
    }

    /// Marks all that it has so far as built in.
    pub(crate) fn into_built_in(self) -> Self {
        Self { built_in: self.size(), ..self }
    }

    /// Whether it holds code from outside this library.
    pub(crate) fn is_extended(&self) -> bool {
        self.size() > self.built_in
    }

    pub(crate) fn has_systems(&self) -> bool {
        !self.systems.is_empty()
    }

    pub(crate) fn systems(&self, stage: Stage) -> impl Iterator<Item = &System> {
        self.systems.iter().filter(move |system| system.0 == stage).map(|system| &system.1)
    }
}
