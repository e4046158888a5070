//! Buffer views under `EXT_meshopt_compression` and `KHR_meshopt_compression`.

use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};
use meshoptimizer_rs::{Limits, Workspace, codec};
use serde::Deserialize;

use super::document::extension;
use crate::diagnostic::{Error, Result};

const NAMES: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

/// Where a view's compressed bytes are, and what they hold.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Packed {
    pub buffer: Index<Buffer>,
    #[serde(default)]
    pub byte_offset: u64,
    pub byte_length: u64,
    pub byte_stride: usize,
    pub count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

/// Whether a buffer is only for programs that cannot decompress, and need not exist.
pub(super) fn is_fallback(buffer: &Buffer) -> bool {
    let mut own = NAMES.iter().filter_map(|name| buffer.extensions.as_ref()?.others.get(*name));
    own.any(|own| own["fallback"] == true)
}

/// Sizes have been held to the file's own limit before the library sees them.
pub(super) fn workspace() -> Workspace {
    Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX })
}

impl Packed {
    pub fn of(view: &View) -> Result<Option<Self>> {
        let all = view.extensions.as_ref().map(|more| &more.others);
        Ok(extension(all, NAMES[0])?.or(extension(all, NAMES[1])?))
    }

    pub fn decode(&self, source: &[u8]) -> Result<Vec<u8>> {
        let (count, stride, room) = (self.count, self.byte_stride, &mut workspace());
        let decoded = match self.mode {
            Mode::Attributes => codec::decode_vertex_buffer(count, stride, source, room),
            Mode::Triangles => codec::decode_index_buffer(count, stride, source, room),
            Mode::Indices => codec::decode_index_sequence(count, stride, source, room),
        };
        let filtered = decoded.and_then(|mut bytes| {
            match self.filter {
                Filter::None => Ok(()),
                Filter::Octahedral => codec::decode_filter_oct(&mut bytes, count, stride, room),
                Filter::Quaternion => codec::decode_filter_quat(&mut bytes, count, stride, room),
                Filter::Exponential => codec::decode_filter_exp(&mut bytes, count, stride, room),
                Filter::Color => codec::decode_filter_color(&mut bytes, count, stride, room),
            }
            .map(|()| bytes)
        });
        filtered.map_err(|cause| Error::new(format!("the meshopt data is damaged: {cause}")))
    }
}
