//! Models in map coordinates look like their twins at the origin, and keep their own coordinates for the user.

use serde_json::json;

use super::gltf_file::File;
use crate::support::Folder;

const FAR: [f64; 3] = [500_000.37, 4_500_000.21, 120.5];
const CORNERS: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [0.83, 0.11, 0.0], [0.31, 0.77, 0.1], [0.4, 0.3, 0.6]];
const FACES: [[u32; 3]; 3] = [[0, 1, 3], [1, 2, 3], [2, 0, 3]];

fn shifted(point: [f64; 3], offset: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|axis| point[axis] + offset[axis])
}

fn obj(offset: [f64; 3]) -> Vec<u8> {
    let vertices = CORNERS.map(|corner| shifted(corner, offset)).map(|[x, y, z]| format!("v {x} {y} {z} # corner\r\n"));
    (vertices.concat()
        + "v 0 0 0 # unused\n"
        + &FACES.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)).concat())
        .into()
}

fn ply(offset: [f64; 3], is_text: bool) -> Vec<u8> {
    let format = if is_text { "ascii" } else { "binary_big_endian" };
    let mut bytes = Vec::from(format!(
        "ply\nformat {format} 1.0\nelement vertex 4\nproperty double x\nproperty double y\nproperty double z\n\
         element face 3\nproperty list uint uint vertex_indices\nend_header\n"
    ));
    for number in CORNERS.map(|corner| shifted(corner, offset)).as_flattened() {
        bytes.extend(if is_text { format!("{number} ").into() } else { number.to_be_bytes().to_vec() });
    }
    for number in FACES.map(|[a, b, c]| [3, a, b, c]).as_flattened() {
        bytes.extend(if is_text { format!("{number} ").into() } else { number.to_be_bytes().to_vec() });
    }
    bytes
}

/// Two squares that abut, under a group that turns z up into y up.
fn gltf([x, y, z]: [f64; 3]) -> Vec<u8> {
    let mut file = File::square();
    file.json["nodes"] = json!([
        { "rotation": [-0.5_f64.sqrt(), 0, 0, 0.5_f64.sqrt()], "children": [1, 2], "extensions": { "EXT_other": {} } },
        { "mesh": 0, "translation": [x, -z, y], "rotation": [0.5_f64.sqrt(), 0, 0, 0.5_f64.sqrt()] },
        { "mesh": 0, "matrix": [0.6, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, x - 0.6, -z, y + 0.13, 1] },
    ]);
    file.text().into()
}

fn differing_pixels(folder: &Folder) -> usize {
    let [near, far] = ["near-normal.png", "far-normal.png"].map(|name| folder.pixels(name));
    assert!(near.pixels().filter(|pixel| pixel.0 != [0; 3]).count() > 100);
    near.pixels().zip(far.pixels()).filter(|(near, far)| (0..3).any(|own| near[own].abs_diff(far[own]) > 2)).count()
}

type Writer = fn([f64; 3]) -> Vec<u8>;
const WRITERS: [(&str, Writer); 4] =
    [("obj", obj), ("ply", |offset| ply(offset, true)), ("ply", |offset| ply(offset, false)), ("gltf", gltf)];
const FLAGS: &str = "--size 48x48 --spp 1 --integrator whitted --aov normal";

#[test]
fn a_far_model_is_its_twin_from_the_automatic_camera_and_from_a_given_one() {
    for ((extension, write), is_given) in WRITERS.into_iter().flat_map(|own| [(own, false), (own, true)]) {
        let folder = Folder::with(&[]);
        for (name, offset) in [("near", [0.0; 3]), ("far", FAR)] {
            folder.write(&format!("{name}.{extension}"), write(offset));
            let [eye, target] = [[0.43, 0.61, 2.3], [0.37, 0.33, 0.0]]
                .map(|point| shifted(point, offset).map(|number| number.to_string()).join(","));
            let camera = if is_given { format!("--eye {eye} --look-at {target}") } else { String::new() };
            folder.succeed(&format!("{name}.{extension} {FLAGS} {camera}"));
        }
        assert!(differing_pixels(&folder) < 3, "{extension}, {is_given}");
    }
}

#[test]
fn a_far_part_of_a_scene_is_exact_whether_the_scene_goes_to_it_or_fetches_it() {
    for (key, is_fetched) in [("model", false), ("model", true), ("mesh.file", false), ("mesh.file", true)] {
        let folder = Folder::with(&[]);
        for (name, [x, y, z]) in [("near", [0.0; 3]), ("far", [500_000.0, 4_500_000.0, 120.0])] {
            folder.write(&format!("{name}.obj"), obj([x, y, z]));
            let (shift, eye) =
                if is_fetched { ([-x, -y, -z], [0.5, 0.5, 2.0]) } else { ([0.0; 3], [x + 0.5, y + 0.5, z + 2.0]) };
            let scene = format!(
                "entity = [{{ perspective = {{}}, transform.translate = {eye:?} }}, {{ sky = {{}} }},
                 {{ {key} = '{name}.obj', transform.translate = {shift:?} }}]"
            );
            folder.write(&format!("{name}.toml"), scene);
            folder.succeed(&format!("{name}.toml {FLAGS}"));
        }
        assert!(differing_pixels(&folder) < 3, "{key}, {is_fetched}");
    }
}

#[test]
fn far_nodes_that_their_root_brings_back_are_exact() {
    let folder = Folder::with(&[]);
    for (name, offset) in [("near", [0.0; 3]), ("far", FAR)] {
        let mut file: serde_json::Value = serde_json::from_slice(&gltf(offset)).unwrap();
        file["nodes"][0]["translation"] = json!(offset.map(|own| -own));
        folder.write(&format!("{name}.gltf"), file.to_string());
        folder.succeed(&format!("{name}.gltf {FLAGS} --eye 0.43,0.61,2.3 --look-at 0.37,0.33,0"));
    }
    assert!(differing_pixels(&folder) < 3);
}

#[test]
fn check_and_pixel_speak_in_the_files_coordinates() {
    let folder = Folder::with(&[]);
    folder.write("far.obj", obj(FAR));
    assert!(folder.succeed("check far.obj").stdout.contains("(500000.370000 4500000.210000 120.500000) to"));
    let camera = "--eye 500000.77,4500000.51,123 --look-at 500000.77,4500000.51,0 --size 1x1 --fov 1";
    let text = folder.succeed(&format!("pixel far.obj 0 0 {camera} --integrator whitted --spp 1")).stdout;
    assert!(text.contains("from (500000.77000 4500000.51000 123.00000)"), "{text}");
    assert!(text.contains("point (500000.770000 4500000.510000 121.100000)"), "{text}");
}
