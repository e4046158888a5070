//! glTF materials and textures.

use std::f32::consts::{FRAC_PI_2, LN_2};

use raypack::Scene;
use raypack::material::Pbr;
use raypack::math::Vec3;
use raypack::registry::LoadOptions;
use raypack::render::{Aov, Progress, Rect, RenderOptions, Renderer};
use serde_json::{Value, json};

use super::gltf::lit_by;
use super::gltf_file::File;
use super::{hues, only, picture, png, quarters, warnings};
use crate::support::{Folder, assert_near};

/// With no light added.
fn unlit(file: &File) -> Scene {
    file.open(&LoadOptions { lit: true, ..LoadOptions::default() }).unwrap()
}

/// The mean shading normal of the square, if it has this normal map and is smooth.
fn mapped_normal(mut file: File) -> Vec3 {
    file.primitive()["attributes"]["NORMAL"] = json!(file.floats(&[[0.0, 0.0, 1.0]; 4]));
    let mut scene = unlit(&file);
    let flat = scene.update().unwrap();
    let crop = Some(Rect { x: 400, y: 300, width: 1, height: 1 });
    let options = RenderOptions { aovs: vec![Aov::Normal], crop, ..RenderOptions::default() };
    let picture = Renderer::new(flat, &flat.views()[0], options).unwrap().render(&Progress::default());
    ["X", "Y", "Z"].map(|axis| picture.channel(&format!("normal.{axis}")).unwrap()[0]).into()
}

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
    // The emission is asked for first, so the base colour's set is the second one.
    file.json["materials"][0]["emissiveTexture"] = json!({ "index": 0 });
    assert_eq!(hues(&picture(file.load())), "gggg");
    file.json["materials"][0]["emissiveFactor"] = json!([0, 0, 1]);
    file.json["materials"][0]["extensions"] = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 9 } });
    assert_eq!(hues(&picture(file.load())), "ggbg");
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
        let picture = picture(unlit(&File::with_material(material, &[])));
        let mean: Vec3 = (0..256).map(|at| picture.pixel(8 + at % 16, 8 + at / 16) / 256.0).sum();
        assert_near(mean, Vec3::new(4.0, 2.0, 0.0) * share, 0.02);
    }
}

#[test]
fn a_normal_maps_green_points_up_the_image() {
    let brightness = |green| {
        let material = json!({ "pbrMetallicRoughness": { "metallicFactor": 0 }, "normalTexture": { "index": 0 } });
        let lamp = json!({ "type": "point", "intensity": 2000 });
        let (mut file, lit) = (File::with_material(material, &png(1, &[[128, green, 218, 255]])), lit_by(lamp));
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
    file.json["extensionsUsed"] = json!(["KHR_materials_ior", "KHR_materials_subsurface"]);
    let scene = file.load();
    assert!(scene.loaded.warnings.len() == 1 && warnings(&scene).contains("KHR_materials_subsurface"));
}

#[test]
fn normal_maps_follow_stored_tangents_or_else_mikktspaces() {
    let tilted = |info| File::with_material(json!({ "normalTexture": info }), &png(1, &[[191, 166, 231, 255]]));
    let mut sheared = tilted(json!({ "index": 0 }));
    sheared.primitive()["attributes"]["TEXCOORD_0"] =
        json!(sheared.floats(&[[0.0, 1.0], [1.0, 1.0], [2.0, 0.0], [1.0, 0.0]]));
    assert_near(mapped_normal(sheared), [0.5, 0.3, 0.812], 0.01);
    for (sign, wanted) in [(1.0, [-0.3, 0.5, 0.812]), (-1.0, [0.3, 0.5, 0.812])] {
        let mut stored = tilted(json!({ "index": 0 }));
        stored.primitive()["attributes"]["TANGENT"] = json!(stored.floats(&[[0.0, 1.0, 0.0, sign]; 4]));
        assert_near(mapped_normal(stored), wanted, 0.01);
    }
    let mirrored = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "scale": [-1, 1] } } });
    assert_near(mapped_normal(tilted(mirrored)), [-0.5, 0.3, 0.812], 0.01);
}

