//! OBJ materials.

use std::sync::Arc;

use raypack::Scene;
use raypack::light::Emissive;
use raypack::material::{BumpMap, Cutout, Diffuse, Glass, Metal, NormalMap, Pbr};
use raypack::math::{Vec2, Vec3};
use raypack::scene::Name;
use raypack::settings::RenderSettings;
use raypack::shape::Mesh;

use super::{SQUARE, all, hues, only, picture, png, quarters, refusal, warnings};
use crate::support::{Folder, assert_near};

fn load(obj: &str, mtl: &str) -> raypack::Result<Scene> {
    let folder = Folder::with(&[("a.obj", &format!("mtllib my lib.mtl\n{obj}")), ("my lib.mtl", mtl)]);
    folder.write("maps/four parts.png", quarters());
    folder.write("normals.png", png(1, &[[160, 128, 250, 255]]));
    folder.write("grey.png", png(2, &[[0, 0, 0, 255], [255; 4]]));
    Scene::load(folder.path("a.obj"))
}

fn try_square(statements: &str) -> raypack::Result<Scene> {
    load(&format!("usemtl m\n{SQUARE}"), &format!("newmtl m\n{statements}\n"))
}

fn square(statements: &str) -> Scene {
    try_square(statements).unwrap()
}

#[test]
fn each_used_material_is_one_entity_over_the_same_vertices() {
    let obj = format!("usemtl Material #1\n{SQUARE}usemtl Material #2 # blue\nf 1 2 3\nusemtl Material #1\nf 1 3 4\n");
    let mtl =
        "newmtl Material #2\nKd 0 0 1\nnewmtl Material #1\nKd 1 0 0 # red\nnewmtl unused\nKe 1\nmap_Kd none.png\n";
    let scene = load(&obj, mtl).unwrap();
    let meshes = all::<Mesh>(&scene);
    assert_eq!(meshes.iter().map(Mesh::triangle_count).collect::<Vec<_>>(), [3, 1]);
    assert!(Arc::ptr_eq(&meshes[0].positions().values, &meshes[1].positions().values));
    assert_eq!(all::<Name>(&scene)[..2], ["Material #1".into(), "Material #2".into()]);
    assert_eq!(
        all::<Diffuse>(&scene).iter().map(|own| own.color.color).collect::<Vec<_>>(),
        [Vec3::unit_x(), Vec3::unit_z()]
    );
    assert!(all::<Emissive>(&scene).is_empty());
}

#[test]
fn illum_and_ks_pick_the_material() {
    for matte in ["illum 1\nKs 1 1 1", "illum 2\nKs 0 0 0\nNs 500", "illum 5\nKs 0"] {
        assert_eq!(only::<Diffuse>(&square(&format!("Kd 0.1 0.2 0.3\n{matte}"))).color.color, Vec3::new(0.1, 0.2, 0.3));
    }
    let plastic = only::<Pbr>(&square("Kd 0.5\nKs 0.5\nNs 30\nNi 1"));
    assert_eq!((plastic.roughness.color.y, plastic.metallic.color.z, plastic.ior), (0.5, 0.0, 1.5));
    let mirror = only::<Metal>(&square("illum 5\nKd 0.01\nKs 0.9\nNs 1000"));
    assert_eq!((mirror.color.color.x, mirror.roughness), (0.9, 0.0));
    let glass = square("illum 7\nKs 0.3\nNi 1.33\nd 0.1");
    assert!(only::<Glass>(&glass).ior == 1.33 && all::<Cutout>(&glass).is_empty());
    let stated = only::<Pbr>(&square("Kd 1\nPr 0.2\nPm 0.9\nNs 30"));
    assert_eq!((stated.roughness.color.y, stated.metallic.color.z), (0.2, 0.9));
}

#[test]
fn blenders_metalness_and_roughness_come_back() {
    let mtl = "# Blender MTL File\nnewmtl m\nNs 250\nKa 0.75 0.75 0.75\nKd 1 0.5 0\nKs 0.5 0.5 0.5\nillum 3\n";
    let metal = only::<Pbr>(&load(&format!("usemtl m\n{SQUARE}"), mtl).unwrap());
    assert_eq!((metal.roughness.color.y, metal.metallic.color.z), (0.5, 0.75));
}

