//! Writing small glTF files.

use base64::prelude::{BASE64_STANDARD, Engine};
use raypack::Scene;
use raypack::registry::LoadOptions;
use serde_json::{Value, json};

use crate::support::Folder;

fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(bytes))
}

pub struct File {
    pub json: Value,
    buffer: Vec<u8>,
}

impl File {
    /// One node with the unit square, which faces +z and has a texture upright on it.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2 }] }],
            "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, buffer: Vec::new() };
        file.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]]);
        file.floats(&[[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        file.bytes(&[[0], [1], [2], [0], [2], [3]]);
        file
    }

    /// The square with a material, and one texture for it to use.
    pub fn with_material(material: Value, image: &[u8]) -> Self {
        let mut file = Self::square();
        file.primitive()["material"] = json!(0);
        file.json["materials"] = json!([material]);
        file.json["textures"] = json!([{ "source": 0 }]);
        file.json["images"] = json!([{ "bufferView": file.view(image) }]);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], count: usize, width: usize, component: u32) -> usize {
        let kind = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "count": count, "type": kind, "componentType": component }))
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        self.accessor(bytemuck::cast_slice(elements.as_flattened()), elements.len(), N, 5126)
    }

    pub fn bytes<const N: usize>(&mut self, elements: &[[u8; N]]) -> usize {
        self.accessor(elements.as_flattened(), elements.len(), N, 5121)
    }

    /// As JSON with a data URI.
    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": data_uri(&self.buffer) }]);
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let [version, total, first, second] = [2, 28 + text.len() + self.buffer.len(), text.len(), self.buffer.len()]
            .map(|word| (word as u32).to_le_bytes());
        [&b"glTF"[..], &version, &total, &first, b"JSON", &text, &second, b"BIN\0", &self.buffer].concat()
    }

    pub fn try_load(&self) -> raypack::Result<Scene> {
        Scene::from_bytes("a.gltf", self.text())
    }

    pub fn open(&self, options: &LoadOptions) -> raypack::Result<Scene> {
        let (folder, mut scene) = (Folder::with(&[("a.gltf", &self.text())]), Scene::new());
        scene.open(folder.path("a.gltf"), options).map(|()| scene)
    }

    #[track_caller]
    pub fn load(&self) -> Scene {
        self.try_load().unwrap()
    }
}
