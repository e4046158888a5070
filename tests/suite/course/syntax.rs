//! The ways of writing one scene: XML and JSON, and files as people save them.

use raypack::Scene;

use super::{AMBIENT, LAMP, MATTE, SQUARE, Sketch, VERTICES, ball, transformations};

pub const JSON: &str = r#"{"Scene": {
  "Cameras": {"Camera": {"_id": "1", "Position": "0 0 4", "Gaze": "0 0 -1", "Up": "0 1 0",
    "NearPlane": "-1 1 -1 1", "NearDistance": "2", "ImageResolution": "8 8"}},
  "Lights": {"AmbientLight": "100 100 100", "PointLight": {"_id": "1", "Position": "3 0 4", "Intensity": "2500 2500 2500"}},
  "Materials": {"Material": [
    {"_id": "1", "DiffuseReflectance": "1 1 1"},
    {"_id": "2", "_type": "mirror", "MirrorReflectance": "1 0.5 0"}]},
  "Transformations": {"Translation": {"_id": "1", "_data": "1 1 1"}},
  "VertexData": {"_data": "-2 -2 0  2 -2 0  2 2 0  -2 2 0  0 0 0", "_type": "xyz"},
  "Objects": {
    "Mesh": {"_id": "1", "Material": "1", "Faces": {"_data": "1 2 3  1 3 4", "_type": "triangle"}},
    "Sphere": [{"_id": "1", "Material": "2", "Center": "5", "Radius": "0.9", "Transformations": "t1"}]}
}}"#;

/// The same scene as [`JSON`].
pub fn twin() -> Sketch {
    Sketch::new(&(AMBIENT.to_owned() + LAMP), MATTE, &(SQUARE.to_owned() + &ball(2, 0.9, "t1")))
        .add("Materials", r#"<Material id="2" type="mirror"><MirrorReflectance>1 0.5 0</MirrorReflectance></Material>"#)
        .add("Scene", &transformations(&["t 1 1 1"]))
        .sized(8)
}

#[track_caller]
fn assert_is_the_twin(name: &str, bytes: impl AsRef<[u8]>) {
    let (mut scene, wanted) = (Scene::from_bytes(name, bytes).unwrap(), twin().render());
    assert!(wanted.mean().x > wanted.mean().z && wanted.mean().z > 10.0);
    assert_eq!(scene.render().unwrap().channels, wanted.channels);
    assert!(scene.loaded.warnings.is_empty(), "{:?}", scene.loaded.warnings);
}

#[test]
fn json_is_the_same_tree_as_xml() {
    assert_is_the_twin("a.json", JSON);
    assert_is_the_twin("a.json", JSON.replace("  2 -2 0  ", "\\n\\t2 \\u002d2 0\\r\\n").replace("\"0.9\"", "0.9"));
}

#[test]
fn both_are_recognised_without_an_extension() {
    assert_is_the_twin("a", JSON);
    assert_is_the_twin("a.txt", format!("<?xml version=\"1.0\"?>\n<!-- é -->\n{}", twin().0));
}

#[test]
fn line_ends_tabs_and_encodings_make_no_difference() {
    for (name, text) in
        [("a.xml", twin().with(VERTICES, &VERTICES.replace("  ", "\n\t")).0), ("a.json", JSON.to_owned())]
    {
        assert_is_the_twin(name, text.replace('\n', "\r\n"));
        assert_is_the_twin(name, text.replace('\n', "\r"));
        assert_is_the_twin(name, format!("\u{feff}{text}"));
        assert_is_the_twin(
            name,
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn comments_references_and_cdata_may_stand_in_short_and_long_lists() {
    for padding in [String::new(), " \r\n".repeat(50_000)] {
        for middle in ["<!-- 9 9 9 --> 2 2 0", "2 <!-- <a> é </a> --> 2 0", "&#50; 2&#10;0", "2 <![CDATA[2]]> 0"] {
            let list = format!("-2 -2 0 {padding} 2 -2 0 {middle} {padding} -2 2 0  0 0 0");
            assert_is_the_twin("a.xml", twin().with(VERTICES, &list).0);
        }
    }
    assert_is_the_twin("a.xml", twin().with("\"mirror\"", "'&#109;irror'").0);
}

#[test]
fn harmless_oddities_are_warnings() {
    for (sketch, phrase) in [
        (twin().add("Scene", "<BackfaceCulling>true</BackfaceCulling>"), "`BackfaceCulling` is not part of"),
        (twin().add("PointLight", "s"), "text between elements"),
        (twin().add("Sphere", "<Radius>2</Radius>"), "`Radius` is given more than once"),
        (twin().add("Materials", r#"<Material id="1"/>"#), "more than one Material has the id `1`"),
    ] {
        let mut scene = sketch.load().unwrap();
        assert!(scene.loaded.warnings[0].message().contains(phrase), "{:?}", scene.loaded.warnings);
        assert_eq!(scene.render().unwrap().channels, twin().render().channels);
    }
}

#[test]
fn the_example_scene_loads_cleanly_and_instances_its_meshes() {
    let mut scene = Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/rotunda.xml")).unwrap();
    assert!(scene.loaded.warnings.is_empty());
    let census = scene.update().unwrap().census();
    assert!(census.triangles > 5 * census.stored_triangles);
}
