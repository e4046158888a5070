//! pbrt-v4 scenes.

use std::f32::consts::PI;

use raypack::prelude::*;

use super::{gzip, load, survive_damage};
use crate::models::{hues, refusal, warnings};
use crate::support::assert_near;

/// Makes a matte surface show its own colour.
const SUN: &str = "LightSource 'distant' 'point3 to' [0 0 1] 'float scale' 3.14159265 ";
const GLOW: &str = "AreaLightSource 'diffuse' 'rgb L' [1 1 1] ";
/// It faces the camera.
const SQUARE: &str = "Shape 'trianglemesh' 'point3 P' [-1 -1 0  1 -1 0  1 1 0  -1 1 0] 'integer indices' [0 2 1  0 3 2] \
    'point2 uv' [0 0  1 0  1 1  0 1] ";

/// Sees the square from -1 to 1, from -z. The `world` starts on the second line.
fn scene(world: &str) -> String {
    let start = "LookAt 0 0 -2  0 0 0  0 1 0 Camera 'orthographic' PixelFilter 'box' \
        Film 'rgb' 'integer xresolution' 32 'integer yresolution' 32 WorldBegin";
    format!("{start}\n{world}").replace('\'', "\"")
}

fn render(world: &str) -> Picture {
    load("a.pbrt", &scene(world), &[]).unwrap().render().unwrap()
}

#[track_caller]
fn assert_grey(world: &str, wanted: f32) {
    assert_near(render(world).mean(), [wanted; 3], 0.003);
}

#[test]
fn shapes_cover_their_areas() {
    for (shape, area) in [
        ("Shape 'sphere' 'float radius' 0.5", PI / 4.0),
        ("Shape 'sphere' 'float zmax' -0.8", PI * 0.36),
        ("ReverseOrientation Shape 'disk' 'float innerradius' 0.5 'float phimax' 90", PI * 0.75 / 4.0),
        ("Shape 'disk'", 0.0),
        ("Rotate 90 1 0 0 Shape 'cylinder' 'float radius' 0.25 'float zmin' 0", 0.5),
        ("Shape 'bilinearmesh' 'point3 P' [0 0 0  0 1 0  0.5 0 0  0.5 1 0]", 0.5),
        (&format!("{SQUARE} 'float alpha' 0.25"), 1.0),
    ] {
        assert_grey(&format!("{GLOW}{shape}"), area / 4.0);
    }
}

/// Space is left-handed, so +x is to the right of a camera that looks along +z.
#[test]
fn an_image_is_upright_and_transforms_apply_from_the_last() {
    let paint =
        "Texture 't' 'spectrum' 'imagemap' 'string filename' 't.png' Material 'diffuse' 'texture reflectance' 't'";
    for (steps, wanted) in [
        ("", "rgb-"),
        ("Rotate 90 0 0 1", "g-rb"),
        ("ConcatTransform [0 1 0 0  -1 0 0 0  0 0 1 0  0 0 0 1]", "g-rb"),
        ("Rotate 180 0 0 1 Translate 0.8 0 0", "b-r-"),
        ("Rotate 90 0 0 1 CoordinateSystem 'c' Identity Scale 9 9 9 CoordSysTransform 'c'", "g-rb"),
        ("AttributeBegin Rotate 90 0 0 1 AttributeEnd", "rgb-"),
    ] {
        assert_eq!(hues(&render(&format!("{SUN} {paint} {steps} {SQUARE}"))), wanted, "{steps}");
    }
}

#[test]
fn materials_and_textures() {
    let sky = "LightSource 'infinite' ";
    let window = format!("{sky} 'point3 portal' [-99 -99 -3  99 -99 -3  99 99 -3  -99 99 -3] ");
    let named = |name, grey| format!("MakeNamedMaterial '{name}' 'string type' 'diffuse' 'float reflectance' {grey} ");
    let mixed = named("a", 0.2) + &named("b", 1.0) + "Material 'mix' 'string materials' ['a' 'b'] 'float amount' 0.25";
    let textured = |texture| format!("Texture 't' 'spectrum' {texture} Material 'diffuse' 'texture reflectance' 't'");
    for (light, material, wanted) in [
        (SUN, String::new(), 0.5),
        (SUN, mixed, 0.4),
        (SUN, "Attribute 'material' 'float reflectance' 0.3 Material 'diffuse'".into(), 0.3),
        (SUN, "Material 'diffuse' 'spectrum reflectance' [300 0.7 900 0.7]".into(), 0.7),
        (SUN, "Material 'interface'".into(), 0.0),
        (SUN, "Material 'diffuse' 'float reflectance' 0.1 'float reflectance' 0.9 'string normalmap' ''".into(), 0.9),
        (SUN, "Material 'coateddiffuse' 'float eta' 1 'float roughness' 0.8 'float thickness' 0".into(), 0.5),
        (&window.repeat(2), String::new(), 0.5),
        (SUN, textured("'checkerboard' 'float uscale' 4 'float vscale' 4"), 0.5),
        (SUN, textured("'scale' 'rgb tex' [0.8 0.8 0.8] 'float scale' 0.25"), 0.2),
        (sky, "Material 'diffusetransmission' 'float reflectance' 0.1 'float transmittance' 0.6".into(), 0.7),
        (sky, "Material 'conductor' 'rgb eta' [2 2 2] 'rgb k' [3 3 3]".into(), 10.0 / 18.0),
        (sky, "Material 'coateddiffuse' 'float reflectance' 0 'float eta' 2".into(), 1.0 / 9.0),
        (sky, "Material 'thindielectric'".into(), 1.0),
    ] {
        assert_grey(&format!("{light} {material} {SQUARE}"), wanted);
    }
}

