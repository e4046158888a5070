//! A film as a file, to go on from later. `docs/file-formats.md` describes it, and every release must read version 1.

use std::io::{self, Write};

use twox_hash::XxHash3_128;

use super::fingerprint::{CENTERS, LONE_SAMPLE};
use super::tile::{PACKETS, SIDE, locate, those};
use super::{Film, Fingerprint, Progress, Renderer};
use crate::diagnostic::{Error, Result, printable};
use crate::simd::{f32x8, set_bits};

const SIGNATURE: &str = "raypack checkpoint ";
const VERSION: u32 = 1;
/// The words in front of a block's sums: its column, its row, its samples, and whether it is settled.
const HEAD_WORDS: usize = 4;

/// For each pixel of the block at a column and a row, row by row: its packet in the tile, and its lane.
fn pixels([column, row]: [u32; 2]) -> impl Iterator<Item = (usize, usize)> {
    (0..64).map(move |at| locate(8 * column % SIDE + at % 8, 8 * row % SIDE + at / 8))
}

fn damaged(how: &str) -> Error {
    Error::new(format!("the checkpoint is damaged: {how}"))
}

/// The fingerprint and the blocks of a sound file.
fn open(bytes: &[u8]) -> Result<(Fingerprint, &[u8])> {
    let rest =
        bytes.strip_prefix(SIGNATURE.as_bytes()).ok_or_else(|| Error::new("this is not a raypack checkpoint"))?;
    let version = memchr::memchr(b'\n', rest).and_then(|end| str::from_utf8(&rest[..end]).ok()?.parse::<u32>().ok());
    let version = version.ok_or_else(|| damaged("it has no version"))?;
    if version != VERSION {
        return Err(Error::new(format!("this raypack reads checkpoints of version {VERSION}, not version {version}")));
    }
    let (content, _) = bytes
        .split_last_chunk()
        .filter(|(content, checksum)| XxHash3_128::oneshot(content) == u128::from_be_bytes(**checksum))
        .ok_or_else(|| damaged("it is cut off or altered, for its checksum is wrong"))?;
    let parts = memchr::memmem::find(content, b"\n\n").and_then(|end| {
        let (_, lines) = str::from_utf8(&content[..=end]).ok()?.split_once('\n')?;
        Some((Fingerprint::parse(lines)?, &content[end + 2..]))
    });
    parts.ok_or_else(|| damaged("its fingerprint cannot be read"))
}

impl Film {
    /// Writes the sums so far, for [`Renderer::resume`].
    pub(crate) fn write_checkpoint(&self, fingerprint: &Fingerprint, mut file: impl Write) -> io::Result<()> {
        let (mut checksum, mut bytes) =
            (XxHash3_128::new(), format!("{SIGNATURE}{VERSION}\n{fingerprint}\n").into_bytes());
        let mut flush = |bytes: &mut Vec<u8>| {
            checksum.write(bytes);
            file.write_all(bytes).map(|()| bytes.clear())
        };
        for tile in &self.tiles {
            for block in set_bits(tile.blocks.into()).filter(|&block| tile.samples[block] > 0) {
                let place @ [column, row] = tile.place(block);
                let head: [u32; HEAD_WORDS] = [column, row, tile.samples[block], u32::from(tile.settled >> block & 1)];
                bytes.extend(head.map(u32::to_le_bytes).as_flattened());
                for plane in &tile.sums {
                    pixels(place)
                        .for_each(|(packet, lane)| bytes.extend(plane[packet].as_array_ref()[lane].to_le_bytes()));
                }
            }
            if bytes.len() >= 1 << 18 {
                flush(&mut bytes)?;
            }
        }
        flush(&mut bytes)?;
        file.write_all(&checksum.finish_128().to_be_bytes())
    }

    /// Puts one block of a file in its place. `None` if it has none on this film.
    fn restore(&mut self, words: &[[u8; 4]], planes: usize) -> Option<()> {
        let (head, sums) = words.split_first_chunk::<HEAD_WORDS>()?;
        let [column, row, samples, settled] = head.map(u32::from_le_bytes);
        let ([left, top], [across, _]) = self.crop.tiles();
        let [x, y] = [(column / (SIDE / 8)).checked_sub(left)?, (row / (SIDE / 8)).checked_sub(top)?];
        let tile = self.tiles.get_mut((y as usize).checked_mul(across as usize)? + x as usize)?;
        let block = set_bits(tile.blocks.into()).find(|&block| tile.place(block) == [column, row])?;
        (samples > 0 && settled <= 1 && tile.samples[block] == 0).then_some(())?;
        tile.samples[block] = samples;
        tile.settled |= (settled as u16) << block;
        tile.sums.resize(planes, [f32x8::ZERO; PACKETS]);
        for (plane, sums) in tile.sums.iter_mut().zip(sums.chunks_exact(64)) {
            for ((packet, lane), sum) in pixels([column, row]).zip(sums) {
                plane[packet].as_array_mut()[lane] = f32::from_le_bytes(*sum);
            }
        }
        Some(())
    }
}

impl Renderer<'_> {
    /// Fills a blank [`film`](Self::film) from what [`Film::write_checkpoint`] wrote. Going on from there gives the same
    /// bytes as never having stopped. A single Whitted sample is no part of a render with more, so it is left out then.
    ///
    /// Sums of a release that rendered this scene differently are never added to. If they can be written out as they are,
    /// they come with their own fingerprint.
    ///
    /// # Errors
    /// If the checkpoint is damaged, has another fingerprint, or holds more samples than this render is to have.
    pub(crate) fn resume(
        &self,
        mut film: Film,
        checkpoint: &[u8],
        fingerprint: &Fingerprint,
    ) -> Result<(Film, Option<Fingerprint>)> {
        let (mut found, blocks) = open(checkpoint)?;
        let outgrown = fingerprint.get(LONE_SAMPLE).is_none() && found.remove(LONE_SAMPLE).is_some();
        let (revised, differs) = found.compare(fingerprint);
        if differs {
            return Err(Error::new(format!(
                "the checkpoint is from another render: {}",
                found.departures(fingerprint)
            )));
        }
        if outgrown {
            return Ok((film, None));
        }
        let settings = &self.view.settings;
        let planes = self.planes.len() + usize::from(settings.noise_threshold.is_some());
        let length = 4 * (HEAD_WORDS + 64 * planes);
        if !blocks
            .chunks(length)
            .all(|block| block.len() == length && film.restore(block.as_chunks().0, planes).is_some())
        {
            return Err(damaged("its blocks do not fit the picture"));
        }
        let (most, wanted) = (film.most_samples(), settings.samples);
        if most > wanted {
            return Err(Error::new(format!("the checkpoint already holds {most} samples a pixel, more than {wanted}")));
        }
        let is_short = film.short_of(wanted).is_some();
        if revised == [CENTERS] && is_short {
            self.on_all_threads(film.tiles.iter_mut(), &Progress::default(), |worker, tile| {
                worker.describe_centers(tile, those(tile.blocks, |block| tile.samples[block] > 0));
            });
        } else if !revised.is_empty() && most > 0 {
            if is_short && most < wanted {
                let error = Error::new(format!(
                    "the checkpoint cannot be added to, since this release renders {} differently from the one that wrote it",
                    printable(&revised.join(" and ").replace('_', " "))
                ));
                return Err(error.help(format!("--spp {most} writes out the samples that it holds")));
            }
            return Ok((film, Some(found)));
        }
        Ok((film, None))
    }
}
