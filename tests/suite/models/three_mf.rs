//! 3MF.

use std::io::{Cursor, Write};

use raypack::Scene;
use raypack::material::{Cutout, Pbr};
use raypack::math::Vec3;
use raypack::shape::Mesh;

use super::{all, as_part, hues_from_above, only, placed_triangles, quarters, refusal, warnings};
use crate::support::assert_near;

pub fn archive(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// The unit square as object 1, with more attributes for it and for its two triangles.
fn square(object: &str, [first, second]: [&str; 2]) -> String {
    let vertices = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| format!("<vertex x='{x}' y='{y}' z='0'/>")).concat();
    format!(
        "<object id='1' {object}><mesh><vertices>{vertices}</vertices>\n<triangles>\
         <triangle v1='0' v2='1' v3='2' {first}/><triangle v1='0' v2='2' v3='3' {second}/></triangles></mesh></object>"
    )
}

fn model(resources: &str, build: &str) -> String {
    format!(
        "<model unit='inch' xmlns:m='m' xmlns:p='p'>\n<resources>{resources}</resources>\n<build>{build}</build></model>"
    )
}

fn assembly(id: u32, object: &str, components: &str) -> String {
    format!("<object id='{id}' {object}><components>{components}</components></object>")
}

pub fn load(model: impl AsRef<[u8]>) -> raypack::Result<Scene> {
    Scene::from_bytes("a.3mf", archive(&[("3D/3dmodel.model", model.as_ref()), ("3D/a b.png", &quarters())]))
}

const ITEM: &str = "<item objectid='1'/>";
const BASES: &str =
    "<basematerials id='5'><base displaycolor='#FF8000'/><base displaycolor='#0000FF33'/></basematerials>";
const COLORS: &str = "<m:colorgroup id='6'><m:color color='#FF0000'/><m:color color='#00ff00ff'/></m:colorgroup>";

pub fn painted() -> String {
    model(&(BASES.to_owned() + COLORS + &square("pid='5' pindex='0'", ["pid='6' p1='0' p2='1' p3='0'", ""])), ITEM)
}

#[test]
fn components_nest_across_parts_and_a_part_of_a_scene_is_in_metres() {
    let turned = "<component p:path='/3D/Sub%20Part.model' objectid='1' transform='0 1 0 -1 0 0 0 0 1 5 0 0'/>";
    let items = "<item objectid='1'/><item objectid='1' transform='2 0 0 0 2 0 0 0 2 0 0 7'/>";
    let file = archive(&[
        ("_rels/.rels", b"<Relationships><Relationship Target='/main.model' Type='x/3dmodel'/></Relationships>"),
        ("main.model", model(&assembly(1, "", turned), items).as_bytes()),
        ("3D/sub part.model", model(&square("", ["", ""]), ITEM).as_bytes()),
    ]);
    for (scene, unit) in [(Scene::from_bytes("a.3mf", &file).unwrap(), 1.0), (as_part("a.3mf", &file), 0.0254)] {
        assert_eq!(all::<Mesh>(&scene).len(), 2);
        let triangles = placed_triangles(scene);
        assert_near(triangles[0][2] / unit, [4.0, 1.0, 0.0], 1e-5);
        assert_near(triangles[2][2] / unit, [8.0, 2.0, 7.0], 1e-5);
    }
}

#[test]
fn far_items_keep_their_distance() {
    let item = |x| format!("<item objectid='1' transform='0 1 0 -1 0 0 0 0 1 {x} 0 0'/>");
    let triangles =
        placed_triangles(load(model(&square("", ["", ""]), &(item(9000000.1) + &item(9000001.4)))).unwrap());
    assert_near(triangles[2][0] - triangles[0][0], [1.3, 0.0, 0.0], 1e-5);
}

