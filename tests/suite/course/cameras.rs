//! Cameras, and how radiance becomes bytes.

use super::{AMBIENT, PLAIN, SQUARE, Sketch, ball, transformations};
use crate::support::Folder;

/// A small ball at (1.5, 0.5, 0).
fn marker() -> Sketch {
    Sketch::new(AMBIENT, PLAIN, &ball(1, 0.2, "t1")).add("Scene", &transformations(&["t 1.5 0.5 0", "t 1 0 0"]))
}

#[test]
fn every_spelling_of_one_view_gives_one_picture() {
    let looking = marker().with("<Camera id", r#"<Camera type="lookAt" id"#);
    let by_angle = looking.with("<NearPlane>-1 1 -1 1</NearPlane>", "<FovY>53.1301</FovY>");
    for sketch in [
        marker(),
        marker().with("<Up>0 1 0", "<Up>0 2 7").with("0 0 -1", "0 0 -30"),
        marker().with("-1 1 -1 1", "-1 1 -1 1 2"),
        by_angle.with("<Gaze>0 0 -1</Gaze>", "<GazePoint>0 0 1</GazePoint>"),
        by_angle,
    ] {
        assert_eq!(sketch.silhouette(), ".... ...# .... ....");
    }
}

#[test]
fn the_view_can_be_shifted_stretched_mirrored_and_moved() {
    for (sketch, wanted) in [
        (marker().with("-1 1 -1 1", "0 2 -0.5 1.5"), ".... .... .#.. ...."),
        (marker().with("-1 1 -1 1", "-3 3 -1 1"), ".... ..#. .... ...."),
        (marker().with("-1 1 -1 1", "2 0 1.5 -0.5"), ".... ..#. .... ...."),
        (marker().with("<Camera id", r#"<Camera handedness="left" id"#), ".... #... .... ...."),
        (marker().add("Camera", "<Transformations>t2</Transformations>"), ".... ..#. .... ...."),
    ] {
        assert_eq!(sketch.silhouette(), wanted);
    }
}

#[test]
fn samples_average_over_the_pixel() {
    Sketch::new(AMBIENT, PLAIN, SQUARE).with("  1 3 4", "").sampled(256).shows([50.0; 3], 2.0);
}

#[test]
fn the_lens_is_a_square() {
    // Half way to the plane in focus the beam is 8 wide, and the square blocks a quarter of it.
    Sketch::new(AMBIENT, PLAIN, SQUARE)
        .with("-1 1 -1 1", "-1e-3 1e-3 -1e-3 1e-3")
        .add("Camera", "<ApertureSize>16</ApertureSize><FocusDistance>8</FocusDistance>")
        .sampled(1024)
        .shows([25.0; 3], 1.0);
}

#[test]
fn levels_are_clamped_and_truncated_except_in_recent_ppm_scenes() {
    let sketch = Sketch::new("<AmbientLight>10.7 99.2 300</AmbientLight>", PLAIN, SQUARE);
    let to_ppm = sketch.add("Camera", "<ImageName>a.ppm</ImageName>");
    assert_eq!(sketch.render().to_bytes(), [10, 99, 255]);
    assert_eq!(to_ppm.render().to_bytes(), [11, 99, 255]);
    assert_eq!(
        to_ppm.add("Material", "<MirrorReflectance>1 1 1</MirrorReflectance>").render().to_bytes(),
        [10, 99, 255]
    );
}

#[test]
fn an_exr_name_writes_radiance_and_a_tone_mapped_png() {
    let tonemap = "<ImageName> hdr.exr </ImageName><Tonemap><TMO>Photographic</TMO><TMOOptions>0.25 0</TMOOptions>\
        <Saturation>1</Saturation><Gamma>2</Gamma></Tonemap>";
    let folder = Folder::with(&[("a.xml", &Sketch::new(AMBIENT, PLAIN, SQUARE).add("Camera", tonemap).0)]);
    folder.succeed("a.xml");
    assert_eq!(folder.names(), ["a.xml", "hdr.exr", "hdr.png"]);
    // An even picture is exposed to the key: 255 √(0.25 / 1.25) = 114.04.
    assert_eq!(folder.pixels("hdr.png").as_raw(), &[114; 3]);
}

#[test]
fn each_camera_writes_its_own_image_inside_the_working_folder() {
    let second = format!(r#"<Camera id="2">{}<ImageName>../../b.ppm</ImageName></Camera>"#, super::CAMERA);
    let sketch = Sketch::new(AMBIENT, PLAIN, SQUARE).add("Camera", "<ImageName>a.png</ImageName>");
    let folder = Folder::with(&[("s.xml", &sketch.add("Cameras", &second.replace("0 0 -1", "0 0 1")).0)]);
    folder.succeed("s.xml");
    assert_eq!([folder.pixels("a.png").into_raw(), folder.pixels("b.ppm").into_raw()], [[100; 3], [0; 3]]);
}

#[test]
fn only_a_wall_that_shuts_a_room_off_in_the_image_plane_is_looked_through() {
    let blue = r#"<Material id="2"><AmbientReflectance>0 0 1</AmbientReflectance></Material>"#;
    let with_wall = |z: f32, faces: &str, room: &str| {
        let wall = format!(r#"<Mesh id="2"><Material>2</Material><Faces>{faces}</Faces></Mesh>"#);
        Sketch::new(super::AMBIENT, super::PLAIN, &(wall + room))
            .add("Materials", blue)
            .add("VertexData", &format!(" -1 -1 {z}  1 -1 {z}  1 1 {z}  -1 1 {z}"))
    };
    let (inwards, room, wall) = ("6 8 7  6 9 8", super::SQUARE, [0.0, 0.0, 100.0]);
    with_wall(2.01, inwards, room).shows([100.0; 3], 1e-3);
    with_wall(2.5, inwards, room).shows(wall, 1e-3);
    with_wall(2.0, "6 7 8  6 8 9", room).shows(wall, 1e-3);
    with_wall(2.0, inwards, "").shows(wall, 1e-3);
    // The rest of a mesh that is the whole box still shows.
    with_wall(2.0, &format!("{inwards}  1 2 3  1 3 4"), "").shows(wall, 1e-3);
    // The wall still shades the room from a lamp outside.
    let outside = super::LAMP.replace("3 0 4", "0 0 5");
    with_wall(2.0, inwards, room).add("Lights", &outside).add("Material", super::MATTE).shows([100.0; 3], 1e-3);
}
