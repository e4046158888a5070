//! The light and the exposure that a bare model gets.

use raypack::Scene;
use raypack::light::{PointLight, Studio};
use raypack::math::{Transform, Vec3};
use raypack::registry::LoadOptions;
use raypack::settings::RenderSettings;
use serde_json::json;

use super::gltf::lit_by;
use super::stage::{cube, open};
use super::{all, only, picture};
use crate::support::Folder;

/// The mean level, of 255, of the middle of the picture.
fn shown(scene: Scene) -> f32 {
    let bytes = picture(scene).to_bytes();
    (0..64).map(|at| f32::from(bytes[3 * (32 * (12 + at / 8) + 12 + at % 8) + 1]) / 64.0).sum()
}

#[test]
fn the_picture_changes_smoothly_from_the_studio_to_the_models_own_light() {
    let states = (-16..24).map(|step| {
        let scene = lit_by(json!({ "type": "directional", "intensity": 1.3_f32.powi(step) })).load();
        let studio = all::<Studio>(&scene).first().map_or(0.0, |own| own.strength);
        (studio * only::<RenderSettings>(&scene).display.exposure.exp2(), shown(scene))
    });
    let states: Vec<_> = states.collect();
    assert!(states[0].0 > 0.99 && states[39].0 == 0.0, "{states:?}");
    assert!(states.iter().all(|state| (170.0..245.0).contains(&state.1)), "{states:?}");
    assert!(states.windows(2).all(|pair| (pair[0].1 - pair[1].1).abs() < 25.0), "{states:?}");
}

#[test]
fn a_glowing_detail_leaves_the_studio_as_it_is() {
    let plain = cube(Transform::IDENTITY, None);
    let detail = cube(Transform::scaling([0.05; 3]).then(Transform::translation([0.0, 1.1, 0.0])), None);
    let scene = open(&format!("{plain}mtllib a.mtl\nusemtl lamp\n{detail}"), LoadOptions::default());
    assert_eq!((only::<Studio>(&scene).strength, only::<RenderSettings>(&scene).display.exposure), (1.0, 0.0));
}

#[test]
fn a_closed_unlit_room_is_lit_and_seen_from_inside_but_a_block_with_a_cavity_is_not() {
    let thing = |x: f32, side: f32| Transform::scaling([side, 0.2, 0.2]).then(Transform::translation([x, -0.5, 0.0]));
    let with =
        |side| [Transform::IDENTITY, thing(-0.4, side), thing(0.4, side)].map(|place| cube(place, None)).concat();
    let is_inside =
        |scene: &mut Scene| scene.update().unwrap().views()[0].transform.translation.abs().component_max() < 1.0;
    let mut room = open(&with(0.2), LoadOptions::default());
    assert!(is_inside(&mut room) && all::<PointLight>(&room).len() == 1);
    assert!((130.0..235.0).contains(&shown(room)));
    let mut block = open(&with(-0.2), LoadOptions::default());
    assert!(!is_inside(&mut block) && all::<PointLight>(&block).is_empty());
    // Walls of two skins enclose next to nothing, so they are no block, however the furniture is wound.
    let inner_skin = cube(Transform::scaling([-0.98, 1.05, 1.02]), None);
    assert!(is_inside(&mut open(&(with(-0.2) + &inner_skin), LoadOptions::default())));
}

#[test]
fn a_model_in_a_sky_box_is_framed_and_lit() {
    let sky = cube(Transform::scaling([500.0; 3]), None);
    let mut scene =
        open(&format!("{}mtllib a.mtl\nusemtl sky\n{sky}", cube(Transform::IDENTITY, None)), LoadOptions::default());
    assert!(scene.update().unwrap().views()[0].transform.translation.mag() < 8.0);
    assert!((110.0..240.0).contains(&shown(scene)));
}

/// The first and last column and row that are not clear.
fn extent(folder: &Folder, name: &str) -> [u32; 4] {
    let image = image::load_from_memory(&folder.read(name)).unwrap().into_rgba8();
    let solid = image.enumerate_pixels().filter(|pixel| pixel.2[3] > 0);
    solid.fold([u32::MAX, 0, u32::MAX, 0], |[left, right, top, bottom], (x, y, _)| {
        [left.min(x), right.max(x), top.min(y), bottom.max(y)]
    })
}

