//! OFF.

use raypack::Scene;
use raypack::math::{Vec2, Vec3};
use raypack::shape::Mesh;

use super::{areas, only, refusal, warnings};
use crate::support::assert_near;

/// An L of three unit squares, from a corner whose fan would cover the notch.
pub const L: &str = "OFF\n6 1 0\n0 0 0\n2 0 0\n2 1 0\n1 1 0\n1 2 0\n0 2 0\n6 2 3 4 5 0 1\n";

fn load(text: &str) -> raypack::Result<Scene> {
    Scene::from_bytes("a.off", text)
}

#[test]
fn every_form_of_header_gives_the_same_polygon() {
    for head in ["OFF\n", "OFF", "OFF ", "", "# remark\r\n\r\nOFF # cube\n\n"] {
        let areas = areas(&only::<Mesh>(&load(&L.replace("OFF\n", head).replace("2 0 0", "2 0 0 # x")).unwrap()));
        assert!(areas.iter().all(|area| area.z >= 0.0) && areas.iter().map(|area| area.z).sum::<f32>() == 3.0);
    }
}

#[test]
fn a_vertex_has_its_normal_then_its_colour_then_its_texture_coordinates() {
    let text = "STCNOFF\n3 1 0\n0 0 0 0 0.6 0.8 255 128 0 255 0.25 0.25\n1 0 0 nan nan nan 0 0 0 0 0\n\
                0 1 0 0 0 1 0 0 255 255 0 1\n3 0 1 2\n";
    let mesh = only::<Mesh>(&load(text).unwrap());
    assert_eq!(mesh.normals().unwrap().corners(0)[..2], [Vec3::new(0.0, 0.6, 0.8), Vec3::zero()]);
    assert_eq!(mesh.uvs().unwrap().corners(0)[0], Vec2::new(0.25, 0.75));
    assert_near(mesh.colors().unwrap().corners(0)[0], [1.0, 0.21586, 0.0], 1e-3);
}

#[test]
fn a_face_may_have_a_colour() {
    for green in ["0 255 0", "0.0 1.0 0.0 0.75"] {
        let scene = load(&(L.replace("6 1 0", "6 4 0") + &format!("2 0 1\n4 0 1 2 3 {green}\n3 0 1 2 7\n"))).unwrap();
        let mesh = only::<Mesh>(&scene);
        for (triangle, wanted) in [(3, [1.0; 3]), (4, [0.0, 1.0, 0.0]), (5, [0.0, 1.0, 0.0]), (6, [1.0; 3])] {
            assert_near(mesh.colors().unwrap().corners(triangle)[0], wanted, 1e-3);
        }
        assert!(warnings(&scene).contains("lines have no surface"));
    }
}

#[test]
fn faults_are_named() {
    (1..L.len() - 1).for_each(|length| drop(refusal(load(&L[..length]), &["a.off:"])));
    refusal(load(&L.replace("6 1 0", "6 2 0")), &["a.off:9", "cut off"]);
    refusal(load(&L.replace("6 1 0", "4000000000 1 0")), &["a.off:2:1", "past the limit"]);
    refusal(load(&L.replace("6 1 0", "6 1000000 0")), &["a.off:2:3", "has room for"]);
    refusal(load(&L.replace("5 0 1", "5 0 6")), &["a.off:9:13", "below 6"]);
    refusal(load(&L.replace("1 2 0", "1 inf 0")), &["a.off:7:3", "finite"]);
    refusal(load(&L.replace("OFF", "4OFF")), &["a.off:1"]);
    refusal(load(&L.replace("OFF", "OFF BINARY")), &["binary OFF"]);
}
