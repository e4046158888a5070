//! What happens with no flags, or with the obvious ones.

use crate::support::Folder;

const BALL: &str =
    "[render]\nsize = [8, 8]\nsamples = 1\n[[entity]]\nperspective = {}\n[[entity]]\nsphere.center = [0, 0, -5]\n";
const SKY: &str = "[[entity]]\nsky = {}\n";
const TRIANGLE: &str = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl a\nf 1/1 2/2 3/3\n";

#[test]
fn an_image_that_the_scene_names_but_does_not_use_is_never_replaced() {
    let course = "<Scene><Textures><Images><Image id='1'>m.png</Image></Images></Textures><Cameras><Camera id='1'>
        <Position>0 0 0</Position><Gaze>0 0 -1</Gaze><Up>0 1 0</Up><NearPlane>-1 1 -1 1</NearPlane>
        <NearDistance>1</NearDistance><ImageResolution>2 2</ImageResolution><ImageName>m.png</ImageName>
        </Camera></Cameras></Scene>";
    let folder = Folder::with(&[("m.obj", TRIANGLE), ("m.png", "precious"), ("m.xml", course)]);
    for library in ["newmtl a\nmap_Ks m.png", "newmtl a\nmap_Ka -odd 2 m.png", "newmtl a\nnewmtl unused\nmap_Kd m.png"]
    {
        folder.write("m.mtl", library);
        folder.fail("m.obj", 1, &["m.png", "would replace"]);
    }
    folder.fail("m.xml", 1, &["m.png", "would replace"]);
    folder.write("p.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "%6d.png"}]}"#);
    let ply = "ply\nformat ascii 1.0\ncomment TextureFile m.png\nelement vertex 3\nproperty float x\nproperty float y
property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    folder.write("m.ply", ply);
    folder.fail("m.ply", 1, &["m.png", "would replace"]);
    for line in ["model = 'p.gltf'", "mesh.file = 'm.obj'", "mesh.file = 'm.ply'"] {
        folder.write("m.toml", format!("{BALL}{SKY}{line}"));
        folder.fail("m.toml", 1, &["m.png", "would replace"]);
    }
    let objects = "<Materials><Material id='1'><DiffuseReflectance>1 1 1</DiffuseReflectance></Material></Materials>
        <Objects><Mesh id='1'><Material>1</Material><Faces plyFile='m.ply'/></Mesh></Objects>";
    folder.write("m.xml", format!("<Scene>{objects}{}", &course[course.find("<Cameras>").unwrap()..]));
    folder.fail("m.xml", 1, &["m.png", "would replace"]);
    assert_eq!(folder.read("m.png"), b"precious");
}

#[test]
fn mtl_options_may_follow_the_name_and_byte_colours_give_a_warning() {
    let folder = Folder::with(&[("m.obj", TRIANGLE), ("a -b.ppm", "P3 2 1 255  255 0 0  0 0 255\n")]);
    let pictures =
        ["map_Kd -s 3 3 -clamp on a -b.ppm", "map_Kd \"./a -b.ppm\" -t 0 -s 3 3 -clamp on", "map_Kd a -b.ppm"].map(
            |map| {
                folder.write("m.mtl", format!("newmtl a\n{map}\n"));
                folder.succeed("m.obj --size 16x16 --spp 1");
                folder.pixels("m.png")
            },
        );
    assert!(pictures[0] == pictures[1] && pictures[0] != pictures[2]);
    folder.write("m.mtl", "newmtl a\nKd 255 128 0\n");
    assert!(folder.succeed("m.obj --size 16x16 --spp 1").stderr.contains("run to 255"));
}

#[test]
fn frames_get_their_folder_and_a_single_image_says_that_it_lacks_one() {
    let folder = Folder::with(&[("a.toml", &format!("{BALL}{SKY}"))]);
    folder.succeed("a.toml --frames 0..1 --samples 2 -o frames/##.png");
    assert_eq!(folder.pixels("frames/01.png").dimensions(), (8, 8));
    folder.fail("a.toml -o typo/a.png", 1, &["create its folder"]);
}

#[test]
fn a_scene_without_light_says_why_it_is_black() {
    let folder = Folder::with(&[("dark.toml", BALL), ("lit.toml", &format!("{BALL}{SKY}"))]);
    for command in ["render", "check"] {
        assert!(folder.succeed(&format!("{command} dark.toml")).stderr.contains("nothing in the scene gives light"));
        assert!(!folder.succeed(&format!("{command} lit.toml")).stderr.contains("warning"));
    }
}

#[test]
fn an_environment_flag_replaces_the_background() {
    let scene = BALL.replace("samples = 1", "background = [0, 1, 0]");
    let folder = Folder::with(&[("a.toml", &scene), ("red.ppm", "P3 1 1 255  255 0 0\n")]);
    folder.succeed("a.toml --env red.ppm --tonemap none");
    assert_eq!(folder.pixels("a.png").get_pixel(0, 0).0, [255, 0, 0]);
}

#[test]
fn a_pfm_file_reads_back_as_its_exr_twin_does() {
    let folder = Folder::with(&[("a.toml", &format!("{BALL}{SKY}"))]);
    for flags in ["-o a.pfm", "-o a.exr", "-o other.pfm --eye=0,1,0"] {
        folder.succeed(&format!("a.toml --size 7x5 {flags}"));
    }
    folder.succeed("diff a.pfm a.exr --within 0");
    assert_eq!(folder.run("diff other.pfm a.exr --within 0").status, Some(1));
    let whole = folder.read("a.pfm");
    folder.write("padded.pfm", [&whole[..], b"\n"].concat());
    folder.succeed("diff padded.pfm a.exr --within 0");
    folder.write("cut.pfm", &whole[..whole.len() - 1]);
    folder.fail("diff cut.pfm a.exr", 1, &["cut.pfm", "too short"]);
}

#[test]
fn depth_is_never_a_mean_with_the_void() {
    let folder = Folder::with(&[("a.toml", &format!("{BALL}{SKY}"))]);
    folder.succeed("a.toml --spp 16 --size 32x32 --aov depth -o a.pfm");
    let depth = raypack::image::Picture::read_pfm(&folder.read("a-depth.pfm")).unwrap().unwrap();
    let seen: Vec<_> = depth.channels[0].values.iter().filter(|&&depth| depth > 0.0).collect();
    assert!(seen.len() > 50 && seen.iter().all(|&depth| (4.0..5.0).contains(depth)));
}

#[test]
fn a_frame_that_the_time_limit_cuts_short_keeps_its_checkpoint() {
    let folder = Folder::with(&[("a.toml", &format!("{BALL}{SKY}"))]);
    folder.succeed("a.toml --size 256x256 --spp 1000000 --time-limit 0.05s --skip-existing --checkpoint kept");
    assert_eq!(folder.names(), ["a.png", "a.toml", "kept"]);
}

#[test]
fn types_shows_the_defaults_that_a_nested_table_really_has() {
    let folder = Folder::with(&[]);
    assert!(folder.succeed("types conductor").stdout.contains("mirror = 1 "));
    assert!(folder.succeed("types phong").stdout.contains("mirror = 0 "));
}

#[test]
fn slips_of_syntax_are_named() {
    for (name, text, cause) in [
        ("a.json", "// a note\n{\"Scene\": {}}", "does not allow comments"),
        ("a.json", "{\"Scene\": {\"BackgroundColor\": [3, 3, 4]}}", "a string such as"),
        ("a.txt", "eye 0\u{a0}0 1\n", "U+00A0"),
        ("a.txt", "eye 0 0 0\nshpere 0 0 0 1\n", "did you mean `sphere`?"),
    ] {
        Folder::with(&[(name, text)]).fail(&format!("check {name}"), 1, &[cause]);
    }
}
