//! Backgrounds, the ground, output formats, mipmaps and poses.

use raypack::math::Vec3;
use serde_json::Value;

use crate::support::Folder;

/// A black ball of radius 1 with its centre 2 above the ground, seen from straight below it.
const BALL: &str = "[render]\nsize = [9, 9]\nsamples = 2048\n[[entity]]\northographic.height = 0.09\n\
    transform = { translate = [0, 0.5, 0], look_at = [0, 0, 0], up = [0, 0, 1] }\n\
    [[entity]]\nsphere.center = [0, 2, 0]\ndiffuse.color = 0\n[[entity]]\nshadow_catcher = {}\n";
const OCTAHEDRON: &str = "v 1 0 0\nv -1 0 0\nv 0 2 0\nv 0 -2 0\nv 0 0 3\nv 0 0 -3\n\
    f 1 3 5\nf 3 2 5\nf 2 4 5\nf 4 1 5\nf 3 1 6\nf 2 3 6\nf 4 2 6\nf 1 4 6\n";

/// The first channel of a PFM file, row by row from the top.
fn floats(folder: &Folder, name: &str, [width, height]: [usize; 2]) -> Vec<f32> {
    let bytes = folder.read(name);
    let rows = bytes[bytes.len() - 12 * width * height..].rchunks(12 * width);
    rows.flat_map(|row| row.chunks(12).map(|own| f32::from_le_bytes(own[..4].try_into().unwrap()))).collect()
}

#[test]
fn the_ground_loses_the_share_of_its_light_that_is_blocked() {
    // The ball hides a quarter of an even sky's irradiance, and all of a sun straight above it, which gives as much.
    let (sky, sun) =
        ("[[entity]]\nsky = { top = 1, bottom = 1 }\n", "[[entity]]\ndirectional_light.irradiance = 3.1416\n");
    for (lights, lost) in [(sky.to_owned(), 0.25), (format!("{sky}{sun}"), 0.625)] {
        let folder = Folder::with(&[("a.toml", &format!("{BALL}{lights}"))]);
        for integrator in ["path", "whitted"] {
            folder.succeed(&format!("a.toml -o a.pfm --integrator {integrator}"));
            assert!((floats(&folder, "a.pfm", [9, 9])[40] - (1.0 - lost)).abs() < 0.01);
        }
        folder.succeed("a.toml -o a.png --transparent");
        let pixel = image::load_from_memory(&folder.read("a.png")).unwrap().into_rgba8()[(4, 4)];
        assert!(pixel.0[..3] == [0; 3] && (f32::from(pixel[3]) / 255.0 - lost).abs() < 0.01, "{pixel:?}");
    }
}

#[test]
fn a_background_is_exact_changes_no_light_and_survives_any_split() {
    let folder = Folder::with(&[("a.obj", OCTAHEDRON)]);
    let command = "a.obj --size 48x40 --spp 8 --exposure 1 --tonemap agx";
    folder.succeed(&format!("{command} -o plain.png"));
    for (color, wanted) in [("#336699", [0x33, 0x66, 0x99]), ("white", [255; 3]), ("#010203", [1, 2, 3])] {
        folder.succeed(&format!("{command} --background {color} -o a.png"));
        assert_eq!(
            (folder.pixels("a.png")[(0, 0)].0, folder.pixels("a.png")[(24, 20)]),
            (wanted, folder.pixels("plain.png")[(24, 20)])
        );
    }
    let command = format!("{command} --background #336699 --ground");
    folder.succeed(&format!("{command} -o whole.png --threads 1"));
    (1..=3).for_each(|shard| _ = folder.succeed(&format!("{command} --shard {shard}/3 -o {shard}.exr")));
    folder.succeed("merge 1.exr 2.exr 3.exr -o joined.png");
    let whole = folder.pixels("whole.png");
    assert!(whole == folder.pixels("joined.png") && whole.pixels().any(|pixel| pixel[2] < 0x90 && pixel[0] < 0x33));
    folder.succeed("a.obj --size 4x4 --background #808080 -o a.pfm");
    assert!((floats(&folder, "a.pfm", [4, 4])[0] - 0.215_86).abs() < 1e-4);
    folder.fail("a.obj --background blurple", 2, &["colour"]);
    folder.fail("a.obj --background red --transparent", 2, &["--transparent"]);
}

