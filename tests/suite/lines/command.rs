//! The short form of the command, and the files that it writes.

use super::*;

#[test]
fn the_picture_is_a_p3_file_beside_the_scene() {
    let scene = format!("{CAMERA}imsize 2 2\nfovv 90\nbkgcolor 0.5 0.25 1\nmtlcolor 0.999 2 0\nsphere -1 1 -1 0.1\n");
    let folder = Folder::with(&[("work/one.two.scene", &scene), ("bare", &scene)]);
    folder.succeed("work/one.two.scene");
    let expected = "P3\n2 2\n255\n254 255 0\n127 63 255\n127 63 255\n127 63 255\n";
    assert_eq!(String::from_utf8(folder.read("work/one.two.ppm")).unwrap(), expected);
    folder.succeed("bare");
    assert_eq!(folder.names(), ["bare", "bare.ppm", "work"]);
}

#[test]
fn the_optional_arguments_name_the_output_and_turn_on_sampling() {
    let folder = Folder::with(&[("scene.txt", SAMPLE)]);
    for arguments in ["", "plain", "named.ppm 0", "off 0 0", "soft 1", "again 1 0", "lens 0 1", "both 1 1", "a.png"] {
        folder.succeed(&format!("scene.txt {arguments}"));
    }
    let picture = |name: &str| folder.pixels(&format!("{name}.ppm"));
    assert!(["plain", "named", "off"].iter().all(|name| picture(name) == picture("scene")));
    assert_eq!(picture("soft"), picture("again"));
    assert_eq!(folder.pixels("a.png"), picture("scene"));
    let different = ["scene", "soft", "lens", "both"].map(picture);
    assert!((0..4).all(|one| (0..one).all(|other| different[one] != different[other])));
    folder.fail("scene.txt out 2", 2, &[]);
}

#[test]
fn the_output_never_replaces_a_texture_or_the_scene() {
    let (texture, scene) = ("P3 1 1 255 1 2 3\n", format!("texture world.ppm\n{SAMPLE}"));
    let folder = Folder::with(&[("world.txt", &scene), ("world.ppm", texture), ("self.ppm", SAMPLE)]);
    folder.fail("world.txt", 1, &["world.ppm", "-o"]);
    folder.fail("world.txt ./world", 1, &["world.ppm"]);
    folder.fail("self.ppm", 1, &["self.ppm"]);
    assert_eq!(folder.read("world.ppm"), texture.as_bytes());
    assert_eq!(folder.read("self.ppm"), SAMPLE.as_bytes());
}

#[test]
fn a_bad_file_gets_its_line_and_no_picture() {
    let folder = Folder::with(&[("bad.txt", &SAMPLE.replace("sphere 0 1 0 1", "sphere 0 1 0"))]);
    folder.fail("bad.txt", 1, &["bad.txt:13:1", "expected 4 numbers after `sphere`, found 3", "x y z radius"]);
    assert_eq!(folder.names(), ["bad.txt"]);
}

#[test]
fn the_example_scene_renders_without_warnings() {
    let folder = Folder::with(&[("colonnade.txt", include_str!("../../../scenes/colonnade.txt"))]);
    assert_eq!(folder.succeed("render colonnade.txt --size 32x18 --quiet").stderr, "");
    assert_eq!(folder.pixels("colonnade.ppm").dimensions(), (32, 18));
}
