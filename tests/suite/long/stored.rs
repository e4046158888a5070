//! Files that version 1 wrote. They are never regenerated: if a test here fails, users' files no longer open.

use raypack::image::Image;

use super::{assert_same, rays};
use crate::support::Folder;

const RENDER: &str = "scene.toml --eye 0,2,5 --seed 7 --noise-threshold 0.02 --transparent --aov depth";

pub fn stored(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    for entry in std::fs::read_dir(format!("{}/tests/stored/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap().flatten() {
        std::fs::copy(entry.path(), folder.path(entry.file_name().to_str().unwrap())).unwrap();
    }
    folder
}

/// The images hold only stored sums, divided by stored counts, so changes to the renderer cannot alter them.
#[test]
fn the_checkpoint_and_the_shards_give_the_stored_image() {
    let folder = stored("1");
    folder.succeed("merge shard-2.exr shard-1.exr -o merged.exr");
    assert_eq!(rays(&folder, &format!("{RENDER} --checkpoint checkpoint -o resumed.exr"), "camera"), 0);
    assert_same(&folder, "resumed.exr", "merged.exr");
    assert_eq!(
        Image::decode(&folder.read("merged.exr")).unwrap(),
        Image::decode(&folder.read("expected.exr")).unwrap()
    );
}

#[test]
fn the_checkpoint_takes_more_samples() {
    let more = rays(&stored("1"), &format!("{RENDER} --spp 21 --checkpoint checkpoint -o out.exr"), "camera");
    assert!(0 < more && more < 36 * 12, "some blocks are settled, and some are not");
}

#[test]
fn sums_of_glass_that_has_changed_are_written_out_but_never_added_to() {
    let folder = stored("1-glass");
    let before = folder.read("checkpoint");
    folder.succeed("merge shard-1.exr shard-2.exr -o merged.exr");
    folder.succeed("scene.toml --checkpoint checkpoint -o resumed.exr");
    let [expected, merged, resumed] =
        ["expected.exr", "merged.exr", "resumed.exr"].map(|name| Image::decode(&folder.read(name)).unwrap());
    assert!(merged == expected && resumed == expected);

    folder.fail(
        "scene.toml --spp 8 --checkpoint checkpoint -o more.exr",
        1,
        &["renders solids differently", "--spp 4"],
    );
    assert!(folder.read("checkpoint") == before);
    folder.succeed("scene.toml --shard 2/2 -o new-2.exr");
    folder.fail("merge shard-1.exr new-2.exr -o mixed.exr", 1, &["render solids differently"]);
}
