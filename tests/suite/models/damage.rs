//! Damaged files either load or are refused with their name. They never panic or hang.

use raypack::Scene;
use serde_json::{Value, json};

use super::{SQUARE, fbx, gltf, gltf_materials, off, ply, quarters, stl, three_mf};
use crate::support::{Folder, Random, damaged};

const ROUNDS: usize = 400;

#[track_caller]
fn assert_handled(outcome: raypack::Result<Scene>) {
    match outcome {
        Ok(mut scene) => assert!(!scene.update().unwrap().views().is_empty()),
        Err(error) => assert!(error.path().is_some() && !error.to_string().is_empty(), "{error}"),
    }
}

#[test]
fn damaged_bytes() {
    let obj =
        format!("mtllib a.mtl\nusemtl m\ns 1\n{SQUARE}v .5 .2 0 1 0 0\nvn 0 0 1\ns 2\nf 1//1 -1//1 2//1 3//1 4//1\n");
    let mut samples = vec![("a.obj", obj.into_bytes()), ("a.glb", gltf::skinned().glb())];
    samples.extend(
        ["ascii", "binary_big_endian"].map(|format| ("a.ply", ply::cube(format, "\n", ["float", "int", "int"]))),
    );
    samples.extend(
        [("a.stl", stl::TEXT), ("a.off", off::L), ("a.fbx", &fbx::family())].map(|(name, text)| (name, text.into())),
    );
    samples.push(("a.stl", stl::binary(b"COLOR=", &[1, 0x8000])));
    samples.push(("a.3mf", three_mf::archive(&[("3D/3dmodel.model", three_mf::painted().as_bytes())])));
    let mut random = Random::new(1);
    for (name, whole) in samples {
        (0..ROUNDS).for_each(|_| assert_handled(Scene::from_bytes(name, damaged(&whole, &mut random))));
    }
    (0..ROUNDS).for_each(|_| assert_handled(three_mf::load(damaged(three_mf::painted().as_bytes(), &mut random))));
}

#[test]
fn damaged_libraries() {
    let whole =
        "newmtl m\nKd 1 .5 0\nKs .5\nNs 9\nTr .5\nillum 3\nmap_Kd -s 2 2 -mm 0 1 a.png\nbump -bm 2 -imfchan r a.png\n";
    let (folder, mut random) =
        (Folder::with(&[("a.obj", &format!("mtllib a.mtl\nusemtl m\n{SQUARE}"))]), Random::new(2));
    folder.write("a.png", quarters());
    for _ in 0..ROUNDS {
        folder.write("a.mtl", damaged(whole.as_bytes(), &mut random));
        assert_handled(Scene::load(folder.path("a.obj")));
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(members) => members.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

#[test]
fn every_number_of_a_gltf_file_replaced() {
    let light = json!({ "type": "spot", "intensity": 2, "spot": { "outerConeAngle": 1 } });
    let texture = json!({ "index": 0, "texCoord": 0 });
    for mut file in [gltf::skinned(), gltf::morphing(), gltf::lit_by(light), gltf_materials::painted(texture)] {
        for at in 0..numbers(&mut file.json).len() {
            for wrong in [json!(0), json!(1), json!(3), json!(-1), json!(u32::MAX), json!(u64::MAX), json!(1e39)] {
                let right = std::mem::replace(numbers(&mut file.json).swap_remove(at), wrong);
                assert_handled(file.try_load());
                *numbers(&mut file.json).swap_remove(at) = right;
            }
        }
    }
}