#[test]
fn the_studios_backdrop_is_even_from_any_side() {
    let folder = Folder::with(&[("a.obj", OCTAHEDRON)]);
    for flags in
        ["--env-rotation 70", "--fov 150", "--views 5 --frames 3..3", "--integrator whitted --env-rotation 180"]
    {
        folder.succeed(&format!("a.obj --size 24x16 --spp 1 {flags} -o a.pfm"));
        let values = floats(&folder, "a.pfm", [24, 16]);
        assert_eq!([0, 23, 15 * 24, 16 * 24 - 1].map(|corner| values[corner]), [1.3; 4], "{flags}");
    }
}

#[test]
fn the_photographic_tone_map_ignores_what_is_clear() {
    let scene = "[render]\nsize = [33, 33]\n[[entity]]\northographic.height = 8\ntransform.translate = [0, 0, 5]\n\
        [[entity]]\nsphere = {}\nunlit.color = 0.5\n";
    let folder = Folder::with(&[("a.toml", scene)]);
    folder.succeed("a.toml --tonemap photographic --background white -o a.png");
    // An even grey is exposed to the key, and shows as 0.18 / 1.18, which is level 109.
    assert_eq!(folder.pixels("a.png")[(16, 16)].0, [109; 3]);
}

#[test]
fn the_outside_of_a_lit_room_is_lit_if_any_view_shows_it() {
    let lamp = "mtllib a.mtl\nusemtl lamp\nv -.3 .99 -.3\nv .3 .99 -.3\nv .3 .99 .3\nv -.3 .99 .3\nf -4 -3 -2 -1\n";
    let corners: String =
        (0..8).map(|at| format!("v {} {} {}\n", at % 2 * 2 - 1, (at & 2) - 1, (at & 4) / 2 - 1)).collect();
    let room = format!("{corners}f 1 2 4 3\nf 1 3 7 5\nf 2 6 8 4\nf 1 5 6 2\nf 3 4 8 7\n{lamp}");
    let folder = Folder::with(&[("a.obj", &room), ("a.mtl", "newmtl lamp\nKe 20 20 20\n")]);
    folder.succeed("a.obj --size 16x16 --spp 16 --turntable 4 -o #.png");
    assert!((0..4).all(|frame| folder.pixels(&format!("{frame}.png"))[(8, 8)][1] > 60));
}

#[test]
fn flags_that_would_spoil_a_file_are_refused() {
    let folder = Folder::with(&[("a.obj", OCTAHEDRON), ("notes.txt", "mine")]);
    folder.fail("a.obj --poses notes.txt", 2, &[".json"]);
    folder.fail("a.obj --views 2 --frames 1..2", 2, &["past the last of the 2 views"]);
    folder.fail("a.obj --ground --transparent -o a.gif", 2, &["--background"]);
    folder.fail("batch a.obj -o -", 2, &["folder"]);
    assert_eq!((folder.names().len(), folder.read("notes.txt")), (2, b"mine".to_vec()));
    assert!(folder.succeed("batch --help").stdout.starts_with("Picture every model"));
}

#[test]
fn jpeg_webp_and_gif_hold_the_picture() {
    let folder = Folder::with(&[("a.obj", OCTAHEDRON)]);
    let render = |name: &str| {
        (folder.succeed(&format!("a.obj --size 40x30 --spp 32 -o {name}")), folder.pixels(name).into_raw()).1
    };
    let right = render("a.png");
    for (name, most) in [("a.webp", 0.0), ("a.JPEG", 2.0), ("a.jpg", 2.0), ("a.gif", 3.0)] {
        let error =
            right.iter().zip(render(name)).map(|(right, own)| f32::from(right.abs_diff(own))).sum::<f32>() / 3600.0;
        assert!(error <= most, "{name}: {error}");
    }
    folder.succeed("a.obj --size 40x30 --spp 1 --transparent -o a.webp");
    assert_eq!(image::load_from_memory(&folder.read("a.webp")).unwrap().into_rgba8()[(0, 0)][3], 0);
    folder.fail("a.obj --transparent -o a.jpg", 2, &["--transparent"]);
    folder.fail("a.obj --size 20000x2 -o a.webp", 2, &["16383"]);
}

