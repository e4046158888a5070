//! The same components from native scenes.

use std::f32::consts::PI;

use raypack::prelude::*;

use super::load;
use crate::models::{hues, refusal};
use crate::support::assert_near;

/// Looks down -z at the square from -1 to 1, under light that makes a matte surface show its own colour.
const VIEW: &str = "[render]\nsize = [32, 32]\nsamples = 16\nfilter = 'box'
    [materials.red]\ndiffuse.color = [0.8, 0, 0]\n[materials.blue]\ndiffuse.color = [0, 0, 0.6]
    [[entity]]\northographic.height = 2\ntransform.translate = [0, 0, 5]
    [[entity]]\ndirectional_light = { direction = [0, 0, -1], irradiance = 3.14159265 }\n";

fn render(entity: &str) -> Picture {
    load("a.toml", &format!("{VIEW}[[entity]]\n{entity}"), &[]).unwrap().render().unwrap()
}

#[test]
fn blends_and_backs_name_shared_materials() {
    let blend = "blend = { first = 'red', second = 'blue', weight = 0.25 }";
    assert_near(render(&format!("plane.normal = [0, 0, 1]\n{blend}")).mean(), [0.6, 0.0, 0.15], 0.01);
    for (angle, wanted) in [(90, [0.2; 3]), (-90, [0.0, 0.0, 0.6])] {
        let disk = format!("disk.radius = 2\ntransform.rotate = [{angle}, 0, 0]\ndiffuse.color = 0.2");
        assert_near(render(&format!("{disk}\nback_face.material = 'blue'")).mean(), wanted, 1e-3);
    }
}

#[test]
fn a_blend_of_itself_is_refused() {
    let text = format!("{VIEW}[[entity]]\nname = 'a'\nsphere = {{}}\nblend.first = 'a'");
    refusal(load("a.toml", &text, &[]).and_then(|mut scene| scene.render().map(|_| scene)), &["cycle"]);
}

#[test]
fn a_projected_image_needs_no_texture_coordinates() {
    let paint = "diffuse.color.projected.texture.image.file = 't.png'";
    let wall = "mesh = { positions = [[-9, -9, 0], [9, -9, 0], [0, 9, 0]], triangles = [[0, 1, 2]] }";
    assert_eq!(hues(&render(&format!("{wall}\n{paint}"))), "gr-b");
}

/// A disc of radius r at a height h gives the point below it an irradiance of π r² / (r² + h²) times its radiance.
#[test]
fn a_disk_lights_the_floor() {
    let text = "[render]\nsize = [4, 4]\nsamples = 256\nmax_depth = 1
        [[entity]]\northographic.height = 0.001\ntransform = { translate = [0, 1, 0], rotate = [-90, 0, 0] }
        [[entity]]\nplane = {}\ndiffuse.color = 1
        [[entity]]\ndisk.inverted = true\nemissive.radiance = 5\ntransform.translate = [0, 2, 0]";
    assert_near(load("a.toml", text, &[]).unwrap().render().unwrap().mean(), [1.0; 3], 0.005);
}

/// Seen in a mirror, each lamp gives the floor I cos / d², however many compete for a shadow ray.
#[test]
fn resampled_lights_keep_their_sum() {
    let lamp = |x, color| format!("[[entity]]\npoint_light = {{ position = [{x}, 1, 0], intensity = {color} }}\n");
    for count in 2..=4 {
        let lamps = [lamp(0, "[1, 0, 0]"), lamp(1, "[0, 4, 0]"), lamp(-2, "[0, 0, 30]"), lamp(9, "0.001")];
        let text = format!(
            "[render]\nsize = [8, 8]\nsamples = 256\nmax_depth = 2
            [[entity]]\northographic.height = 0.001\ntransform = {{ translate = [0, 2, 0], rotate = [90, 0, 0] }}
            [[entity]]\nplane.point = [0, 3, 0]\nmetal.color = 1\n[[entity]]\nplane = {{}}\ndiffuse.color = 1\n{}",
            lamps[..count].concat()
        );
        let wanted = Vec3::new(1.0, 4.0 / 2_f32.powf(1.5), if count > 2 { 30.0 / 5_f32.powf(1.5) } else { 0.0 }) / PI;
        assert_near(load("a.toml", &text, &[]).unwrap().render().unwrap().mean(), wanted, 0.005);
    }
}

/// A ball that is seen under a half angle of 30° takes (1 - cos 30°) / 2 of all directions.
#[test]
fn an_equal_area_camera_measures_solid_angles() {
    for center in ["0, 0, -2", "0, 2, 0", "1.2, 0, 1.6"] {
        let text = format!(
            "[render]\nsize = [64, 64]\nsamples = 16\nfilter = 'box'\n[[entity]]\nspherical.layout = 'equal_area'
            [[entity]]\nsphere.center = [{center}]\nemissive = {{}}\ndiffuse.color = 0"
        );
        let picture = load("a.toml", &text, &[]).unwrap().render().unwrap();
        assert_near(picture.mean(), [(1.0 - (PI / 6.0).cos()) / 2.0; 3], 0.001);
    }
}
