//! An environment from an image.

use std::f32::consts::PI;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Environment, brightness};
use crate::diagnostic::Result;
use crate::image::{Image, Layout};
use crate::math::{Vec3, dot, splat3};
use crate::params::rule::not_negative;
use crate::params::{Data, Param, Parameter, Resolver, Value};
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
    layout: Layout,
    cells: [u32; 2],
    rows: Distribution,
    columns: Distribution,
    mean: f32,
}

impl Panorama {
    /// Prepares a latitude-longitude image whose middle is seen along -z, with +y at its top.
    pub fn new(image: Arc<Image>) -> Self {
        Self::laid_out(image, Layout::LatitudeLongitude, false)
    }

    /// With `rows_on_poles`, the first and last row of texels lie on the image's edges, and not half a texel inside.
    pub fn laid_out(image: Arc<Image>, layout: Layout, rows_on_poles: bool) -> Self {
        let image = image.premultiplied().map_or(image, Arc::new);
        let [width, height] = image.size();
        let step = width.div_ceil(MAX_COLUMNS).max(height.div_ceil(MAX_COLUMNS));
        let cells = [width.div_ceil(step), height.div_ceil(step)];
        let (mut weights, row_length) = (cell_means(&image, cells), cells[0] as usize);
        blur(&mut weights, row_length, 0.125 / step as f32);
        let inset = if rows_on_poles { 0.5 / height as f32 } else { 0.0 };
        if rows_on_poles {
            weights = stretched(&weights, row_length, inset);
        }
        // A cell's solid angle over the mean.
        let is_even = layout == Layout::EqualArea;
        let ring =
            |row: usize| if is_even { 1.0 } else { ((row as f32 + 0.5) / cells[1] as f32 * PI).sin() * PI / 2.0 };
        for (row, weights) in weights.chunks_mut(row_length).enumerate() {
            let ring = ring(row);
            weights.iter_mut().for_each(|weight| *weight *= ring);
        }
        let wrap = [if is_even { Wrap::Clamp } else { Wrap::Repeat }, Wrap::Clamp];
        let mapping = [Vec3::unit_x(), Vec3::new(0.0, 1.0 - 2.0 * inset, inset)];
        let texture = ImageTexture { wrap, mapping, ..ImageTexture::new(image) };
        let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
        // BSDF samples find the even part of the light well, so light samples lean to what stands out (Karlík et al.,
        // "MIS Compensation", 2019). Taking off the whole mean is noisier on some materials. A floor keeps every
        // direction possible, however dark it is.
        for (row, weights) in weights.chunks_mut(row_length).enumerate() {
            let even = 0.5 * mean * ring(row);
            weights.iter_mut().for_each(|weight| *weight = (*weight - even).max(*weight * 0.1) + mean * 0.02);
        }
        let row_sums: Vec<f32> = weights.chunks(row_length).map(|row| row.iter().sum()).collect();
        let (rows, columns) = (Distribution::new(&row_sums, row_sums.len()), Distribution::new(&weights, row_length));
        Self(Arc::new(Sampled { texture, layout, cells, rows, columns, mean }))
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

/// The rows that are seen when all but an `inset` at the top and at the bottom is stretched over the whole height.
fn stretched(cells: &[f32], row_length: usize, inset: f32) -> Vec<f32> {
    let count = cells.len() / row_length;
    let row = |row: usize| {
        let place = ((row as f32 + 0.5) * (1.0 - 2.0 * inset) + inset * count as f32 - 0.5).max(0.0);
        let [above, below] =
            [0, 1].map(|next| &cells[(place as usize + next).min(count - 1) * row_length..][..row_length]);
        above.iter().zip(below).map(move |(above, below)| above + (below - above) * place.fract())
    };
    (0..count).flat_map(row).collect()
}

crate::element! {
    /// A panorama that is not laid out in the usual way.
    struct Described {
        /// Without one it is black.
        image: Option<Arc<Image>> = None,
        /// How it is laid out.
        layout: Layout = Layout::LatitudeLongitude,
        /// Puts its first and last row on the poles, and not half a texel from them.
        rows_on_poles: bool = false,
    }
}

impl Param for Panorama {
    fn kind() -> String {
        Arc::<Image>::kind() + ", or table"
    }

    fn read(value: &Value, resolver: &mut dyn Resolver) -> Result<Self> {
        let Data::Table(_) = value.data else { return resolver.named(value).map(Self::new) };
        let Described { image, layout, rows_on_poles } = Described::read(value, resolver)?;
        let black = || Arc::new(Image::from_fn([1, 1], |_, _| [0.0, 0.0, 0.0, 1.0]));
        Ok(Self::laid_out(image.unwrap_or_else(black), layout, rows_on_poles))
    }

    fn parts(_: Option<&Self>) -> Vec<Parameter> {
        Described::parts(None)
    }
}

crate::element! {
    /// Light from a panorama, whose bright parts are sampled more. A transform turns it.
    pub struct EnvironmentMap {
        /// The image, by default of latitude and longitude. Its middle is seen along -z. Without one the environment is black.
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

impl Environment for EnvironmentMap {
    fn radiance(&self, directions: Vec3x8) -> Vec3x8 {
        let Some(Panorama(map)) = &self.file else { return Vec3x8::zero() };
        map.texture.at(map.layout.coordinates(directions).0).0 * splat3(self.scale)
    }

    fn mean(&self) -> f32 {
        self.file.as_ref().map_or(0.0, |map| map.0.mean * brightness(self.scale))
    }

    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        let map = &self.file.as_ref()?.0;
        let (row, _, down) = map.rows.choose(u32x8::splat(0), random.y, || derive(random));
        let (column, _, across) = map.columns.choose(row, random.x, || derive(Vec2x8::new(random.y, random.x)));
        let [columns, rows] = map.cells.map(|count| count as f32);
        Some(map.layout.direction(Vec2x8::new((to_float(column) + across) / columns, (to_float(row) + down) / rows)))
    }

    fn density(&self, directions: Vec3x8) -> f32x8 {
        self.radiance_and_density(directions).1
    }

    fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        let Some(Panorama(map)) = &self.file else { return (Vec3x8::zero(), splat(0.0)) };
        let ((uv, solid_angle), [columns, rows]) = (map.layout.coordinates(directions), map.cells);
        let (column, row) = (to_index(uv.x * columns as f32, columns - 1), to_index(uv.y * rows as f32, rows - 1));
        let chance = map.rows.chance(u32x8::splat(0), row) * map.columns.chance(row, column);
        (map.texture.at(uv).0 * splat3(self.scale), chance * (columns * rows) as f32 / solid_angle)
    }
}
