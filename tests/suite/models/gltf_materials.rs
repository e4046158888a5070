//! glTF materials and textures.

use std::f32::consts::{FRAC_PI_2, LN_2};

use raypack::Scene;
use raypack::material::Pbr;
use raypack::math::Vec3;
use serde_json::{Value, json};

use super::gltf::lit_by;
use super::gltf_file::File;
use super::{hues, only, picture, png, quarters, refusal, warnings};
use crate::support::{Folder, assert_near};

pub fn painted(texture: Value) -> File {
    File::with_material(
        json!({ "pbrMetallicRoughness": { "baseColorTexture": texture, "metallicFactor": 0 } }),
        &quarters(),
    )
}

#[test]
fn textures_are_upright_and_heed_transforms_and_samplers() {
    let moved = |transform| painted(json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } }));
    let seen = |file: &File| hues(&picture(file.load()));
    assert_eq!(seen(&moved(json!({}))), "rgb-");
    assert_eq!(seen(&moved(json!({ "scale": [0.5, 0.5], "offset": [0, 0.5] }))), "bbbb");
    // u' = v and v' = -u.
    assert_eq!(seen(&moved(json!({ "rotation": FRAC_PI_2 }))), "br-g");
    let mut file = moved(json!({ "offset": [1, 1] }));
    file.json["samplers"] = json!([{ "wrapS": 33648, "wrapT": 10497 }]);
    file.json["textures"][0]["sampler"] = json!(0);
    assert_eq!(seen(&file), "gr-b");
}

#[test]
fn a_texture_picks_its_set_of_coordinates() {
    let mut file = painted(json!({ "index": 0, "texCoord": 1 }));
    file.primitive()["attributes"]["TEXCOORD_1"] = json!(file.floats(&[[0.75, 0.25]; 4]));
    assert_eq!(hues(&picture(file.load())), "gggg");
    file.json["materials"][0]["normalTexture"] = json!({ "index": 0 });
    refusal(file.try_load(), &["materials[0]", "different sets"]);
}

#[test]
fn uris_are_percent_decoded_and_a_missing_image_warns() {
    let mut file = painted(json!({ "index": 0 }));
    file.json["images"] = json!([{ "uri": "a%20b.png" }]);
    let folder = Folder::with(&[("a.gltf", &file.text())]);
    assert!(super::warnings(&Scene::load(folder.path("a.gltf")).unwrap()).contains("`a b.png` is left out"));
    folder.write("a b.png", quarters());
    assert_eq!(hues(&picture(Scene::load(folder.path("a.gltf")).unwrap())), "rgb-");
}

#[test]
fn alpha_modes_decide_how_much_of_an_emitter_shows() {
    for (mode, cutoff, share) in [("OPAQUE", 0.5, 1.0), ("MASK", 0.5, 0.0), ("MASK", 0.2, 1.0), ("BLEND", 0.5, 0.25)] {
        let material = json!({
            "alphaMode": mode, "alphaCutoff": cutoff, "emissiveFactor": [1, 0.5, 0],
            "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 0.25] },
            "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } },
        });
        let picture = picture(File::with_material(material, &[]).load());
        let mean: Vec3 = (0..256).map(|at| picture.pixel(8 + at % 16, 8 + at / 16) / 256.0).sum();
        assert_near(mean, Vec3::new(4.0, 2.0, 0.0) * share, 0.1);
    }
}

#[test]
fn a_normal_maps_green_points_up_the_image() {
    let brightness = |green| {
        let material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "normalTexture": { "index": 0 } });
        let (mut file, lit) =
            (File::with_material(material, &png(1, &[[128, green, 218, 255]])), lit_by(json!({ "type": "point" })));
        (file.json["nodes"], file.json["extensions"]) = (lit.json["nodes"].clone(), lit.json["extensions"].clone());
        file.json["nodes"][1]["translation"] = json!([0.5, 10, 10]);
        picture(file.load()).pixel(16, 16).x
    };
    assert!(brightness(218) > 3.0 * brightness(38));
}

#[test]
fn transmission_volume_and_ior_make_a_solid() {
    let extensions = json!({
        "KHR_materials_transmission": { "transmissionFactor": 0.75 }, "KHR_materials_ior": { "ior": 1.25 },
        "KHR_materials_volume": { "thicknessFactor": 1, "attenuationColor": [1, 0.5, 0.25], "attenuationDistance": 2 },
    });
    let pbr = only::<Pbr>(&File::with_material(json!({ "extensions": extensions }), &[]).load());
    assert_eq!((pbr.transmission.color.x, pbr.ior, pbr.solid), (0.75, 1.25, true));
    assert_near(pbr.absorption, [0.0, LN_2 / 2.0, LN_2], 1e-6);
}

#[test]
fn specular_glossiness_looks_like_its_metallic_roughness_twin() {
    let seen = |material| picture(File::with_material(material, &[]).load()).mean();
    for (diffuse, specular, metallic) in
        [([0.8, 0.4, 0.2, 1.0], [0.04; 3], 0), ([0.0, 0.0, 0.0, 1.0], [0.8, 0.4, 0.2], 1)]
    {
        let old = json!({ "diffuseFactor": diffuse, "specularFactor": specular, "glossinessFactor": 0.25 });
        let new = json!({ "baseColorFactor": [0.8, 0.4, 0.2, 1], "metallicFactor": metallic, "roughnessFactor": 0.75 });
        let old = seen(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": old } }));
        assert_near(old, seen(json!({ "pbrMetallicRoughness": new })), 2e-3);
    }
}

#[test]
fn an_optional_material_extension_gives_a_warning() {
    let mut file = File::square();
    file.json["extensionsUsed"] = json!(["KHR_materials_ior", "KHR_materials_sheen"]);
    let scene = file.load();
    assert!(scene.loaded.warnings.len() == 1 && warnings(&scene).contains("KHR_materials_sheen"));
}
