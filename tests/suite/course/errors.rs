//! Bad input is refused with its place and what was expected.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use raypack::Scene;

use super::syntax::{JSON, twin};
use super::{Sketch, VERTICES};
use crate::support::Folder;

/// The error must point at the one `§` in `marked`, which is taken out first.
#[track_caller]
fn assert_refused(name: &str, marked: &str, phrase: &str) {
    let before = &marked[..marked.find('§').unwrap()];
    let place = (before.split('\n').count(), before.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = Scene::from_bytes(name, marked.replace('§', "")).err().unwrap_or_else(|| panic!("accepted: {phrase}"));
    assert!(
        error.to_string().contains(phrase) && error.position() == Some(place),
        "wanted {phrase} at {place:?}:\n{error}"
    );
}

#[track_caller]
fn assert_all_refused(cases: &[(&str, &str, &str)]) {
    cases.iter().for_each(|(old, new, phrase)| assert_refused("a.xml", &twin().with(old, new).0, phrase));
}

#[test]
fn numbers_that_are_not() {
    for padding in [String::new(), "0 0 0\r\n".repeat(30_000)] {
        for word in ["nan", "inf", "1e999", "0,5", "...", "1.0f"] {
            let sketch = twin().add("VertexData", &format!("\n{padding} 1 §{word} 1"));
            assert_refused("a.xml", &sketch.0, &format!("expected a finite number, found `{word}`"));
        }
    }
    assert_refused("a.json", &JSON.replace("2500 2500 2500", "2500 §nan 2500"), "expected a finite number");
}

#[test]
fn indices_and_ids_that_lead_nowhere() {
    assert_all_refused(&[
        ("1 3 4<", "1 §0 4<", "a vertex, from 1 to 5"),
        ("1 3 4<", "1 §6 4<", "a vertex, from 1 to 5"),
        ("1 3 4<", "1 §2.5 4<", "a whole number"),
        ("1 3 4<", "1 3§<", "groups of 3"),
        ("0 0 0</VertexData>", "0 0§</VertexData>", "groups of 3"),
        ("<Center>5", "<Center>§4294967301", "a vertex, from 1 to 5"),
        ("<Material>2", "<Material>§9", "no Material has the id `9`"),
        (">t1<", ">t1 §t2<", "no Translation has the id `2`"),
        (">t1<", ">§é1<", "expected `t`, `s`, `r` or `c`"),
        ("</Mesh>", "<Textures>§1</Textures></Mesh>", "no texture has the id `1`"),
        ("<Material id=\"1\"", "<Material BRDF=\"§1\" id=\"1\"", "no BRDF has the id `1`"),
    ]);
}

#[test]
fn values_that_are_missing_spare_or_out_of_range() {
    assert_all_refused(&[
        ("<Position>3 0 4", "<Position>3 0§", "found nothing more"),
        ("<Position>3 0 4", "<Position>3 0 4 §1", "expected nothing more"),
        (
            "<PointLight id=\"1\"><Position>3 0 4</Position>",
            "<§PointLight>",
            "expected `Position` in this `PointLight`",
        ),
        ("<Radius>0.9", "<Radius>§-1", "0 or more"),
        ("<Gaze>0 0 -1", "<Gaze>§0 3 0", "parallel to `Up`"),
        ("-1 1 -1 1", "§1 1 -1 1", "enclose an area"),
        (">8 8<", ">§65536 65536<", "past the limit of 65535"),
        ("</Camera>", "<NumSamples>§99999999999</NumSamples></Camera>", "limit of 1 to 1048576"),
        ("</Scene>", "<MaxRecursionDepth>§5000</MaxRecursionDepth></Scene>", "limit of 1024"),
        ("<Translation id", "<Rotation>§90 0 0 0</Rotation><Translation id", "axis that is not zero"),
    ]);
}

#[test]
fn what_is_not_understood_is_never_skipped() {
    assert_all_refused(&[
        ("</Sphere>", "<§MotionBlr>1 1 1</MotionBlr></Sphere>", "did you mean `MotionBlur`"),
        ("<Mesh id", "<Mesh §shadingmode=\"smooth\" id", "did you mean `shadingMode`"),
        ("\"mirror\"", "\"§miror\"", "did you mean `mirror`"),
        ("</Lights>", "<§Sun/></Lights>", "unknown `Lights` member `Sun`"),
        ("</Objects>", "<§sphere/></Objects>", "did you mean `Sphere`"),
        ("</Camera>", "<§ImagePlane/></Camera>", "rasteriser"),
        ("</Scene>", "<§Fog/></Scene>", "unknown `Scene` member `Fog`"),
    ]);
    assert_refused("a.xml", "<§svg/>", "expected the root `Scene`");
    assert_refused("a.xml", "<§Scene/>", "expected a `Camera`");
    assert_refused("a.json", &JSON.replace("{\"_id\": \"1\", \"Material\": \"2\", ", "§{"), "expected `Material`");
}

#[test]
fn ill_formed_files_are_located_past_long_lists() {
    let long = twin().with(VERTICES, &(VERTICES.to_owned() + &"\n0 0 0".repeat(100)));
    assert_refused("a.xml", &long.with("</Mesh>", "§</Mash>").0, "expected 'Mesh' tag");
    assert_refused("a.json", &JSON.replace("\"Objects\":", "\"Objects\"§;"), "expected `:`");
}

#[test]
fn cycles_and_endless_nesting() {
    let cycle = r#"<MeshInstance id="7" baseMeshId="§8"/><MeshInstance id="8" baseMeshId="7"/>"#;
    assert_refused("a.xml", &twin().add("Objects", cycle).0, "instances form a cycle");
    let nested = |open: &str, middle: &str, close: &str| open.repeat(100_000) + middle + &close.repeat(100_000);
    for (name, text, phrase) in [
        ("a.xml", nested("<Scene>", "", "</Scene>"), "limit of 32 levels"),
        ("a.json", nested("{\"Scene\":", "1", "}"), "limit of 32 levels"),
        ("a.json", format!("{{\"Scene\":{{\"Objects\":{}}}}}", nested("[", "", "]")), "expected a string"),
        ("a.xml", "<!DOCTYPE a [<!ENTITY b \"bb\">]><Scene>&b;</Scene>".to_owned(), "DTD"),
    ] {
        let error = Scene::from_bytes(name, text).err().unwrap();
        assert!(error.message().contains(phrase) && error.to_string().len() < 1000, "{error}");
    }
}

#[test]
fn every_cut_off_file_is_an_error() {
    for (name, text) in [("a.xml", twin().0.trim_end()), ("a.json", JSON)] {
        for end in 0..text.len() {
            let error = Scene::from_bytes(name, &text[..end]).err().unwrap_or_else(|| panic!("accepted {end} bytes"));
            assert_eq!(error.path(), Some(name.as_ref()));
        }
    }
}

#[test]
fn bad_assets_name_both_the_file_and_the_scenes_line() {
    let faces = |attribute: &str| twin().with("<Faces>1 2 3  1 3 4", &format!("<Faces {attribute}>"));
    let image = |name: &str| {
        let texture =
            format!("<Texture id=\"1\"><ImageName>{name}</ImageName><DecalMode>replace_kd</DecalMode></Texture>");
        twin().with("<Objects>", &format!("<Textures>{texture}</Textures><Objects>"))
    };
    let huge = "ply\nformat binary_little_endian 1.0\nelement vertex 4000000000\nproperty float x\nproperty float y\n\
        property float z\nend_header\n";
    let folder = Folder::with(&[("huge.ply", huge), ("cut.ppm", "P3 2 2 255 1 2 3 4"), ("huge.bin", "zzzz0000")]);
    let cases: [(Sketch, &str); 5] = [
        (faces("plyFile=\"absent.ply\""), "absent.ply"),
        (faces("plyFile=\"huge.ply\""), "huge.ply"),
        (faces("binaryFile=\"huge.bin\""), "huge.bin"),
        (image("absent.png"), "absent.png"),
        (image("cut.ppm"), "cut.ppm"),
    ];
    for (sketch, asset) in cases {
        folder.write("a.xml", sketch.0);
        folder.fail("a.xml", 1, &[&format!("--> {asset}"), "a.xml:6:"]);
    }
    assert_eq!(folder.names(), ["a.xml", "cut.ppm", "huge.bin", "huge.ply"]);
}

const INSERTS: [&str; 20] = [
    "",
    "0",
    "-",
    "1e38",
    "1e-44",
    "9999999999",
    "é",
    " ",
    "\r",
    "&",
    "&lt;",
    "<",
    ">",
    "<!-- -->",
    "<![CDATA[]]>",
    "\"",
    "\\",
    "\\u00e9",
    "[",
    "{}",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn mangled_files_load_or_name_the_file(
        is_json: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3_usize, 0..INSERTS.len()), 1..3),
    ) {
        let padded = twin().add("VertexData", &" ".repeat(130)).0;
        let (name, mut bytes) = if is_json { ("a.json", JSON.into()) } else { ("a.xml", padded.into_bytes()) };
        for (at, removed, insert) in edits {
            let at = at.index(bytes.len() - removed);
            bytes.splice(at..at + removed, INSERTS[insert].bytes());
        }
        match Scene::from_bytes(name, bytes) {
            Ok(mut scene) => prop_assert!(scene.update().is_ok()),
            Err(error) => prop_assert!(error.position().is_some() && error.to_string().contains(name), "{}", error),
        }
    }
}
