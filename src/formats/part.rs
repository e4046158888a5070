//! A file as a part of another scene, whose units of light it must take on.

use std::collections::HashSet;

use hecs::{Component, Entity, World};

use crate::light::{AmbientLight, DirectionalLight, Emissive, EnvironmentMap, PanelLight, PointLight, SpotLight};
use crate::math::Vec3;

/// The entities that one file has added to a world.
#[derive(Default)]
pub(super) struct Part {
    earlier: HashSet<Entity>,
}

impl Part {
    /// All that is spawned from now on. By default, the whole world.
    pub fn starting(world: &World) -> Self {
        Self { earlier: world.iter().map(|own| own.entity()).collect() }
    }

    pub fn has(&self, entity: Entity) -> bool {
        !self.earlier.contains(&entity)
    }

    /// Multiplies all the light that it gives by `factor`.
    pub fn dim(&self, world: &mut World, factor: f32) {
        self.scale(world, factor, |own: &mut PointLight| &mut own.intensity);
        self.scale(world, factor, |own: &mut SpotLight| &mut own.intensity);
        self.scale(world, factor, |own: &mut DirectionalLight| &mut own.irradiance);
        self.scale(world, factor, |own: &mut PanelLight| &mut own.radiance);
        self.scale(world, factor, |own: &mut AmbientLight| &mut own.radiance);
        self.scale(world, factor, |own: &mut EnvironmentMap| &mut own.scale);
        self.scale(world, factor, |own: &mut Emissive| &mut own.radiance.color);
    }

    fn scale<C: Component>(&self, world: &mut World, factor: f32, strength: fn(&mut C) -> &mut Vec3) {
        for (_, light) in world.query_mut::<(Entity, &mut C)>().into_iter().filter(|found| self.has(found.0)) {
            *strength(light) *= factor;
        }
    }
}
