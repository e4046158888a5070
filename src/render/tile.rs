//! The unit of work: 32 × 32 pixels, in 16 blocks of 8 × 8, each eight packets of 4 × 2.
//! The grid is anchored to the whole picture, whatever the crop.

use crate::simd::{f32x8, set_bits, u32x8};

/// The side of a tile in pixels.
pub(super) const SIDE: u32 = 32;
pub(super) const BLOCKS: usize = 16;
pub(super) const PACKETS: usize = 8 * BLOCKS;

/// A rectangle of pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub x: u32,
    /// The first row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl std::fmt::Display for Rect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{},{},{},{}", self.x, self.y, self.width, self.height)
    }
}

impl Rect {
    /// The first tile column and row that it touches, and how many of each.
    pub(super) fn tiles(&self) -> ([u32; 2], [u32; 2]) {
        let first = [self.x / SIDE, self.y / SIDE];
        (first, [(self.x + self.width).div_ceil(SIDE) - first[0], (self.y + self.height).div_ceil(SIDE) - first[1]])
    }

    /// The corners of the tiles that it touches, row by row.
    pub(super) fn tile_corners(&self) -> impl ExactSizeIterator<Item = [u32; 2]> + use<> {
        let ([x, y], [columns, rows]) = self.tiles();
        (0..columns * rows).map(move |index| [(x + index % columns) * SIDE, (y + index / columns) * SIDE])
    }
}

/// Blocks snake through the tile, so that rays which are next to each other in a stream are so in the picture too.
fn block_corner(block: usize) -> [u32; 2] {
    let (row, step) = (block as u32 / 4, block as u32 % 4);
    [8 * if row % 2 == 0 { step } else { 3 - step }, 8 * row]
}

/// The packet that holds a pixel of a tile, and its lane there.
#[inline(always)]
pub(super) fn locate(x: u32, y: u32) -> (usize, usize) {
    let (row, column) = (y / 8, x / 8);
    let block = 4 * row + if row % 2 == 0 { column } else { 3 - column };
    ((8 * block + y % 8 / 2 * 2 + x % 8 / 4) as usize, (y % 2 * 4 + x % 4) as usize)
}

/// Those of `blocks` that pass a test.
pub(super) fn those(blocks: u16, test: impl Fn(usize) -> bool) -> u16 {
    set_bits(blocks.into()).filter(|&block| test(block)).map(|block| 1 << block).sum()
}

/// The running sums of one tile.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Tile {
    pub corner: [u32; 2],
    /// The blocks that are to be rendered, as bits.
    pub blocks: u16,
    /// Those of them whose noise is below the threshold, and which get no more samples.
    pub settled: u16,
    /// How many samples each block has.
    pub samples: [u32; BLOCKS],
    /// One plane for each channel, then one of squares if sampling is adaptive; none until the first sample.
    pub sums: Vec<[f32x8; PACKETS]>,
}

impl Tile {
    pub fn new(corner: [u32; 2], crop: Rect) -> Self {
        let touches = |block: usize| {
            let [x, y] = block_corner(block);
            let overlaps = |own: u32, start: u32, length: u32| own < start + length && own + 8 > start;
            overlaps(corner[0] + x, crop.x, crop.width) && overlaps(corner[1] + y, crop.y, crop.height)
        };
        Self { corner, blocks: those(u16::MAX, touches), settled: 0, samples: [0; BLOCKS], sums: Vec::new() }
    }

    /// The blocks that can take more samples.
    pub fn open(&self) -> u16 {
        self.blocks & !self.settled
    }

    /// The sample counts of some blocks.
    pub fn counts(&self, blocks: u16) -> impl Iterator<Item = u32> {
        set_bits(blocks.into()).map(|block| self.samples[block])
    }

    /// A block's column and row among the blocks of the whole picture.
    pub fn place(&self, block: usize) -> [u32; 2] {
        let [x, y] = block_corner(block);
        [(self.corner[0] + x) / 8, (self.corner[1] + y) / 8]
    }

    /// The columns and rows, in the whole picture, of one packet's pixels.
    #[inline(always)]
    pub fn pixels(&self, packet: usize) -> [u32x8; 2] {
        let ([x, y], within) = (block_corner(packet / 8), packet as u32 % 8);
        [
            u32x8::splat(self.corner[0] + x + within % 2 * 4) + u32x8::new([0, 1, 2, 3, 0, 1, 2, 3]),
            u32x8::splat(self.corner[1] + y + within / 2 * 2) + u32x8::new([0, 0, 0, 0, 1, 1, 1, 1]),
        ]
    }

    /// The mean of one channel in one packet; 0 where there are no samples.
    #[inline(always)]
    pub fn mean(&self, channel: usize, packet: usize) -> f32x8 {
        self.sums.get(channel).map_or(f32x8::ZERO, |sums| sums[packet] / self.samples[packet / 8].max(1) as f32)
    }

    /// The tile's own columns that lie within `crop`.
    pub fn columns(&self, crop: Rect) -> std::ops::Range<u32> {
        crop.x.saturating_sub(self.corner[0])..(crop.x + crop.width - self.corner[0]).min(SIDE)
    }

    /// The tile's own rows that lie within `crop`.
    pub fn rows(&self, crop: Rect) -> std::ops::Range<u32> {
        crop.y.saturating_sub(self.corner[1])..(crop.y + crop.height - self.corner[1]).min(SIDE)
    }
}

/// One row of a tile's pixels, from values in packet order.
#[inline(always)]
pub(super) fn row<T: bytemuck::Pod>(packets: &[T; PACKETS], y: u32) -> [u32; SIDE as usize] {
    let halves: &[[u32; 4]] = bytemuck::cast_slice(packets);
    bytemuck::cast(crate::simd::per_lane(|step| {
        let (packet, lane) = locate(4 * step as u32, y);
        halves[2 * packet + lane / 4]
    }))
}
