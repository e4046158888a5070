//! glTF textures: images and samplers.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use gltf::json::texture::{MagFilter, MinFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{self, Index, Texture};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::buffers::{Buffers, fetch, file_name};
use super::document::{Document, extension, valid};
use crate::diagnostic::{Error, Result};
use crate::image::Image;
use crate::registry::Loading;
use crate::texture::{ImageTexture, Lookup, Wrap};

/// Textures by their numbers. One whose file is missing has no image.
pub(super) type Textures = HashMap<u32, ImageTexture>;

/// Reads the textures with these numbers. A number that is past the list is left for where it has a place.
pub(super) fn read(used: &BTreeSet<u32>, buffers: &Buffers, loading: &mut Loading) -> Result<Textures> {
    let document = buffers.document;
    let used = used.iter().filter(|&&number| (number as usize) < document.textures.len());
    let sourced =
        |&number: &u32| Ok((number, document.textures.with(Index::new(number), |own| source(own, document))?));
    let sources: Vec<_> = used.map(sourced).collect::<Result<_>>()?;
    let images = decode(sources.iter().filter_map(|own| own.1).collect(), buffers, loading)?;
    let texture = |(number, source): (u32, Option<Index<json::Image>>)| {
        let file = source.and_then(|source| images.get(&source.value())).cloned();
        let sampled = document.textures.with(Index::new(number), |own| sampled(own, document))?;
        Ok((number, ImageTexture { file, ..sampled }))
    };
    sources.into_iter().map(texture).collect()
}

/// An extension's image comes before the one that is there for programs without the extension.
fn source(texture: &Texture, document: &Document) -> Result<Option<Index<json::Image>>> {
    #[derive(Deserialize)]
    struct Other {
        source: Option<Index<json::Image>>,
    }
    let all = texture.extensions.as_ref().map(|more| &more.others);
    let other = extension::<Other>(all, "EXT_texture_webp")?.or(extension(all, "KHR_texture_basisu")?);
    // The schema's stand-in for no source.
    let plain = Some(texture.source).filter(|source| source.value() != u32::MAX as usize);
    other.and_then(|other| other.source).or(plain).map(|index| document.images.get(index).map(|_| index)).transpose()
}

fn sampled(texture: &Texture, document: &Document) -> Result<ImageTexture> {
    let Some(sampler) = texture.sampler else { return Ok(ImageTexture::default()) };
    document.samplers.with(sampler, |sampler| {
        let is_blocky = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
        let mipmaps = !matches!(sampler.min_filter, Some(Checked::Valid(MinFilter::Nearest | MinFilter::Linear)));
        let wrap = [valid(&sampler.wrap_s, "wrapS")?, valid(&sampler.wrap_t, "wrapT")?].map(|mode| match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        });
        let lookup = if is_blocky { Lookup::Nearest } else { Lookup::Bilinear };
        Ok(ImageTexture { wrap, lookup, mipmaps, ..ImageTexture::default() })
    })
}

/// Decodes on all threads, because images are most of the work of loading most models.
fn decode(
    used: BTreeSet<Index<json::Image>>,
    buffers: &Buffers,
    loading: &mut Loading,
) -> Result<HashMap<usize, Arc<Image>>> {
    let (document, mut present) = (buffers.document, Vec::new());
    let uris = document.images.indices().filter_map(|index| document.images.get(index).ok()?.uri.as_deref());
    for uri in uris.filter(|uri| !uri.starts_with("data:")) {
        loading.mention(document.source.path, &percent_decode_str(uri).decode_utf8_lossy());
    }
    for index in used {
        let is_missing = document.images.with(index, |image| {
            let Some(uri) = image.uri.as_deref().filter(|uri| !uri.starts_with("data:")) else { return Ok(false) };
            let name = file_name(document, uri, loading)?;
            Ok(loading.find_texture(document.source, &name, document.images.span(index)).is_none())
        })?;
        present.extend((!is_missing).then_some(index));
    }
    let images = loading.images(&present, |loading, &index| {
        let image = document.images.get(index)?;
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) => fetch(document, (uri, document.images.span(index)), loading),
            (None, Some(view)) => {
                buffers.view(view).and_then(|(bytes, _)| buffers.spend(bytes.len()).map(|()| bytes.to_vec()))
            }
            (None, None) => Err(Error::new("expected a `uri` or a `bufferView`")),
        }
    });

    present
        .into_iter()
        .zip(images)
        .map(|(index, image)| Ok((index.value(), document.images.with(index, |_| image)?)))
        .collect()
}
