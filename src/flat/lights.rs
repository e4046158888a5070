//! One table of lights per type.

use std::sync::Arc;

use super::{Emission8, Sparse, UnevenLight8};
use crate::light::{Environment, Incident8, Light};
use crate::math::{Transform, Vec3, normalize};
use crate::sampling::Distribution;
use crate::simd::{Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};

pub(crate) trait LightGroup: Send + Sync {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8) -> Incident8;

    /// For lights that rays can hit: the density with which `illuminate` picks these directions from these points.
    fn density(&self, _rows: u32x8, _points: &Vec3x8, _directions: &Vec3x8) -> f32x8 {
        splat(0.0)
    }

    /// How many times larger a small solid angle around these directions is in the light's own space.
    fn magnification(&self, _rows: u32x8, _directions: &Vec3x8) -> f32x8 {
        splat(1.0)
    }
}

pub(crate) struct LightTable<L: Light>(pub Table<L::Wide>);

impl<L: Light> LightGroup for LightTable<L> {
    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8) -> Incident8 {
        L::illuminate(&self.0.gather(rows), *points, *random)
    }
}

#[derive(Clone)]
pub(crate) struct PlacedEnvironment {
    pub environment: Arc<dyn Environment>,
    /// To the world and back, unless it is not turned.
    pub turn: Option<[Transform; 2]>,
    /// Its number among the lights, if it is sampled.
    pub light: Option<u32>,
}

impl PlacedEnvironment {
    #[inline(always)]
    fn turned(&self, which: usize, directions: Vec3x8) -> Vec3x8 {
        self.turn.as_ref().map_or(directions, |turn| normalize(turn[which].wide().vector(directions)))
    }
}

impl LightGroup for PlacedEnvironment {
    fn illuminate(&self, _: u32x8, _: &Vec3x8, random: &Vec2x8) -> Incident8 {
        let direction = self.environment.sample(*random).unwrap_or(Vec3x8::unit_y());
        let (radiance, density) = self.environment.radiance_and_density(direction);
        let light = density.gt(0.0).keep(radiance / density);
        Incident8 { density, ..Incident8::from_afar(self.turned(0, direction), light) }
    }
}

/// What Whitted tracing samples once at every point: a light, or all the triangles of a glowing mesh.
pub(crate) struct Source {
    pub entity: u64,
    /// `None` for an environment that leaves it to the materials to pick directions.
    pub group: Option<usize>,
    /// Or the environment's number.
    pub first_row: u32,
    /// For a mesh, the shares of its triangles.
    pub rows: Option<Distribution>,
    pub extended: bool,
}

/// Lights are numbered through the groups in turn; each glowing triangle is one.
#[derive(Default)]
pub(crate) struct Lights {
    pub ambient: Vec3,
    /// Each group, and the number just past its last light.
    pub groups: Vec<(Box<dyn LightGroup>, u32)>,
    pub sources: Vec<Source>,
    /// Roughly what each light gives to the scene.
    pub powers: Vec<f32>,
    pub environments: Vec<PlacedEnvironment>,
    pub emissions: Table<Emission8>,
    /// How far each light moves while the shutter is open.
    pub motions: Sparse<Vec3x8>,
    pub uneven: Sparse<UnevenLight8>,
    /// Whether some glow cannot be sampled, and has to be gathered.
    pub any_gathered: bool,
}

impl Lights {
    pub fn count(&self) -> usize {
        self.sources.len()
    }

    /// The number that the next light will get.
    pub fn next_number(&self) -> u32 {
        self.groups.last().map_or(0, |group| group.1)
    }

    /// Adds a source whose lights start at a row of the group that will be added next.
    pub fn add_source(&mut self, entity: u64, first_row: u32, rows: Option<Distribution>, extended: bool) {
        self.sources.push(Source { entity, group: Some(self.groups.len()), first_row, rows, extended });
    }

    /// The number of the first light of a source in `group`.
    #[inline(always)]
    pub fn first_light(&self, source: &Source, group: usize) -> u32 {
        self.groups[..group].last().map_or(0, |before| before.1) + source.first_row
    }

    /// How far lights have moved by `time`; `None` if none moves.
    #[inline(always)]
    pub(super) fn shift(&self, lights: u32x8, time: f32x8) -> Option<Vec3x8> {
        self.motions.is_used().then(|| self.motions.gather(lights) * time)
    }

    /// Asks each group about the lanes of `live` whose light is one of its own.
    #[inline(always)]
    pub(super) fn ask<T: Lanes>(
        &self,
        lights: u32x8,
        mut live: Mask8,
        question: impl Fn(&dyn LightGroup, u32x8) -> T,
    ) -> T {
        let (mut answer, mut first) = (T::ZERO, 0);
        for (group, end) in &self.groups {
            let lanes = live & lights.lt(u32x8::splat(*end));
            if lanes.any() {
                answer = lanes.select(question(&**group, lanes.fill(lights) - u32x8::splat(first)), answer);
            }
            (live, first) = (live & !lanes, *end);
        }
        answer
    }

    /// For each environment: its radiance along `directions`, and the density of sampling them by `choice`.
    #[inline(always)]
    pub fn escaped(&self, directions: Vec3x8, choice: &Distribution) -> impl Iterator<Item = (Vec3x8, f32x8)> {
        self.environments.iter().map(move |placed| {
            let (radiance, density) = placed.environment.radiance_and_density(placed.turned(1, directions));
            let chance = |light| choice.chance(u32x8::splat(0), u32x8::splat(light));
            (radiance, placed.light.filter(|_| !choice.is_empty()).map_or(splat(0.0), |light| density * chance(light)))
        })
    }
}
