//! Lights and environments into tables.

use std::f32::consts::PI;
use std::sync::Arc;

use hecs::{Entity, World};

use super::draft::{Draft, visible};
use crate::diagnostic::Result;
use crate::flat::Source;
use crate::light::{AmbientLight, Environment, Light, LightRange, LightTable, PlacedEnvironment};
use crate::math::{Transform, Vec3, splat3};
use crate::scene::{GlobalTransform, label};
use crate::simd::{Lanes, Table, Vec2x8, splat};

impl Draft {
    fn scene_radius(&mut self) -> f32 {
        let measure =
            || Some(self.scene.bounds().size().mag() / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        *self.radius.get_or_insert_with(measure)
    }

    fn add_source(&mut self, entity: Entity, first_row: u32, power: f32, extended: bool) {
        let (lights, entity) = (&mut self.scene.lights, entity.to_bits().get());
        let group = Some(lights.groups.len());
        lights.sources.push(Source { entity, group, first_row, rows: None, extended, is_emitter: false });
        lights.powers.push(power);
    }
}

pub(crate) fn flatten_lights<L: Light>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, Option<&GlobalTransform>, &L)>();
    let found = visible(query.iter());
    if !found.is_empty() {
        let (radius, ranges, mut table) = (draft.scene_radius(), world.view::<&LightRange>(), Table::default());
        for (entity, place, light) in found {
            if place.motion != Vec3::zero() {
                draft.scene.lights.motions.set(draft.scene.lights.powers.len() as u32, splat3(place.motion));
            }
            if let Some(range) = ranges.get(entity).filter(|_| !L::DISTANT) {
                draft
                    .scene
                    .lights
                    .inverse_ranges
                    .set(draft.scene.lights.powers.len() as u32, splat(1.0 / range.distance));
            }
            draft.scene.lights.distant.extend(L::DISTANT.then_some(draft.scene.lights.powers.len()));
            let mut wide = light.wide(&place.transform);
            light.link(&mut wide, &mut draft.scene.textures).map_err(|error| error.context(label(world, entity)))?;
            draft.add_source(entity, table.push(&wide), light.power(radius), L::EXTENDED);
        }
        draft.scene.lights.add_group(LightTable::<L>(table));
    }
    Ok(())
}

pub(crate) fn flatten_environments<E: Environment + Clone>(world: &World, draft: &mut Draft) -> Result<()> {
    for (entity, place, environment) in visible(world.query::<(Entity, Option<&GlobalTransform>, &E)>().iter()) {
        let turn = Transform { translation: Vec3::zero(), ..place.transform };
        let Some(back) = turn.inverse() else { continue };
        let light = environment.sample(Vec2x8::ZERO).map(|_| draft.scene.lights.powers.len() as u32);
        let turn = (turn != Transform::IDENTITY).then_some([turn, back]);
        let placed = PlacedEnvironment {
            environment: environment.prepared().unwrap_or_else(|| Arc::new(environment.clone())),
            turn,
            light,
        };
        if light.is_some() {
            let power = (PI * draft.scene_radius()).powi(2) * environment.mean();
            draft.scene.lights.distant.push(draft.scene.lights.powers.len());
            draft.add_source(entity, 0, power, true);
            draft.scene.lights.add_group(placed.clone());
        } else {
            let (entity, first_row) = (entity.to_bits().get(), draft.scene.lights.environments.len() as u32);
            draft.scene.lights.sources.push(Source {
                entity,
                group: None,
                first_row,
                rows: None,
                extended: true,
                is_emitter: false,
            });
        }
        draft.scene.lights.environments.push(placed);
    }
    Ok(())
}

pub(super) fn finish(world: &World, draft: &mut Draft) {
    let mut ambient = world.query::<(Entity, Option<&GlobalTransform>, &AmbientLight)>();
    draft.scene.lights.ambient = visible(ambient.iter())
        .iter()
        .filter(|found| found.1.transform.is_invertible())
        .map(|(_, _, light)| light.radiance)
        .sum();
}
