//! Textures, finishes and motion in native scenes: each acts as written, or is refused.

use raypack::prelude::*;
use raypack::query::Schedule;

use crate::support::{Folder, assert_near};

/// Looks down -z at the square from -1 to 1, with a pixel for each quarter of it.
pub(super) const VIEW: &str = "[render]\nsize = [2, 2]\nintegrator = 'whitted'\nsamples = 1
    [[entity]]\northographic.height = 2\ntransform.translate = [0, 0, 5]\n";
pub(super) const WALL: &str = "[[entity]]\nplane.normal = [0, 0, 1]\n";
pub(super) const HEADLAMP: &str =
    "[[entity]]\ndirectional_light = { direction = [0, 0, -1], irradiance = 3.14159265 }\n";
const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

pub(super) fn render(files: &[(&str, &str)], text: &str) -> Picture {
    let folder = Folder::with(files);
    folder.write("a.toml", text);
    Scene::load(folder.path("a.toml")).unwrap().render().unwrap()
}

#[test]
fn an_image_on_a_plane_is_upright_and_not_mirrored() {
    let image = [("t.ppm", "P3 2 2 255  255 0 0  0 255 0  0 0 255  0 0 0\n")];
    for (normal, up) in [
        ("0, 0, 1", "0, 1, 0"),
        ("1, 0, 0", "0, 1, 0"),
        ("0, 0, -1", "0, 1, 0"),
        ("0, 1, 0", "0, 0, -1"),
        ("1e-6, 1, 0", "0, 0, -1"),
    ] {
        let text = format!(
            "[render]\nsize = [2, 2]\nintegrator = 'whitted'\nsamples = 1
            [[entity]]\northographic.height = 1\ntransform = {{ translate = [{normal}], look_at = 0, up = [{up}] }}
            [[entity]]\nplane.normal = [{normal}]\ndiffuse.color = 0\nemissive.radiance.image.file = 't.ppm'"
        );
        // Four copies meet in the middle, so the image's top left is at the picture's bottom right.
        let picture = render(&image, &text);
        assert_near(picture.pixel(1, 1), [1.0, 0.0, 0.0], 1e-4);
        assert_near(picture.pixel(0, 1), [0.0, 1.0, 0.0], 1e-4);
        assert_near(picture.pixel(1, 0), [0.0, 0.0, 1.0], 1e-4);
    }
}

#[test]
fn a_flat_normal_map_changes_nothing_with_default_parameters() {
    let text = format!("{VIEW}{HEADLAMP}{WALL}normal_map.texture.image.file = 't.ppm'");
    assert_near(render(&[("t.ppm", "P3 1 1 255  128 128 255\n")], &text).pixel(0, 0), [0.7; 3], 1e-3);
}

#[test]
fn a_cutout_takes_the_grey_of_an_opaque_image() {
    let text = format!("{VIEW}{HEADLAMP}[[entity]]\nmesh.quad = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]");
    let picture = render(
        &[("t.ppm", "P3 2 1 255  0 0 0  255 255 255\n")],
        &format!("{text}\ncutout.texture.image.file = 't.ppm'"),
    );
    assert_near(picture.pixel(0, 0), [0.0; 3], 0.0);
    assert_near(picture.pixel(1, 0), [0.7; 3], 1e-4);
}

#[test]
fn what_would_do_nothing_or_look_wrong_is_refused_at_its_line() {
    let folder = Folder::with(&[("t.ppm", "P3 1 1 255  9 9 9\n"), ("m.obj", SQUARE)]);
    for (lines, cause) in [
        ("model = 'm.obj'\nemissive = {}", "`emissive` has no material"),
        ("model = 'm.obj'\ncutout.alpha = 0.5", "`cutout` has no material"),
        ("sphere = {}\nbump_map = {}\nmaterial = 'm'\n[materials.m]\nmetal = {}", "`bump_map` has no material"),
        ("mesh.icosphere = 1\ndiffuse.color.image.file = 't.ppm'", "no texture coordinates"),
        ("model = 'm.obj'\ndiffuse.color.image.file = 't.ppm'", "no texture coordinates"),
        ("sphere = {}\ndiffuse.color = [255, 128, 0]", "from 0 to 1"),
        ("sphere = {}\ndiffuse.color.checker.even = [255, 128, 0]", "from 0 to 1"),
        ("sphere = {}\ndiffuse.color = 't.ppm'", "image.file"),
        ("sphere = {}\nkeyframes = [{ frame = 0, hidden = true }]", "cannot be animated"),
        ("name = 'm'\nmesh = 'm.obj'", "mesh.file"),
        ("name = 'm'\nsphere.radius = 0,5", "decimals with a point"),
        ("name = 'm'\nmodel = \"C:\\Users\\m.obj\"", "single quotes"),
    ] {
        folder.write("a.toml", format!("[[entity]]\n{lines}\n"));
        folder.fail("check a.toml", 1, &["a.toml:3:", cause]);
    }
}

