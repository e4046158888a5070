//! Transformations, instances, the sources of triangles, and shapes.

use std::fmt::Write;

use raypack::Scene;

use super::{AMBIENT, LAMP, MATTE, PLAIN, SQUARE, Sketch, VERTICES, ball, transformations};
use crate::support::{Folder, assert_near};

/// The square shrunk to cover one pixel at (0.5, 0.5), and instances of it.
fn tiles(instances: &str) -> Sketch {
    Sketch::new(AMBIENT, PLAIN, &(SQUARE.to_owned() + instances))
        .add("Mesh", "<Transformations>s1 t2</Transformations>")
        .add("Scene", &transformations(&["s 0.1 0.1 1", "t 0.5 0.5 0", "t 1 0 0", "r 90 0 0 3"]))
}

fn instance(id: u32, base: u32, attribute: &str, list: &str) -> String {
    format!(
        r#"<MeshInstance id="{id}" baseMeshId="{base}" {attribute}><Transformations>{list}</Transformations></MeshInstance>"#
    )
}

#[test]
fn transformations_apply_from_left_to_right() {
    let section = transformations(&["t 0.5 0.5 0", "s 3 1 1", "r 90 0 0 1", "c 1 0 0 -2  0 1 0 1  0 0 1 0  0 0 0 1"]);
    for (list, wanted) in [
        ("s2 t1", ".... ..#. .... ...."),
        ("t1 s2", ".... ...# .... ...."),
        ("t1 s2 r3", ".#.. .... .... ...."),
        ("t1 c4", "#... .... .... ...."),
    ] {
        assert_eq!(
            Sketch::new(AMBIENT, PLAIN, &ball(1, 0.2, list)).add("Scene", &section).silhouette(),
            wanted,
            "{list}"
        );
    }
}

#[test]
fn a_mirroring_scale_keeps_the_lit_side_and_a_zero_scale_hides() {
    let square = Sketch::new(LAMP, MATTE, SQUARE).add("Mesh", "<Transformations>s1</Transformations>");
    square.add("Scene", &transformations(&["s -1 1 1"])).shows([80.0; 3], 0.01);
    square.add("Scene", &transformations(&["s 0 0 0"])).shows([0.0; 3], 0.0);
}

