//! EXR files, in and out.

use std::collections::HashMap;
use std::io::Cursor;

use super::limits::{BEST_COMPRESSION, check_declared};
use super::{Channel, Display, Picture};
use crate::diagnostic::{Error, Result};
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, BufWriter, Write};

/// What programs call the layer that holds the finished picture, the likeliest first.
const MAIN_LAYERS: [&str; 6] = ["", "composite.combined", "combined", "beauty", "rgba", "image"];

/// Where one layer's colours and alpha are among the channels of a file's part.
struct Colors {
    /// Its place in [`MAIN_LAYERS`], or more for any other.
    rank: usize,
    planes: [usize; 3],
    alpha: Option<usize>,
}

impl Colors {
    /// The likeliest of the layers that have colours or a luminance. A lone channel is grey, whatever its name.
    fn among(names: &[String]) -> Option<Self> {
        let split: Vec<_> = names.iter().map(|name| name.rsplit_once('.').unwrap_or(("", name))).collect();
        let places: HashMap<_, _> =
            split.iter().enumerate().rev().map(|(at, (layer, own))| ((*layer, own.to_lowercase()), at)).collect();
        let of_layer = |layer: &str| {
            let find = |names: &[&str]| names.iter().find_map(|&name| places.get(&(layer, name.to_owned())).copied());
            let (lower, alpha) = (layer.to_lowercase(), find(&["a", "alpha"]));
            let rank = MAIN_LAYERS.iter().position(|main| lower == *main || lower.ends_with(&format!(".{main}")));
            // Beside an `X`, a `Y` is a vector's.
            let grey = find(&["y"]).filter(|_| layer.is_empty() || find(&["x"]).is_none());
            let plane = |names: [&str; 2]| find(&names).or(grey);
            let planes = [plane(["r", "red"])?, plane(["g", "green"])?, plane(["b", "blue"])?];
            Some(Self { rank: rank.unwrap_or(MAIN_LAYERS.len()), planes, alpha })
        };
        let lone = (names.len() == 1).then_some(Self { rank: usize::MAX, planes: [0; 3], alpha: None });
        split.iter().filter_map(|(layer, _)| of_layer(layer)).min_by_key(|colors| colors.rank).or(lone)
    }

    /// The colours first, and then every other channel under its own name.
    fn picture(&self, size: [u32; 2], mut channels: Vec<Channel>) -> Picture {
        self.alpha.into_iter().for_each(|at| channels[at].name = "A".to_owned());
        let planes = [0, 1, 2].map(|color| {
            let values = &mut channels[self.planes[color]].values;
            if self.planes[color + 1..].contains(&self.planes[color]) { values.clone() } else { std::mem::take(values) }
        });
        let mut picture = Picture::from_planes(size, planes, Display::default());
        picture.channels.extend(channels.into_iter().filter(|channel| !channel.values.is_empty()));
        picture
    }
}

impl Picture {
    /// Reads every channel of the part of an EXR file that has its picture, and that part's text attributes.
    pub(crate) fn read_exr(bytes: &[u8]) -> Result<(Self, Vec<(String, String)>)> {
        use exr::prelude::{AttributeValue, MetaData, ReadChannels, ReadLayers};
        let damaged = |cause: exr::error::Error| Error::new(format!("cannot read the EXR image: {cause}"));
        let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
        let channel_count: usize = headers.iter().map(|header| header.channels.list.len()).sum();
        for header in &headers {
            let size = [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
            check_declared(size, bytes.len() * BEST_COMPRESSION / channel_count.max(1))?;
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().all_layers();
        let parts = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;
        let colored = parts.into_iter().filter_map(|part| {
            let names: Vec<_> = part.channel_data.list.iter().map(|own| own.name.to_string()).collect();
            Some((Colors::among(&names)?, part))
        });
        let Some((colors, layer)) = colored.min_by_key(|(colors, _)| colors.rank) else {
            return Err(Error::new("the EXR image has no R, G and B channels, in any layer"));
        };
        let channels = layer.channel_data.list.into_iter();
        let channels = channels
            .map(|own| Channel { name: own.name.to_string(), values: own.sample_data.values_as_f32().collect() });
        let picture = colors.picture([layer.size.0 as u32, layer.size.1 as u32], channels.collect());
        let notes = layer.attributes.other.into_iter().filter_map(|(name, value)| match value {
            AttributeValue::Text(text) => Some((name.to_string(), text.to_string())),
            _ => None,
        });
        Ok((picture, notes.collect()))
    }

    /// Writes every channel, with `notes` as text attributes. Rows are compressed on all threads.
    pub(crate) fn write_exr(&self, file: &File, notes: &[(&str, String)]) -> io::Result<()> {
        use exr::block::writer::ChunksWriter;
        use exr::block::{UncompressedBlock, enumerate_ordered_header_block_indices};
        use exr::meta::{BlockDescription, header::Header};
        use exr::prelude::{AttributeValue, ChannelDescription, Compression, LayerAttributes, LineOrder, SampleType};
        const ROWS_AT_ONCE: usize = 64;

        let mut channels: Vec<_> = self.channels.iter().collect();
        channels.sort_by_key(|channel| &channel.name);
        let described = channels.iter().map(|own| ChannelDescription::named(own.name.as_str(), SampleType::F32));
        let mut attributes = LayerAttributes::default();
        attributes
            .other
            .extend(notes.iter().map(|(name, text)| ((*name).into(), AttributeValue::Text(text.as_str().into()))));
        let [width, height] = self.size.map(|side| side as usize);
        let header = Header::new("".into(), (width, height), described.collect())
            .with_encoding(Compression::RLE, BlockDescription::ScanLines, LineOrder::Increasing)
            .with_attributes(attributes);
        let mut buffered = BufWriter::with_capacity(1 << 18, file);
        let written = exr::block::write(&mut buffered, vec![header].into(), true, |meta, writer| {
            let blocks: Vec<_> = enumerate_ordered_header_block_indices(&meta.headers).collect();
            for blocks in blocks.chunks(ROWS_AT_ONCE) {
                let chunks = blocks.par_iter().map(|&(_, index)| {
                    // With this compression a block is one row, channel after channel.
                    let rows = channels
                        .iter()
                        .map(|own| bytemuck::cast_slice(&own.values[index.pixel_position.y() * width..][..width]));
                    UncompressedBlock { index, data: rows.collect::<Vec<&[u8]>>().concat() }
                        .compress_to_chunk(&meta.headers)
                });
                for (chunk, &(number, _)) in chunks.collect::<Vec<_>>().into_iter().zip(blocks) {
                    writer.write_chunk(number, chunk?)?;
                }
            }
            Ok(())
        });
        written.map_err(io::Error::other).and_then(|()| buffered.flush())
    }
}
