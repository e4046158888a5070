//! Lights and environments into tables.

use std::f32::consts::PI;
use std::sync::Arc;

use hecs::{Entity, World};

use super::{Draft, visible};
use crate::diagnostic::Result;
use crate::flat::{LightTable, PlacedEnvironment, Source};
use crate::light::{AmbientLight, Environment, Light};
use crate::math::{Transform, Vec3, splat3};
use crate::scene::GlobalTransform;
use crate::simd::{Lanes, Table, Vec2x8};

impl Draft {
    fn scene_radius(&mut self) -> f32 {
        let measure =
            || Some(self.scene.bounds().size().mag() / 2.0).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        *self.radius.get_or_insert_with(measure)
    }

    fn add_source(&mut self, entity: Entity, row: u32, power: f32, extended: bool) {
        self.scene.lights.add_source(entity.to_bits().get(), row, None, extended);
        self.powers.push(power);
    }
}

pub(crate) fn flatten_lights<L: Light>(world: &World, draft: &mut Draft) -> Result<()> {
    let mut query = world.query::<(Entity, Option<&GlobalTransform>, &L)>();
    let found = visible(query.iter());
    if !found.is_empty() {
        let (radius, mut table) = (draft.scene_radius(), Table::default());
        for (entity, place, light) in found {
            if place.motion != Vec3::zero() {
                draft.scene.lights.motions.set(draft.powers.len() as u32, splat3(place.motion));
            }
            draft.distant.extend(L::DISTANT.then_some(draft.powers.len()));
            draft.add_source(entity, table.push(&light.wide(&place.transform)), light.power(radius), L::EXTENDED);
        }
        draft.scene.lights.groups.push((Box::new(LightTable::<L>(table)), draft.powers.len() as u32));
    }
    Ok(())
}

pub(crate) fn flatten_environments<E: Environment + Clone>(world: &World, draft: &mut Draft) -> Result<()> {
    for (entity, place, environment) in visible(world.query::<(Entity, Option<&GlobalTransform>, &E)>().iter()) {
        let turn = Transform { translation: Vec3::zero(), ..place.transform };
        let Some(back) = turn.inverse() else { continue };
        let light = environment.sample(Vec2x8::ZERO).map(|_| draft.powers.len() as u32);
        let turn = (turn != Transform::IDENTITY).then_some([turn, back]);
        let placed = PlacedEnvironment { environment: Arc::new(environment.clone()), turn, light };
        if light.is_some() {
            let power = (PI * draft.scene_radius()).powi(2) * environment.mean();
            draft.distant.push(draft.powers.len());
            draft.add_source(entity, 0, power, true);
            draft.scene.lights.groups.push((Box::new(placed.clone()), draft.powers.len() as u32));
        } else {
            let (entity, first_row) = (entity.to_bits().get(), draft.scene.lights.environments.len() as u32);
            draft.scene.lights.sources.push(Source { entity, group: None, first_row, rows: None, extended: true });
        }
        draft.scene.lights.environments.push(placed);
    }
    Ok(())
}

/// Power counts all of a lamp's light, but only the part of a distant light that meets the scene's box, which leaves out
/// endless floors. So distant lights count as a quarter of all power, unless they are a hundred times too faint for that.
fn favour_distant(draft: &mut Draft) {
    let distant: f32 = draft.distant.iter().map(|&light| draft.powers[light]).sum();
    if distant > 0.0 {
        let factor = ((draft.powers.iter().sum::<f32>() - distant) / (3.0 * distant)).clamp(1.0, 100.0);
        draft.distant.iter().for_each(|&light| draft.powers[light] *= factor);
    }
}

pub(super) fn finish(world: &World, draft: &mut Draft) {
    let mut ambient = world.query::<(Entity, Option<&GlobalTransform>, &AmbientLight)>();
    draft.scene.lights.ambient = visible(ambient.iter())
        .iter()
        .filter(|found| found.1.transform.is_invertible())
        .map(|(_, _, light)| light.radiance)
        .sum();
    favour_distant(draft);
    draft.scene.lights.powers = std::mem::take(&mut draft.powers);
}
