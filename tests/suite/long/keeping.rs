//! No render destroys a finished image, another render's samples, or a file that raypack did not write.

use std::os::unix::fs::symlink;

use super::running::Running;
use super::{assert_same, studio, wait_until};
use crate::support::Folder;

const ENDLESS: &str = "s.toml --spp 1000000 --save-every 20ms";

#[test]
fn a_stopped_render_leaves_a_finished_image_and_its_layers_alone() {
    for (name, aside) in [("a.png", "a-unfinished.png"), ("a.pfm", "a-unfinished.pfm"), ("a.exr", "a-unfinished.exr")] {
        let folder = studio();
        folder.succeed(&format!("s.toml --aov depth -o {name}"));
        let before: Vec<_> = folder.names().into_iter().map(|name| (folder.read(&name), name)).collect();
        let render = Running::start(&folder, &format!("{ENDLESS} --aov depth -o {name}"));
        wait_until(|| folder.path(aside).exists());
        render.signal(&["TERM"]);
        assert_eq!(render.status(), Some(143));
        assert!(before.iter().all(|(bytes, name)| folder.read(name) == *bytes));

        // What a time limit ends is what was asked for.
        folder.succeed(&format!("{ENDLESS} --aov depth --time-limit 50ms -o {name}"));
        assert!(before.iter().all(|(bytes, own)| own != name || folder.read(own) != *bytes));
        assert_eq!(folder.names(), before.into_iter().map(|(_, name)| name).collect::<Vec<_>>());
    }
}

#[test]
fn a_stopped_single_sample_and_a_partial_merge_do_too() {
    let folder = studio();
    folder.succeed("s.toml");
    let finished = folder.read("s.png");
    let render = Running::start(&folder, "s.toml --spp 1 --size 4000x3000");
    let has_rows =
        |name: &String| name.starts_with('.') && folder.path(name).metadata().is_ok_and(|file| file.len() > 1000);
    wait_until(|| folder.names().iter().any(has_rows));
    render.signal(&["INT"]);
    assert_eq!((render.status(), folder.pixels("s-unfinished.png").width()), (Some(130), 4000));

    let render = Running::start(&folder, &format!("{ENDLESS} --shard 1/1 -o 1.exr"));
    wait_until(|| folder.path("1.exr").exists());
    drop(render);
    folder.fail("merge 1.exr --time-limited -o s.png", 1, &["not every shard is finished"]);
    assert!(folder.succeed("merge 1.exr --partial -o s.png").stderr.contains("s-unfinished.png"));
    assert!(folder.read("s.png") == finished && folder.pixels("s-unfinished.png").width() == 75);

    folder.succeed(&format!("{ENDLESS} --shard 1/1 --time-limit 30ms -o 1.exr"));
    folder.succeed("merge 1.exr --time-limited -o s.png");
    assert!(folder.read("s.png") != finished && !folder.path("s-unfinished.png").exists());
}

#[test]
fn a_stopped_shard_neither_replaces_a_finished_one_nor_spoils_its_merge() {
    let folder = studio();
    folder.succeed("s.toml --shard 1/1 -o 1.exr");
    let render = Running::start(&folder, &format!("{ENDLESS} --shard 1/1 -o 1.exr"));
    wait_until(|| folder.path("1-unfinished.exr").exists());
    drop(render);
    folder.succeed("merge 1-unfinished.exr 1.exr -o s.png");
}

#[test]
fn a_checkpoint_has_one_holder_until_that_one_dies() {
    let folder = studio();
    let render = Running::start(&folder, &format!("{ENDLESS} --checkpoint c"));
    wait_until(|| folder.path("c").exists());
    symlink("c", folder.path("link")).unwrap();
    for name in ["c", "./link"] {
        folder.fail(
            &format!("{ENDLESS} --checkpoint {name} -o b.png"),
            1,
            &["another render is using this checkpoint"],
        );
    }
    drop(render);
    assert!(folder.succeed(&format!("{ENDLESS} --checkpoint c --time-limit 1ms")).stderr.contains("resuming"));
    assert!(!folder.path(".c.lock").exists());
}

