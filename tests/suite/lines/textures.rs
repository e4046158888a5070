//! Textures, normal maps and the other files that a scene names.

use super::*;

/// Red tells the column and green the row, in steps of 0.2.
const GRID: &str = "P3\n5 2\n5\n1 1 0  2 1 0  3 1 0  4 1 0  5 1 0\n1 2 0  2 2 0  3 2 0  4 2 0  5 2 0\n";

/// A triangle on the axis whose corners all have one texture coordinate.
fn face(uv: &str) -> String {
    format!("v -1 -1 -2\nv 1 -1 -2\nv 0 1 -2\nvt {uv}\nf 1/1 2/1 3/1")
}

fn seen_in(folder: &Folder, statements: &str) -> raypack::Result<Vec3> {
    folder.write("work/scenes/scene.txt", format!("{CAMERA}mtlcolor 0 0 1\n{statements}\n"));
    Ok(Scene::load(folder.path("work/scenes/scene.txt"))?.render()?.pixel(1, 1))
}

fn textured(statements: &str) -> Vec3 {
    seen_in(&Folder::with(&[("work/scenes/grid.txt", GRID)]), &format!("texture grid.txt\n{statements}")).unwrap()
}

#[test]
fn texels_are_picked_by_the_rules() {
    assert_color(textured(&format!("hfov 60\n{}", face("0.65 0.9"))), [0.6, 0.2, 0.0]);
    assert_color(textured(&format!("fovv 60\n{}", face("0.65 0.9"))), [0.8, 0.4, 0.0]);
    assert_color(textured(&format!("hfov 60\n{}", face("1.3 1"))), [0.4, 0.4, 0.0]);
    assert_color(textured(&format!("fovv 60\n{}", face("1.3 -0.2"))), [1.0, 0.2, 0.0]);
}

#[test]
fn spheres_put_their_seam_where_the_rules_say() {
    // The normal at the hit is (-0.6, 0.1, 0.79), so atan2(x, z) / 2π = -0.103.
    for shape in ["sphere 0.6 -0.1 -3 1", "ellipsoid 1.2 -0.1 -9  2 1 5"] {
        assert_color(textured(&format!("hfov 60\n{shape}")), [0.4, 0.2, 0.0]);
        assert_color(textured(&format!("fovv 60\n{shape}")), [1.0, 0.2, 0.0]);
    }
}

#[test]
fn a_texture_outlasts_a_material_and_needs_coordinates() {
    let with = |lines: &str| textured(&format!("hfov 60\n{lines}\n{}", face("0 0")));
    assert_color(with("mtlcolor 1 1 1 1 1 1 0.5 0 0 1"), [0.1, 0.1, 0.0]);
    assert_color(with("textureoff"), [0.0, 0.0, 1.0]);
    assert_color(with("texture"), [0.0, 0.0, 1.0]);
    assert_color(textured(&format!("hfov 60\n{}", wall(-1.0))), [0.0, 0.0, 1.0]);
}

#[test]
fn a_missing_coordinate_only_matters_under_a_texture() {
    let (folder, face) = (Folder::with(&[("grid.ppm", GRID)]), face("0 0").replace("3/1", "3/2"));
    assert_color(seen_in(&folder, &format!("hfov 60\n{face}")).unwrap(), [0.0, 0.0, 1.0]);
    let error = seen_in(&folder, &format!("hfov 60\ntexture grid.ppm\n{face}")).unwrap_err();
    assert_eq!((error.message(), error.position()), ("there is no `vt` number 2: the file has 1", Some((12, 11))));
}

#[test]
fn a_normal_map_tilts_along_the_texture_directions() {
    // The texel stands for (0.6, -0.6, 1), and v grows downwards, so the normal is along (0.6, 0.6, 1).
    let folder = Folder::with(&[("tilt.ppm", "P3 1 1 255 204 51 255\n")]);
    let face = "v -1 -1 -2\nv 3 -1 -2\nv -1 3 -2\nvt 0 1\nvt 1 1\nvt 0 0\nf 1/1 2/2 3/3";
    let scene = format!("hfov 60\nlight -2 -1 -2 0 1\nmtlcolor 1 1 1 0 0 0 0 1 0 1\nbump tilt.ppm\n{face}");
    assert_color(seen_in(&folder, &scene).unwrap(), [3.8 / (3.0 * 1.72_f32.sqrt()); 3]);
}

#[test]
fn files_are_found_however_their_paths_are_written() {
    let folder =
        Folder::with(&[("work/maps/my grid.ppm", GRID), ("work/scenes/near.ppm", &GRID.replace('\n', "\r\n"))]);
    for path in ["maps/my grid.ppm", "\"..\\maps\\my grid.ppm\" # wood", "C:\\Users\\me\\near.ppm", "near.ppm // wood"]
    {
        assert_color(seen_in(&folder, &format!("hfov 60\ntexture {path}\n{}", face("0 0"))).unwrap(), [0.2, 0.2, 0.0]);
    }
    folder.write("elsewhere/scene.txt", format!("texture work/maps/my grid.ppm\n{SAMPLE}"));
    folder.succeed("elsewhere/scene.txt");
}

#[test]
fn a_missing_or_cut_off_image_is_named_with_the_line_that_wants_it() {
    let folder = Folder::with(&[("cut.ppm", &GRID[..40])]);
    for (line, name) in
        [("texture gone.ppm", "gone.ppm"), ("bump gone.ppm", "gone.ppm"), ("texture cut.ppm", "cut.ppm")]
    {
        let error = seen_in(&folder, &format!("hfov 60\n{line}")).unwrap_err();
        assert!(error.path().unwrap().ends_with(name) && error.to_string().contains("scene.txt:7:"), "{error}");
    }
}

#[test]
fn a_model_takes_the_current_material() {
    let folder = Folder::with(&[("wall.obj", &wall(-2.0))]);
    assert_color(seen_in(&folder, "hfov 60\nobj wall.obj").unwrap(), [0.0, 0.0, 1.0]);
    assert!(seen_in(&folder, "hfov 60\nobj scene.txt").unwrap_err().message().contains("cycle"));
}

#[test]
fn a_panorama_surrounds_the_scene() {
    let folder = Folder::with(&[("sky.ppm", "P3 2 1 255 0 255 0 0 255 0\n")]);
    assert_color(seen_in(&folder, "hfov 60\nhdri sky.ppm").unwrap(), [0.0, 1.0, 0.0]);
}
