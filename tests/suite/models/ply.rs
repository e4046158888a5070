//! PLY.

use raypack::Scene;
use raypack::math::{Vec2, Vec3};

use super::{areas, hues, mesh, picture, quarters, refusal, triangles};
use crate::support::{Folder, assert_near};

const FORMATS: [&str; 3] = ["ascii", "binary_little_endian", "binary_big_endian"];

/// A file whose records are lists of a type's name and some values.
fn file(format: &str, header: &str, line_end: &str, records: &[Vec<(&str, Vec<f64>)>]) -> Vec<u8> {
    let mut bytes = format!("ply\nformat {format} 1.0\n{header}end_header\n").replace('\n', line_end).into_bytes();
    for record in records {
        for (kind, value) in record.iter().flat_map(|(kind, values)| values.iter().map(|&value| (*kind, value))) {
            let mut own = match kind {
                _ if format == "ascii" => format!("{value} ").into_bytes(),
                "float" | "float32" => (value as f32).to_le_bytes().to_vec(),
                "double" | "float64" => value.to_le_bytes().to_vec(),
                "char" | "uchar" | "uint8" => vec![value as u8],
                "short" | "ushort" => (value as u16).to_le_bytes().to_vec(),
                _ => (value as i32).to_le_bytes().to_vec(),
            };
            if format == "binary_big_endian" {
                own.reverse();
            }
            bytes.extend(own);
        }
        bytes.extend(if format == "ascii" { line_end.as_bytes() } else { &[] });
    }
    bytes
}

/// The unit cube with red faces. Its first data byte is a line feed.
pub fn cube(format: &str, line_end: &str, [number, length, index]: [&str; 3]) -> Vec<u8> {
    let header = format!(
        "comment no end_header here\nelement vertex 8\nproperty uchar flags\nproperty {number} x\nproperty {number} y\n\
         property {number} z\nelement face 6\nproperty list {length} {index} vertex_indices\nproperty uchar red\n\
         property uchar green\nproperty uchar blue\nelement note 1\nproperty list uchar float words\n"
    );
    let vertex =
        |at: u32| vec![("uchar", vec![10.0]), (number, [at & 1, at >> 1 & 1, at >> 2].map(f64::from).to_vec())];
    let face = |corners: [u8; 4]| {
        vec![(length, vec![4.0]), (index, corners.map(f64::from).to_vec()), ("uchar", vec![255.0, 0.0, 0.0])]
    };
    let faces = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]].map(face);
    let note = vec![("uchar", vec![1.0]), ("float", vec![7.0])];
    file(format, &header, line_end, &(0..8).map(vertex).chain(faces).chain([note]).collect::<Vec<_>>())
}

#[test]
fn every_encoding_line_end_and_type_gives_the_same_cube() {
    let first = mesh("a.ply", cube("ascii", "\n", ["float", "uchar", "int"]));
    let volume: f32 = triangles(&first).into_iter().map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
    assert!((volume - 1.0).abs() < 1e-6 && first.triangle_count() == 12);
    assert_near(first.colors().unwrap().corners(11)[0], [1.0, 0.0, 0.0], 1e-4);
    let types = [
        ["double", "ushort", "uint"],
        ["float32", "uint8", "int32"],
        ["short", "int", "char"],
        ["float64", "uint", "ushort"],
    ];
    for (format, types) in FORMATS.into_iter().flat_map(|format| types.map(|types| (format, types))) {
        for line_end in ["\n", "\r\n", "\r", " \n"] {
            assert_eq!(mesh("a.ply", cube(format, line_end, types)), first, "{format} {types:?} {line_end:?}");
        }
    }
    let text = String::from_utf8(cube("ascii", "\r\n", types[0])).unwrap();
    assert_eq!(
        mesh("a.ply", format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        first
    );
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    for format in FORMATS {
        let whole = cube(format, "\n", ["float", "uchar", "int"]);
        for length in 0..whole.len() - if format == "ascii" { 2 } else { 0 } {
            refusal(Scene::from_bytes("a.ply", &whole[..length]), &["a.ply"]);
        }
    }
}

const POSITIONS: &str = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
const CORNERS: &str = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";

fn text(header: &str, data: &str) -> String {
    format!("ply\nformat ascii 1.0\n{header}end_header\n{data}\n")
}

#[test]
fn strips_restart_and_keep_their_winding() {
    let header = format!("{POSITIONS}element tristrips 1\nproperty list int int vertex_indices\n");
    let mesh = mesh("a.ply", text(&header, &format!("{CORNERS}9 0 1 3 2 -1 0 1 2 -1")));
    assert_eq!(areas(&mesh), [Vec3::new(0.0, 0.0, 0.5); 3]);
}

#[test]
fn plain_binary_triangles_may_be_followed_by_anything() {
    let header = format!("{POSITIONS}{}", FACE.replace('1', "3"));
    let square = vec![("float", vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0])];
    let face = |corners: &[f64]| vec![("uchar", vec![corners.len() as f64]), ("int", corners.to_vec())];
    for format in FORMATS {
        let with_first = |first| {
            file(
                format,
                &header,
                "\n",
                &[square.clone(), face(first), face(&[0.0, 1.0, 2.0, 3.0]), face(&[0.0, 2.0, 3.0])],
            )
        };
        assert_eq!(areas(&mesh("a.ply", with_first(&[0.0, 1.0, 2.0]))), [Vec3::new(0.0, 0.0, 0.5); 4]);
        refusal(Scene::from_bytes("a.ply", with_first(&[0.0, 1.0, 4.0])), &["face 1 of 3", "0 to 3"]);
    }
}

