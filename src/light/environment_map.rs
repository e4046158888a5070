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
use crate::sampling::{Distribution, derive};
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
        let image = image.premultiplied().map_or(image, Arc::new);
        let [width, height] = image.size();
        let step = width.div_ceil(MAX_COLUMNS).max(height.div_ceil(MAX_COLUMNS));
        let cells = [width.div_ceil(step), height.div_ceil(step)];
        let (mut weights, row_length) = (cell_means(&image, cells), cells[0] as usize);
        blur(&mut weights, row_length, 0.125 / step as f32);
        let ring = |row: usize| ((row as f32 + 0.5) / cells[1] as f32 * PI).sin();
        for (row, weights) in weights.chunks_mut(row_length).enumerate() {
            let ring = ring(row);
            weights.iter_mut().for_each(|weight| *weight *= ring);
        }
        let texture = ImageTexture { wrap: [Wrap::Repeat, Wrap::Clamp], ..ImageTexture::new(image) };
        let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
        // BSDF samples find the even part of the light well, so light samples lean to what stands out (Karlík et al.,
        // "MIS Compensation", 2019). Taking off the whole mean is noisier on some materials. A floor keeps every
        // direction possible, however dark it is.
        for (row, weights) in weights.chunks_mut(row_length).enumerate() {
            let even = 0.5 * mean * PI / 2.0 * ring(row);
            weights.iter_mut().for_each(|weight| *weight = (*weight - even).max(*weight * 0.1) + mean * 0.02);
        }
        let row_sums: Vec<f32> = weights.chunks(row_length).map(|row| row.iter().sum()).collect();
        let (rows, columns) = (Distribution::new(&row_sums, row_sums.len()), Distribution::new(&weights, row_length));
        Self(Arc::new(Sampled { texture, cells, rows, columns, mean: mean * PI / 2.0 }))
    }
}

/// The mean brightness of the texels that each of `cells` touches, row by row.
fn cell_means(image: &Image, cells: [u32; 2]) -> Vec<f32> {
    let covered = |axis: usize, cell: u32| {
        let side = image.size()[axis];
        cell * side / cells[axis]..((cell + 1) * side).div_ceil(cells[axis])
    };
    let row_means = |row: u32| {
        let (width, rows) = (image.size()[0], covered(1, row));
        let column_sums = |first: u32| {
            let columns = (LANE_NUMBERS + u32x8::splat(first)).min(u32x8::splat(width - 1));
            let add = |sums, y| sums + dot(image.texels(columns, u32x8::splat(y), true).0.abs(), Vec3x8::one());
            rows.clone().fold(splat(0.0), add).to_array()
        };
        let sums = (0..width).step_by(8).map(column_sums).collect::<Vec<_>>().into_flattened();
        (0..cells[0]).map(move |cell| covered(0, cell)).map(move |own| {
            sums[own.start as usize..own.end as usize].iter().sum::<f32>() / (3 * own.len() * rows.len()) as f32
        })
    };
    (0..cells[1]).into_par_iter().flat_map_iter(row_means).collect()
}

/// Gives each cell a `share` of its neighbours, as blending between texels does.
fn blur(cells: &mut [f32], row_length: usize, share: f32) {
    let mix = |before: f32, own: f32, after: f32| own * (1.0 - 2.0 * share) + (before + after) * share;
    let sharp = cells.to_vec();
    let row = |row: usize| &sharp[row.min(sharp.len() / row_length - 1) * row_length..][..row_length];
    cells.par_chunks_mut(row_length).enumerate().for_each(|(y, cells)| {
        let (above, own, below) = (row(y.saturating_sub(1)), row(y), row(y + 1));
        let around = [row_length - 1].into_iter().chain(0..row_length).chain([0]);
        let mixed: Vec<_> = around.map(|x| mix(above[x], own[x], below[x])).collect();
        cells.iter_mut().zip(mixed.windows(3)).for_each(|(cell, three)| *cell = mix(three[0], three[1], three[2]));
    });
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
        let Some(Panorama(map)) = &self.file else { return Vec3x8::zero() };
        map.texture.at(coordinates(directions).0).0 * splat3(self.scale)
    }

    fn mean(&self) -> f32 {
        self.file.as_ref().map_or(0.0, |map| map.0.mean * brightness(self.scale))
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        let map = &self.file.as_ref()?.0;
        let (row, _, down) = map.rows.choose(u32x8::splat(0), random.y, || derive(random));
        let (column, _, across) = map.columns.choose(row, random.x, || derive(Vec2x8::new(random.y, random.x)));
        let (east, south) = sin_cos_turns((to_float(column) + across) / map.cells[0] as f32);
        let (ring, height) = sin_cos_turns((to_float(row) + down) / (2 * map.cells[1]) as f32);
        Some(Vec3x8::new(-east * ring, height, south * ring))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        self.radiance_and_density(directions).1
    }

    fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        let Some(Panorama(map)) = &self.file else { return (Vec3x8::zero(), splat(0.0)) };
        let ((uv, ring), [columns, rows]) = (coordinates(directions), map.cells);
        let (column, row) = (to_index(uv.x * columns as f32, columns - 1), to_index(uv.y * rows as f32, rows - 1));
        let chance = map.rows.chance(u32x8::splat(0), row) * map.columns.chance(row, column);
        (map.texture.at(uv).0 * splat3(self.scale), chance * ((columns * rows) as f32 / (2.0 * PI * PI)) / ring)
    }
}
