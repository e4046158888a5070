//! STL.

use raypack::Scene;
use raypack::math::Vec3;
use raypack::scene::PartNames;
use raypack::shape::Mesh;

use super::{only, refusal, triangles, warnings};
use crate::support::assert_near;

const CORNERS: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 3.0, 1.0]];
pub const TEXT: &str = "solid my facet\nfacet normal -1.#IND00 nan 0\nouter loop\nvertex 0 0 0\nvertex 2e0 0 0\n\
                        vertex 0 +3 1\nendloop\nendfacet\nendsolid my facet\n";

/// The same facet, once for each value of the spare bytes.
pub fn binary(header: &[u8], spares: &[u16]) -> Vec<u8> {
    let mut bytes = header.to_vec();
    bytes.resize(80, b' ');
    bytes.extend((spares.len() as u32).to_le_bytes());
    for spare in spares {
        bytes.extend([f32::NAN; 3].iter().chain(CORNERS.as_flattened()).flat_map(|number| number.to_le_bytes()));
        bytes.extend(spare.to_le_bytes());
    }
    bytes
}

fn load(bytes: impl AsRef<[u8]>) -> raypack::Result<Scene> {
    Scene::from_bytes("a.STL", bytes)
}

#[test]
fn every_spelling_gives_the_same_two_facets() {
    let two = TEXT.repeat(2);
    let texts = [two.to_uppercase(), two.replace('\n', "\r\n\t"), two.replace('\n', " "), two.replace(" my facet", "")];
    let mut uncounted = binary(b"", &[0, 0]);
    uncounted[80] = 0;
    let padded = [&binary(b"solid part\nfacet", &[0x2020; 2])[..], b"\n"].concat();
    for bytes in texts.map(String::into_bytes).into_iter().chain([binary(b"solid part", &[0, 0]), uncounted, padded]) {
        let scene = load(bytes).unwrap();
        let mesh = only::<Mesh>(&scene);
        assert_eq!(triangles(&mesh), [CORNERS.map(Vec3::from); 2]);
        assert!(mesh.colors().is_none() && mesh.normals().is_none() && warnings(&scene).is_empty());
    }
    let names = only::<PartNames>(&load(TEXT.to_owned() + &TEXT.replace("my", "your")).unwrap());
    assert_eq!([names.of(0), names.of(1)], [Some("my facet"), Some("your facet")]);
}

#[test]
fn both_conventions_of_colour() {
    for (header, spares, wanted) in [
        (&b"viscam"[..], [0x801f, 0], [[0.0, 0.0, 1.0], [0.7; 3]]),
        (b"COLOR=\0\xff\0\xff", [0x001f, 0x8000], [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]),
        (b"COLOR=\0\xff\0\xff", [0x801f, 0xfc00], [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]),
        (b"COLOR=\0\xff\0\xff", [0, 0], [[0.0, 1.0, 0.0]; 2]),
    ] {
        let mesh = only::<Mesh>(&load(binary(header, &spares)).unwrap());
        (0..2).for_each(|facet| assert_near(mesh.colors().unwrap().corners(facet)[1], wanted[facet], 2e-3));
    }
}

#[test]
fn a_far_model_keeps_its_shape() {
    let mesh = only::<Mesh>(&load(TEXT.replace("vertex 0", "vertex 4500000.1").replace("2e0", "4500000.2")).unwrap());
    let [a, b, _] = triangles(&mesh)[0];
    assert_near(b - a, [0.1, 0.0, 0.0], 1e-6);
}

#[test]
fn faults_are_named() {
    let whole = binary(b"solid part", &[0, 0]);
    (84..whole.len()).for_each(|length| drop(refusal(load(&whole[..length]), &["a.STL", "cut off"])));
    (1..TEXT.find(" my facet\n").unwrap()).for_each(|length| drop(refusal(load(&TEXT[..length]), &["a.STL:1"])));
    refusal(load(&TEXT[..TEXT.find("endsolid").unwrap()]), &["a.STL:8", "cut off"]);
    refusal(load(TEXT.replace("2e0", "nan")), &["a.STL:5:8", "finite"]);
    refusal(load([&whole[..80], &[255; 4], &whole[84..]].concat()), &["past the limit"]);
    refusal(load([&whole[..96], &[255; 4], &whole[100..]].concat()), &["vertex 1 of 6", "finite"]);
    refusal(load("solid a\nendsolid a\n"), &["no faces"]);
    refusal(load(TEXT.replace("0 +3 1", "1 0 0")), &["nothing to show", "without any area"]);
}
