//! FBX.

use base64::Engine;
use raypack::Scene;
use raypack::light::Emissive;
use raypack::material::{Cutout, Diffuse, Pbr};
use raypack::math::Vec3;
use raypack::shape::Mesh;

use super::{all, as_part, hues_from_above, only, placed_triangles, quarters, refusal, warnings};
use crate::support::{Folder, assert_near};

/// The unit square, with a texture upright on it.
const SQUARE: &str = r#"Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,0,0,1,0,0,1,1,0,0,1,0 }
    PolygonVertexIndex: *4 { a: 0,1,2,-4 }
    LayerElementUV: 0 {
        MappingInformationType: "ByPolygonVertex"
        ReferenceInformationType: "Direct"
        UV: *8 { a: 0,0,1,0,1,1,0,1 }
    }
}
"#;

/// `properties` are names with their values, as in `Lcl Scaling=1,2,3`.
fn object(kind: &str, id: u32, class: &str, properties: &[&str], rest: &str) -> String {
    let line = |property: &&str| format!("P: \"{}\n", property.replace('=', "\", \"Number\", \"\", \"A\","));
    let properties: String = properties.iter().map(line).collect();
    format!("{kind}: {id}, \"{kind}::n{id}\", \"{class}\" {{\nProperties70: {{\n{properties}}}\n{rest}\n}}\n")
}

fn node(id: u32, properties: &[&str]) -> String {
    object("Model", id, "Mesh", properties, "")
}

