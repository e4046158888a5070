use super::{EVERYTHING, FLOOR, SCENE, assert_same, rays, studio, studio_with_two_cameras, survives_kills};

#[test]
fn twenty_kills_change_nothing() {
    survives_kills(&studio(), "");
}

#[test]
fn twenty_kills_change_nothing_with_every_feature() {
    let folder = studio();
    survives_kills(&folder, &EVERYTHING.replace("0.02", "0.0002"));
    for layer in ["depth", "entity", "albedo"] {
        assert_same(&folder, &format!("whole-{layer}.png"), &format!("resumed-{layer}.png"));
    }
}

#[test]
fn more_samples_build_on_those_taken() {
    let folder = studio();
    folder.succeed("s.toml --spp 7 --checkpoint c -o out.exr");
    assert_eq!(rays(&folder, "s.toml --spp 20 --checkpoint c -o out.exr", "camera"), 75 * 43 * 13);
    assert_eq!(rays(&folder, "s.toml --spp 20 --checkpoint c -o again.exr", "camera"), 0);
    folder.succeed("s.toml --spp 20 -o whole.exr");
    assert_same(&folder, "out.exr", "whole.exr");
    assert_same(&folder, "again.exr", "whole.exr");
}

#[test]
fn settled_blocks_stay_settled_with_more_samples() {
    let folder = studio();
    for samples in [16, 40, 100] {
        folder.succeed(&format!("s.toml --noise-threshold 0.02 --spp {samples} --checkpoint c -o out.pfm"));
    }
    folder.succeed("s.toml --noise-threshold 0.02 --spp 100 -o whole.pfm");
    assert_same(&folder, "out.pfm", "whole.pfm");
}

#[test]
fn a_lone_whitted_sample_is_not_built_on() {
    let (folder, render) = (studio(), "s.toml --integrator whitted");
    folder.succeed(&format!("{render} --spp 1 --checkpoint c -o out.png"));
    folder.succeed(&format!("{render} --spp 1 -o whole.png"));
    assert_same(&folder, "out.png", "whole.png");
    assert!(folder.succeed(&format!("{render} --spp 5 --checkpoint c -o out.png")).stderr.contains("starting afresh"));
    folder.succeed(&format!("{render} --spp 5 -o whole.png"));
    assert_same(&folder, "out.png", "whole.png");
    folder.fail(&format!("{render} --spp 1 --checkpoint c -o out.png"), 1, &["single sample"]);
}

#[test]
fn another_render_is_refused_with_the_reason() {
    let folder = studio();
    folder.succeed("s.toml --spp 4 --checkpoint c");
    let (checkpoint, image) = (folder.read("c"), folder.read("s.png"));
    let refused = |flags: &str, reason: &str| {
        folder.fail(&format!("s.toml --checkpoint c {flags}"), 1, &[reason, "untouched"]);
        assert!(folder.read("c") == checkpoint && folder.read("s.png") == image);
    };
    refused("--seed 3", "`seed` is the default, not 3");
    refused("--size 64x64", "`size` is 75x43, not 64x64");
    refused("--spp 3", "already holds 4 samples");
    refused("--env floor.ppm", "environment image");
    for (flags, key) in [
        ("--eye 0,2,7", "eye"),
        ("--look-at 0,0,0", "look_at"),
        ("--fov 30", "fov"),
        ("--aperture 0.1", "aperture"),
        ("--crop 0,0,8,8", "crop"),
        ("--max-depth 2", "max_depth"),
        ("--integrator whitted", "integrator"),
        ("--filter tent", "filter"),
        ("--clamp 5", "clamp_indirect"),
        ("--soft-shadows", "soft_shadows"),
        ("--transparent", "transparent"),
        ("--aov depth", "layers"),
        ("--noise-threshold 0.1", "noise_threshold"),
        ("--shard 1/2", "shard"),
    ] {
        refused(flags, &format!("`{key}`"));
    }
    folder.write("floor.ppm", FLOOR.replace("200", "201"));
    refused("", "a file that the scene reads differs");
    folder.write("s.toml", SCENE.replace("0.3", "0.4"));
    refused("", "the scene file differs");
}

#[test]
fn paths_threads_and_the_display_may_change() {
    let folder = studio();
    folder.succeed("s.toml --aov depth,normal --checkpoint c");
    folder.write("moved/other.toml", SCENE);
    folder.write("moved/floor.ppm", FLOOR);
    let flags = "--aov normal,depth --threads 3 --traversal packet --exposure 1 --tonemap aces";
    assert_eq!(rays(&folder, &format!("moved/other.toml {flags} --checkpoint c -o out.ppm"), "camera"), 0);
    folder.succeed(&format!("s.toml {flags} -o whole.ppm"));
    assert_same(&folder, "out.ppm", "whole.ppm");
}

#[test]
fn each_camera_and_frame_has_its_own_file() {
    let (folder, render) = (studio_with_two_cameras(), "two.toml --frames 1..2");
    folder.succeed(&format!("{render} --spp 2 --checkpoint c.film -o out"));
    assert_eq!(rays(&folder, &format!("{render} --spp 3 --checkpoint c.film -o out"), "camera"), 4 * 75 * 43);
    folder.succeed(&format!("{render} --spp 3 -o whole"));
    for name in ["front-0001", "front-0002", "side-0001", "side-0002"] {
        assert_same(&folder, &format!("out/two-{name}.png"), &format!("whole/two-{name}.png"));
    }
    folder.write("c-0001-front.film", folder.read("c-0002-side.film"));
    folder.fail(
        &format!("{render} --checkpoint c.film -o out"),
        1,
        &["`camera` is side, not front", "`frame` is 2, not 1"],
    );
}

#[test]
fn a_checkpoint_replaces_nothing_else() {
    let folder = studio();
    folder.write("notes.txt", "mine");
    folder.fail("s.toml --checkpoint floor.ppm", 1, &["which belongs to the scene"]);
    folder.fail("s.toml --checkpoint s.png", 1, &["same name"]);
    folder.fail("s.toml --checkpoint notes.txt", 1, &["not a raypack checkpoint"]);
    folder.fail("s.toml --checkpoint nowhere/c", 1, &["cannot write"]);
    folder.fail("s.toml --checkpoint c --watch", 2, &["--watch"]);
    assert_eq!(folder.names(), ["floor.ppm", "notes.txt", "s.toml"]);
    assert_eq!((folder.read("floor.ppm"), folder.read("notes.txt")), (FLOOR.into(), "mine".into()));
}

#[test]
fn a_time_limit_leaves_no_pixel_without_a_sample() {
    let folder = studio();
    let run = folder.succeed("s.toml --spp 1000000 --time-limit 0.001ms --checkpoint c -o out.png");
    assert!(run.stderr.contains("the time limit came at 1 of 1000000 samples"), "{}", run.stderr);
    folder.succeed("s.toml --spp 1 -o whole.png");
    assert!(folder.pixels("out.png") == folder.pixels("whole.png"));
    assert!(rays(&folder, "s.toml --spp 1000000 --time-limit 300ms --checkpoint c", "camera") > 0);
}
