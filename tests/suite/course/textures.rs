//! Image, Perlin and checkerboard textures in each decal mode.

use raypack::Scene;
use raypack::image::Picture;

use super::{AMBIENT, LAMP, MATTE, PLAIN, SQUARE, Sketch, ball, transformations};
use crate::support::{Folder, assert_near};

/// Greys of 0 and 102 in the top row, and 204 and 255 below.
const IMAGE: &str = "P3 2 2 255  0 0 0  102 102 102  204 204 204  255 255 255\n";

/// The image lies upright on the square.
fn mapped(sketch: &Sketch, kind: &str, members: &str) -> Sketch {
    let section = format!(
        "<Textures><Images><Image id=\"1\">maps\\a.ppm</Image></Images>\
         <TextureMap id=\"3\" type=\"{kind}\"><ImageId>1</ImageId>{members}</TextureMap></Textures>\
         <TexCoordData>0 1  1 1  1 0  0 0</TexCoordData>"
    );
    sketch.with("<Material>1</Material>", "<Material>1</Material><Textures>3</Textures>").add("Scene", &section)
}

fn decal(mode: &str) -> String {
    format!("<DecalMode>{mode}</DecalMode>")
}

fn render(sketch: &Sketch, image: &str) -> Picture {
    let folder = Folder::with(&[("maps/a.ppm", image)]);
    Scene::from_bytes(folder.path("a.xml"), &sketch.0).unwrap().render().unwrap()
}

/// The red of a picture of two by two pixels.
#[track_caller]
fn assert_quarters(sketch: &Sketch, wanted: [f32; 4]) {
    let picture = render(&sketch.sized(2), IMAGE);
    let got = &picture.channels[0].values;
    assert!(got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.5), "got {got:?}, wanted {wanted:?}");
}

/// The square under a light that gives it 100 everywhere.
fn evenly_lit(material: &str) -> Sketch {
    let sun = "<DirectionalLight><Direction>0 0 -1</Direction><Radiance>100 100 100</Radiance></DirectionalLight>";
    Sketch::new(sun, material, SQUARE)
}

#[test]
fn each_decal_mode_takes_its_part() {
    let with = |material, members: &str| mapped(&evenly_lit(material), "image", members);
    assert_quarters(&with(MATTE, &decal("replace_kd")), [0.0, 40.0, 80.0, 100.0]);
    assert_quarters(&with(MATTE, &(decal("replace_kd") + "<Normalizer>510</Normalizer>")), [0.0, 20.0, 40.0, 50.0]);
    assert_quarters(&with(MATTE, &decal("blend_kd")), [50.0, 70.0, 90.0, 100.0]);
    assert_quarters(&with("<PhongExponent>0</PhongExponent>", &decal("replace_ks")), [0.0, 40.0, 80.0, 100.0]);
    assert_quarters(&with(MATTE, &(decal("replace_all") + "<Normalizer>1</Normalizer>")), [0.0, 102.0, 204.0, 255.0]);
}

#[test]
fn the_background_needs_no_object() {
    let backdrop =
        mapped(&evenly_lit(MATTE), "image", &(decal("replace_background") + "<Interpolation>bilinear</Interpolation>"));
    assert_quarters(&backdrop.with("0 0 -1", "0 0 1"), [0.0, 102.0, 204.0, 255.0]);
}

#[test]
fn bilinear_lookup_has_no_half_texel_shift_and_clamps_at_the_last_texel() {
    let sketch =
        mapped(&evenly_lit(MATTE), "image", &(decal("replace_all") + "<Interpolation>bilinear</Interpolation>"));
    assert_quarters(&sketch, [140.25, 178.5, 229.5, 255.0]);
}

#[test]
fn texture_coordinates_have_an_offset_of_their_own_and_repeat() {
    let sketch =
        mapped(&evenly_lit(MATTE), "image", &decal("replace_all")).with("<Faces>", "<Faces textureOffset=\"4\">");
    assert_quarters(&sketch.add("TexCoordData", "  3 -1  2 -1  2 -2  3 -2"), [102.0, 0.0, 255.0, 204.0]);
}

