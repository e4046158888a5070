//! Which file a name leads to.

use std::sync::Arc;

use raypack::prelude::*;
use raypack::registry::{LoadOptions, Loaded, Loading};
use serde_json::json;

use super::SQUARE;
use super::gltf_file::File;
use crate::support::Folder;

const RED: &str = "P3 1 1 255 255 0 0\n";
const GREEN: &str = "P3 1 1 255 0 255 0\n";

fn write_models(folder: &Folder, texture: &str) {
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl wood\n{SQUARE}"));
    folder.write("m.mtl", format!("newmtl wood\nmap_Kd {texture}\nbump gone.png\nKe 9 9 9\nmap_Ke gone.png\n"));
    let mut file = File::with_material(json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }), b"");
    file.json["images"] = json!([{ "uri": texture }]);
    folder.write("m.gltf", file.text());
    let properties = "xyzst".chars().map(|name| format!("property float {name}\n")).collect::<String>();
    let faces = "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
    let data = "-1 0 0 0 0\n1 0 0 1 0\n0 2 0 0 1\n3 0 1 2\n";
    folder.write(
        "m.ply",
        format!("ply\nformat ascii 1.0\ncomment TextureFile {texture}\nelement vertex 3\n{properties}{faces}{data}"),
    );
}

#[test]
fn a_model_finds_its_texture_or_says_what_stands_in_for_it() {
    for (texture, channel, warning) in [
        (r"Wood\OAK\Diffuse.ppm", Some(0), None),
        (r"C:\Users\someone\wood\oak\diffuse.ppm", Some(0), None),
        ("/home/someone/pine/diffuse.ppm", Some(1), None),
        ("pine/diffuse.ppm", Some(1), Some("`pine/diffuse.ppm` is missing, so `diffuse.ppm` stands in")),
        ("pine/bark.ppm", None, Some("the texture `pine/bark.ppm` is left out")),
    ] {
        let folder = Folder::with(&[("wood/oak/diffuse.ppm", RED), ("diffuse.ppm", GREEN)]);
        write_models(&folder, texture);
        for model in ["m.obj", "m.gltf", "m.ply"] {
            let text = folder.succeed(&format!("{model} --size 9x9 --spp 4 -o a.png")).stderr;
            let is_mentioned = text.contains("diffuse.ppm` ") || text.contains("bark");
            assert!(warning.map_or(!is_mentioned, |warning| text.contains(warning)), "{model}, {texture}: {text}");
            let color = folder.pixels("a.png")[(4, 4)].0;
            let strongest = (0..2).find(|&own| color[own] > color[2].saturating_add(40));
            assert!(strongest == channel && color[2] < 250, "{model}, {texture}: {color:?}");
        }
    }
}

#[test]
fn a_render_does_not_become_its_models_missing_texture() {
    let folder = Folder::with(&[]);
    write_models(&folder, "maps/M.png");
    folder.succeed("m.obj --size 9x9 --spp 1 -o m.png");
    assert!(folder.succeed("m.obj --size 9x9 --spp 1").stderr.contains("`maps/M.png` is left out"));
    assert!(folder.path("m-render.png").exists());
}

#[test]
fn an_image_is_stale_once_a_texture_and_a_missing_one_swap() {
    let folder = Folder::with(&[("a.png", RED)]);
    write_models(&folder, "a.png");
    folder.succeed("m.obj --size 9x9 --spp 1");
    std::fs::rename(folder.path("a.png"), folder.path("gone.png")).unwrap();
    assert!(folder.succeed("m.obj --size 9x9 --spp 1 --skip-existing").stderr.contains("skipped 0 of 1"));
}

#[test]
fn a_native_scene_takes_no_other_file() {
    let scene = |name| format!("[[entity]]\nsphere = {{}}\ndiffuse.color.image.file = '{name}'");
    let folder = Folder::with(&[("diffuse.ppm", GREEN), ("Oak/bark.ppm", RED)]);
    folder.write("s.toml", scene("oak/diffuse.ppm"));
    folder.fail("check s.toml", 1, &["oak/diffuse.ppm", "s.toml:3"]);
    folder.write("s.toml", scene(r"oak\Bark.ppm"));
    folder.succeed("check s.toml");
}

#[test]
fn an_image_is_decoded_once_by_whatever_path() {
    let folder = Folder::with(&[("a.ppm", RED), ("kit/b.ppm", GREEN)]);
    let (mut world, registry, options, mut loaded) =
        (World::new(), Registry::default(), LoadOptions::default(), Loaded::default());
    let mut loading = Loading::new(&mut world, &registry, &options, &mut loaded);
    let [one, same, other] =
        ["a.ppm", "kit/../a.ppm", "kit/b.ppm"].map(|name| loading.image(&folder.path(name)).unwrap());
    assert!(Arc::ptr_eq(&one, &same) && one != other);
}
