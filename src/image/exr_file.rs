//! EXR files, in and out.

use std::io::Cursor;

use super::Picture;
use super::decode::{BEST_COMPRESSION, check_declared};
use crate::diagnostic::{Error, Result};
use rayon::prelude::*;
use std::fs::File;
use std::io::{self, BufWriter, Write};

impl Picture {
    /// Reads every channel of an EXR file's first layer, and its text attributes.
    pub(crate) fn read_exr(bytes: &[u8]) -> Result<(Self, Vec<(String, String)>)> {
        use exr::prelude::{AttributeValue, MetaData, ReadChannels, ReadLayers};
        let damaged = |cause: exr::error::Error| Error::new(format!("cannot read the EXR image: {cause}"));
        for header in MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers {
            let size = [header.layer_size.0, header.layer_size.1].map(|side| side.try_into().unwrap_or(u32::MAX));
            check_declared(size, bytes.len() * BEST_COMPRESSION / header.channels.list.len().max(1))?;
        }
        let reader = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
        let layer = reader.all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?.layer_data;
        let channels = layer.channel_data.list.into_iter();
        let mut rest: Vec<_> = channels
            .map(|own| super::Channel { name: own.name.to_string(), values: own.sample_data.values_as_f32().collect() })
            .collect();
        let grey = rest.iter().find(|channel| channel.name == "Y").map(|channel| channel.values.clone());
        let planes = ["R", "G", "B"].map(|name| {
            rest.iter()
                .position(|channel| channel.name == name)
                .map(|at| rest.remove(at).values)
                .or_else(|| grey.clone())
        });
        let [Some(red), Some(green), Some(blue)] = planes else {
            return Err(Error::new("the EXR image has no R, G and B channels"));
        };
        let size = [layer.size.0 as u32, layer.size.1 as u32];
        let mut picture = Self::from_planes(size, [red, green, blue], super::Display::default());
        picture.channels.append(&mut rest);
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
