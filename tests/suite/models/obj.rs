//! OBJ geometry.

use std::fmt::Write;

use raypack::Scene;
use raypack::math::{Vec2, Vec3};
use raypack::shape::Mesh;

use super::{SQUARE, areas, mesh, only, picture, refusal, triangles, warnings};
use crate::support::assert_near;

const THREE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn reads_every_form_of_corner() {
    let faces = "vt 0.25 0.75\nvn 0 0.6 0.8\nf 1 2 3\nf 1/1 2/1 3/1\nf 1//1 2//1 3//1\nf 1/1/1 2/1/1 3/1/1 # last\n";
    let mesh = mesh("a.obj", THREE.to_owned() + faces);
    assert_eq!(areas(&mesh), [Vec3::new(0.0, 0.0, 0.5); 4]);
    let (uv, normal) = (Vec2::new(0.25, 0.25), Vec3::new(0.0, 0.6, 0.8));
    assert_eq!([0, 1, 2, 3].map(|at| mesh.uvs().unwrap().corners(at)[2]), [Vec2::unit_y(), uv, Vec2::unit_y(), uv]);
    assert_eq!(
        [0, 1, 2, 3].map(|at| mesh.normals().unwrap().corners(at)[2]),
        [Vec3::zero(), Vec3::zero(), normal, normal]
    );
}

#[test]
fn negative_indices_count_back_from_their_own_line_throughout_a_large_file() {
    let mut text = String::new();
    for z in 0..30_000 {
        let face = if z % 10_000 < 5000 {
            "-3 -2 -1".to_owned()
        } else {
            format!("{} {} {}", 3 * z + 1, 3 * z + 2, 3 * z + 3)
        };
        writeln!(text, "v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf {face}").unwrap();
    }
    let expected = (0..30_000).map(|z| [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|(x, y)| Vec3::new(x, y, z as f32)));
    assert!(triangles(&mesh("a.obj", &text)).into_iter().eq(expected));
    let error = refusal(Scene::from_bytes("a.obj", text + "f 1 2 90001\n"), &["1 to 90000"]);
    assert_eq!(error.position(), Some((120_001, 7)));
}

#[test]
fn an_l_keeps_its_notch_from_every_corner_in_every_plane() {
    let outline = [[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2]];
    for (start, axis, backwards) in (0..36).map(|case| (case % 6, case / 6 % 3, case >= 18)) {
        let mut text = String::new();
        for [x, y] in outline {
            let [a, b, c] = [0, 1, 2].map(|at| [0, x, y][(at + 3 - axis) % 3]);
            writeln!(text, "v {a} {b} {c}\nvt {x} {y}").unwrap();
        }
        let corners = (0..6).map(|step| (start + if backwards { 6 - step } else { step }) % 6 + 1);
        let mesh = mesh("a.obj", corners.fold(text + "f", |text, corner| format!("{text} {corner}/{corner}")));
        let facing: Vec<_> = areas(&mesh).iter().map(|area| if backwards { -area[axis] } else { area[axis] }).collect();
        assert!(facing.iter().all(|&area| area >= 0.0) && facing.iter().sum::<f32>() == 3.0, "{facing:?}");
        for (at, corners) in triangles(&mesh).into_iter().enumerate() {
            let uvs = corners.map(|corner| Vec2::new(corner[(axis + 1) % 3], 1.0 - corner[(axis + 2) % 3]));
            assert_eq!(mesh.uvs().unwrap().corners(at), uvs);
        }
    }
}

#[test]
fn a_convex_polygon_is_a_fan_from_its_first_corner() {
    assert_eq!(**mesh("a.obj", SQUARE).positions().indices, [[0, 1, 2], [0, 2, 3]]);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let utf16 = format!("\u{feff}{SQUARE}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    let variants = [
        SQUARE.replace('\n', "\r\n"),
        SQUARE.replace('\n', "\r"),
        SQUARE.replace(' ', " \t"),
        SQUARE.replace(' ', " \\\r\n  "),
        format!("\u{feff}# C:\\models\\\n{}", SQUARE.trim_end()),
    ];
    for bytes in variants.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(mesh("a.obj", bytes), mesh("a.obj", SQUARE));
    }
}

#[test]
fn vertex_colours_are_srgb_from_0_to_1_or_to_255() {
    for color in ["1 0.50196 0", "255 128 0"] {
        let mesh = mesh("a.obj", format!("v 0 0 0\nv 1 0 0 {color}\nv 0 1 0 1.0\nf 1 2 3"));
        let [first, second, third] = mesh.colors().unwrap().corners(0);
        assert_near(second, [1.0, 0.21586, 0.0], 1e-3);
        assert_near(first + third, [2.0; 3], 1e-3);
    }
}

