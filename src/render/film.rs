//! The sums of all samples so far.

use rayon::prelude::*;

use super::Shard;
use super::aov::Plane;
use super::tile::{self, PACKETS, Rect, SIDE, Tile};
use crate::image::{Channel, Display, Picture};
use crate::simd::{f32x8, large_zeroed};

/// A render in progress. Samples are added in their order, so passes can stop and go on without changing the result.
#[derive(Clone, Debug, PartialEq)]
pub struct Film {
    pub(super) crop: Rect,
    pub(super) planes: Vec<Plane>,
    pub(super) display: Display,
    /// Row by row.
    pub(super) tiles: Vec<Tile>,
}

impl Film {
    pub(super) fn new(crop: Rect, planes: Vec<Plane>, display: Display) -> Self {
        let tiles = crop.tile_corners().map(|corner| Tile::new(corner, crop)).collect();
        Self { crop, planes, display, tiles }
    }

    /// The fewest samples that any pixel has.
    pub fn samples(&self) -> u32 {
        self.counts().min().unwrap_or(0)
    }

    /// The most samples that any pixel has.
    pub fn most_samples(&self) -> u32 {
        self.counts().max().unwrap_or(0)
    }

    /// The fewest samples of any pixel that has yet to reach either `samples` or its noise threshold.
    /// `None` if there is no such pixel, so that the render is finished.
    pub fn short_of(&self, samples: u32) -> Option<u32> {
        self.tiles.iter().flat_map(|tile| tile.counts(tile.open())).min().filter(|&fewest| fewest < samples)
    }

    fn counts(&self) -> impl Iterator<Item = u32> {
        self.tiles.iter().flat_map(|tile| tile.counts(tile.blocks))
    }

    /// The same film, on which only one shard's pixels are to be rendered.
    pub fn only(mut self, shard: Shard) -> Self {
        for tile in &mut self.tiles {
            tile.blocks = tile::those(tile.blocks, |block| shard.owns(tile.place(block)));
        }
        self
    }

    /// The mean of each pixel's samples. Pixels without any are black.
    pub fn picture(&self) -> Picture {
        let channel = |(index, own): (usize, &Plane)| Channel { name: own.name.clone(), values: self.plane(index) };
        let channels = self.planes.par_iter().enumerate().map(channel).collect();
        Picture { size: [self.crop.width, self.crop.height], channels, display: self.display }
    }

    fn plane(&self, channel: usize) -> Vec<f32> {
        let (crop, averaged) = (self.crop, self.planes[channel].is_averaged);
        let (width, ([_, first_band], [across, _])) = (crop.width as usize, crop.tiles());
        let mut values = large_zeroed(width * crop.height as usize);
        let top_rows = ((first_band + 1) * SIDE - crop.y).min(crop.height) as usize;
        let (top, rest) = values.split_at_mut(top_rows * width);
        let bands = rayon::iter::once(top).chain(rest.par_chunks_mut(SIDE as usize * width));
        bands.zip(self.tiles.par_chunks(across as usize)).for_each(|(band, tiles): (&mut [f32], _)| {
            for tile in tiles.iter().filter(|tile| !tile.sums.is_empty()) {
                let means: [f32x8; PACKETS] = if averaged {
                    std::array::from_fn(|packet| tile.mean(channel, packet))
                } else {
                    tile.sums[channel]
                };
                let columns = tile.columns(crop);
                for (y, values) in tile.rows(crop).zip(band.chunks_exact_mut(width)) {
                    let row: [f32; SIDE as usize] = bytemuck::cast(tile::row(&means, y));
                    values[(tile.corner[0] + columns.start - crop.x) as usize..][..columns.len()]
                        .copy_from_slice(&row[columns.start as usize..columns.end as usize]);
                }
            }
        });
        values
    }
}
