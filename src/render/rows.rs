//! Rendering straight to display bytes, band by band. There is no film to fill, and encoding overlaps with tracing.

use std::collections::BTreeMap;
use std::io;
use std::sync::Mutex;

use super::progress::lock;
use super::tile::{self, PACKETS, SIDE, Tile};
use super::{Progress, Renderer};
use crate::image::Encoder;
use crate::simd::{Vec3x8, splat, three_bytes_each, u32x8};

/// One row of tiles.
struct Band {
    bytes: Vec<u8>,
    missing: u32,
}

/// Bands under way, and the memory of those that have been written.
#[derive(Default)]
struct Bands {
    open: BTreeMap<u32, Band>,
    spare: Vec<Vec<u8>>,
}

impl Renderer<'_> {
    /// Whether [`stream`](Self::stream) can give the whole result: there are no extra channels, and the display needs
    /// no look at the whole picture.
    pub fn can_stream(&self) -> bool {
        self.layers.is_empty() && !self.view.settings.transparent && Encoder::new(self.view.settings.display).is_some()
    }

    /// Renders, and passes `write` the rows from the top as they are finished, with three bytes a pixel.
    /// They equal [`Picture::to_bytes`](crate::image::Picture::to_bytes). After a cancellation the rest is black.
    ///
    /// # Errors
    /// The first error of `write`, or if [`can_stream`](Self::can_stream) is false.
    pub fn stream(&self, progress: &Progress, write: impl FnMut(&[u8]) -> io::Result<()> + Send) -> io::Result<()> {
        let encoder = Encoder::new(self.view.settings.display).filter(|_| self.can_stream());
        let encoder = encoder.ok_or_else(|| io::Error::other("this render needs a film"))?;
        let (crop, samples) = (self.crop, self.view.settings.samples);
        let ([_, first_band], [tiles_per_band, _]) = crop.tiles();
        let blocks = |start: u32, length: u32| u64::from((start + length).div_ceil(8) - start / 8);
        progress.restart(0, blocks(crop.x, crop.width) * blocks(crop.y, crop.height) * u64::from(samples));

        let (bands, output) = (Mutex::new(Bands::default()), Mutex::new((write, first_band, Ok(()))));
        let take_if_whole = |number: u32| {
            let open = &mut lock(&bands).open;
            open.get(&number).is_some_and(|band| band.missing == 0).then(|| open.remove(&number)).flatten()
        };
        // Whichever thread finds the output free writes all that is ready; the others go on tracing.
        let flush = || {
            let Ok(mut output) = output.try_lock() else { return };
            let (write, next, outcome): &mut (_, u32, io::Result<()>) = &mut output;
            while let Some(band) = take_if_whole(*next) {
                if outcome.is_ok() {
                    *outcome = write(&band.bytes).inspect_err(|_| progress.cancel());
                }
                *next += 1;
                lock(&bands).spare.push(band.bytes);
            }
        };
        self.on_all_threads(crop.tile_corners(), progress, |worker, corner| {
            let mut tile = Tile { sums: std::mem::take(&mut worker.spare_sums), ..Tile::new(corner, crop) };
            worker.expose(&mut tile, samples);
            let pixels: [u32x8; PACKETS] = std::array::from_fn(|packet| {
                encoder
                    .encode(Vec3x8::new(tile.mean(0, packet), tile.mean(1, packet), tile.mean(2, packet)), splat(1.0))
            });
            let (rows, columns, row_length) = (tile.rows(crop), tile.columns(crop), 3 * crop.width as usize);
            let mut guard = lock(&bands);
            let Bands { open, spare } = &mut *guard;
            let band = open
                .entry(corner[1] / SIDE)
                .or_insert_with(|| Band { bytes: spare.pop().unwrap_or_default(), missing: tiles_per_band });
            band.bytes.resize(rows.len() * row_length, 0);
            for (y, bytes) in rows.zip(band.bytes.chunks_exact_mut(row_length)) {
                let packed = bytemuck::cast::<_, [u32x8; 4]>(tile::row(&pixels, y)).map(three_bytes_each);
                let (packed, bytes) =
                    (packed.as_flattened(), &mut bytes[3 * (corner[0] + columns.start - crop.x) as usize..]);
                if columns.len() == SIDE as usize {
                    // A copy of known length needs no call.
                    bytes[..packed.len()].copy_from_slice(packed);
                } else {
                    bytes[..3 * columns.len()]
                        .copy_from_slice(&packed[3 * columns.start as usize..3 * columns.end as usize]);
                }
            }
            band.missing -= 1;
            drop(guard);
            tile.sums.clear();
            worker.spare_sums = tile.sums;
            flush();
        });
        flush();
        std::mem::replace(&mut lock(&output).2, Ok(()))
    }
}