#[test]
fn ke_is_the_radiance_of_the_front() {
    let scene = square("Kd 0\nKe 3 2 1");
    assert!(!only::<Emissive>(&scene).two_sided);
    assert_near(picture(scene).pixel(16, 16), [3.0, 2.0, 1.0], 1e-5);
}

#[test]
fn d_wins_over_tr_and_a_lone_tr_of_1_is_opaque() {
    for (statements, alpha, warns) in [
        ("d 1\nTr 0", None, false),
        ("Tr 1\nd 1", None, false),
        ("d 0.25\nTr 0.25", Some(0.25), false),
        ("Tr 0.25", Some(0.75), false),
        ("Tr 1", None, true),
    ] {
        let scene = square(statements);
        assert_eq!(all::<Cutout>(&scene).first().map(|cutout| cutout.alpha), alpha, "{statements}");
        assert_eq!(warnings(&scene).contains("Tr 1"), warns, "{statements}");
    }
}

#[test]
fn textures_are_upright_and_heed_their_options() {
    let seen = |options| hues(&picture(square(&format!("map_Kd {options} .\\maps\\four parts.png"))));
    assert_eq!(seen(""), "rgb-");
    assert_eq!(seen("-blendu on -o 0.5"), "gr-b");
    assert_eq!(seen("-s 0.5 0.5 1 -o 0 0.5 0"), "rrrr");
    assert_eq!(seen("-clamp on -o 0 1"), "rgrg");
}

#[test]
fn a_mask_uses_its_alpha_or_else_its_grey() {
    assert_eq!(hues(&picture(square("Kd 1 0 0\nmap_d maps/four parts.png"))), "rrr-");
    assert_eq!(hues(&picture(square("Kd 1 0 0\nmap_d grey.png"))), "-r-r");
    assert_eq!(hues(&picture(square("Kd 1 0 0\nmap_d -imfchan b maps/four parts.png"))), "--r-");
}

#[test]
fn a_bump_statement_may_name_heights_or_normals() {
    // A texel is the square root of 1/2 wide.
    assert!((only::<BumpMap>(&square("bump -bm 0.5 grey.png")).height - 2.0 * 0.5_f32.sqrt()).abs() < 1e-5);
    assert_eq!(only::<NormalMap>(&square("map_Bump -bm 2 normals.png")).strength, Vec2::new(2.0, -2.0));
}

#[test]
fn a_normal_map_on_three_equal_uvs_stays_finite() {
    let obj = "usemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.5\nf 1/1 2/1 3/1\n";
    for map in ["norm normals.png", "bump grey.png"] {
        let color = picture(load(obj, &format!("newmtl m\nKd 1 0 0\nKs 1\n{map}")).unwrap()).pixel(8, 24);
        assert!((0.2..2.0).contains(&color.x) && color.y < 0.5 * color.x, "{color:?}");
    }
}

#[test]
fn a_missing_library_or_texture_warns() {
    let scene = Scene::from_bytes("a.obj", format!("mtllib one.mtl two.mtl\nusemtl m\n{SQUARE}")).unwrap();
    assert!(warnings(&scene).contains("`one.mtl`") && warnings(&scene).contains("`two.mtl`"));
    assert_eq!(only::<Diffuse>(&scene).color.color, Vec3::broadcast(0.7));
    let warning = try_square("map_Kd gone.png").unwrap().loaded.warnings[0].as_warning();
    assert!(warning.contains("`gone.png` is left out") && warning.contains("my lib.mtl:2:8"), "{warning}");
}

