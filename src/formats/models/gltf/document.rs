//! The JSON of a glTF file, with the place of each item in it.

use std::collections::HashMap;

use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::diagnostic::{Error, Result, Source, Span, printable, shortened};
use crate::formats::json::parse;
use crate::formats::models;
use crate::math::Vec3;
use crate::registry::Loading;

/// The extensions that a file may require. The last few change no picture.
const SUPPORTED: [&str; 28] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp_json_ld",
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

    fn raw<T: Deserialize<'a> + Default>(&self, name: &str) -> Result<T> {
        self.text(name).map_or(Ok(T::default()), |text| parse(&self.source.text, text))
    }

    fn value<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.text(name).map_or(Ok(T::default()), |text| self.item(text))
    }

    /// Only the first reading knows where in the file a fault is.
    fn item<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        parse(&self.source.text, text).or_else(|error| parse(text, text).and_then(typed).map_err(|_| error))
    }

    fn object(&self, name: &str) -> Result<Self> {
        Ok(Self { source: self.source, members: self.raw(name)? })
    }

    fn list<T: DeserializeOwned>(&self, name: &'static str) -> Result<List<T>> {
        let item = |raw: &'a RawValue| Ok((self.item(raw.get())?, self.source.span_of(raw.get())));
        Ok(List { name, items: self.raw::<Vec<_>>(name)?.into_iter().map(item).collect::<Result<_>>()? })
    }
}

/// Reads a value in which an integer may be written with a zero fraction or an exponent, as glTF allows.
pub(super) fn typed<T: DeserializeOwned>(mut value: Value) -> Result<T> {
    fn make_whole(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(make_whole),
            Value::Object(members) => members.values_mut().for_each(make_whole),
            _ => {
                let whole = value.as_f64().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number));
                whole.into_iter().for_each(|whole| *value = (whole as u64).into());
            }
        }
    }
    make_whole(&mut value);
    serde_json::from_value(value).map_err(|cause| Error::new(printable(&cause.to_string())))
}

/// One of an item's extensions, if it has it.
pub(super) fn extension<T: DeserializeOwned>(all: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>> {
    all.and_then(|all| all.get(name)).map(|own| typed(own.clone()).map_err(|error| error.context(name))).transpose()
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<Index<json::Node>>,
}

#[derive(Deserialize)]
pub(super) struct Variant {
    pub name: String,
}

/// The parts of a file that make up its pictures. Items whose members an animation may point at are kept as JSON.
pub(super) struct Document<'a> {
    pub source: &'a Source<'a>,
    pub scene: Option<Index<Scene>>,
    pub accessors: List<json::Accessor>,
    pub animations: List<Value>,
    pub buffers: List<json::Buffer>,
    pub cameras: List<Value>,
    pub images: List<json::Image>,
    pub lights: List<Value>,
    pub materials: List<Value>,
    pub meshes: List<json::Mesh>,
    pub nodes: List<json::Node>,
    pub samplers: List<json::texture::Sampler>,
    pub scenes: List<Scene>,
    pub skins: List<json::Skin>,
    pub textures: List<json::Texture>,
    pub variants: List<Variant>,
    pub views: List<json::buffer::View>,
}

impl<'a> Document<'a> {
    pub fn read(source: &'a Source<'a>, loading: &mut Loading) -> Result<Self> {
        let root = Members::read(source, &source.text)?;
        // In version 1 the lists were objects, and `asset` was optional.
        if let Some(list) =
            ["meshes", "nodes"].iter().filter_map(|name| root.text(name)).find(|list| list.starts_with('{'))
        {
            return Err(wrong_version("1").or_at(source.span_of(&list[..1])));
        }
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
            animations: root.list("animations")?,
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
            variants: root.object("extensions")?.object("KHR_materials_variants")?.list("variants")?,
            views: root.list("bufferViews")?,
        })
    }
}

pub(super) fn wrong_version(version: &str) -> Error {
    let message = match version.split('.').next() {
        Some("1") => "this is a glTF 1 file, and only version 2 is read".to_owned(),
        _ => format!("expected glTF version 2, found `{}`", shortened(version)),
    };
    Error::new(message).help("export the model as glTF 2.0")
}

fn check_extensions(root: &Members, loading: &mut Loading) -> Result<()> {
    let unsupported = |list| -> Result<_> {
        Ok(root.list::<String>(list)?.items.into_iter().filter(|(name, _)| !SUPPORTED.contains(&name.as_str())))
    };
    if let Some((name, span)) = unsupported("extensionsRequired")?.next() {
        let message = format!("the file requires the extension `{}`, which is not supported", shortened(&name));
        return Err(Error::at(span, message).help("export the model without it"));
    }
    // The file itself says that these may be left out.
    for (name, span) in unsupported("extensionsUsed")?.filter(|(name, _)| name.starts_with("KHR_materials_")) {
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