#[test]
fn a_triangle_takes_its_own_colours_or_else_its_objects() {
    let scene = load(painted()).unwrap();
    let (meshes, materials) = (all::<Mesh>(&scene), all::<Pbr>(&scene));
    let [first, second, _] = meshes[0].colors().unwrap().corners(0);
    assert_near(first + 2.0 * second, [1.0, 2.0, 0.0], 1e-3);
    assert!(materials[0].color.color == Vec3::one() && meshes[1].colors().is_none());
    assert_near(materials[1].color.color, [1.0, 0.21586, 0.0], 1e-3);

    let whole = assembly(2, "pid='5' pindex='1'", "<component objectid='1'/>");
    let scene = load(model(&(BASES.to_owned() + &square("", ["", ""]) + &whole), "<item objectid='2'/>")).unwrap();
    assert_near(only::<Pbr>(&scene).color.color, [0.0, 0.0, 1.0], 1e-3);
    assert_eq!(only::<Cutout>(&scene).alpha, 0.2);

    let mixed = "<m:compositematerials id='7' matid='5' matindices='0 1'><m:composite values='0.2 0.2'/></m:compositematerials>";
    let scene = load(model(&(BASES.to_owned() + mixed + &square("pid='7'", ["", ""])), ITEM)).unwrap();
    assert_near(only::<Pbr>(&scene).color.color, [0.216, 0.051, 0.216], 3e-3);
    assert!(warnings(&load(model(&square("pid='9'", ["", ""]), ITEM)).unwrap()).contains("not defined"));
}

#[test]
fn a_texture_is_upright() {
    let points = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(u, v)| format!("<m:tex2coord u='{u}' v='{v}'/>")).concat();
    let resources = format!(
        "<m:texture2d id='3' path='/3D/a%20b.png'/><m:texture2dgroup id='4' texid='3'>{points}</m:texture2dgroup>{}",
        square("pid='4' pindex='0'", ["p1='0' p2='1' p3='2'", "p1='0' p2='2' p3='3'"])
    );
    assert_eq!(hues_from_above(load(model(&resources, ITEM)).unwrap()), "rgb-");
    assert!(
        warnings(&load(model(&resources.replace("a%20b", "gone"), ITEM)).unwrap()).contains("texture 3 is left out")
    );
}

#[test]
fn faults_and_limits_are_named() {
    let whole = model(&square("", ["", ""]), ITEM);
    let file = archive(&[("3D/3dmodel.model", whole.as_bytes())]);
    (2..file.len() - 2).for_each(|length| drop(refusal(Scene::from_bytes("a.3mf", &file[..length]), &["cut off"])));
    refusal(load(&whole[..whole.find("<triangles>").unwrap()]), &["a.3mf:3", "3dmodel.model", "cut off"]);
    refusal(load(whole.replace("v3='3'", "v3='4'")), &["a.3mf:3", "below 4, found 4"]);
    refusal(load(whole.replace("x='1'", "x='1,5'")), &["a.3mf:2", "`x`, found `1,5`"]);
    refusal(load(whole.replace("objectid='1'", "objectid='2'")), &["object 2", "does not define"]);
    refusal(load(model(&"<a>".repeat(100_000), "")), &["limit of 64 levels"]);
    refusal(load(model(&assembly(1, "", "<component objectid='1'/>"), ITEM)), &["cycle"]);
    let doubling = (1..40).map(|id| assembly(id, "", &format!("<component objectid='{}'/>", id + 1).repeat(2)));
    refusal(load(model(&(doubling.collect::<String>() + &assembly(40, "", "")), ITEM)), &["limit of 1000000"]);

    // The directory's entry declares a gigabyte.
    let (mut bomb, size) = (file.clone(), file.windows(4).position(|four| four == b"PK\x01\x02").unwrap() + 24);
    bomb[size + 3] = 64;
    refusal(Scene::from_bytes("a.3mf", &bomb), &["past the limit"]);
    bomb[size..size + 4].copy_from_slice(&[9, 0, 0, 0]);
    refusal(Scene::from_bytes("a.3mf", &bomb), &["cannot unpack"]);
}
