//! An environment from a latitude-longitude image.

use std::f32::consts::{FRAC_1_PI, PI};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Environment, brightness};
use crate::diagnostic::Result;
use crate::image::Image;
use crate::math::{Vec3, dot, sin_cos_turns, splat3};
use crate::params::rule::not_negative;
use crate::params::{Param, Resolver, Value};
use crate::sampling::Distribution;
use crate::simd::{LANE_NUMBERS, Vec2x8, Vec3x8, f32x8, splat, to_float, to_index, u32x8};
use crate::texture::{ImageTexture, Wrap};

/// The most columns of cells that directions are picked from. More would only miss the cache.
const MAX_COLUMNS: u32 = 1024;

/// An image with the tables for sampling its bright parts. Clones share them.
#[derive(Clone, Debug)]
pub struct Panorama(Arc<Sampled>);

#[derive(Debug)]
struct Sampled {
    texture: ImageTexture,
    cells: [u32; 2],
    rows: Distribution,
    columns: Distribution,
    mean: f32,
}

impl Panorama {
    /// Prepares an image whose middle is seen along -z, with +y at its top.
    pub fn new(image: Arc<Image>) -> Self {
        let [width, height] = image.size();
        let step = width.div_ceil(MAX_COLUMNS).max(height.div_ceil(MAX_COLUMNS));
        let cells = [width.div_ceil(step), height.div_ceil(step)];
        let texture = ImageTexture { wrap: [Wrap::Repeat, Wrap::Clamp], ..ImageTexture::new(image) };
        // Looking up at two points per texel each way takes in what blending spreads over from the neighbours.
        let (probes, row_length) = (2 * step, cells[0] as usize);
        let mut weights = vec![0.0; row_length * cells[1] as usize];
        weights.par_chunks_mut(row_length).enumerate().for_each(|(row, weights)| {
            for (first, weights) in (0..).step_by(8).zip(weights.chunks_mut(8)) {
                let sums = (0..probes * probes).fold(splat(0.0), |sums, probe| {
                    let [x, y] = [probe % probes, probe / probes].map(|at| (at as f32 + 0.5) / probes as f32);
                    let (u, v) = (
                        (to_float(LANE_NUMBERS + u32x8::splat(first)) + x) / cells[0] as f32,
                        (row as f32 + y) / cells[1] as f32,
                    );
                    sums + dot(texture.at(Vec2x8::new(u, splat(v))).0.abs(), Vec3x8::one())
                        * ((v * PI).sin() / (3 * probes * probes) as f32)
                });
                weights.copy_from_slice(&sums.to_array()[..weights.len()]);
            }
        });
        let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
        // A floor keeps every direction possible, whatever the probes missed.
        weights.iter_mut().for_each(|weight| *weight += mean * 0.02);
        let row_sums: Vec<f32> = weights.chunks(row_length).map(|row| row.iter().sum()).collect();
        let (rows, columns) = (Distribution::new(&row_sums, row_sums.len()), Distribution::new(&weights, row_length));
        Self(Arc::new(Sampled { texture, cells, rows, columns, mean: mean * PI / 2.0 }))
    }
}

impl Param for Panorama {
    fn kind() -> String {
        Arc::<Image>::kind()
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        resolver.named(value).map(Self::new)
    }
}

crate::element! {
    /// Light from a latitude-longitude image, whose bright parts are sampled more. A transform turns it.
    pub struct EnvironmentMap {
        /// The image; its middle is seen along -z. Without one the environment is black.
        pub file: Option<Panorama> = None,
        /// Multiplies its radiance.
        pub scale: Vec3 = Vec3::one() => not_negative,
    }
}

impl EnvironmentMap {
    /// An image as it is.
    pub fn new(image: Arc<Image>) -> Self {
        Self { file: Some(Panorama::new(image)), scale: Vec3::one() }
    }
}

/// Texture coordinates, and the sine of the angle from the pole.
#[inline(always)]
fn coordinates(directions: Vec3x8) -> (Vec2x8, f32x8) {
    let ring = directions.x.mul_add(directions.x, directions.z * directions.z).sqrt().fast_max(splat(1e-10));
    (
        Vec2x8::new(directions.x.atan2(-directions.z) * (0.5 * FRAC_1_PI) + 0.5, ring.atan2(directions.y) * FRAC_1_PI),
        ring,
    )
}

impl Environment for EnvironmentMap {
    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        self.file
            .as_ref()
            .map_or(Vec3x8::zero(), |map| map.0.texture.at(coordinates(directions).0).0 * splat3(self.scale))
    }

    fn mean(&self) -> f32 {
        self.file.as_ref().map_or(0.0, |map| map.0.mean * brightness(self.scale))
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        let map = &self.file.as_ref()?.0;
        let (row, _, down) = map.rows.choose(u32x8::splat(0), random.y);
        let (column, _, across) = map.columns.choose(row, random.x);
        let (east, south) = sin_cos_turns((to_float(column) + across) / map.cells[0] as f32);
        let (ring, height) = sin_cos_turns((to_float(row) + down) / (2 * map.cells[1]) as f32);
        Some(Vec3x8::new(-east * ring, height, south * ring))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        let Some(Panorama(map)) = &self.file else { return splat(0.0) };
        let ((uv, ring), [columns, rows]) = (coordinates(directions), map.cells);
        let (column, row) = (to_index(uv.x * columns as f32, columns - 1), to_index(uv.y * rows as f32, rows - 1));
        map.rows.chance(u32x8::splat(0), row)
            * map.columns.chance(row, column)
            * ((columns * rows) as f32 / (2.0 * PI * PI))
            / ring
    }
}
