//! One type of light behind a trait object.

use std::sync::Arc;

use super::{Environment, Incident8, Light};
use crate::math::{Transform, normalize};
use crate::simd::{Compare, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

pub(crate) trait LightGroup: Send + Sync {
    /// Its table's values, unless other tables of the scene decide them.
    fn blocks(&self) -> &[f32x8] {
        &[]
    }

    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8, textures: &Textures) -> Incident8;

    /// For lights that rays can hit: the pdf with which `illuminate` picks these directions from these points.
    fn pdf(&self, _rows: u32x8, _points: &Vec3x8, _directions: &Vec3x8) -> f32x8 {
        splat(0.0)
    }

    /// How many times larger a small solid angle around these directions is in the light's own space.
    fn magnification(&self, _rows: u32x8, _directions: &Vec3x8) -> f32x8 {
        splat(1.0)
    }
}

pub(crate) struct LightTable<L: Light>(pub Table<L::Wide>);

impl<L: Light> LightGroup for LightTable<L> {
    fn blocks(&self) -> &[f32x8] {
        self.0.blocks()
    }

    fn illuminate(&self, rows: u32x8, points: &Vec3x8, random: &Vec2x8, textures: &Textures) -> Incident8 {
        let lights = self.0.gather(rows);
        let mut incident = L::illuminate(&lights, *points, *random);
        L::paint(&lights, &mut incident, textures);
        incident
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
    /// The radiance along `directions` of the world.
    #[inline(always)]
    pub fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        self.environment.radiance(self.turned(1, directions))
    }

    /// What the camera sees along `directions` of the world.
    #[inline(always)]
    pub fn backdrop(&self, directions: Vec3x8) -> Vec3x8 {
        self.environment.backdrop(self.turned(1, directions))
    }

    /// The radiance along `directions` of the world, and the pdf of sampling them.
    #[inline(always)]
    pub fn seen_along(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        self.environment.radiance_and_density(self.turned(1, directions))
    }

    #[inline(always)]
    fn turned(&self, which: usize, directions: Vec3x8) -> Vec3x8 {
        self.turn.as_ref().map_or(directions, |turn| normalize(turn[which].wide().vector(directions)))
    }
}

impl LightGroup for PlacedEnvironment {
    fn illuminate(&self, _: u32x8, _: &Vec3x8, random: &Vec2x8, _: &Textures) -> Incident8 {
        let direction = self.environment.sample(*random).unwrap_or(Vec3x8::unit_y());
        let (radiance, density) = self.environment.radiance_and_density(direction);
        let light = density.gt(0.0).keep(radiance / density);
        Incident8 { density, ..Incident8::from_afar(self.turned(0, direction), light) }
    }
}
