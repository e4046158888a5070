//! glTF 2.0, as JSON or as GLB.
//!
//! The `gltf` crate supplies the schema. Its accessors and its validation panic on some bad files, so every index and
//! every range of bytes is checked here.

mod accessor;
mod animation;
mod buffers;
mod curve;
mod document;
mod draco;
mod far;
mod gloss;
mod material;
mod meshes;
mod meshopt;
mod nodes;
mod optics;
mod placement;
mod primitive;
mod tangents;
mod texture;
mod vertex_alpha;

use self::buffers::Buffers;
use self::document::Document;
use super::finish::{Up, finish};
use crate::diagnostic::{Error, Result, Source};
use crate::registry::{Format, Loading, SceneFile};

/// glTF 2.0. Each node becomes an entity.
pub(super) struct Gltf;

impl Format for Gltf {
    fn name(&self) -> &'static str {
        "glTF"
    }

    fn extensions(&self) -> &[&str] {
        &["gltf", "glb", "vrm"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.starts_with("glTF") || head.trim_start().starts_with('{') && head.contains("\"asset\"")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let (json, binary) = if file.bytes.starts_with(b"glTF") { chunks(file.bytes)? } else { (file.bytes, None) };
        let source = Source::decode(file.path, json);
        let outcome = Document::read(&source, loading).and_then(|document| {
            let buffers = Buffers::read(&document, binary, loading)?;
            nodes::spawn(&buffers, file.is_root, loading)
        });
        outcome.map_err(|error| source.locate(error))?;
        loading.loaded.revised.insert("gltf");
        finish(file, loading, Up::Y)
    }
}

/// The JSON and the binary chunk of a GLB file.
fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_off = || Error::new("the file is cut off");
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or_else(cut_off)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(document::wrong_version(&version.to_string()));
    }
    let (bytes, mut at, mut json, mut binary) = (bytes.get(..length).ok_or_else(cut_off)?, 12, None, None);
    while at + 8 <= length {
        let data = bytes[at + 8..].get(..word(at)?).ok_or_else(cut_off)?;
        match &bytes[at + 4..at + 8] {
            // Some programs pad with zeros, and not with blanks.
            b"JSON" => {
                json = json.or(Some(&data[..data.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]))
            }
            b"BIN\0" => binary = binary.or(Some(data)),
            _ => {}
        }
        at += 8 + data.len();
    }
    Ok((json.ok_or_else(|| Error::new("expected a JSON chunk"))?, binary))
}