#[test]
fn what_cannot_be_read_is_skipped_with_a_warning_unless_the_file_stops_in_it() {
    for (statement, phrase) in [
        ("Ks 0.5 0.5", "number"),
        ("mapKd grey.png", "did you mean `map_Kd`"),
        ("Sparkle 0.3 fine", "`Sparkle`"),
        ("Ka spectral a.rfl", "`spectral`"),
        ("Ns -1.#IND", "finite"),
        ("map_Ke a.obj", "format is not known"),
    ] {
        let scene = square(&format!("{statement}\nKd xyz 0.4124 0.2126 0.0193\nd -halo 0.5"));
        assert!(warnings(&scene).contains(phrase) && warnings(&scene).contains("my lib.mtl:2"), "{}", warnings(&scene));
        assert_near(only::<Diffuse>(&scene).color.color, [1.0, 0.0, 0.0], 1e-3);
        assert_eq!(only::<Cutout>(&scene).alpha, 0.5);
    }
    for map in ["-sharpen 2 on -o 0.5 maps/four parts.png", "-o 0.5 maps/four parts.png -sharpen very much"] {
        let scene = square(&format!("map_Kd {map}"));
        assert!(warnings(&scene).contains("`-sharpen`"));
        assert_eq!(hues(&picture(scene)), "gr-b");
    }
    assert_eq!(only::<Diffuse>(&square("Kd 255 51 0")).color.color, Vec3::new(1.0, 0.2, 0.0));
    refusal(load(&format!("usemtl m\n{SQUARE}"), "newmtl m\nKd 0.5 0.5"), &["my lib.mtl:2", "cut off"]);
}

#[test]
fn a_model_that_is_all_d_0_says_so() {
    refusal(try_square("Kd 1\nd 0"), &["my lib.mtl:3:3", "nothing to show", "`d 0`"]);
    assert_eq!(all::<Mesh>(&load(&format!("{SQUARE}usemtl m\nf 1 2 3\n"), "newmtl m\nd 0\n").unwrap()).len(), 2);
}

#[test]
fn blenders_maps_replace_its_values_and_its_emitters_have_two_sides() {
    let with =
        |statements| load(&format!("usemtl m\n{SQUARE}"), &format!("# Blender\nnewmtl m\n{statements}\n")).unwrap();
    let scene = with("Kd 0.8 0 0\nmap_Kd grey.png\nKe 1\nmap_Bump maps/four parts.png\nd 0.5\nmap_d grey.png");
    assert_eq!((only::<Pbr>(&scene).color.color, only::<Cutout>(&scene).alpha), (Vec3::one(), 1.0));
    assert!(only::<Emissive>(&scene).two_sided && all::<NormalMap>(&scene).len() == 1);
    assert_eq!(all::<BumpMap>(&with("map_Bump grey.png")).len(), 1);
}

#[test]
fn an_opaque_colour_image_is_no_mask() {
    for statements in ["Kd 0\nmap_d normals.png", "map_Kd grey.png\nmap_d grey.png"] {
        let mut scene = square(statements);
        scene.world.query_mut::<&mut RenderSettings>().into_iter().for_each(|settings| settings.transparent = true);
        assert_eq!(picture(scene).channel("A").unwrap()[16 * 32 + 8], 1.0, "{statements}");
    }
}

#[test]
fn a_respelt_material_is_found_and_a_misspelt_one_is_pointed_out() {
    let with_name = |name: &str| load(&format!("usemtl {name}\n{SQUARE}"), "newmtl Red_Paint1\nKd 1 0 0\n");
    assert_eq!(only::<Diffuse>(&with_name("red paint1").unwrap()).color.color, Vec3::unit_x());
    assert!(warnings(&with_name("Red_Piant1").unwrap()).contains("did you mean `Red_Paint1`"));
    for absent in ["Red_Paint2", "Default"] {
        assert!(warnings(&with_name(absent).unwrap()).contains("no library defines"));
    }
}

#[test]
fn an_object_of_blenders_does_not_take_the_last_ones_material() {
    for (head, entities) in [("# Blender 5.0", 2), ("# Another", 1)] {
        let obj = format!("{head}\nmtllib a.mtl\no one\nusemtl m\n{SQUARE}o two\nf 1 2 3\n");
        let folder = Folder::with(&[("a.obj", &obj), ("a.mtl", "newmtl m\nKd 1 0 0\n")]);
        assert_eq!(all::<Mesh>(&Scene::load(folder.path("a.obj")).unwrap()).len(), entities);
    }
}
