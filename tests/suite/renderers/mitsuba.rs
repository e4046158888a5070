//! Mitsuba scenes. `benches/mitsuba_probes.py` compares each plugin with Mitsuba itself.

use std::f32::consts::PI;
use std::io::Write;

use raypack::prelude::*;

use super::{load, survive_damage};
use crate::models::{hues, refusal, warnings};
use crate::support::{Folder, assert_near};

const FILM: &str = "<film type='hdrfilm'><integer name='width' value='32'/><integer name='height' value='32'/>\
    <rfilter type='box'/></film><sampler type='independent'><integer name='sample_count' value='16'/></sampler>";
const ABOVE: &str = "<transform name='to_world'><lookat origin='0, 0, 2' target='0, 0, 0' up='0, 1, 0'/></transform>";
/// Makes a matte surface show its own colour.
const SUN: &str = "<emitter type='directional'><vector name='direction' z='-1'/>\
    <float name='irradiance' value='3.14159265'/></emitter>";
const SKY: &str = "<emitter type='constant'/>";
const GLOW: &str = "<emitter type='area'><rgb name='radiance' value='1'/></emitter>";

/// Sees the square from -1 to 1. The `body` starts on the second line.
fn scene(body: &str) -> String {
    format!("<scene version='3.0.0'><sensor type='orthographic'>{ABOVE}{FILM}</sensor>\n{body}\n</scene>")
}

fn render(body: &str) -> Picture {
    load("a.xml", &scene(body), &[]).unwrap().render().unwrap()
}

fn shape(kind: &str, inner: &str) -> String {
    format!("<shape type='{kind}'>{inner}</shape>")
}

fn matte(color: &str) -> String {
    format!("<bsdf type='diffuse'><rgb name='reflectance' value='{color}'/></bsdf>")
}

fn moved(steps: &str) -> String {
    format!("<transform name='to_world'>{steps}</transform>")
}

#[test]
fn shapes_cover_their_areas() {
    let half = moved("<scale value='0.5'/>");
    let lying = "<point name='p0' x='-0.5'/><point name='p1' x='0.5'/><float name='radius' value='0.25'/>";
    for (kind, inner, area) in [
        ("rectangle", &*half, 1.0),
        ("cube", &half, 1.0),
        ("disk", &half, PI / 4.0),
        ("sphere", "<float name='radius' value='0.5'/>", PI / 4.0),
        ("cylinder", lying, 0.5),
    ] {
        assert_near(render(&shape(kind, &format!("{inner}{GLOW}"))).mean(), [area / 4.0; 3], 0.002);
    }
}

#[test]
fn a_bsdf_is_black_from_behind_unless_it_is_two_sided() {
    let (flip, [red, blue]) = ("<boolean name='flip_normals' value='true'/>", ["0.8, 0, 0", "0, 0, 0.6"].map(matte));
    for (inner, wanted) in [
        (red.clone(), [0.8, 0.0, 0.0]),
        (format!("{flip}{red}"), [0.0; 3]),
        (format!("{flip}{GLOW}"), [0.0; 3]),
        (format!("{flip}<bsdf type='twosided'>{red}</bsdf>"), [0.8, 0.0, 0.0]),
        (format!("{flip}<bsdf type='twosided'>{red}{blue}</bsdf>"), [0.0, 0.0, 0.6]),
        (format!("<bsdf type='blendbsdf'><float name='weight' value='0.25'/>{red}{blue}</bsdf>"), [0.6, 0.0, 0.15]),
        (format!("<bsdf type='mask'><float name='opacity' value='0.25'/>{red}</bsdf>"), [0.2, 0.0, 0.0]),
        ("<bsdf type='null'/>".into(), [0.0; 3]),
    ] {
        assert_near(render(&(shape("rectangle", &inner) + SUN)).mean(), wanted, 0.01);
    }
}

#[test]
fn smooth_surfaces_follow_fresnel_head_on() {
    let ratio = "<float name='int_ior' value='2'/><string name='ext_ior' value='vacuum'/>";
    let black = "<float name='specular_transmittance' value='0'/>";
    for (kind, inner, wanted) in [
        // ((η - 1)² + κ²) / ((η + 1)² + κ²), and an even spectrum is grey.
        ("conductor", "<spectrum name='eta' value='300:2, 900:2'/><float name='k' value='3'/>".into(), 10.0 / 18.0),
        ("dielectric", format!("{ratio}{black}"), 1.0 / 9.0),
        // Two faces return 2R / (1 + R).
        ("thindielectric", format!("{ratio}{black}"), 0.2),
        ("plastic", format!("{ratio}<float name='diffuse_reflectance' value='0'/>"), 1.0 / 9.0),
    ] {
        let surface = shape("rectangle", &format!("<bsdf type='{kind}'>{inner}</bsdf>"));
        assert_near(render(&(surface + SKY)).mean(), [wanted; 3], 0.004);
    }
}

