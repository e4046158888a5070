//! glTF geometry, nodes, cameras and lights.

use std::f32::consts::{FRAC_1_SQRT_2, PI};

use raypack::Scene;
use raypack::camera::{Orthographic, Perspective};
use raypack::light::{SpotLight, Studio};
use raypack::math::Vec3;
use raypack::scene::{GlobalTransform, Name};
use raypack::settings::RenderSettings;
use raypack::shape::Mesh;
use serde_json::{Value, json};

use super::gltf_file::File;
use super::{all, areas, only, picture, refusal, triangles};
use crate::support::{Folder, assert_near};

/// Where the first triangle's corner at (1, 1, 0) has ended up, for each copy of the square.
pub fn far_corners(scene: &Scene) -> Vec<Vec3> {
    let mut query = scene.world.query::<(&Mesh, &GlobalTransform)>();
    query.iter().map(|(mesh, place)| place.transform.point(triangles(mesh)[0][2])).collect()
}

#[test]
fn json_and_glb_hold_the_same_square_whatever_they_are_called() {
    let file = File::square();
    let square = only::<Mesh>(&file.load());
    assert_eq!(areas(&square), [Vec3::new(0.0, 0.0, 0.5); 2]);
    for bytes in [file.glb(), format!("\u{feff}{}", file.text()).into_bytes()] {
        assert_eq!(only::<Mesh>(&Scene::from_bytes("model", bytes).unwrap()), square);
    }
}

#[test]
fn nodes_scale_then_turn_then_move_within_their_parents() {
    let mut file = File::square();
    file.json["nodes"] = json!([
        { "name": "arm", "children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1] },
        { "mesh": 0, "scale": [2, 3, 1], "rotation": [0, 0, FRAC_1_SQRT_2, FRAC_1_SQRT_2], "translation": [10, 0, 0] },
        { "mesh": 0, "name": "in no scene" },
    ]);
    let scene = file.load();
    assert_eq!((far_corners(&scene).len(), &all::<Name>(&scene)[0]), (1, &"arm".into()));
    assert_near(far_corners(&scene)[0], [7.0, 2.0, 5.0], 1e-5);
}

#[test]
fn a_shared_mesh_is_stored_once_and_a_zero_scale_hides() {
    let mut file = File::square();
    let places = file.floats(&[[0.0, 0.0, 1.0], [0.0, 0.0, 2.0], [0.0, 0.0, 3.0]]);
    let copies = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    file.json["nodes"] = json!([{ "mesh": 0 }, { "mesh": 0, "extensions": copies }, { "mesh": 0, "scale": [0, 0, 0] }]);
    file.json["scenes"] = json!([]);
    let mut scene = file.load();
    assert_eq!(far_corners(&scene).iter().map(|corner| corner.z).sum::<f32>(), 6.0);
    let census = scene.update().unwrap().census();
    assert_eq!((census.triangles, census.stored_triangles), (8, 2));
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, corners) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut file = File::square();
        file.primitive()["indices"] = json!(file.bytes(&corners.map(|corner| [corner])));
        file.primitive()["mode"] = json!(mode);
        assert_eq!(areas(&only(&file.load())), [Vec3::new(0.0, 0.0, 0.5); 2]);
    }
}

#[test]
fn strides_and_normalized_bytes_are_heeded() {
    let mut file = File::square();
    let colors = file.bytes(&[[255, 51, 0, 9], [0; 4], [0, 0, 255, 9], [0; 4]]);
    file.json["accessors"][colors]["type"] = json!("VEC3");
    file.json["accessors"][colors]["normalized"] = json!(true);
    file.json["bufferViews"][colors]["byteStride"] = json!(4);
    file.primitive()["attributes"]["COLOR_0"] = json!(colors);
    let corners = only::<Mesh>(&file.load()).colors().unwrap().corners(0);
    assert_eq!(corners, [Vec3::new(1.0, 0.2, 0.0), Vec3::zero(), Vec3::unit_z()]);
}

