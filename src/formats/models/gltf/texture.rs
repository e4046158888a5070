//! glTF textures: images, samplers and transforms.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use gltf::json::extensions::texture::TextureTransform;
use gltf::json::material::NormalTexture;
use gltf::json::texture::{Info, MagFilter, WrappingMode};
use gltf::json::validation::Checked;
use gltf::json::{Index, Texture};
use percent_encoding::percent_decode_str;

use super::buffers::{Buffers, fetch, file_name};
use super::document::{finite, valid};
use crate::diagnostic::{Error, Result};
use crate::image::Image;
use crate::math::Vec3;
use crate::registry::Loading;
use crate::texture::{ImageTexture, Lookup, Wrap};

/// A material's use of a texture.
pub(super) struct Slot {
    texture: Index<Texture>,
    /// Which texture coordinates it is laid out by.
    pub uv_set: u32,
    transform: TextureTransform,
}

impl Slot {
    fn new(texture: Index<Texture>, uv_set: u32, transform: Option<TextureTransform>) -> Self {
        let transform = transform.unwrap_or_default();
        Self { texture, uv_set: transform.tex_coord.unwrap_or(uv_set), transform }
    }

    pub fn of(info: &Info) -> Self {
        Self::new(info.index, info.tex_coord, info.extensions.as_ref().and_then(|more| more.texture_transform.clone()))
    }

    /// The schema leaves a normal texture's transform unparsed.
    pub fn of_normals(info: &NormalTexture) -> Result<Self> {
        let transform = info.extensions.as_ref().and_then(|more| more.others.get("KHR_texture_transform"));
        let transform = transform.cloned().map(serde_json::from_value).transpose();
        Ok(Self::new(info.index, info.tex_coord, transform.map_err(|cause| Error::new(cause.to_string()))?))
    }
}

/// The decoded images of some slots.
pub(super) struct Images<'a> {
    buffers: &'a Buffers<'a>,
    decoded: HashMap<usize, Option<Arc<Image>>>,
}

impl<'a> Images<'a> {
    /// Decodes on all threads, because images are most of the work of loading most models.
    pub fn read(buffers: &'a Buffers<'a>, slots: &[Slot], loading: &mut Loading) -> Result<Self> {
        let document = buffers.document;
        let uris = document.images.indices().filter_map(|index| document.images.get(index).ok()?.uri.as_deref());
        for uri in uris.filter(|uri| !uri.starts_with("data:")) {
            loading.mention(document.source.path, &percent_decode_str(uri).decode_utf8_lossy());
        }
        // A bad index is reported when its material is read, where the error has a place.
        let used = slots.iter().filter_map(|slot| Some(document.textures.get(slot.texture).ok()?.source));
        let used: BTreeSet<_> = used.filter(|index| index.value() < document.images.len()).collect();
        let (mut decoded, mut present) = (HashMap::new(), Vec::new());
        for index in used {
            let is_missing = document.images.with(index, |image| {
                let Some(uri) = image.uri.as_deref().filter(|uri| !uri.starts_with("data:")) else { return Ok(false) };
                let name = file_name(document, uri, loading)?;
                Ok(loading.find_texture(document.source, &name, document.images.span(index)).is_none())
            })?;
            if is_missing { _ = decoded.insert(index.value(), None) } else { present.push(index) }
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
        for (index, image) in present.into_iter().zip(images) {
            decoded.insert(index.value(), Some(document.images.with(index, |_| image)?));
        }
        Ok(Self { buffers, decoded })
    }

    /// It has no image if its file is missing.
    pub fn texture(&self, slot: &Slot, srgb: bool) -> Result<ImageTexture> {
        let document = self.buffers.document;
        let TextureTransform { offset, rotation, scale, .. } = slot.transform;
        let ([u, v], [x, y], (sin, cos)) = (offset.0, scale.0, rotation.0.sin_cos());
        finite(&[u, v, x, y, sin])?;
        let mapping = [Vec3::new(cos * x, sin * y, u), Vec3::new(-sin * x, cos * y, v)];
        document.textures.with(slot.texture, |texture| {
            let file = self.decoded.get(&texture.source.value()).cloned();
            let file = file.ok_or_else(|| Error::new("expected the index of an image as its `source`"))?;
            let plain = ImageTexture { file, srgb, mapping, ..ImageTexture::default() };
            let Some(sampler) = texture.sampler else { return Ok(plain) };
            document.samplers.with(sampler, |sampler| {
                let is_blocky = sampler.mag_filter == Some(Checked::Valid(MagFilter::Nearest));
                let wrap =
                    [valid(&sampler.wrap_s, "wrapS")?, valid(&sampler.wrap_t, "wrapT")?].map(|mode| match mode {
                        WrappingMode::ClampToEdge => Wrap::Clamp,
                        WrappingMode::MirroredRepeat => Wrap::Mirror,
                        WrappingMode::Repeat => Wrap::Repeat,
                    });
                Ok(ImageTexture { wrap, lookup: if is_blocky { Lookup::Nearest } else { Lookup::Bilinear }, ..plain })
            })
        })
    }
}
