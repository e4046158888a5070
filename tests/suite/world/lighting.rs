//! Lights, emitters and energy in native scenes.

use super::surfaces::{HEADLAMP, VIEW, WALL, render};
use crate::support::assert_near;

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
fn whitted_tracing_counts_the_sky_once_on_clear_and_polished_pbr() {
    let view = VIEW.replace("samples = 1", "samples = 256");
    for sky in ["sky = { top = 1, bottom = 1 }", "environment_map.file = 't.ppm'"] {
        for terms in ["transmission = 1", "transmission = 0.5", "metallic = 1"] {
            let text = format!("{view}{WALL}pbr = {{ color = 1, roughness = 0.05, {terms} }}\n[[entity]]\n{sky}");
            assert_near(render(&[("t.ppm", "P3 1 1 255  255 255 255\n")], &text).mean(), [1.0; 3], 0.11);
        }
    }
}

#[test]
fn a_cutout_dims_an_emitter_however_it_is_found_and_takes_the_grey_of_any_texture() {
    let view = VIEW.replace("'whitted'\nsamples = 1", "'path'\nsamples = 1024");
    // An emitting ceiling behind the camera, so wide that it is nearly a whole sky.
    let lamp = "[[entity]]\nmesh.quad = [[-300, -300, 6], [-300, 300, 6], [300, 300, 6], [300, -300, 6]]\ndiffuse.color = 0\nemissive = {}";
    let cutouts = [("alpha = 0", 0.0), ("alpha = 0.5", 0.35), ("texture.checker = { even = 0.5, odd = 0.5 }", 0.35)];
    for (cutout, wanted) in cutouts {
        assert_near(render(&[], &format!("{view}{WALL}{lamp}\ncutout.{cutout}")).mean(), [wanted; 3], 0.02);
    }
    let near = lamp.replace("300", "3");
    let [whole, half] =
        [1.0, 0.5].map(|alpha| render(&[], &format!("{view}{WALL}{near}\ncutout.alpha = {alpha}")).mean());
    assert_near(half * 2.0, whole, 0.003);
}

#[test]
fn a_sun_is_sampled_well_beside_a_strong_lamp() {
    // The lamp is behind the wall. Picked by power alone, the sun would get less than a fiftieth of the samples.
    let view = VIEW.replace("'whitted'\nsamples = 1", "'path'\nsamples = 16").replace("[2, 2]", "[8, 8]");
    let lamp = "[[entity]]\npoint_light = { position = [0, 0, -1], intensity = 50 }";
    let picture = render(&[], &format!("{view}{WALL}{HEADLAMP}{lamp}"));
    (0..64).for_each(|pixel| assert_near(picture.pixel(pixel % 8, pixel / 8), [0.7; 3], 0.01));
}

#[test]
fn a_part_brings_its_lights_in_the_units_of_the_scene() {
    let course = "<Scene><Lights><DirectionalLight id='1'><Direction>0 0 -1</Direction>
        <Radiance>255 255 255</Radiance></DirectionalLight></Lights></Scene>";
    let gltf = r#"{"asset": {"version": "2.0"}, "nodes": [{"extensions": {"KHR_lights_punctual": {"light": 0}}}],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 1366}]}}}"#;
    for (name, text, scale, irradiance) in [("p.xml", course, "", 1.0), ("p.gltf", gltf, "light_scale = 0.002", 2.732)]
    {
        // The scene's own light, which gives 0.7, stays as it is.
        let picture = render(&[(name, text)], &format!("{VIEW}{WALL}{HEADLAMP}[[entity]]\nmodel = '{name}'\n{scale}"));
        assert_near(picture.pixel(0, 0), [0.7 + 0.7 * irradiance / std::f32::consts::PI; 3], 1e-4);
    }
}

/// Picked by power alone, the lamp would get one sample in a million.
#[test]
fn a_lamp_is_sampled_well_under_a_vast_emitter() {
    let view = VIEW.replace("'whitted'\nsamples = 1", "'path'\nsamples = 16").replace("[2, 2]", "[8, 8]");
    let lamp = "[[entity]]\npoint_light = { position = [0, 0, 20], intensity = 1256.637 }";
    for dome in ["sphere = {}", "mesh.icosphere = 2"] {
        for radiance in ["0.01", "{ checker = { even = 0.01, odd = 0.01 } }"] {
            let dome = format!(
                "[[entity]]\n{dome}\ntransform.scale = 1e5\ndiffuse.color = 0
                emissive = {{ radiance = {radiance}, two_sided = true }}"
            );
            let picture = render(&[], &format!("{view}{WALL}{lamp}\n{dome}"));
            (0..64).for_each(|pixel| assert_near(picture.pixel(pixel % 8, pixel / 8), [0.707; 3], 0.1));
        }
    }
}