#[test]
fn mipmaps_keep_a_fine_pattern_from_aliasing() {
    let stripes: String = (0..256 * 256).map(|at| if at % 2 == 0 { "0 0 0 " } else { "255 255 255 " }).collect();
    let spread = |mipmaps: bool| {
        let quad = "mesh.quad = [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [-1, 1, -1]]";
        let scene = format!(
            "[[entity]]\nperspective = {{}}\n[[entity]]\n{quad}\nunlit.color.image = {{ file = 'a.ppm', mipmaps = {mipmaps} }}\n"
        );
        let folder = Folder::with(&[("a.toml", &scene), ("a.ppm", &format!("P3 256 256 255 {stripes}"))]);
        folder.succeed("a.toml --size 21x21 --spp 1 --integrator whitted -o a.pfm");
        floats(&folder, "a.pfm", [21, 21]).iter().map(|value| (value - 0.5).abs()).fold(0.0, f32::max)
    };
    assert!(spread(true) < 0.01 && spread(false) > 0.3);
}

#[test]
fn depths_and_poses_unproject_onto_the_model() {
    let folder = Folder::with(&[("a.obj", OCTAHEDRON)]);
    folder.succeed("a.obj --views 5 --size 40x30 --crop 4,2,32,24 --spp 1 --aov depth -o set/images/v##.pfm --poses set/transforms.json");
    let all: Value = serde_json::from_slice(&folder.read("set/transforms.json")).unwrap();
    let [fl_x, fl_y, cx, cy, w, h] =
        ["fl_x", "fl_y", "cx", "cy", "w", "h"].map(|key| all[key].as_f64().unwrap() as f32);
    assert_eq!(
        (w, h, all["frames"].as_array().unwrap().len(), &all["frames"][4]["file_path"]),
        (32.0, 24.0, 5, &"images/v04.pfm".into())
    );
    for frame in all["frames"].as_array().unwrap() {
        let column =
            |at: usize| Vec3::from([0, 1, 2].map(|row| frame["transform_matrix"][row][at].as_f64().unwrap() as f32));
        let name = format!("set/{}", frame["file_path"].as_str().unwrap().replace(".pfm", "-depth.pfm"));
        let hits: Vec<_> = floats(&folder, &name, [32, 24]).into_iter().enumerate().filter(|hit| hit.1 > 0.0).collect();
        assert!(hits.len() > 60 && column(3).y > 0.0);
        for (at, depth) in hits {
            let (x, y) = (((at % 32) as f32 + 0.5 - cx) / fl_x, (cy - (at / 32) as f32 - 0.5) / fl_y);
            let point = column(3) + (column(0) * x + column(1) * y - column(2)).normalized() * depth;
            assert!((point.abs().dot(Vec3::new(1.0, 0.5, 1.0 / 3.0)) - 1.0).abs() < 1e-3, "{point:?}");
        }
    }
    folder.write("a.toml", "[[entity]]\northographic = {}\n");
    folder.fail("a.toml --poses p.json", 2, &["perspective"]);
}

#[test]
fn all_views_have_the_same_light() {
    // A matte floor is as bright from every side only if the light stays where it is.
    let folder = Folder::with(&[("a.obj", "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nf 1 2 3 4\n")]);
    folder.succeed("a.obj --views 4 --zoom 30 --size 4x4 --spp 512 -o #.png");
    let levels = [0, 1, 2, 3].map(|view| folder.pixels(&format!("{view}.png"))[(2, 2)][0]);
    assert!(levels.iter().all(|level| level.abs_diff(levels[0]) <= 2 && *level > 100), "{levels:?}");
}