#[test]
fn a_ply_files_v_runs_downwards() {
    let ply = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        property float u\nproperty float v\nelement face 1\nproperty list uchar int vertex_index\nend_header\n\
        -2 -2 0 0 1\n2 -2 0 1 1\n2 2 0 1 0\n-2 2 0 0 0\n4 0 1 2 3\n";
    let sketch = mapped(&evenly_lit(MATTE), "image", &decal("replace_all")).sized(2);
    let sketch = sketch.with("<Faces>1 2 3  1 3 4", "<Faces plyFile=\"a.ply\">");
    let folder = Folder::with(&[("maps/a.ppm", IMAGE), ("a.ply", ply), ("a.xml", &sketch.0)]);
    assert_near(Scene::load(folder.path("a.xml")).unwrap().render().unwrap().pixel(1, 0), [102.0; 3], 0.01);
}

#[test]
fn a_sphere_shows_the_first_half_of_u_towards_plus_z() {
    let globe = Sketch::new(AMBIENT, PLAIN, &ball(1, 2.0, ""));
    assert_quarters(&mapped(&globe, "image", &decal("replace_all")), [0.0, 0.0, 204.0, 204.0]);
}

#[test]
fn the_old_spelling_means_the_same() {
    let section = "<Textures><Texture id=\"1\"><ImageName>maps/a.ppm</ImageName><Interpolation>nearest</Interpolation>\
        <DecalMode>replace_all</DecalMode><Normalizer>255</Normalizer><Appearance>clamp</Appearance></Texture></Textures>\
        <TexCoordData>0 3  1 3  1 2  0 2</TexCoordData>";
    let old = evenly_lit(MATTE).add("Mesh", "<Texture>1</Texture>").add("Scene", section);
    assert_quarters(&old, [204.0, 255.0, 204.0, 255.0]);
}

#[test]
fn normal_and_bump_maps_tilt_the_normal() {
    let tilted =
        |members: &str, image| render(&mapped(&Sketch::new(LAMP, MATTE, SQUARE), "image", members), image).pixel(0, 0);
    // Both make the normal (0.6, 0, 0.8), which faces the lamp. The square is 4 wide, so the bump drops by 3.
    assert_near(tilted(&decal("replace_normal"), "P3 1 1 10  8 5 9\n"), [100.0; 3], 0.05);
    let slope = "P3 3 1 255  12 12 12  6 6 6  0 0 0\n";
    assert_near(tilted(&(decal("bump_normal") + "<BumpFactor>0.5</BumpFactor>"), slope), [100.0; 3], 0.05);
}

#[test]
fn perlin_noise_has_the_courses_table() {
    // At (0.25, 0, 0) both corners have the gradient (1, 1, 0): 0.896484 × 0.25 - 0.103516 × 0.75.
    for (conversion, wanted) in [("absval", 14.6484), ("linear", 57.3242)] {
        let members = format!("<NoiseConversion>{conversion}</NoiseConversion><NoiseScale>0.5</NoiseScale>");
        let sketch = mapped(&evenly_lit(MATTE), "perlin", &(decal("replace_kd") + &members));
        assert_near(render(&sketch.with("<Position>0 0 4", "<Position>0.5 0 4"), IMAGE).pixel(0, 0), [wanted; 3], 0.01);
    }
}

#[test]
fn a_checkerboard_moves_with_a_mesh() {
    let members =
        "<BlackColor>0.2 0 0</BlackColor><WhiteColor>0.9 0 0</WhiteColor><Scale>0.5</Scale><Offset>2.5</Offset>";
    let board = mapped(&evenly_lit(MATTE), "checkerboard", &(decal("replace_kd") + members));
    assert_quarters(&board, [90.0, 20.0, 20.0, 90.0]);
    let turned =
        board.add("Mesh", "<Transformations>r1</Transformations>").add("Scene", &transformations(&["r 90 0 0 1"]));
    assert_quarters(&turned, [20.0, 90.0, 90.0, 20.0]);
}

#[test]
fn a_students_own_kind_of_texture_is_refused_only_where_it_would_show() {
    let cells = r#"<Textures><TextureMap id="1" type="voronoi"><Size>4</Size></TextureMap></Textures>"#;
    let unused = Sketch::new(AMBIENT, PLAIN, SQUARE).add("Scene", cells);
    unused.shows([100.0; 3], 0.0);
    let error = unused.add("Mesh", "<Textures>1</Textures>").load().err().unwrap();
    assert!(error.message().contains("voronoi") && error.position().is_some(), "{error}");
}