#[test]
fn a_lights_power_and_the_films_speed() {
    // Radiance is power / (π × area), for each triangle.
    assert_grey(&format!("{GLOW} 'float power' 3.14159265 {SQUARE}"), 0.5);
    let far = "LightSource 'point' 'point3 from' [0 0 -100] 'float power' 394784.2";
    assert_grey(&format!("{far} {SQUARE}"), 0.5);
    let fast = scene(&format!("{SUN}{SQUARE}")).replace(" WorldBegin", " \"float iso\" 150 WorldBegin");
    assert_near(load("a.pbrt", &fast, &[]).unwrap().render().unwrap().mean(), [0.75; 3], 1e-3);
    let warm = render(&format!("AreaLightSource 'diffuse' 'blackbody L' 3000 {SQUARE}")).mean();
    assert!((raypack::spectrum::luminance(warm) - 1.0).abs() < 0.01 && warm.x > 3.0 * warm.z);
}

#[test]
fn a_crop_is_the_same_part_of_the_picture() {
    let text = scene(&format!("{GLOW} Translate 1 1 0 {SQUARE}"));
    let text = text.replace(" WorldBegin", " \"float cropwindow\" [0.25 1 0 0.5] WorldBegin");
    let picture = load("a.pbrt", &text, &[]).unwrap().render().unwrap();
    assert_eq!(picture.size, [24, 16]);
    assert_near(picture.mean(), [2.0 / 3.0; 3], 1e-3);
}

#[test]
fn zipped_includes_imports_and_instances() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
        element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    let part = br#"ObjectBegin "o" Shape "plymesh" "string filename" "m.ply.gz" ObjectEnd Scale 0.5 0.5 1"#;
    let files = [("m.ply.gz", &gzip(ply.as_bytes())[..]), ("b.pbrt.gz", &gzip(part))];
    // An import keeps its changes of state to itself.
    for (directive, area) in [("Include", 0.25), ("Import", 1.0)] {
        let world = format!("{SUN}{directive} 'b.pbrt.gz' ObjectInstance 'o' Translate -1 -1 0 ObjectInstance 'o'");
        let picture = load("a.pbrt", &scene(&world), &files).unwrap().render().unwrap();
        assert_near(picture.mean(), [0.5 * area / 4.0; 3], 0.002);
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (world, phrase) in [
        ("Material 'measured' Shape 'sphere'", "`measured` is not supported"),
        ("Texture 't' 'spectrum' 'ptex' Material 'diffuse' 'texture reflectance' 't' Shape 'sphere'", "`ptex` is not"),
        ("Material 'matte' Shape 'sphere'", "--upgrade"),
        ("Shape 'sphere' WorldEnd", "--upgrade"),
        ("Shap 'sphere'", "Shape"),
        ("Shape 'sphere' 'float raduis' 1", "radius"),
        ("Shape 'trianglemesh' 'point3 P' [0 0 0  1 0 0  0 1 0] 'integer indices' [0 1 3]", "3"),
        ("NamedMaterial 'none' Shape 'sphere'", "none"),
        ("AttributeBegin", "never ended"),
        ("Include 'a.pbrt'", "cycle"),
    ] {
        refusal(load("a.pbrt", &scene(world), &[]), &["a.pbrt:2:", phrase]);
    }
    refusal(load("a.pbrt", &scene("").replace("orthographic", "realistic"), &[]), &["a.pbrt:1:", "realistic"]);
    let prism = load("a.pbrt", &scene("Material 'dielectric' 'spectrum eta' 'glass-BK7' Shape 'sphere'"), &[]);
    assert!(warnings(&prism.unwrap()).contains("splits no colours"));
}

#[test]
fn runaway_files_are_refused() {
    let twice = |level: u32| format!("Include \"{}\" ", level + 1).repeat(2);
    let files: Vec<_> = (0..30).map(|level| (level.to_string(), twice(level))).collect();
    let mut files: Vec<_> = files.iter().map(|(name, text)| (&**name, text.as_bytes())).collect();
    files.push(("30", b"Identity"));
    refusal(load("a.pbrt", &scene("Include '0'"), &files), &["limit"]);
    let fine = SQUARE.replace("trianglemesh", "loopsubdiv") + "'integer levels' 40";
    refusal(load("a.pbrt", &scene(&fine), &[]), &["limit"]);
}

#[test]
fn damaged_scenes() {
    let world = format!(
        "{SUN} Texture 't' 'float' 'fbm' 'integer octaves' 3 Material 'coatedconductor' 'texture displacement' 't' \
        'float interface.roughness' 0.2 'spectrum conductor.eta' [400 1 700 2] ObjectBegin 'o' {SQUARE} ObjectEnd \
        Rotate 20 1 0 0 ObjectInstance 'o' AreaLightSource 'diffuse' 'blackbody L' 4000 'float power' 2 \
        Shape 'bilinearmesh' 'point3 P' [0 0 0  0 1 0  1 0 0  1 1 1] Shape 'sphere' 'float zmax' 0.5 \
        Shape 'loopsubdiv' 'point3 P' [0 0 0  0 1 0  1 0 0] 'integer indices' [0 1 2]"
    );
    survive_damage("a.pbrt", &scene(&world));
}
