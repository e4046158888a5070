//! The camera and the light that a bare model gets.

use raypack::Scene;
use raypack::camera::Perspective;
use raypack::image::ToneMap;
use raypack::light::Studio;
use raypack::math::{Transform, Vec3};
use raypack::registry::{Format, LoadOptions, Loading, Registry, SceneFile};
use raypack::settings::{Integrator, RenderSettings};
use raypack::shape::Mesh;

use super::{SQUARE, all, only, picture};
use crate::support::{Folder, assert_near};

/// The sides of the cube from -1 to 1: -x, +x, -y, +y, -z, +z.
const SIDES: [&str; 6] = ["1 5 7 3", "2 4 8 6", "1 2 6 5", "3 7 8 4", "1 3 4 2", "5 6 8 7"];

pub fn cube(place: Transform, without: Option<usize>) -> String {
    let corner = |at: usize| place.point(Vec3::from([0, 1, 2].map(|axis| (at >> axis & 1) as f32 * 2.0 - 1.0)));
    let vertices = (0..8).map(corner).map(|Vec3 { x, y, z }| format!("v {x} {y} {z}\n"));
    let face = |side: usize| {
        SIDES[side].split(' ').map(|corner| format!(" {}", corner.parse::<i32>().unwrap() - 9)).collect::<String>()
    };
    vertices.chain((0..6).filter(|&side| Some(side) != without).map(|side| format!("f{}\n", face(side)))).collect()
}

pub fn open(obj: &str, options: LoadOptions) -> Scene {
    let (folder, mut scene) = (
        Folder::with(&[("a.obj", obj), ("a.mtl", "newmtl lamp\nKe 9 9 9\nnewmtl sky\nKd 0.4 0.5 0.8\n")]),
        Scene::new(),
    );
    scene.open(folder.path("a.obj"), &options).unwrap();
    scene
}

fn camera(scene: &mut Scene) -> Transform {
    scene.update().unwrap().views()[0].transform
}

#[test]
fn a_model_fills_nine_tenths_of_any_picture_at_any_scale() {
    for (size, scale, shift) in [([800, 600], 1.0, 0.0), ([100, 400], 1e-4, 0.0), ([900, 100], 1e3, 1e5)] {
        let place = Transform::scaling(Vec3::new(3.0, 1.0, 2.0) * scale).then(Transform::translation([shift; 3]));
        let mut scene = open(&cube(place, None), LoadOptions { size: Some(size), ..LoadOptions::default() });
        let (back, half) = (camera(&mut scene).inverse().unwrap(), only::<Perspective>(&scene).half_height());
        let reach = |&corner: &Vec3| {
            let seen = back.point(corner);
            (seen.x.abs() * size[1] as f32 / size[0] as f32).max(seen.y.abs()) / (-seen.z * half)
        };
        let furthest = only::<Mesh>(&scene).positions().values.iter().map(reach).fold(0.0, f32::max);
        assert!((furthest - 0.9).abs() < 0.01, "{furthest} in {size:?}");
    }
}

#[test]
fn a_bare_cube_is_path_traced_in_grey_with_sides_that_differ() {
    let scene = open(&cube(Transform::IDENTITY, None), LoadOptions { size: Some([32, 32]), ..LoadOptions::default() });
    let settings = only::<RenderSettings>(&scene);
    assert_eq!((settings.integrator, settings.display.tonemap), (Integrator::Path, ToneMap::Neutral));
    let picture = picture(scene);
    let [front, side] = [11, 25].map(|x| (14..20).map(|y| picture.pixel(x, y) / 6.0).sum::<Vec3>());
    assert!(front.x > 1.5 * side.x && side.x > 0.1 && front.x < 0.9, "{front:?} {side:?}");
    assert_near(front, [front.x; 3], 1e-5);
}

#[test]
fn a_flat_model_is_seen_face_on() {
    let ramp = "v 0 0 0\nv 1 0 0\nv 0 1 -1\nf 1 3 2\n";
    let back = camera(&mut open(ramp, LoadOptions::default())).linear.cols[2];
    assert_near(back, Vec3::new(0.0, 1.0, 1.0).normalized(), 1e-5);
}

#[test]
fn a_sign_is_seen_from_its_detailed_side() {
    let board = "v 0 0 0.1\nv 2 0 0.1\nv 0 2 0.1\nf 1 2 3\n";
    let letters = "v 0 0 0\nv 0 1 0\nv 1 0 0\nf -3 -2 -1\n".repeat(3);
    let back = camera(&mut open(&(board.to_owned() + &letters), LoadOptions::default())).linear.cols[2];
    assert_near(back, -Vec3::unit_z(), 1e-5);
}

#[test]
fn a_lit_room_gets_no_sky_and_is_seen_through_its_open_side_or_from_within() {
    let lamp = "mtllib a.mtl\nusemtl lamp\nv -.3 .99 -.3\nv .3 .99 -.3\nv .3 .99 .3\nv -.3 .99 .3\nf -4 -3 -2 -1\n";
    let room = |without| open(&(cube(Transform::IDENTITY, without) + lamp), LoadOptions::default());
    for (side, outwards) in [(5, Vec3::unit_z()), (4, -Vec3::unit_z()), (0, -Vec3::unit_x())] {
        assert_near(camera(&mut room(Some(side))).translation.normalized(), outwards, 1e-5);
    }
    let mut closed = room(None);
    assert!(camera(&mut closed).translation.abs().component_max() < 1.0 && all::<Studio>(&closed).is_empty());
    assert!(picture(closed).mean().x > 0.1);
}

#[test]
fn an_emitting_box_is_seen_from_outside() {
    let obj = format!("mtllib a.mtl\nusemtl lamp\n{}", cube(Transform::IDENTITY, None));
    let lit = LoadOptions { lit: true, ..LoadOptions::default() };
    assert_near(picture(open(&obj, lit)).pixel(16, 16), [9.0; 3], 1e-4);
}

#[test]
fn the_callers_own_light_replaces_the_sky() {
    let skies = |lit| all::<Studio>(&open(SQUARE, LoadOptions { lit, ..LoadOptions::default() })).len();
    assert_eq!([false, true].map(skies), [1, 0]);
}

/// A scene that is nothing but the glTF file in it.
struct Wrapper;

impl Format for Wrapper {
    fn name(&self) -> &'static str {
        "wrapper"
    }

    fn extensions(&self) -> &[&str] {
        &["wrap"]
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> raypack::Result<()> {
        loading.load_bytes("part.gltf".as_ref(), file.bytes)
    }
}

#[test]
fn a_part_of_another_scene_brings_no_camera_and_no_sky() {
    let mut file = super::gltf_file::File::square();
    file.json["cameras"] = serde_json::json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 1 } }]);
    file.json["nodes"][0]["camera"] = 0.into();
    let mut scene = Scene::with_registry(Registry::default().format(Wrapper));
    scene.open(Folder::with(&[("a.wrap", &file.text())]).path("a.wrap"), &LoadOptions::default()).unwrap();
    assert_eq!((all::<Mesh>(&scene).len(), all::<Perspective>(&scene).len(), all::<Studio>(&scene).len()), (1, 0, 0));
}