/// A file in inches. Each link is a child's id, its parent's, and perhaps a property of that.
fn file(objects: &[&str], links: &[(u32, u32, &str)]) -> String {
    let link = |&(child, parent, property): &(u32, u32, &str)| match property {
        "" => format!("C: \"OO\",{child},{parent}\n"),
        _ => format!("C: \"OP\",{child},{parent},\"{property}\"\n"),
    };
    format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nGlobalSettings: {{\nProperties70: {{\n\
         P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",2.54\n}}\n}}\nObjects: {{\n{}}}\nConnections: {{\n{}}}\n",
        objects.concat(),
        links.iter().map(link).collect::<String>()
    )
}

fn load(text: &str) -> raypack::Result<Scene> {
    Scene::from_bytes("a.fbx", text)
}

fn with_material(properties: &[&str], texture: &str) -> String {
    let material = object("Material", 3, "", properties, "ShadingModel: \"phong\"");
    file(
        &[SQUARE, &node(2, &[]), &material, texture],
        &[(2, 0, ""), (1, 2, ""), (3, 2, ""), (4, 3, "DiffuseColor"), (5, 4, "")],
    )
}

pub fn family() -> String {
    let parent = node(2, &["Lcl Rotation=0,0,90", "RotationPivot=1,0,0", "GeometricTranslation=0,0,3"]);
    let child = node(3, &["Lcl Translation=5,0,0", "Lcl Scaling=-2,1,1"]);
    file(&[SQUARE, &parent, &child], &[(2, 0, ""), (3, 2, ""), (1, 2, ""), (1, 3, "")])
}

#[test]
fn instances_turn_about_pivots_and_a_part_of_a_scene_is_in_metres() {
    for (scene, unit) in [(load(&family()).unwrap(), 1.0), (as_part("a.fbx", family().as_bytes()), 0.0254)] {
        let meshes = all::<Mesh>(&scene);
        assert!(std::ptr::eq(meshes[0].positions(), meshes[1].positions()));
        // The corner (1, 1, 0) of the parent, which alone is raised, and of the mirrored child.
        let triangles = placed_triangles(scene);
        assert_near(triangles[0][2] / unit, [0.0, 0.0, 3.0], 1e-5);
        assert_near(triangles[2][2] / unit, [0.0, 2.0, 0.0], 1e-5);
    }
}

#[test]
fn a_skin_follows_its_bone() {
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let weights =
        format!("Indexes: *1 {{ a: 2 }}\nWeights: *1 {{ a: 1 }}\nTransform: {identity}\nTransformLink: {identity}");
    let (skin, cluster) = (object("Deformer", 4, "Skin", &[], ""), object("Deformer", 5, "Cluster", &[], &weights));
    let bone = object("Model", 3, "LimbNode", &["Lcl Translation=0,0,4"], "");
    let links = [(2, 0, ""), (3, 0, ""), (1, 2, ""), (4, 1, ""), (5, 4, ""), (3, 5, "")];
    let triangles = placed_triangles(load(&file(&[SQUARE, &node(2, &[]), &bone, &skin, &cluster], &links)).unwrap());
    assert_eq!(triangles[0], [Vec3::zero(), Vec3::unit_x(), Vec3::new(1.0, 1.0, 4.0)]);
}

#[test]
fn phong_materials_become_physical_ones() {
    let matte =
        load(&with_material(&["DiffuseColor=1,0.5,0", "DiffuseFactor=0.5", "TransparencyFactor=1"], "")).unwrap();
    assert!(only::<Diffuse>(&matte).color.color == Vec3::new(0.5, 0.25, 0.0) && all::<Cutout>(&matte).is_empty());
    let properties =
        ["SpecularColor=1,1,1", "ShininessExponent=30", "EmissiveColor=1,2,3", "EmissiveFactor=2", "Opacity=0.25"];
    let shiny = load(&with_material(&properties, "")).unwrap();
    assert_eq!((only::<Pbr>(&shiny).roughness.color.y, only::<Cutout>(&shiny).alpha), (0.5, 0.25));
    assert_eq!(only::<Emissive>(&shiny).radiance.color, Vec3::new(2.0, 4.0, 6.0));
}

#[test]
fn a_texture_is_embedded_or_beside_the_file() {
    let name = r#"RelativeFilename: "maps\Four.png""#;
    let textured = |properties, more: &str| with_material(&[], &(object("Texture", 4, "", properties, name) + more));
    let content = format!("{name}\nContent: , \"{}\"", base64::prelude::BASE64_STANDARD.encode(quarters()));
    assert_eq!(hues_from_above(load(&textured(&[], &object("Video", 5, "Clip", &[], &content))).unwrap()), "rgb-");
    assert!(warnings(&load(&textured(&[], "")).unwrap()).contains("Four.png` is left out"));
    let folder = Folder::with(&[("a.fbx", &textured(&["Scaling=0.5,0.5,1", "Translation=0.5,0.5,0"], ""))]);
    folder.write("maps/four.png", quarters());
    assert_eq!(hues_from_above(Scene::load(folder.path("a.fbx")).unwrap()), "gggg");
}

#[test]
fn vertex_colours_are_srgb() {
    let colors = "LayerElementColor: 0 {\nMappingInformationType: \"AllSame\"\nReferenceInformationType: \"Direct\"\n\
                  Colors: *4 { a: 1,0.50196,0,1 }\n}\nLayerElementUV";
    let scene = load(&family().replace("LayerElementUV", colors)).unwrap();
    assert_near(all::<Mesh>(&scene)[0].colors().unwrap().corners(1)[2], [1.0, 0.21586, 0.0], 1e-3);
}

#[test]
fn faults_and_limits_are_named() {
    let whole = family();
    for length in whole.find("Objects:").unwrap() + 8..whole.len() - 2 {
        refusal(load(&whole[..length]), &["a.fbx"]);
    }
    refusal(load(&whole[..whole.find("Connections").unwrap()]), &["cut off"]);
    refusal(load(&whole[..whole.find("1,1,0,0,1,0").unwrap()]), &["a.fbx:12", "cut off"]);
    refusal(load("Kaydara FBX Binary  \0\x1a\0\x4c\x1d\0\0\x40\0"), &["cut off"]);
    refusal(load(&with_material(&["Opacity=0"], "")), &["nothing to show", "wholly transparent"]);
    let hidden = [SQUARE, &node(2, &["Visibility=0"]), &node(3, &[])];
    refusal(load(&file(&hidden, &[(2, 0, ""), (3, 2, ""), (1, 2, ""), (1, 3, "")])), &["hidden"]);
    refusal(load(&file(&[&node(2, &[])], &[(2, 0, "")])), &["no faces"]);
    let nodes: String = (1..1100).map(|id| node(id, &[])).collect();
    let links: Vec<_> = (1..1100).map(|id| (id, id - 1, "")).collect();
    refusal(load(&file(&[&nodes], &links)), &["limit of 1000 levels"]);
}