#[test]
fn framing_follows_the_flags() {
    let folder = Folder::with(&[("a.obj", &cube(Transform::scaling([3.0, 1.0, 0.5]), None))]);
    for flags in [
        "--fov 12",
        "--fov 100",
        "--up 0,0,1",
        "--up 1,2,-3",
        "--up 0,-1,0",
        "--orbit=-70,10",
        "--orbit 0,90",
        "--turntable 7",
        "--views 5",
    ] {
        folder.succeed(&format!(
            "a.obj --size 80x60 --spp 2 --transparent -o {flags_name}/ {flags}",
            flags_name = flags.len()
        ));
        let names: Vec<_> =
            std::fs::read_dir(folder.path(&flags.len().to_string())).unwrap().map(|own| own.unwrap().path()).collect();
        let extents: Vec<_> = names.iter().map(|name| extent(&folder, name.to_str().unwrap())).collect();
        assert!(
            extents.iter().all(|&[left, right, top, bottom]| left > 1 && right < 78 && top > 0 && bottom < 59),
            "{flags}: {extents:?}"
        );
        let span =
            |&[left, right, top, bottom]: &[u32; 4]| ((right - left) as f32 / 80.0).max((bottom - top) as f32 / 60.0);
        let least = if names.len() > 1 { 0.55 } else { 0.85 };
        assert!(extents.iter().any(|own| span(own) > least), "{flags}: {extents:?}");
        names.iter().for_each(|name| std::fs::remove_file(name).unwrap());
    }
    folder.succeed("a.obj --size 80x60 --spp 2 --transparent --orbit 0,0 --zoom 0.5 -o half.png");
    assert_eq!(extent(&folder, "half.png")[..2], [22, 57]);
}

#[test]
fn a_z_up_model_stands_as_its_y_up_twin_does_and_keeps_its_coordinates() {
    let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| face.map(|corner| corners[corner]));
    let obj: String = faces
        .iter()
        .map(|face| face.map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n")
        .collect();
    let facet = |face: &[Vec3; 3]| face.map(|Vec3 { x, y, z }| format!("vertex {x} {} {y}\n", -z)).concat();
    let stl: String = faces
        .iter()
        .map(|face| format!("facet normal 0 0 0\nouter loop\n{}endloop\nendfacet\n", facet(face)))
        .collect();
    let folder = Folder::with(&[("y.obj", &obj), ("z.stl", &format!("solid\n{stl}endsolid\n"))]);
    for flags in ["", "--env daylight --ground"] {
        ["y.obj", "z.stl"]
            .iter()
            .for_each(|model| _ = folder.succeed(&format!("{model} --size 16x16 --spp 256 {flags}")));
        let [y, z] = ["y.png", "z.png"].map(|name| folder.pixels(name).into_raw());
        assert!(y.iter().zip(&z).all(|(y, z)| y.abs_diff(*z) <= 8), "{flags}");
    }
    assert!(folder.succeed("check z.stl").stdout.contains("(0 -1 0) to (2 0 3)"));
}

#[test]
fn the_key_light_follows_the_camera_and_the_environment_heeds_its_flags() {
    let folder = Folder::with(&[("a.obj", &cube(Transform::IDENTITY, None))]);
    let mean = |flags: &str| {
        folder.succeed(&format!("a.obj --look-at=0,0,0 --fov 10 --size 8x8 --spp 128 -o a.pfm {flags}"));
        let bytes = folder.read("a.pfm");
        bytes[bytes.len() - 768..].chunks(4).map(|own| f32::from_le_bytes(own.try_into().unwrap())).sum::<f32>() / 192.0
    };
    let front = mean("--eye=0,0,5");
    for (flags, share) in
        [("--eye=0,0,-5", 1.0), ("--eye=0,-5,0", 1.0), ("--eye=5,0,0 --env-strength 3", 3.0), ("--env none", 0.0)]
    {
        assert!((mean(flags) / front - share).abs() < 0.05, "{flags}");
    }
    // The sun is over the left shoulder, so a quarter turn puts it over the right one, and a half behind the cube.
    let [usual, right, behind] =
        [0, 90, 180].map(|degrees| mean(&format!("--eye=0,0,5 --env daylight --env-rotation {degrees}")));
    assert!((right / usual - 1.0).abs() < 0.05 && behind < 0.7 * usual, "{usual} {right} {behind}");
}