/// The square with a sparse morph target that lifts its far corner by 4.
pub fn morphing() -> File {
    let mut file = File::square();
    let (target, place) = (file.floats(&[[0.0, 0.0, 4.0]]), file.view(&[2]));
    let sparse = json!({ "count": 1, "indices": { "bufferView": place, "componentType": 5121 }, "values": { "bufferView": target } });
    file.json["accessors"][target] = json!({ "count": 4, "type": "VEC3", "componentType": 5126, "sparse": sparse });
    file.primitive()["targets"] = json!([{ "POSITION": target }]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    file
}

#[test]
fn a_nodes_morph_weights_replace_its_meshs() {
    let mut file = morphing();
    assert_eq!(far_corners(&file.load()), [Vec3::new(1.0, 1.0, 2.0)]);
    file.json["nodes"][0]["weights"] = json!([0.25]);
    assert_eq!(far_corners(&file.load()), [Vec3::one()]);
}

/// The square, a fifth on a joint that stays and the rest on one that has moved up by 5 from where it was bound.
pub fn skinned() -> File {
    let mut file = File::square();
    let bound_at = |z: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, -z, 1.0];
    file.json["skins"] =
        json!([{ "joints": [1, 2], "inverseBindMatrices": file.floats(&[bound_at(0.0), bound_at(1.0)]) }]);
    file.primitive()["attributes"]["JOINTS_0"] = json!(file.bytes(&[[0, 1, 0, 0]; 4]));
    file.primitive()["attributes"]["WEIGHTS_0"] = json!(file.floats(&[[0.2, 0.8, 0.0, 0.0]; 4]));
    file.json["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "translation": [9, 9, 9] }, { "children": [2] }, { "translation": [0, 0, 6] }]);
    file.json["scenes"][0]["nodes"] = json!([0, 1]);
    file
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    assert_near(far_corners(&skinned().load())[0], [1.0, 1.0, 4.0], 1e-5);
}

#[test]
fn cameras_keep_their_shape_lose_their_scale_and_get_different_names() {
    let mut file = File::square();
    file.json["cameras"] = json!([
        { "name": "eye", "type": "perspective", "perspective": { "yfov": PI / 2.0, "aspectRatio": 2, "znear": 0.1 } },
        { "name": "eye", "type": "orthographic", "orthographic": { "xmag": 3, "ymag": 3, "znear": 0, "zfar": 9 } },
    ]);
    file.json["nodes"] =
        json!([{ "mesh": 0, "children": [1, 2] }, { "camera": 0 }, { "camera": 1, "scale": [2, 5, 7] }]);
    let mut scene = file.load();
    assert_eq!((only::<Perspective>(&scene).fov, only::<Orthographic>(&scene).height), (90.0, 6.0));
    let views = scene.update().unwrap().views();
    let seen: Vec<_> = views.iter().map(|view| (view.name.as_str(), view.settings.size)).collect();
    assert_eq!(seen, [("eye", [1200, 600]), ("eye-2", [600, 600])]);
    assert_near(views[1].transform.vector(Vec3::one()), [1.0; 3], 1e-6);
}

/// A matte square of albedo 0.7 with a light 10 in front of its middle.
pub fn lit_by(light: Value) -> File {
    let mut file = File::square();
    file.json["extensions"] = json!({ "KHR_lights_punctual": { "lights": [light] } });
    let lamp = json!({ "translation": [0.5, 0.5, 10], "extensions": { "KHR_lights_punctual": { "light": 0 } } });
    file.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, lamp]);
    file
}

#[test]
fn punctual_lights_give_their_stated_irradiance_and_nothing_is_added() {
    let spot = json!({ "type": "spot", "intensity": 100, "spot": { "innerConeAngle": PI / 6.0 } });
    let cone = only::<SpotLight>(&lit_by(spot.clone()).load());
    assert!((cone.inner_angle - 30.0).abs() < 1e-3 && (cone.outer_angle - 45.0).abs() < 1e-3);
    for light in [json!({ "type": "directional" }), json!({ "type": "point", "intensity": 100 }), spot] {
        let scene = lit_by(light).load();
        assert!(all::<Studio>(&scene).is_empty());
        assert_near(picture(scene).pixel(16, 16), [0.7 / PI; 3], 1e-3);
    }
}