#[test]
fn a_dart_is_not_fanned() {
    let mesh = mesh("a.ply", text(&format!("{POSITIONS}{FACE}"), "0 0 0\n2 1 0\n4 0 0\n2 3 0\n4 0 1 2 3"));
    assert_eq!(areas(&mesh), [Vec3::new(0.0, 0.0, 2.0); 2]);
}

#[test]
fn vertices_carry_normals_uvs_and_colours() {
    let more =
        ["nx", "ny", "nz", "s", "t", "red", "green", "blue"].map(|name| format!("property float {name}\n")).concat();
    let data = CORNERS.replace('\n', " 0 1 0 0.5 0.25 0 0.5 1\n") + "4 0 1 2 3";
    let mesh = mesh("a.ply", text(&format!("{POSITIONS}{more}{FACE}"), &data));
    assert_eq!(mesh.normals().unwrap().corners(1), [Vec3::unit_y(); 3]);
    assert_eq!(mesh.uvs().unwrap().corners(1), [Vec2::new(0.5, 0.75); 3]);
    assert_near(mesh.colors().unwrap().corners(1)[0], [0.0, 0.21404, 1.0], 1e-3);
}

#[test]
fn a_texture_file_is_laid_out_by_each_faces_own_coordinates() {
    let header = format!("comment TextureFile four parts.png\n{POSITIONS}{FACE}property list uchar float texcoord\n");
    let folder = Folder::with(&[("a.ply", &text(&header, &format!("{CORNERS}4 0 1 2 3 8 0 0 1 0 1 1 0 1")))]);
    assert!(super::warnings(&Scene::load(folder.path("a.ply")).unwrap()).contains("`four parts.png` is left out"));
    folder.write("four parts.png", quarters());
    assert_eq!(hues(&picture(Scene::load(folder.path("a.ply")).unwrap())), "rgb-");
}

#[test]
fn counts_are_not_trusted() {
    for format in FORMATS {
        for (count, phrase) in [("4000000000", "limit of 2147483647"), ("2000000000", "has room for 0")] {
            let bytes = file(format, &(POSITIONS.replace('4', count) + FACE), "\n", &[]);
            assert_eq!(refusal(Scene::from_bytes("a.ply", bytes), &[phrase]).position(), Some((3, 16)));
        }
    }
}

#[test]
fn bad_numbers_are_refused_with_their_line_or_record() {
    let header = format!("{POSITIONS}{FACE}");
    for word in ["nan", "inf", "1e999", "0,5"] {
        let outcome =
            Scene::from_bytes("a.ply", text(&header, &(CORNERS.replace("1 1", &format!("1 {word}")) + "3 0 1 2")));
        assert_eq!(refusal(outcome, &[word]).position(), Some((12, 3)));
    }
    refusal(Scene::from_bytes("a.ply", text(&header, &format!("{CORNERS}3 0 1 4"))), &["a.ply:14:7", "0 to 3"]);
    refusal(Scene::from_bytes("a.ply", text(&header, &format!("{CORNERS}3 0 1 2\n3 0 2 3"))), &["a.ply:15:1"]);
    let records = [vec![("float", vec![f64::NAN; 12]), ("uchar", vec![3.0]), ("int", vec![0.0, 1.0, 2.0])]];
    refusal(Scene::from_bytes("a.ply", file(FORMATS[1], &header, "\n", &records)), &["vertex 1 of 4", "finite"]);
}

#[test]
fn attributes_that_are_not_numbers_become_zeros() {
    let properties = ["nx", "ny", "nz", "s", "t"].map(|name| format!("property float {name}\n")).concat();
    let vertex =
        |at: u32| vec![("float", vec![f64::from(at & 1), f64::from(at >> 1), 0.0, 0.0, f64::NAN, 1.0, f64::NAN, 0.5])];
    let face = vec![("uchar", vec![3.0]), ("int", vec![0.0, 1.0, 2.0])];
    let records: Vec<_> = (0..4).map(vertex).chain([face]).collect();
    for format in FORMATS {
        let mesh = mesh("a.ply", file(format, &format!("{POSITIONS}{properties}{FACE}"), "\n", &records));
        assert_eq!(
            (mesh.normals().unwrap().corners(0)[0], mesh.uvs().unwrap().corners(0)[0]),
            (Vec3::zero(), Vec2::zero())
        );
    }
}