#[test]
fn motion_carries_a_model_and_adds_up_through_parents() {
    // The square leaves its left half at time 0 to ½, so that is covered a quarter of the time, and the right ¾.
    let view = VIEW.replace("samples = 1", "samples = 1024");
    let moving = [
        "[[entity]]\nmodel = 'm.obj'\nmotion.shift = [2, 0, 0]",
        "[[entity]]\nname = 'p'\nmotion.shift = [1.5, 0, 0]\n[[entity]]\nparent = 'p'\nmodel = 'm.obj'\nmotion.shift = [0.5, 0, 0]",
        "motion.shift = [-2, 0, 0]\n[[entity]]\nmodel = 'm.obj'",
    ];
    for lines in moving {
        let picture = render(&[("m.obj", SQUARE)], &format!("{view}{lines}\n{HEADLAMP}"));
        assert_near(picture.pixel(0, 0), [0.7 * 0.25; 3], 0.02);
        assert_near(picture.pixel(1, 0), [0.7 * 0.75; 3], 0.02);
    }
}

#[test]
fn a_lens_without_a_focus_finds_it_at_any_scale() {
    for scale in [1.0, 4.0] {
        let text = format!(
            "[[entity]]\nperspective = {{}}\nlens.aperture = 0.1\ntransform = {{ scale = {scale}, translate = [0, 0, 8] }}\n{WALL}"
        );
        assert_eq!(Scene::from_bytes("a.toml", text).unwrap().update().unwrap().views()[0].lens.focus, 8.0 / scale);
    }
}

#[test]
fn a_camera_is_about_its_target_or_else_the_scene_and_not_a_distant_floor() {
    for (aim, wanted) in [("look_at = [0, 1, 2]", [0.0, 1.0, 2.0]), ("rotate = [-0.1, 0, 0]", [0.0, 1.0, 0.0])] {
        let text = format!(
            "[[entity]]\nperspective = {{}}\ntransform = {{ translate = [0, 1, 7], {aim} }}\n[[entity]]\nplane = {{}}
            [[entity]]\nsphere.center = [-2, 1, 0]\n[[entity]]\nsphere.center = [2, 1, 0]"
        );
        let mut scene = Scene::from_bytes("a.toml", text).unwrap();
        let flat = scene.update().unwrap();
        assert_near(flat.views()[0].subject(flat), wanted, 0.02);
    }
}

/// Each of two sides stops half of the rays, whether the shape is alone or in a tree, and however that is walked.
#[test]
fn a_shapes_far_side_shows_through_its_holes_and_casts_a_shadow() {
    let veiled = "diffuse.color = 0\ncutout.alpha = 0.5\ntransform.scale = [1, 2, 1]";
    for shape in
        ["sphere = { center = [0, 0, 2], radius = 0.5 }", "cylinder = { base = [0, -1, 2], radius = 0.5, length = 2 }"]
    {
        for others in [0, 20] {
            let kind = shape.split(' ').next().unwrap();
            let crowd: String = (0..others)
                .map(|at| format!("[[entity]]\n{kind} = {{}}\ntransform.translate = [{at}, 9, 2]\n"))
                .collect();
            let text = format!(
                "[render]\nsize = [64, 64]\nintegrator = 'whitted'\nsamples = 8
                [[entity]]\northographic.height = 0.5\ntransform.translate = [0, 0, 5]
                {WALL}diffuse.color = 1\n{HEADLAMP}{crowd}[[entity]]\n{shape}\n{veiled}"
            );
            let mut scene = Scene::from_bytes("a.toml", text).unwrap();
            let flat = scene.update().unwrap();
            let pictures = [Schedule::Auto, Schedule::Packet, Schedule::Tile, Schedule::Batch].map(|schedule| {
                let options = RenderOptions { schedule, ..RenderOptions::default() };
                Renderer::new(flat, &flat.views()[0], options).unwrap().render(&Progress::default()).mean()
            });
            // A quarter of the camera's rays reach the wall, and a quarter of the light.
            assert_near(pictures[0], [1.0 / 16.0; 3], 0.005);
            assert_eq!(pictures, pictures.map(|_| pictures[0]));
        }
    }
}