#[test]
fn the_camera_sees_through_a_single_sided_back_even_in_a_mirrored_node() {
    for (double_sided, depth, wanted) in [(false, 1, "gggg"), (false, -1, "rrrr"), (true, 1, "rrrr")] {
        let color = |color, double_sided| json!({ "pbrMetallicRoughness": { "baseColorFactor": color }, "doubleSided": double_sided, "extensions": { "KHR_materials_unlit": {} } });
        let mut file = File::with_material(color([0, 1, 0, 1], false), &[]);
        let backwards = file.bytes(&[[0], [2], [1], [0], [3], [2]]);
        file.json["materials"] = json!([color([0, 1, 0, 1], false), color([1, 0, 0, 1], double_sided)]);
        let red = json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": backwards, "material": 1 }] });
        file.json["meshes"] = json!([file.json["meshes"][0], red]);
        file.json["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 0.2, "znear": 0.1 } }]);
        let in_front = json!({ "mesh": 1, "translation": [0, 0, 0.1], "scale": [1, 1, depth] });
        file.json["nodes"] = json!([{ "mesh": 0 }, in_front, { "camera": 0, "translation": [0.5, 0.5, 4] }]);
        file.json["scenes"] = json!([]);
        assert_eq!(hues(&picture(file.load())), wanted);
    }
}

#[test]
fn unlit_materials_show_their_colour_times_vertex_colours_and_alphas() {
    let color = json!({ "baseColorFactor": [0.5, 1, 1, 1] });
    let material =
        json!({ "pbrMetallicRoughness": color, "alphaMode": "MASK", "extensions": { "KHR_materials_unlit": {} } });
    let mut file = File::with_material(material, &[]);
    file.primitive()["attributes"]["COLOR_0"] =
        json!(file.floats(&[0.0, 1.0, 1.0, 0.0].map(|alpha| [0.5, 0.5, 0.1, alpha])));
    assert_near(picture(file.load()).pixel(22, 16), [0.25, 0.5, 0.1], 1e-5);
    assert_eq!(picture(unlit(&file)).pixel(10, 16), Vec3::zero());
}

#[test]
fn layers_are_read_and_those_that_change_nothing_are_left_out() {
    let extensions = json!({
        "KHR_materials_clearcoat": { "clearcoatFactor": 0.5, "clearcoatRoughnessFactor": 0.25 },
        "KHR_materials_anisotropy": { "anisotropyStrength": 0.5, "anisotropyRotation": FRAC_PI_2 },
        "KHR_materials_iridescence": { "iridescenceFactor": 1, "iridescenceThicknessMaximum": 900 },
        "KHR_materials_diffuse_transmission": { "diffuseTransmissionFactor": 0.25 },
        "KHR_materials_sheen": { "sheenRoughnessFactor": 1 }, "KHR_materials_specular": {},
        "KHR_materials_dispersion": { "dispersion": 1 },
    });
    let pbr = only::<Pbr>(&File::with_material(json!({ "extensions": extensions }), &[]).load());
    assert!(pbr.sheen.is_none() && pbr.specular.is_none() && pbr.dispersion == 0.0);
    let (coat, film) = (pbr.clearcoat.unwrap(), pbr.iridescence.unwrap());
    assert_eq!((coat.weight.color.x, coat.roughness.color.y, film.thickness), (0.5, 0.25, [100.0, 900.0]));
    assert_eq!((pbr.anisotropy.unwrap().rotation, pbr.diffuse_transmission.unwrap().weight.color.x), (90.0, 0.25));
    let wrong = json!({ "extensions": { "KHR_materials_sheen": { "sheenColorFactor": "red" } } });
    super::refusal(File::with_material(wrong, &[]).try_load(), &["materials[0]", "sheenColorFactor", "a.gltf:"]);
}

#[test]
fn a_variant_replaces_the_materials_that_it_maps() {
    let mut file = File::with_material(json!({}), &[]);
    file.json["materials"] = json!([{}, { "pbrMetallicRoughness": { "roughnessFactor": 0.25 } }]);
    file.json["extensions"] =
        json!({ "KHR_materials_variants": { "variants": [{ "name": "matte" }, { "name": "satin" }] } });
    file.primitive()["extensions"] =
        json!({ "KHR_materials_variants": { "mappings": [{ "material": 1, "variants": [1] }] } });
    let open = |name: &str| file.open(&LoadOptions { variant: Some(name.to_owned()), ..LoadOptions::default() });
    assert_eq!(["matte", "satin"].map(|name| only::<Pbr>(&open(name).unwrap()).roughness.color.y), [1.0, 0.25]);
    super::refusal(open("satn"), &["variant", "satin"]);
}
