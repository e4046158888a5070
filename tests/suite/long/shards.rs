use super::{EVERYTHING, assert_same, rays, render_shards, studio, studio_with_two_cameras};

#[test]
fn merged_shards_equal_one_render() {
    let folder = studio();
    for (flags, count, format) in [
        ("", 4, "exr"),
        ("--aov normal,cost --transparent", 1, "exr"),
        ("--crop 13,5,41,30 --filter gaussian", 3, "pfm"),
        ("--integrator whitted --spp 1", 5, "ppm"),
        ("--integrator whitted --spp 19 --soft-shadows", 7, "exr"),
        ("--size 9x9 --frames 3..3", 6, "png"),
        (&format!("{EVERYTHING} --spp 70"), 16, "png"),
    ] {
        let frame = if flags.contains("--frames") { "-0003" } else { "" };
        folder.succeed(&format!("s.toml {flags} -o whole.{format}"));
        let shards = render_shards(&folder, flags, count).replace(".exr", &format!("{frame}.exr"));
        folder.succeed(&format!("merge {shards} -o merged.{format}"));
        assert_same(&folder, &format!("merged.{format}"), &format!("whole{frame}.{format}"));
    }
    assert_same(&folder, "merged-entity.png", "whole-entity.png");
}

#[test]
fn merging_can_change_the_display() {
    let folder = studio();
    folder.succeed(&format!("merge {} --exposure -1 --tonemap aces -o merged.png", render_shards(&folder, "", 2)));
    folder.succeed("s.toml --exposure -1 --tonemap aces -o whole.png");
    assert_same(&folder, "merged.png", "whole.png");
}

#[test]
fn shards_share_the_rays_evenly() {
    let folder = studio();
    let count = |number| rays(&folder, &format!("s.toml --size 640x400 --spp 1 --shard {number}/16"), "total");
    let counts: Vec<_> = (1..=16).map(count).collect();
    let total = rays(&folder, "s.toml --size 640x400 --spp 1", "total");
    assert_eq!(counts.iter().sum::<u64>(), total);
    assert!(counts.iter().all(|&count| count as f64 <= 1.15 * total as f64 / 16.0), "{counts:?}");
}

#[test]
fn merge_names_what_is_wrong() {
    let folder = studio();
    render_shards(&folder, "", 5);
    folder.write("copy.exr", folder.read("2.exr"));
    folder.write("cut.exr", &folder.read("2.exr")[..2000]);
    folder.succeed("s.toml --shard 1/5 --seed 9 -o seed.exr");
    folder.succeed("s.toml --shard 1/5 --spp 3 -o few.exr");
    folder.succeed("s.toml --shard 1/4 -o four.exr");
    folder.succeed("s.toml -o plain.exr");
    let refused = |first: &str, phrases: &[&str]| {
        folder.fail(&format!("merge {first} 2.exr 3.exr 4.exr 5.exr -o out.png"), 1, phrases);
    };
    refused("", &["shard 1/5 is missing"]);
    refused("copy.exr", &["shard 2/5 is repeated, in `copy.exr` and `2.exr`", "shard 1/5 is missing"]);
    refused("seed.exr", &["`seed.exr` is from another render", "`seed` is 9"]);
    refused("few.exr", &["`few.exr` is from another render", "`samples` is 3, not 24"]);
    refused("four.exr", &["`four.exr` is from another render", "one of 4 shards"]);
    refused("plain.exr cut.exr s.toml gone.exr", &["not a shard", "plain.exr", "cut.exr", "s.toml", "gone.exr"]);
    folder.fail("merge 1.exr 5.exr -o out.png", 1, &["shards 2/5 to 4/5 are missing"]);
    folder.fail("merge 1.exr 2.exr 3.exr 4.exr 5.exr -o ./3.exr", 1, &["would replace this shard"]);
    folder.fail("merge 1.exr -o out.tiff", 2, &[".png"]);
    assert!(!folder.path("out.png").exists());
}

#[test]
fn unfinished_shards_need_consent() {
    let folder = studio();
    let shards = render_shards(&folder, "--spp 100000 --time-limit 0.001ms", 2);
    folder.fail(&format!("merge {shards} -o merged.png"), 1, &["`1.exr` stopped at 1 samples", "--partial"]);
    folder.succeed(&format!("merge {shards} --partial -o merged.png"));
    folder.succeed("s.toml --spp 1 -o whole.png");
    assert!(folder.pixels("merged.png") == folder.pixels("whole.png"));
}

#[test]
fn names_and_guards() {
    let folder = studio_with_two_cameras();
    folder.succeed("two.toml --spp 1 --shard 2/3");
    assert!(folder.path("two-front-shard-2-of-3.exr").exists() && folder.path("two-side-shard-2-of-3.exr").exists());
    folder.succeed("s.toml --spp 1 -o sky.exr");
    folder.fail("s.toml --env sky.exr --shard 1/2 -o sky.exr", 1, &["which belongs to the scene"]);
    folder.fail("s.toml --shard 1/2 -o out.png", 2, &["must end in .exr"]);
    for shard in ["0/2", "3/2", "2", "1/10001", "a/b"] {
        folder.fail(&format!("s.toml --shard {shard}"), 2, &["expected I/N"]);
    }
}

#[test]
fn frames_are_shared_out_and_finished_ones_skipped() {
    let (folder, render) = (studio(), "s.toml --spp 2 --frames 2..6");
    folder.succeed(&format!("{render} -o whole"));
    folder.succeed(&format!("{render} --shard 2/2 --checkpoint c -o ##.png"));
    assert_eq!(folder.names(), ["03.png", "05.png", "floor.ppm", "s.toml", "whole"]);
    std::fs::remove_file(folder.path("05.png")).unwrap();
    assert_eq!(rays(&folder, &format!("{render} --shard 2/2 -o ##.png"), "camera"), 2 * 75 * 43);
    assert_eq!(rays(&folder, &format!("{render} --skip-existing -o ##.png"), "camera"), 3 * 2 * 75 * 43);
    (2..=6).for_each(|frame| assert_same(&folder, &format!("0{frame}.png"), &format!("whole/s-000{frame}.png")));
}
