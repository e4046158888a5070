//! glTF animations.

use std::f32::consts::FRAC_1_SQRT_2;

use raypack::Scene;
use raypack::material::Pbr;
use raypack::math::Vec3;
use raypack::registry::{LoadOptions, Playback};
use serde_json::{Value, json};

use super::gltf::{far_corners, morphing, skinned};
use super::gltf_file::File;
use super::{only, refusal};
use crate::support::{Folder, assert_near};

/// Adds an animation whose keys are at 0 and 2 seconds.
fn animate<const N: usize>(file: &mut File, target: Value, interpolation: &str, values: &[[f32; N]]) {
    let sampler =
        json!({ "input": file.floats(&[[0.0], [2.0]]), "output": file.floats(values), "interpolation": interpolation });
    let mut all = file.json["animations"].as_array().cloned().unwrap_or_default();
    let name = format!("clip{}", all.len());
    all.push(json!({ "name": name, "samplers": [sampler], "channels": [{ "sampler": 0, "target": target }] }));
    file.json["animations"] = all.into();
}

fn pointer(pointer: &str) -> Value {
    json!({ "path": "pointer", "extensions": { "KHR_animation_pointer": { "pointer": pointer } } })
}

/// At ten frames a second.
fn play(file: &File, animation: Option<&str>) -> raypack::Result<Scene> {
    let playback = Playback { animation: animation.map(str::to_owned), fps: 10.0, ..Playback::default() };
    file.open(&LoadOptions { playback: Some(playback), ..LoadOptions::default() })
}

fn corner_at(scene: &mut Scene, frame: f32) -> Vec3 {
    scene.time.frame = frame;
    scene.update().unwrap();
    far_corners(scene)[0]
}

#[test]
fn each_interpolation_gives_its_value_a_quarter_of_the_way() {
    let (rest, far) = ([0.0; 3], [0.0, 0.0, 8.0]);
    // The spline leaves at 4 a second: 8 (3/16 - 2/64) + 2 × 4 × (1/4)(3/4)².
    for (interpolation, values, wanted) in [
        ("STEP", vec![rest, far], 0.0),
        ("LINEAR", vec![rest, far], 2.0),
        ("CUBICSPLINE", vec![far, rest, [0.0, 0.0, 4.0], rest, far, far], 2.375),
    ] {
        let mut file = File::square();
        animate(&mut file, json!({ "node": 0, "path": "translation" }), interpolation, &values);
        let mut scene = play(&file, None).unwrap();
        assert_eq!(scene.loaded.frames, Some(20));
        assert_near(corner_at(&mut scene, 5.0), [1.0, 1.0, wanted], 1e-5);
        assert_near(corner_at(&mut scene, 99.0), [1.0, 1.0, 8.0], 1e-5);
    }
}

#[test]
fn rotations_take_the_shorter_arc_at_an_even_pace() {
    let mut file = File::square();
    let keys = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -FRAC_1_SQRT_2, -FRAC_1_SQRT_2]];
    animate(&mut file, json!({ "node": 0, "path": "rotation" }), "LINEAR", &keys);
    let (sin, cos) = 67.5_f32.to_radians().sin_cos();
    assert_near(corner_at(&mut play(&file, None).unwrap(), 5.0), Vec3::new(cos, sin, 0.0) / FRAC_1_SQRT_2, 1e-5);
}

#[test]
fn morphs_and_skins_move_in_any_order_of_frames_and_are_refitted() {
    let (mut morphed, mut bent) = (morphing(), skinned());
    animate(&mut morphed, json!({ "node": 0, "path": "weights" }), "LINEAR", &[[0.0], [0.05]]);
    animate(&mut bent, json!({ "node": 2, "path": "translation" }), "LINEAR", &[[0.0, 0.0, 1.0], [0.0, 0.0, 1.25]]);
    for file in [morphed, bent] {
        let mut scene = play(&file, None).unwrap();
        for frame in [20.0, 0.0, 10.0] {
            assert_near(corner_at(&mut scene, frame), [1.0, 1.0, frame / 100.0], 1e-5);
        }
        assert_eq!((scene.work().meshes_built, scene.work().meshes_refitted), (0, 1));
    }
}

