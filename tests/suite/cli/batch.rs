//! The `batch` command.

use crate::support::Folder;

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
const QUICK: &str = "--size 16x12 --spp 2";

fn tree() -> Folder {
    Folder::with(&[
        ("in/a.obj", TRIANGLE),
        ("in/a.OFF", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"),
        ("in/deep/b##.obj", TRIANGLE),
        ("in/deep/cut.obj", "v 0 0"),
        ("in/deep/z.v2.obj", TRIANGLE),
        ("in/.hidden/c.obj", TRIANGLE),
        ("in/notes.toml", "no scene"),
    ])
}

const PICTURES: [&str; 4] = ["a-off.png", "a-obj.png", "deep/b##.png", "deep/z.v2.png"];

#[test]
fn it_pictures_a_tree_goes_on_past_a_bad_file_and_skips_what_is_up_to_date() {
    let (folder, command) = (tree(), format!("batch in -o out {QUICK}"));
    folder.fail(&command, 1, &["cut.obj:1", "[5/5]", "4 rendered, 0 up to date, 1 failed\n  in/deep/cut.obj"]);
    folder.succeed(&format!("in/a.obj {QUICK} -o alone.png"));
    assert!(PICTURES.iter().all(|name| folder.pixels(&format!("out/{name}")) == folder.pixels("alone.png")));
    folder.write("in/deep/cut.obj", TRIANGLE);
    folder.write("in/a.obj", TRIANGLE.replace("v 1", "v 2"));
    assert!(folder.succeed(&command).stderr.contains("2 rendered, 3 up to date, 0 failed"));
    assert!(folder.succeed(&format!("{command} --force")).stderr.contains("5 rendered"));
    assert_eq!(folder.succeed(&format!("{command} --quiet")).stderr, "");
}

#[cfg(unix)]
#[test]
fn a_link_to_nowhere_is_listed_as_failed() {
    let folder = Folder::with(&[("in/a.obj", TRIANGLE)]);
    std::os::unix::fs::symlink("nowhere", folder.path("in/b.obj")).unwrap();
    folder.fail(&format!("batch in -o out {QUICK}"), 1, &["1 rendered, 0 up to date, 1 failed\n  in/b.obj"]);
}

#[test]
fn shards_share_the_files_out() {
    let folder = tree();
    let counts = [1, 2].map(|shard| folder.run(&format!("batch in -o out {QUICK} --shard {shard}/2")).stderr);
    assert!(
        counts[0].contains("3 rendered, 0 up to date, 0 failed")
            && counts[1].contains("1 rendered, 0 up to date, 1 failed")
    );
    assert!(PICTURES.iter().all(|name| folder.path("out").join(name).exists()));
}

#[test]
fn an_image_among_the_models_is_left_alone() {
    let folder = Folder::with(&[("a.obj", TRIANGLE), ("a.png", "another model's texture")]);
    (0..2).for_each(|_| _ = folder.succeed(&format!("batch . -o . {QUICK}")));
    assert_eq!(folder.names(), ["a-render.png", "a.obj", "a.png"]);
    assert_eq!(folder.read("a.png"), b"another model's texture");
}

#[test]
fn mistakes_that_would_fail_every_file_are_refused_at_once() {
    let folder = tree();
    folder.fail("batch in -o out --format jpg --transparent", 2, &["--transparent needs"]);
    folder.fail("batch in -o out --env sky.hdr", 1, &["sky.hdr"]);
    folder.write("empty/readme", "");
    folder.fail("batch empty -o out", 1, &["no models", "glb"]);
    assert!(!folder.path("out").exists());
}

#[cfg(unix)]
#[test]
fn slurms_tasks_each_take_a_shard() {
    let folder = tree();
    std::fs::remove_file(folder.path("in/deep/cut.obj")).unwrap();
    assert!(
        folder.succeed(&format!("slurm --tasks 2 --dry-run batch in -o out {QUICK}")).stdout.contains("--array=1-2")
    );
    for task in ["1", "2"] {
        let mut script = std::process::Command::new("sh");
        assert!(
            script
                .arg(folder.path("out.slurm/render.sh"))
                .env("SLURM_ARRAY_TASK_ID", task)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    assert!(PICTURES.iter().all(|name| folder.path("out").join(name).exists()));
}