#[test]
fn daylight_in_lux_stops_the_camera_down() {
    let scene = lit_by(json!({ "type": "directional", "intensity": 1024.0 * PI })).load();
    assert!((only::<RenderSettings>(&scene).display.exposure + 10.0).abs() < 0.04);
}

#[test]
fn a_lights_range_fades_it() {
    // At half the range, 1 - 1/16 is left.
    let scene = lit_by(json!({ "type": "point", "intensity": 100, "range": 20 })).load();
    assert_near(picture(scene).pixel(16, 16), [0.7 / PI * 15.0 / 16.0; 3], 1e-3);
}

#[test]
fn a_part_keeps_its_candelas_unless_they_are_scaled() {
    let folder = Folder::with(&[("a.gltf", &lit_by(json!({ "type": "spot", "intensity": 1366 })).text())]);
    folder.write("a.toml", "[[entity]]\nmodel = 'a.gltf'\n[[entity]]\nmodel = 'a.gltf'\nlight_scale = 0.5\n");
    let lights = all::<SpotLight>(&Scene::load(folder.path("a.toml")).unwrap());
    assert_eq!(lights.iter().map(|light| light.intensity.x).collect::<Vec<_>>(), [1366.0, 683.0]);
}

#[test]
fn an_unsupported_required_extension_and_version_1_are_named() {
    let mut file = File::square();
    file.json["extensionsRequired"] = json!(["KHR_texture_transform", "EXT_texture_avif"]);
    refusal(file.try_load(), &["EXT_texture_avif", "a.gltf:"]);
    refusal(Scene::from_bytes("a.gltf", r#"{ "meshes": { "box": {} } }"#), &["glTF 1 file"]);
}

#[test]
fn integers_may_be_written_as_decimals_and_hidden_nodes_do_not_count() {
    let mut file = File::square();
    let hidden = json!({ "children": [2.0], "extensions": { "KHR_node_visibility": { "visible": false } } });
    file.json["nodes"] = json!([{ "mesh": 0.0 }, hidden, { "mesh": 0, "translation": [50, 0, 0] }]);
    (file.json["scenes"], file.json["scene"]) = (json!([{}, { "nodes": [0, 1e0] }]), json!(1.0));
    let mut scene = file.load();
    let flat = scene.update().unwrap();
    assert!(flat.census().triangles == 2 && flat.views()[0].transform.translation.x == 0.5);
}

#[test]
fn faults_name_their_item_and_line() {
    for (pointer, value, phrase) in [
        ("/accessors/0/count", json!(5), "accessors[0]: it has 5 elements"),
        ("/accessors/0/count", json!(4_000_000_000_u64), "limit"),
        ("/accessors/0/count", json!(3), "vertex 3"),
        ("/accessors/0/type", json!("VEC2"), "3 numbers"),
        ("/accessors/2/count", json!(5), "three corners"),
        ("/accessors/2/count", json!("six"), "invalid type"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "bufferViews[0]"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(9), "no accessors[9]"),
        ("/nodes/0", json!({ "children": [0] }), "cycle"),
        ("/nodes/0", json!({ "translation": [1e39, 0, 0] }), "finite"),
        ("/asset/version", json!("1.0"), "glTF 1 file"),
    ] {
        let mut file = File::square();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert!(refusal(file.try_load(), &[phrase]).position().is_some_and(|(line, _)| line > 1), "{pointer}");
    }
    refusal(Scene::from_bytes("a.gltf", format!("{{\"asset\":{}", "[".repeat(100_000))), &["a.gltf:1"]);
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for whole in [File::square().glb(), File::square().text().into_bytes()] {
        (0..whole.len()).for_each(|length| _ = refusal(Scene::from_bytes("a.glb", &whole[..length]), &["a.glb"]));
    }
}