/// A bitmap's first row is at v = 0, which is a rectangle's lower edge.
#[test]
fn textures_and_transforms_are_the_right_way_round() {
    let painted = "<bsdf type='diffuse'><texture type='bitmap' name='reflectance'>\
        <string name='filename' value='t.png'/></texture></bsdf>";
    for (steps, wanted) in [
        ("", "b-rg"),
        ("<rotate z='1' angle='90'/>", "-gbr"),
        ("<matrix value='0 -1 0 0  1 0 0 0  0 0 1 0  0 0 0 1'/>", "-gbr"),
        ("<translate x='0.8'/><rotate z='1' angle='180'/>", "r-b-"),
    ] {
        assert_eq!(hues(&render(&(shape("rectangle", &(moved(steps) + painted)) + SUN))), wanted, "{steps}");
    }
}

/// A square of side 2 at a distance of 2 fills 1 / (4 tan x tan y) of the picture.
#[test]
fn every_way_to_give_the_field_of_view() {
    let fov = |axis| format!("<float name='fov' value='90'/><string name='fov_axis' value='{axis}'/>");
    let film = FILM.replace("'width' value='32'", "'width' value='64'");
    for (view, half_width) in [
        (fov("x"), 1.0),
        (fov("larger"), 1.0),
        (fov("y"), 2.0),
        (fov("smaller"), 2.0),
        ("<string name='focal_length' value='10mm'/>".into(), 2.163_33 * 0.8_f32.sqrt()),
    ] {
        let sensor = format!("<sensor type='perspective'>{view}{ABOVE}{film}</sensor>");
        let text = format!("<scene version='3.0.0'>{sensor}{}</scene>", shape("rectangle", GLOW));
        let picture = load("a.xml", &text, &[]).unwrap().render().unwrap();
        assert_near(picture.mean(), [0.5 / (half_width * half_width); 3], 0.002);
    }
}

#[test]
fn clipping_planes_hide_what_is_beyond_them() {
    for (plane, distance, wanted) in [("near", 1.9, 1.0), ("near", 2.1, 0.0), ("far", 1.9, 0.0), ("far", 2.1, 1.0)] {
        let clip = format!("<float name='{plane}_clip' value='{distance}'/></sensor>");
        let text = scene(&shape("rectangle", GLOW)).replace("</sensor>", &clip);
        assert_near(load("a.xml", &text, &[]).unwrap().render().unwrap().mean(), [wanted; 3], 1e-4);
    }
}

#[test]
fn includes_parameters_aliases_and_instances() {
    let instance = |x| shape("instance", &format!("<ref id='pair'/>{}", moved(&format!("<translate x='{x}'/>"))));
    let member = shape("rectangle", &format!("<ref id='paint'/>{}", moved("<scale value='0.25'/>")));
    let body = format!(
        "<default name='red' value='0.4'/><path value='parts'/><include filename='b.xml'/><alias id='own' as='paint'/>\
        <shape type='shapegroup' id='pair'>{member}</shape>{}{}{SUN}",
        instance(-0.5),
        instance(0.5)
    );
    let part = format!("<scene version='3.0.0'>{}</scene>", matte("$red, 0, 0").replacen('>', " id='own'>", 1));
    let folder = Folder::with(&[("a.xml", &scene(&body)), ("parts/b.xml", &part)]);
    for (flags, red) in [("", 0.4), (" -D red=0.8", 0.8)] {
        folder.succeed(&format!("a.xml -o a.pfm{flags}"));
        let bytes = folder.read("a.pfm");
        let reds = bytes.rchunks(12).take(1024).map(|pixel| bytemuck::pod_read_unaligned::<f32>(&pixel[..4]));
        assert!((reds.sum::<f32>() / 1024.0 - red / 8.0).abs() < 1e-3);
    }
    folder.fail("a.xml -D rde=1", 2, &["rde", "red"]);
}

#[test]
fn loose_xml_and_a_shared_emitter() {
    let body =
        "<!-- a -- b é --->".to_owned() + &GLOW.replacen('>', " id='e'>", 1) + &shape("rectangle", "<ref id='e'/>");
    let text = format!("\n<!-- first --><?xml version='1.0'?><!DOCTYPE scene>{}", scene(&body));
    assert_near(load("a.xml", &text, &[]).unwrap().render().unwrap().mean(), [1.0; 3], 1e-4);
}

#[test]
fn a_clear_ball_gives_no_light_inwards() {
    let clear = "<bsdf type='dielectric'/><float name='radius' value='1.5'/>";
    assert_near(render(&shape("sphere", &format!("{clear}{GLOW}"))).mean(), [1.0; 3], 1e-3);
}

#[test]
fn a_hidden_sky_leaves_alpha() {
    let hiding = "<integrator type='path'><boolean name='hide_emitters' value='true'/></integrator>";
    let text = scene(&format!("{hiding}{SKY}")).replace("</film>", "<string name='pixel_format' value='rgba'/></film>");
    assert_eq!(load("a.xml", &text, &[]).unwrap().render().unwrap().channel("A").unwrap()[0], 0.0);
}