#[test]
fn a_name_or_a_number_picks_one_and_the_default_plays_all_that_agree() {
    let mut file = File::square();
    for (path, end) in [("translation", [0.0, 0.0, 1.0]), ("translation", [0.0, 0.0, 2.0]), ("scale", [3.0; 3])] {
        animate(&mut file, json!({ "node": 0, "path": path }), "LINEAR", &[end, end]);
    }
    let corner = |name| corner_at(&mut play(&file, name).unwrap(), 0.0);
    assert_eq!(
        [None, Some("clip1"), Some("2")].map(corner),
        [[3.0, 3.0, 1.0], [1.0, 1.0, 2.0], [3.0, 3.0, 0.0]].map(Vec3::from)
    );
    assert_eq!(corner_at(&mut file.load(), 5.0), Vec3::new(1.0, 1.0, 0.0));
    refusal(play(&file, Some("clip9")), &["animation", "clip"]);
}

#[test]
fn pointers_change_materials_and_visibility() {
    let mut file = File::with_material(json!({}), &[]);
    animate(&mut file, pointer("/materials/0/pbrMetallicRoughness/roughnessFactor"), "LINEAR", &[[0.0], [1.0]]);
    animate(&mut file, pointer("/nodes/0/extensions/KHR_node_visibility/visible"), "STEP", &[[1.0], [0.0]]);
    let mut scene = play(&file, None).unwrap();
    for (frame, roughness, triangles) in [(20.0, 1.0, 0), (5.0, 0.25, 2)] {
        scene.time.frame = frame;
        assert_eq!(scene.update().unwrap().census().triangles, triangles);
        assert_eq!(only::<Pbr>(&scene).roughness.color.y, roughness);
    }
}

#[test]
fn a_sampler_that_does_not_fit_is_refused() {
    let mut file = File::square();
    animate(&mut file, json!({ "node": 0, "path": "rotation" }), "LINEAR", &[[0.0; 3]; 2]);
    refusal(play(&file, None), &["animations[0]", "4 numbers"]);
    file.json["animations"][0]["samplers"][0]["interpolation"] = json!("CUBICSPLINE");
    file.json["accessors"][4]["count"] = json!(1);
    refusal(play(&file, None), &["2 times, but 3 numbers"]);
}

#[test]
fn a_whole_animation_stays_in_view_and_becomes_one_gif() {
    let mut file = File::square();
    animate(&mut file, json!({ "node": 0, "path": "translation" }), "LINEAR", &[[0.0; 3], [4.0, 0.0, 0.0]]);
    let folder = Folder::with(&[("a.gltf", &file.text())]);
    folder.succeed("a.gltf --animation clip0 --fps 3 --size 60x20 --spp 2 --transparent -o a.gif");
    let bytes = folder.read("a.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> = options.read_info(&bytes[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).collect::<Vec<_>>(), [33, 34, 33, 33, 34, 33]);
    let columns = |frame: &gif::Frame| (0..60).filter(|x| frame.buffer[4 * (600 + x) + 3] == 255).collect::<Vec<_>>();
    let (first, last) = (columns(&frames[0]), columns(&frames[5]));
    assert!(
        first[0] > 0 && first.len().abs_diff(last.len()) <= 1 && (54..59).contains(&last[last.len() - 1]),
        "{first:?} {last:?}"
    );

    folder.succeed("a.gltf --animation 0 --size 8x8 --spp 1 -o still.png");
    folder.succeed("a.gltf --frames 3..4 --size 8x8 --spp 1 -o f#.png");
    assert_eq!(folder.names(), ["a.gif", "a.gltf", "f3.png", "f4.png", "still.png"]);
    folder.fail("a.gltf --fps 3", 2, &["--fps needs"]);
    folder.fail("a.gltf --animation 0 -o a.gif --checkpoint sums", 2, &["animated GIF"]);
}
