//! PLY, the Stanford polygon format.

mod body;
mod header;
mod record;
mod values;

use std::path::{Path, PathBuf};

use self::body::Body;
use self::header::{Encoding, Header};
use self::values::Binary;
use super::finish::{Up, finish};
use super::{maps, parts};
use crate::diagnostic::{Error, Result, Source};
use crate::formats::words::Words;
use crate::material::Diffuse;
use crate::registry::{Finder, Format, Loading, SceneFile};
use crate::shape::Mesh;
use crate::texture::{ImageTexture, Paint};

/// PLY. The faces of each texture become one entity.
pub(super) struct Ply;

impl Format for Ply {
    fn name(&self) -> &'static str {
        "PLY"
    }

    fn extensions(&self) -> &[&str] {
        &["ply"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.split_whitespace().next() == Some("ply") && head.contains("end_header")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let (source, header, body) = read(file.path, file.bytes)?;
        loading.loaded.named.extend(texture_paths(&source, &header, &loading.finder));
        spawn(&source, &header, body, loading).map_err(|error| source.locate(error))?;
        finish(file, loading, Up::Y)
    }
}

fn spawn(source: &Source, header: &Header, mut body: Body, loading: &mut Loading) -> Result<()> {
    let changes = std::mem::take(&mut body.texture_changes);
    body.warnings.drain(..).for_each(|warning| loading.warn(source, warning));
    let mesh = body.into_mesh()?;
    if header.textures.is_empty() || mesh.uvs().is_none() {
        parts::spawn_plain(mesh, loading);
        return Ok(());
    }
    loading.loaded.has_far_parts |= mesh.origin() != Default::default();
    for (number, mesh) in parts::split(&mesh.uncolored(), changes)? {
        let image = match header.textures.get(number) {
            Some(span) => maps::load(loading, source, &source.text[span.clone()], span.clone())?,
            None => {
                let message =
                    format!("the header names no texture {number}, counting from 0, so its faces are neutral");
                loading.warn(source, Error::new(message));
                None
            }
        };
        let texture = image.map(ImageTexture::new);
        loading.world.spawn((texture.map(Paint::textured).map(Diffuse::new).unwrap_or_default(), mesh));
    }
    Ok(())
}

/// The header, and what follows its last line. A file in UTF-16 is not split.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    const END: &[u8] = b"end_header";
    let starts_line = |&at: &usize| {
        bytes[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_some_and(|byte| matches!(byte, b'\n' | b'\r'))
    };
    let Some(at) = memchr::memmem::find_iter(bytes, END).find(starts_line) else { return (bytes, &[]) };
    let (header, rest) = bytes.split_at(at + END.len());
    // Exactly one line break goes: the data itself may start with a byte that looks like one.
    match &rest[rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..] {
        [b'\r', b'\n', data @ ..] if header.contains(&b'\n') => (header, data),
        [_, data @ ..] | data => (header, data),
    }
}

fn read<'a>(path: &'a Path, bytes: &'a [u8]) -> Result<(Source<'a>, Header, Body)> {
    let (head, data) = split(bytes);
    let mut source = Source::decode(path, head);
    let header = Header::read(&source).map_err(|error| source.locate(error))?;
    let body = match header.encoding {
        Encoding::LittleEndian => Body::read(&header, Binary::<false>(data)),
        Encoding::BigEndian => Body::read(&header, Binary::<true>(data)),
        Encoding::Text => {
            source = Source::decode(path, bytes);
            Body::read(&header, Words::new(source.text.as_bytes(), header.end..source.text.len()))
        }
    };
    let body = body.map_err(|error| source.locate(error))?;
    Ok((source, header, body))
}

/// The images that a file's header names.
pub(super) fn named_files(path: &Path, bytes: &[u8], finder: &Finder) -> Vec<PathBuf> {
    let source = Source::decode(path, split(bytes).0);
    Header::read(&source).map_or(Vec::new(), |header| texture_paths(&source, &header, finder))
}

fn texture_paths(source: &Source, header: &Header, finder: &Finder) -> Vec<PathBuf> {
    header.textures.iter().map(|span| finder.nearest(source.path, &source.text[span.clone()]).path).collect()
}

pub(super) fn read_mesh(path: &Path, bytes: &[u8]) -> Result<Mesh> {
    read(path, bytes)?.2.into_mesh().map_err(|error| error.in_file(path))
}
