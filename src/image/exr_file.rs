//! EXR files, in and out.

use std::io::Cursor;

use super::Picture;
use super::decode::{BEST_COMPRESSION, check_declared};
use crate::diagnostic::{Error, Result};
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

    /// Writes every channel, with `notes` as text attributes.
    pub(crate) fn write_exr(&self, file: &File, notes: &[(&str, String)]) -> io::Result<()> {
        use exr::prelude::*;
        let channels =
            self.channels.iter().map(|own| AnyChannel::new(own.name.as_str(), FlatSamples::F32(own.values.clone())));
        let mut attributes = LayerAttributes::default();
        attributes
            .other
            .extend(notes.iter().map(|(name, text)| ((*name).into(), AttributeValue::Text(text.as_str().into()))));
        let encoding =
            Encoding { compression: Compression::RLE, blocks: Blocks::ScanLines, line_order: LineOrder::Increasing };
        let size = (self.size[0] as usize, self.size[1] as usize);
        let image = Image::from_layer(Layer::new(size, attributes, encoding, AnyChannels::sort(channels.collect())));
        let mut buffered = BufWriter::with_capacity(1 << 16, file);
        image.write().non_parallel().to_buffered(&mut buffered).map_err(io::Error::other)?;
        buffered.flush()
    }
}