#[test]
fn older_spellings_give_the_same_picture() {
    let body = shape("rectangle", "<bsdf type='roughplastic'><float name='int_ior' value='1.8'/></bsdf>") + SUN;
    let old = [("3.0.0", "0.6.0"), ("int_ior", "intIOR"), ("to_world", "toWorld"), ("sample_count", "sampleCount")];
    let text = old.iter().fold(scene(&body), |text, (new, old)| text.replace(new, old));
    assert_eq!(load("a.xml", &text, &[]).unwrap().render().unwrap().mean(), render(&body).mean());
}

#[test]
fn a_serialized_file_holds_several_meshes() {
    let packed = |side: f32| {
        let mut encoder = flate2::write::ZlibEncoder::new(vec![0x1c, 0x04, 4, 0], Default::default());
        let points = [0.0, 0.0, 0.0, side, 0.0, 0.0, 0.0, side, 0.0];
        let parts: [&[u8]; 4] = [
            b"\0\x10\0\0name\0",
            bytemuck::cast_slice(&[3_u64, 1]),
            bytemuck::cast_slice(&points),
            bytemuck::cast_slice(&[0_u32, 1, 2]),
        ];
        encoder.write_all(&parts.concat()).and_then(|()| encoder.finish()).unwrap()
    };
    let second = (packed(1.0).len() as u64).to_le_bytes();
    let file = [&packed(1.0)[..], &packed(0.5), &[0; 8], &second, &[2, 0, 0, 0]].concat();
    let with = |index: u32, file: &[u8]| {
        let inner = format!("<string name='filename' value='m'/><integer name='shape_index' value='{index}'/>{GLOW}");
        load("a.xml", &scene(&shape("serialized", &inner)), &[("m", file)])
    };
    for (index, area) in [(0, 0.5), (1, 0.125)] {
        assert_near(with(index, &file).unwrap().render().unwrap().mean(), [area / 4.0; 3], 0.002);
    }
    assert!(with(2, &file).is_err());
    (0..20).for_each(|length| assert!(with(0, &file[..length]).is_err()));
}

#[test]
fn faults_are_named_with_their_line() {
    for (body, phrase) in [
        (shape("sphere", "<bsdf type='measured'/>"), "`measured` is not supported"),
        (shape("sphere", "<bsdf type='difuse'/>"), "diffuse"),
        (shape("sphere", "<float name='raduis' value='1'/>"), "radius"),
        (shape("sphere", "<float name='radius' value='big'/>"), "big"),
        (shape("sphere", "<float name='radius' value='$size'/>"), "-D size="),
        (shape("sphere", "<ref id='none'/>"), "none"),
        (shape("sphere", "<medium type='homogeneous' name='interior'/>"), "medium"),
        (shape("sphere", "<bsdf type='twosided' id='a'><ref id='a'/></bsdf>"), "cycle"),
        (shape("obj", "<string name='filename' value='lost.obj'/>"), "lost.obj"),
        ("<include filename='a.xml'/>".into(), "cycle"),
    ] {
        refusal(load("a.xml", &scene(&body), &[]), &["a.xml:2:", phrase]);
    }
    let sharp = load("a.xml", &scene(SKY).replace("'box'", "'lanczos'"), &[]).unwrap();
    assert!(warnings(&sharp).contains("lanczos"));
}

#[test]
fn runaway_files_are_refused() {
    let twice = |level: u32| format!("<scene>{}</scene>", format!("<include filename='{}'/>", level + 1).repeat(2));
    let files: Vec<_> = (0..30).map(|level| (level.to_string(), twice(level))).collect();
    let mut files: Vec<_> = files.iter().map(|(name, text)| (&**name, text.as_bytes())).collect();
    files.push(("30", b"<scene/>"));
    refusal(load("a.xml", &scene("<include filename='0'/>"), &files), &["limit"]);
    let deep = "<bsdf type='twosided'>".repeat(100_000) + &"</bsdf>".repeat(100_000);
    refusal(load("a.xml", &scene(&deep), &[]), &["limit"]);
    let group = format!("<shape type='shapegroup' id='g'>{}</shape>", shape("disk", "").repeat(4000));
    refusal(load("a.xml", &scene(&(group + &shape("instance", "<ref id='g'/>").repeat(4000))), &[]), &["limit"]);
}

#[test]
fn damaged_scenes() {
    let plastic = "<bsdf type='roughplastic'><float name='alpha' value='0.2'/><texture type='checkerboard' \
        name='diffuse_reflectance'><spectrum name='color0' value='400:0.1, 700:0.9'/></texture></bsdf>";
    let blend = format!("<bsdf type='blendbsdf'><float name='weight' value='0.3'/>{plastic}{}</bsdf>", matte("0.2"));
    let tube = shape("cylinder", &(moved("<rotate x='1' angle='30'/><scale value='0.5'/>") + GLOW));
    let day = "<emitter type='sunsky'><float name='hour' value='12'/><integer name='year' value='2020'/></emitter>";
    survive_damage("a.xml", &scene(&format!("{}{tube}{day}{SUN}", shape("cube", &blend))));
}
