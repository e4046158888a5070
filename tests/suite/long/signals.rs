use std::time::Duration;

use super::running::Running;
use super::{assert_same, studio, wait_until};

#[test]
fn a_signal_saves_the_image_and_the_checkpoint() {
    // `timeout` sends its signal twice.
    for (signals, status) in [(&["INT"][..], 130), (&["TERM"], 143), (&["TERM", "TERM"], 143), (&["HUP", "HUP"], 129)] {
        let folder = studio();
        let render = Running::start(&folder, "s.toml --spp 1000000 --checkpoint c");
        // The first save comes after two seconds, and the next two seconds later.
        wait_until(|| folder.path("s.png").exists());
        let earlier = folder.read("c");
        std::fs::remove_file(folder.path("s.png")).unwrap();
        std::thread::sleep(Duration::from_millis(300));
        render.signal(signals);
        assert_eq!(render.status(), Some(status));
        assert_eq!(folder.names(), ["c", "floor.ppm", "s.png", "s.toml"]);
        assert!(folder.read("c") != earlier);
        folder.succeed("s.toml --spp 256 -o whole.png");
        assert!(super::error(&folder, "s.png", "whole.png") < 10.0);
    }
}

#[test]
fn a_stopped_frame_does_not_pass_for_a_finished_one() {
    let folder = studio();
    let render = Running::start(&folder, "s.toml --frames 0..1 --spp 1000000 --save-every 20ms -o ##.png");
    wait_until(|| folder.path("00-unfinished.png").exists());
    render.signal(&["INT"]);
    assert_eq!(render.status(), Some(130));
    assert_eq!(folder.names(), ["00-unfinished.png", "floor.ppm", "s.toml"]);
    folder.succeed("s.toml --frames 0..1 --skip-existing -o ##.png");
    assert_eq!(folder.names(), ["00.png", "01.png", "floor.ppm", "s.toml"]);
}

#[test]
fn a_stopped_shard_is_not_merged() {
    let folder = studio();
    let render = Running::start(&folder, "s.toml --shard 1/1 --spp 1000000 --save-every 20ms -o 1.exr");
    wait_until(|| folder.path("1.exr").exists());
    render.signal(&["TERM"]);
    assert_eq!(render.status(), Some(143));
    folder.fail("merge 1.exr -o out.png", 1, &["not every shard is finished"]);
}

#[test]
fn a_stopped_single_sample_leaves_no_temporary_file() {
    let folder = studio();
    let render = Running::start(&folder, "s.toml --spp 1 --size 4000x3000");
    let has_rows =
        |name: &String| name.starts_with('.') && folder.path(name).metadata().is_ok_and(|file| file.len() > 1000);
    wait_until(|| folder.names().iter().any(has_rows));
    render.signal(&["INT"]);
    assert_eq!(render.status(), Some(130));
    assert_eq!(folder.names(), ["floor.ppm", "s.png", "s.toml"]);
    let image = folder.pixels("s.png");
    assert!(image[(0, 0)].0 != [0; 3] && image[(3999, 2999)].0 == [0; 3]);
}

#[test]
fn watching_ends_on_a_signal() {
    let folder = studio();
    folder.succeed("s.toml -o whole.png");
    let render = Running::start(&folder, "s.toml --watch --save-every 1h");
    wait_until(|| folder.path("s.png").exists());
    render.signal(&["INT"]);
    assert_eq!(render.status(), Some(130));
    assert_same(&folder, "s.png", "whole.png");
}
