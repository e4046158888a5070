//! Textures, finishes and motion in native scenes: each acts as written, or is refused.

use raypack::prelude::*;

use crate::support::{Folder, assert_near};

/// Looks down -z at the square from -1 to 1, with a pixel for each quarter of it.
const VIEW: &str = "[render]\nsize = [2, 2]\nintegrator = 'whitted'\nsamples = 1
    [[entity]]\northographic.height = 2\ntransform.translate = [0, 0, 5]\n";
const WALL: &str = "[[entity]]\nplane.normal = [0, 0, 1]\n";
const HEADLAMP: &str = "[[entity]]\ndirectional_light = { direction = [0, 0, -1], irradiance = 3.14159265 }\n";
const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

fn render(files: &[(&str, &str)], text: &str) -> Picture {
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
fn a_moving_lamp_lights_from_its_whole_way() {
    // From a height of 1 to 2 straight above, the mean of 1 / height² is ½.
    let view = VIEW.replace("samples = 1", "samples = 1024\nantialias = false").replace("[2, 2]", "[1, 1]");
    let lamp = "[[entity]]\npoint_light = { position = [0, 0, 1], intensity = 3.14159265 }\nmotion.shift = [0, 0, 1]";
    assert_near(render(&[], &format!("{view}{WALL}{lamp}")).pixel(0, 0), [0.35; 3], 2e-3);
}

#[test]
fn paths_gain_no_energy_on_plain_phong_and_see_lamps_as_whitted_does() {
    let view = VIEW.replace("'whitted'\nsamples = 1", "'path'\nsamples = 256");
    let wall = format!("{WALL}phong.diffuse = 0.5\n");
    assert_near(render(&[], &format!("{view}{wall}{HEADLAMP}")).mean(), [std::f32::consts::FRAC_PI_2; 3], 1e-3);
    for sky in ["sky = { top = 1, bottom = 1 }", "environment_map.file = 't.ppm'"] {
        let picture = render(&[("t.ppm", "P3 1 1 255  255 255 255\n")], &format!("{view}{wall}[[entity]]\n{sky}"));
        assert_near(picture.mean(), [0.5; 3], 0.02);
    }
}

#[test]
fn no_plain_phong_surface_returns_more_than_a_white_sky_gives() {
    let view = VIEW.replace("'whitted'\nsamples = 1", "'path'\nsamples = 1024");
    for terms in ["specular = 1", "diffuse = 0.7, specular = 0.3", "diffuse = 3", "diffuse = 1, mirror = 0.5"] {
        let picture =
            render(&[], &format!("{view}{WALL}phong = {{ {terms} }}\n[[entity]]\nsky = {{ top = 1, bottom = 1 }}"));
        assert!((0.7..1.01).contains(&picture.mean().x), "{terms}: {}", picture.mean().x);
    }
}

#[test]
fn a_part_brings_its_lights_in_the_units_of_the_scene() {
    let course = "<Scene><Lights><DirectionalLight id='1'><Direction>0 0 -1</Direction>
        <Radiance>255 255 255</Radiance></DirectionalLight></Lights></Scene>";
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 1366}]}}}"#;
    for (name, text, irradiance) in [("p.xml", course, 1.0), ("p.gltf", gltf, 2.0)] {
        // The scene's own light, which gives 0.7, stays as it is.
        let picture = render(&[(name, text)], &format!("{VIEW}{WALL}{HEADLAMP}[[entity]]\nmodel = '{name}'"));
        assert_near(picture.pixel(0, 0), [0.7 + 0.7 * irradiance / std::f32::consts::PI; 3], 1e-4);
    }
}