#[test]
fn under_nohup_a_hangup_changes_nothing() {
    let folder = studio();
    let mut command = std::process::Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_raypack")).args(ENDLESS.split(' ')).args(["--time-limit", "1s"]);
    let render = Running::of(command.current_dir(folder.path("")).stdout(std::process::Stdio::null()));
    wait_until(|| folder.path("s.png").exists());
    render.signal(&["HUP"]);
    assert_eq!(render.status(), Some(0));
}

#[test]
fn a_name_that_the_user_did_not_choose_keeps_what_was_there() {
    let named = format!("{}\n", super::SCENE.replace("name = \"front\"", "render.output = \"own.ppm\""));
    for (arguments, name, kept) in [
        ("s.toml", "s.png", "s-kept.png"),
        ("s.toml -o ./", "s.png", "s-kept.png"),
        ("named.toml", "own.ppm", "own-kept.ppm"),
        ("s.toml --aov depth -o a.pfm", "a-depth.pfm", "a-depth-kept.pfm"),
        ("s.toml --frames 1..1 -o #.exr", "1.exr", "1-kept.exr"),
    ] {
        let (folder, again) = (studio(), kept.replace("kept", "kept-2"));
        folder.write("named.toml", &named);
        folder.write(name, "mine");
        assert!(folder.succeed(&format!("{arguments} -q")).stderr.contains(kept));
        assert_eq!(folder.succeed(&format!("{arguments} -q --seed 1")).stderr, "", "its own image is replaced");
        assert_eq!(folder.read(kept), b"mine");

        // A render that has been retouched is the user's, even if its metadata is still there.
        let mut retouched = folder.read(name);
        let middle = retouched.len() / 2;
        retouched[middle] ^= 1;
        folder.write(name, &retouched);
        folder.succeed(arguments);
        assert!(folder.read(&again) == retouched);

        std::fs::remove_file(folder.path(name)).unwrap();
        symlink(kept, folder.path(name)).unwrap();
        folder.succeed(arguments);
        assert!(folder.read(kept) == b"mine" && !folder.path(name).is_symlink());
    }
}

#[test]
fn a_chosen_name_and_a_text_scenes_own_are_replaced() {
    let scene = "eye 0 0 0\nviewdir 0 0 -1\nupdir 0 1 0\nhfov 60\nimsize 4 4\nbkgcolor 0 0 1\n";
    let folder = Folder::with(&[("t.txt", scene), ("t.ppm", "old"), ("real.ppm", "old")]);
    symlink("real.ppm", folder.path("link.ppm")).unwrap();
    folder.succeed("t.txt");
    folder.succeed("t.txt -o link.ppm");
    assert_same(&folder, "t.ppm", "real.ppm");
    assert_eq!(folder.names(), ["link.ppm", "real.ppm", "t.ppm", "t.txt"]);
}

#[test]
fn a_dash_is_standard_output() {
    let folder = studio();
    for flags in ["--spp 1", "--spp 3"] {
        folder.succeed(&format!("s.toml {flags} -o a.png"));
        assert!(folder.command(&format!("s.toml {flags} -o -")).output().unwrap().stdout == folder.read("a.png"));
    }
    folder.succeed("s.toml --spp 3 --shard 1/1 -o 1.exr");
    assert!(folder.command("merge 1.exr -o -").output().unwrap().stdout == folder.read("a.png"));
    for flags in ["--frames 0..1", "--aov depth", "--stats", "--watch"] {
        folder.fail(&format!("s.toml {flags} -o -"), 2, &["one PNG"]);
    }
    assert_eq!(folder.names(), ["1.exr", "a.png", "floor.ppm", "s.toml"]);
}

#[test]
fn a_save_ends_the_render_in_progress() {
    let folder = studio();
    folder.write("real.toml", super::SCENE.replace("samples = 24", "samples = 1000000"));
    std::fs::remove_file(folder.path("s.toml")).and_then(|()| symlink("real.toml", folder.path("s.toml"))).unwrap();
    let _render = Running::start(&folder, "s.toml --watch --save-every 20ms");
    wait_until(|| folder.path("s.png").exists());
    folder.write("new", super::SCENE.replace("[75, 43]", "[20, 10]"));
    std::fs::rename(folder.path("new"), folder.path("s.toml")).unwrap();
    wait_until(|| folder.pixels("s.png").width() == 20);
}