#[test]
fn faults_are_refused_at_their_word() {
    for (line, column, phrase) in [
        ("v 1 nan 0", 5, "finite"),
        ("v inf 0 0", 3, "finite"),
        ("v 1e999 0 0", 3, "finite"),
        ("v 0,5 0 0", 3, "comma"),
        ("v 1 2", 6, "nothing more"),
        ("f 0 1 2", 3, "1 to 3"),
        ("f 1 2 4", 7, "1 to 3"),
        ("f 1 2 4294967297", 7, "1 to 3"),
        ("f 1 2 -4", 7, "-1 to -3"),
        ("f 1 2", 6, "three corners"),
        ("f 1 2 3/", 8, "cut off"),
        ("v1 2 3", 1, "unknown statement"),
    ] {
        let error = refusal(Scene::from_bytes("a.obj", format!("{THREE}f 1 2 3\n{line}")), &["a.obj", phrase]);
        assert_eq!(error.position(), Some((5, column)), "{line}");
    }
    refusal(Scene::from_bytes("a.obj", THREE), &["face"]);
    refusal(Scene::from_bytes("a.obj", format!("{THREE}surf 0 1 0 1 1 2 3")), &["a.obj:4:1", "polygons"]);
    refusal(Scene::from_bytes("a.obj", SQUARE.strip_suffix("/4\n").unwrap()), &["a.obj:9", "cut off"]);
}

#[test]
fn a_face_that_lacks_a_normal_is_flat_with_a_warning() {
    let scene = Scene::from_bytes("a.obj", format!("{THREE}vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1")).unwrap();
    assert!(warnings(&scene).contains("cut off") && only::<Mesh>(&scene).normals().is_none());
}

#[test]
fn smoothing_groups_share_normals_only_among_themselves() {
    let roof = |groups: [&str; 2]| {
        let text = format!("v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns {}\nf 1 2 3\ns {}\nf 2 1 4\n", groups[0], groups[1]);
        only::<Mesh>(&Scene::from_bytes("a.obj", text).unwrap()).normals().map(|normals| normals.corners(1)[0])
    };
    assert_near(roof(["1", "1"]).unwrap(), [0.0, 1.0, 0.0], 1e-6);
    assert_near(roof(["1", "2"]).unwrap(), Vec3::new(-1.0, 1.0, 0.0).normalized(), 1e-6);
    assert_eq!(roof(["1", "off"]), Some(Vec3::zero()));
    assert_eq!(roof(["off", "0"]), None);
}

#[test]
fn zero_normals_shade_flat() {
    let [zero, none] = ["vn 0 0 0\nf 1//1 2//1 3//1", "f 1 2 3"]
        .map(|face| picture(Scene::from_bytes("a.obj", THREE.to_owned() + face).unwrap()).mean());
    assert_near(zero, none, 1e-3);
}

#[test]
fn whole_geometry_is_kept_with_a_warning_for_the_rest() {
    for (lines, warning) in [
        ("f 1/1/1 2/1/1 3/1/1\n", "names texture coordinates that"),
        ("vn 0 0 1\nf 1//0 2//1 3//2\n", "names normals that"),
        ("vt 0 0\nf 1/1 2 3/1\n", "texture coordinates at only some corners"),
        ("f 1 2\nf 1 2 3\n", "lines have no surface"),
        ("surf 0 1 0 1 1 2 3\nf 1 2 3\n", "free-form"),
        ("usemlt red\nf 1 2 3\n", "did you mean `usemtl`"),
    ] {
        let scene = Scene::from_bytes("a.obj", THREE.to_owned() + lines).unwrap();
        let mesh = only::<Mesh>(&scene);
        assert!(areas(&mesh) == [Vec3::new(0.0, 0.0, 0.5)] && mesh.uvs().is_none() && mesh.normals().is_none());
        assert!(warnings(&scene).contains(warning), "{lines}{}", warnings(&scene));
    }
    assert_eq!(mesh("a.obj", format!("{THREE}vt 0 0\nf 1/1/ 2/1/ 3/1/")).triangle_count(), 1);
}

#[test]
fn attributes_that_are_not_numbers_become_zeros() {
    for word in ["nan", "-nan(ind)", "-1.#IND00", "1.#QNAN0", "inf"] {
        let mesh = mesh("a.obj", format!("{THREE}vt {word} {word}\nvn {word} {word} 1 # flat\nf 1/1/1 2/1/1 3/1/1\n"));
        assert_eq!((mesh.uvs().unwrap().corners(0)[0], mesh.normals().unwrap().corners(0)[0]), Default::default());
    }
}
