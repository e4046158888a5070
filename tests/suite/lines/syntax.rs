//! The many ways to write the same scene.

use raypack::material::Phong;
use raypack::shape::Mesh;

use super::*;

#[test]
fn files_as_people_save_them_give_the_same_picture() {
    let expected = picture(SAMPLE);
    assert!(expected.pixel(12, 8).x > expected.pixel(0, 0).x + 0.1, "the red ball should be in the middle");
    let utf16: Vec<u8> = format!("\u{feff}{SAMPLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", SAMPLE.as_bytes()].concat();
    let (camera, rest) = SAMPLE.split_at(SAMPLE.find("light").unwrap());
    let texts = [
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r"),
        format!("\u{feff}{}", SAMPLE.trim_end()),
        SAMPLE.replace(' ', " \t").replace('\n', " \n\n\t"),
        SAMPLE.to_uppercase(),
        SAMPLE.replace('\n', "# 1 2 3\n"),
        SAMPLE.replace('\n', " // 1 2 3\n//sphere 0 0 0 9\n"),
        SAMPLE.replace(" 0.", " .").replace(" 4", " +0.4E1").replace("f 1 3 +0.4E1", "f -4 -2 -1"),
        SAMPLE.replace("imsize 24 16", "imsize 24.9 16.5").replace("bkgcolor", "bgcolor").replace("hfov", "fovh"),
        format!("eye 9 9 9\n{rest}{camera}"),
        format!("threads 4\nmtllib a.mtl\no Thing\n{SAMPLE}s off\nusemtl Red\nmesh stop\n"),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, latin1]) {
        let mut scene = load(&bytes).unwrap();
        assert!(scene.loaded.warnings.is_empty(), "{:?}", scene.loaded.warnings);
        assert!(scene.render().unwrap() == expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn harmless_oddities_are_warnings() {
    for (line, cause) in [
        ("foo 1 2\nfoo", "unknown keyword `foo`"),
        ("eye 0 1 6 front", "words after a statement"),
        ("sphere 0 1 2 -1", "invisible"),
    ] {
        let mut scene = load(format!("{SAMPLE}{line}\n")).unwrap();
        let [warning] = &scene.loaded.warnings[..] else { panic!("{:?}", scene.loaded.warnings) };
        assert!(warning.message().contains(cause), "{warning}");
        assert_eq!(warning.position().unwrap().0, SAMPLE.lines().count() + 1);
        assert!(scene.render().unwrap() == picture(SAMPLE));
    }
}

#[test]
fn a_long_run_of_faces_is_one_mesh_and_equal_materials_are_shared() {
    // Long enough to be read in several pieces, with indices that reach back across them.
    let strip: String = (2..9000).map(|x| format!("v {x} {} -1\nmtlcolor 1 0 0\nf -3 -2 -1\n", x % 2)).collect();
    let mut scene = load(format!("{CAMERA}hfov 60\nv 0 0 -1\nv 1 1 -1\n{strip}")).unwrap();
    assert_eq!(scene.world.query_mut::<&Phong>().into_iter().count(), 1);
    let meshes: Vec<_> = scene.world.query_mut::<&Mesh>().into_iter().collect();
    assert_eq!((meshes.len(), meshes[0].triangle_count()), (1, 8998));
    for first in 0..8998 {
        assert_eq!(meshes[0].positions().corners(first).map(|corner| corner.x as usize), [first, first + 1, first + 2]);
    }
}

#[test]
fn faces_may_come_before_their_vertices() {
    assert_color(seen("hfov 60\nmtlcolor 1 0 0\nf 1 2 3\nv -1 -1 -2\nv 1 -1 -2\nv 0 1 -2"), [1.0, 0.0, 0.0]);
}

#[test]
fn the_camera_may_come_after_any_amount_of_geometry() {
    let vertices = "v 0.123456 0.123456 0.123456\n".repeat(6000);
    assert_color(picture(format!("{vertices}{CAMERA}hfov 60\nbkgcolor 0 1 0")).pixel(1, 1), [0.0, 1.0, 0.0]);
}

#[test]
fn the_notch_of_a_concave_face_stays_empty() {
    // An L whose notch is on the axis, from each starting corner.
    let corners = "v -1.2 -1.2 -2\nv 0.8 -1.2 -2\nv 0.8 -0.2 -2\nv -0.2 -0.2 -2\nv -0.2 0.8 -2\nv -1.2 0.8 -2";
    for start in 0..6 {
        let face: String = (0..6).map(|step| format!(" {}", (start + step) % 6 + 1)).collect();
        let picture = picture(format!("{CAMERA}hfov 30\nmtlcolor 1 1 1\n{corners}\nf{face}\n"));
        assert_eq!([(0, 1), (1, 1), (1, 2)].map(|(x, y)| picture.pixel(x, y).x), [1.0, 0.0, 1.0]);
    }
}

#[test]
fn bare_lines_read_as_commented_ones_do() {
    // A comment makes a line take the general reader in place of the shortcut.
    let geometry = "v 1 2 3\n\tv -4.5  5e-1 .6 \nV 7 8 9\nvn 0 1 0\nvn 1 0 0\nvt 0.25 0.5\nvt 1 0 0\n\
        f 1 2 3\nf 3 1 2\nf 1/1 2/2 3/1\nf 3/2 2/1 1/2\nf 1//2 2//1 3//1\nf 2//1 3//2 1//2\n\
        f 1/1/1 2/1/2 3/2/2\nf 3/2/1 02/2/2 1/1/2\r\nf 1 3 2\n";
    let folder = Folder::with(&[("dot.ppm", "P3 1 1 255 0 0 0\n")]);
    let meshes = |geometry: &str| {
        let text = format!("{CAMERA}hfov 60\nmtlcolor 1 1 1\ntexture dot.ppm\n{geometry}");
        let mut scene = Scene::from_bytes(folder.path("scene.txt"), text).unwrap();
        scene.world.query_mut::<&Mesh>().into_iter().cloned().collect::<Vec<_>>()
    };
    let bare = meshes(geometry);
    assert_eq!(bare.iter().map(Mesh::triangle_count).collect::<Vec<_>>(), [2, 2, 2, 2, 1]);
    assert!(bare == meshes(&geometry.replace(['\r', '\n'], "#\n")));
}
