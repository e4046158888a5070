//! The JSON of a glTF file, with the place of each item in it.

use std::collections::HashMap;

use gltf::json::extensions::scene::khr_lights_punctual::Light;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::diagnostic::{Error, Result, Source, Span, shortened};
use crate::formats::json::parse;
use crate::formats::models;
use crate::math::Vec3;
use crate::registry::Loading;

/// The extensions that a file may require.
const SUPPORTED: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_texture_transform",
];

/// One of the file's arrays.
pub(super) struct List<T> {
    name: &'static str,
    items: Vec<(T, Span)>,
}

impl<T> List<T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn indices(&self) -> impl Iterator<Item = Index<T>> + use<T> {
        (0..self.items.len() as u32).map(Index::new)
    }

    pub fn get(&self, index: Index<T>) -> Result<&T> {
        let (name, count) = (self.name, self.items.len());
        let item = self.items.get(index.value()).map(|item| &item.0);
        item.ok_or_else(|| Error::new(format!("there is no {name}[{index}]: the file has {count}")))
    }

    /// Where an item that exists is written.
    pub fn span(&self, index: Index<T>) -> Span {
        self.items[index.value()].1.clone()
    }

    /// Works on an item. An error that has no place yet gets the item's name and place.
    pub fn with<'a, R>(&'a self, index: Index<T>, work: impl FnOnce(&'a T) -> Result<R>) -> Result<R> {
        work(self.get(index)?).map_err(|error| {
            error.context(format_args!("{}[{index}]", self.name)).or_at(self.items[index.value()].1.clone())
        })
    }
}

/// The members of a JSON object, not yet parsed.
struct Members<'a> {
    source: &'a Source<'a>,
    members: HashMap<String, &'a RawValue>,
}

impl<'a> Members<'a> {
    fn read(source: &'a Source<'a>, text: &'a str) -> Result<Self> {
        Ok(Self { source, members: parse(&source.text, text)? })
    }

    fn text(&self, name: &str) -> Option<&'a str> {
        self.members.get(name).map(|value| value.get())
    }

    fn value<T: Deserialize<'a> + Default>(&self, name: &str) -> Result<T> {
        self.text(name).map_or(Ok(T::default()), |text| parse(&self.source.text, text))
    }

    fn object(&self, name: &str) -> Result<Self> {
        Ok(Self { source: self.source, members: self.value(name)? })
    }

    fn list<T: Deserialize<'a>>(&self, name: &'static str) -> Result<List<T>> {
        let item = |raw: &'a RawValue| Ok((parse(&self.source.text, raw.get())?, self.source.span_of(raw.get())));
        Ok(List { name, items: self.value::<Vec<_>>(name)?.into_iter().map(item).collect::<Result<_>>()? })
    }
}

/// The parts of a file that make up a still picture.
pub(super) struct Document<'a> {
    pub source: &'a Source<'a>,
    pub scene: Option<Index<json::Scene>>,
    pub accessors: List<json::Accessor>,
    pub buffers: List<json::Buffer>,
    pub cameras: List<json::Camera>,
    pub images: List<json::Image>,
    pub lights: List<Light>,
    pub materials: List<json::Material>,
    pub meshes: List<json::Mesh>,
    pub nodes: List<json::Node>,
    pub samplers: List<json::texture::Sampler>,
    pub scenes: List<json::Scene>,
    pub skins: List<json::Skin>,
    pub textures: List<json::Texture>,
    pub views: List<json::buffer::View>,
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Source<'a>, loading: &mut Loading) -> Result<Self> {
        let root = Members::read(source, &source.text)?;
        let asset =
            root.text("asset").ok_or_else(|| Error::at(0..1, "expected a glTF file, with an `asset` member"))?;
        let version: String = root.object("asset")?.value("version")?;
        if version.split('.').next() != Some("2") {
            return Err(wrong_version(&version).or_at(source.span_of(asset)));
        }
        check_extensions(&root, loading)?;
        Ok(Self {
            source,
            scene: root.value("scene")?,
            accessors: root.list("accessors")?,
            buffers: root.list("buffers")?,
            cameras: root.list("cameras")?,
            images: root.list("images")?,
            lights: root.object("extensions")?.object("KHR_lights_punctual")?.list("lights")?,
            materials: root.list("materials")?,
            meshes: root.list("meshes")?,
            nodes: root.list("nodes")?,
            samplers: root.list("samplers")?,
            scenes: root.list("scenes")?,
            skins: root.list("skins")?,
            textures: root.list("textures")?,
            views: root.list("bufferViews")?,
        })
    }
}

pub(super) fn wrong_version(version: &str) -> Error {
    Error::new(format!("expected glTF version 2, found `{}`", shortened(version))).help("export the model as glTF 2.0")
}

fn check_extensions(root: &Members, loading: &mut Loading) -> Result<()> {
    let unsupported = |list| -> Result<_> {
        Ok(root.list::<String>(list)?.items.into_iter().filter(|(name, _)| !SUPPORTED.contains(&name.as_str())))
    };
    if let Some((name, span)) = unsupported("extensionsRequired")?.next() {
        let remedy = match name.as_str() {
            "KHR_draco_mesh_compression" => "export the model without Draco compression",
            "EXT_meshopt_compression" | "KHR_meshopt_compression" => "export the model without meshopt compression",
            "KHR_mesh_quantization" => "export the model without quantization, as `gltfpack -noq` does",
            "KHR_texture_basisu" | "EXT_texture_webp" | "EXT_texture_avif" => {
                "export the model with PNG or JPEG textures"
            }
            _ => "export the model without it",
        };
        let message = format!("the file requires the extension `{}`, which is not supported", shortened(&name));
        return Err(Error::at(span, message).help(remedy));
    }
    // The file itself says that these may be left out.
    let adds_a_layer = |name: &str| name.starts_with("KHR_materials_") && name != "KHR_materials_variants";
    for (name, span) in unsupported("extensionsUsed")?.filter(|(name, _)| adds_a_layer(name)) {
        let message =
            format!("the optional extension `{}` is not supported: the base material is used", shortened(&name));
        loading.warn(root.source, Error::at(span, message));
    }
    Ok(())
}

/// The value of the member `name`, which the schema limits to a few.
pub(super) fn valid<T: Copy>(value: &Checked<T>, name: &str) -> Result<T> {
    match value {
        Checked::Valid(value) => Ok(*value),
        Checked::Invalid => Err(Error::new(format!("`{name}` has a value that glTF does not define"))),
    }
}

/// JSON has numbers that are too large for single precision.
pub(super) fn finite<'a>(numbers: impl IntoIterator<Item = &'a f32>) -> Result<()> {
    numbers.into_iter().try_for_each(|&number| models::numbers::finite(number).map(drop))
}

/// A colour times a strength.
pub(super) fn light_color(color: [f32; 3], strength: f32) -> Result<Vec3> {
    let color = Vec3::from(color) * strength;
    finite(color.as_slice()).map(|()| color.max_by_component(Vec3::zero()))
}