#[test]
fn instances_build_on_their_base_unless_reset() {
    assert_eq!(tiles(&instance(2, 1, "", "t3")).silhouette(), ".... ..## .... ....");
    // An instance may come before the one that it builds on.
    assert_eq!(tiles(&(instance(3, 2, "", "r4") + &instance(2, 1, "", "t3"))).silhouette(), ".#.. ..## .... ....");
    assert_eq!(tiles(&instance(2, 1, r#"resetTransform="true""#, "s1 t2 r4")).silhouette(), ".... .##. .... ....");
    // A mesh's id comes before an instance's.
    assert_eq!(tiles(&(instance(1, 1, "", "t3") + &instance(2, 1, "", "r4"))).silhouette(), ".... .### .... ....");
}

#[test]
fn a_long_chain_of_instances_stores_its_triangles_once() {
    let chain: String = (2..=20_000).rev().map(|id| instance(id, id - 1, "", "t3")).collect();
    let census = tiles(&chain).load().unwrap().update().unwrap().census();
    assert_eq!((census.triangles, census.stored_triangles), (40_000, 2));
}

#[test]
fn smooth_normals_are_weighted_by_area() {
    // At the origin meet a face of area 8 with normal +z and one of area 6 with normal +x: the mean faces the lamp.
    let corner = Sketch::new(LAMP, MATTE, SQUARE)
        .with(VERTICES, "0 0 0  -4 0 0  0 -4 0  0 0 -3")
        .with("<Position>0 0 4", "<Position>-0.001 -0.001 4");
    corner.shows([80.0; 3], 0.1);
    corner.with("<Mesh id", r#"<Mesh shadingMode="smooth" id"#).shows([100.0; 3], 0.1);
}

#[test]
fn motion_blur_shows_the_share_of_the_time_that_a_point_is_covered() {
    let moving = Sketch::new(AMBIENT, PLAIN, SQUARE).add("Mesh", "<MotionBlur>8 0 0</MotionBlur>");
    moving.with("-1 1 -1 1", "-1e-3 1e-3 -1e-3 1e-3").sampled(256).shows([25.0; 3], 1.0);
}

#[test]
fn triangles_come_from_offset_lists_ply_files_and_packed_files() {
    let faces = "<Faces>1 2 3  1 3 4</Faces>";
    let square = Sketch::new(LAMP, MATTE, SQUARE);
    // Its normals and colours are not used.
    let ply = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n\
        property float nx\nproperty float ny\nproperty float nz\nproperty uchar red\nproperty uchar green\n\
        property uchar blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
        -2 -2 0 1 0 0 9 9 9\n2 -2 0 1 0 0 9 9 9\n2 2 0 1 0 0 9 9 9\n-2 2 0 1 0 0 9 9 9\n4 0 1 2 3\n";
    let folder = Folder::with(&[("meshes/square.ply", ply)]);
    let corners = [-2.0_f32, -2.0, 0.0, 3.0, -2.0, 0.0, 0.0, 2.0, 0.0].map(f32::to_le_bytes);
    folder.write("corners.bin", [&3_u32.to_le_bytes(), corners.as_flattened()].concat());
    folder.write("faces.bin", [1_u32, 0, 1, 2].map(u32::to_le_bytes).as_flattened());
    for sketch in [
        square.with(faces, r#"<Faces vertexOffset="1">0 1 2  0 2 3</Faces>"#),
        square.with(faces, r#"<Faces vertexOffset="-10">11 12 13  11 13 14</Faces>"#),
        square.with(faces, r#"<Faces plyFile="meshes\square.ply"/>"#),
        square
            .with(faces, r#"<Faces binaryFile="faces.bin"/>"#)
            .with(&format!("<VertexData>{VERTICES}"), r#"<VertexData binaryFile="corners.bin">"#)
            .add("Scene", "<ZeroBasedIndexing>true</ZeroBasedIndexing>"),
    ] {
        let mut scene = Scene::from_bytes(folder.path("a.xml"), &sketch.0).unwrap();
        assert_near(scene.render().unwrap().pixel(0, 0), [80.0; 3], 0.01);
    }
}

#[test]
fn planes_are_endless() {
    let plane = "<Plane id=\"1\"><Material>1</Material><Point>1</Point><Normal>0 3 0</Normal></Plane>";
    assert_eq!(Sketch::new(AMBIENT, PLAIN, plane).silhouette(), ".... .... #### ####");
}

#[test]
fn the_earlier_of_two_coincident_objects_shows() {
    let black = SQUARE.replace(">1<", ">2<");
    for (objects, wanted) in [(SQUARE.to_owned() + &black, 100.0), (black + SQUARE, 0.0)] {
        Sketch::new(AMBIENT, PLAIN, &objects).add("Materials", r#"<Material id="2"/>"#).shows([wanted; 3], 0.0);
    }
}

mod outside_shape {
    use raypack::math::{Aabb, Ray8, Vec3, splat3};
    use raypack::shape::{Patch8, Shape};
    use raypack::simd::{Compare, Vec3x8, f32x8, splat};

    raypack::element! {
        /// A disc in the plane z = 0.
        #[derive(PartialEq)]
        pub struct FlatDisc {
            /// Its middle.
            pub middle: Vec3 = Vec3::zero(),
            /// Its radius.
            pub outer_radius: f32 = 1.0,
        }
    }

    impl Shape for FlatDisc {
        type Wide = (Vec3x8, f32x8);

        fn wide(&self) -> Self::Wide {
            (splat3(self.middle), splat(self.outer_radius))
        }

        fn bounds(&self) -> Option<Aabb> {
            Some(Aabb::around(self.middle, Vec3::broadcast(self.outer_radius)))
        }

        fn intersect(&(middle, radius): &Self::Wide, rays: &Ray8) -> f32x8 {
            let t = -rays.origin.z / rays.direction.z;
            (rays.at(t) - middle).mag().lt(radius).select(t, splat(f32::INFINITY))
        }

        fn patch(_: &Self::Wide, position: Vec3x8) -> Patch8 {
            Patch8 { position, normal: Vec3x8::unit_z(), error: splat(1e-5) }
        }
    }
}

#[test]
fn a_registered_shape_is_a_tag_with_its_parameters_as_children() {
    let disc = "<FlatDisc id=\"1\"><Material>1</Material><Middle>0.5 1.5 0</Middle><OuterRadius>0.2</OuterRadius>\
        <Transformations>t1</Transformations></FlatDisc>";
    let sketch = Sketch::new(AMBIENT, PLAIN, disc).add("Scene", &transformations(&["t 1 0 0"])).sized(4);
    let open = |sketch: &Sketch| {
        let folder = Folder::with(&[("a.xml", &sketch.0)]);
        let mut scene =
            Scene::with_registry(raypack::Registry::default().shape::<outside_shape::FlatDisc>("flat_disc"));
        scene.open(folder.path("a.xml"), &Default::default()).map(|()| scene)
    };
    let picture = open(&sketch).unwrap().render().unwrap();
    assert_eq!((picture.pixel(3, 0).x, picture.mean().x), (100.0, 100.0 / 16.0));
    let misspelt = open(&sketch.with("<OuterRadius>0.2</OuterRadius>", "<OuterRadus>1</OuterRadus>")).err().unwrap();
    assert!(misspelt.to_string().contains("did you mean `OuterRadius`"), "{misspelt}");
    assert!(sketch.load().err().unwrap().message().contains("unknown kind of object `FlatDisc`"));
}

/// A box on a floor, with every point scaled and then moved.
fn box_on_a_floor(scale: f64, shift: f64) -> Vec<u8> {
    let point = |point: [f64; 3]| point.map(|part| (part * scale + shift).to_string()).join(" ");
    let mut vertices = [[-4.0, 0.0, 4.0], [4.0, 0.0, 4.0], [4.0, 0.0, -4.0], [-4.0, 0.0, -4.0]].map(point).join(" ");
    for corner in 0..8 {
        write!(vertices, " {}", point([0, 1, 2].map(|axis| f64::from(corner >> axis & 1)))).unwrap();
    }
    let faces =
        "1 2 3 1 3 4  5 8 6 5 7 8  9 10 12 9 12 11  5 6 10 5 10 9  7 12 8 7 11 12  5 11 7 5 9 11  6 8 12 6 12 10";
    let sketch = Sketch::new(LAMP, MATTE, SQUARE)
        .with(VERTICES, &vertices)
        .with("1 2 3  1 3 4", faces)
        .with("<Position>0 0 4", &format!("<Position>{}", point([2.0, 2.0, 3.0])))
        .with("0 0 -1", "-0.6 -0.7 -1")
        .with("<Position>3 0 4", &format!("<Position>{}", point([-2.0, 3.0, 2.0])))
        .with("2500 2500 2500", &format!("{0} {0} {0}", 2500.0 * scale * scale));
    sketch.sized(64).render().to_bytes()
}

#[test]
fn a_scene_looks_the_same_tiny_huge_and_far_away() {
    let wanted = box_on_a_floor(1.0, 0.0);
    assert!(wanted.iter().filter(|&&level| level > 20).count() > wanted.len() / 3);
    for (scale, shift) in [(1e-3, 0.0), (1e3, 0.0), (1.0, 1e4)] {
        let wrong =
            box_on_a_floor(scale, shift).iter().zip(&wanted).filter(|(got, wanted)| got.abs_diff(**wanted) > 2).count();
        assert!(wrong < wanted.len() / 100, "{wrong} levels differ at scale {scale}, shift {shift}");
    }
}
