//! The binary, driven as a user would.

mod batch;
mod defaults;
mod pictures;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::Folder;

/// Glass, an instance, a smooth mesh and a light, under a camera whose size is no multiple of the tiles'.
const SCENE: &str = r#"
[render]
size = [75, 43]
samples = 3

[meshes]
ball = { icosphere = 2, smooth = true }

[[entity]]
name = "front"
perspective.fov = 45
transform = { translate = [0, 2, 6], look_at = [0, 0.5, 0] }

[[entity]]
mesh.quad = [[-9, -1, 9], [9, -1, 9], [9, -1, -9], [-9, -1, -9]]

[[entity]]
mesh = "ball"
glass = {}

[[entity]]
mesh = "ball"
metal.roughness = 0.2
keyframes = [{ frame = 0, transform.translate = [2.5, 0, 0] }, { frame = 2, transform.translate = [2.5, 2, 0] }]

[[entity]]
sphere.center = [-2.5, 0, 0]
diffuse.color = [0.8, 0.1, 0.1]

[[entity]]
point_light = { position = [2, 6, 3], intensity = 120 }
"#;

fn folder() -> Folder {
    Folder::with(&[
        ("a.toml", SCENE),
        ("two.toml", &format!("{SCENE}\n[[entity]]\nname = 'top/1'\northographic = {{}}")),
    ])
}

#[test]
fn threads_schedules_and_crops_never_change_a_pixel() {
    let folder = folder();
    for mode in
        ["--integrator whitted --spp 1", "--integrator whitted --soft-shadows --aperture 0.3", "--integrator path"]
    {
        let render = |flags: &str| {
            folder.succeed(&format!("render a.toml -o out.pfm {mode} {flags}"));
            folder.read("out.pfm")
        };
        let wanted = render("--threads 1");
        for flags in [
            "--threads 2",
            "--threads 7",
            "--traversal packet",
            "--traversal single",
            "--traversal tile",
            "--traversal batch",
        ] {
            assert!(render(flags) == wanted, "{mode} {flags}");
        }
        folder.succeed(&format!("a.toml whole.png {mode}"));
        folder.succeed(&format!("a.toml part.ppm --crop 29,5,41,31 {mode}"));
        assert_eq!(
            folder.pixels("part.ppm"),
            image::imageops::crop_imm(&folder.pixels("whole.png"), 29, 5, 41, 31).to_image()
        );
    }
}

#[test]
fn every_flag_changes_the_picture() {
    let folder = folder();
    image::RgbImage::from_fn(8, 4, |x, _| [30 * x as u8, 90, 200].into()).save(folder.path("sky.png")).unwrap();
    let flags = [
        "",
        "--eye=-1,2,6",
        "--look-at=1,0,0",
        "--up=1,1,0",
        "--fov 30",
        "--aperture 0.5",
        "--aperture 0.5 --focus 2",
        "--soft-shadows",
        "--integrator whitted",
        "--max-depth 1",
        "--spp 4",
        "--seed 1",
        "--filter tent",
        "--filter gaussian",
        "--env sky.png",
        "--clamp 0.01",
        "--exposure -1",
        "--tonemap aces",
        "--tonemap soft",
        "--tonemap reinhard",
        "--tonemap photographic",
        "--transparent",
        "--size 40x30",
    ];
    let mut seen = std::collections::HashSet::new();
    for flags in flags {
        folder.succeed(&format!("a.toml out.png {flags}"));
        assert!(seen.insert(folder.read("out.png")), "{flags}");
    }
}

#[test]
fn a_new_aspect_ratio_keeps_the_vertical_view() {
    let folder = folder();
    folder.succeed("a.toml wide.png --size 80x40 --integrator whitted --spp 1 --max-depth 0");
    folder.succeed("a.toml square.png --size 40x40 --integrator whitted --spp 1 --max-depth 0");
    assert_eq!(
        folder.pixels("square.png"),
        image::imageops::crop_imm(&folder.pixels("wide.png"), 20, 0, 40, 40).to_image()
    );
}

#[test]
fn outputs_are_named_for_scene_camera_frame_and_layer() {
    let folder = folder();
    for arguments in [
        "a.toml",
        "two.toml",
        "two.toml --camera front -o shots",
        "a.toml --frames 1..2 -o f##.ppm",
        "a.toml --turntable 2 -o t.png",
        "a.toml l.png --aov normal,cost",
    ] {
        assert_eq!(folder.succeed(arguments).stderr, "");
    }
    let wanted = ".f01.ppm.raypack .f02.ppm.raypack a.png a.toml f01.ppm f02.ppm l-cost.png l-normal.png l.png shots t-0000.png t-0001.png two-front.png two-top_1.png two.toml";
    assert_eq!(folder.names().join(" "), wanted);
    assert!(folder.pixels("shots/two-front.png") == folder.pixels("a.png"));
    assert!(
        folder.read("f01.ppm") != folder.read("f02.ppm") && folder.pixels("t-0000.png") != folder.pixels("t-0001.png")
    );
    assert!(folder.read("f01.ppm").starts_with(b"P3\n75 43\n255\n0 0 0\n"));
    // The floor faces up, which shows as half, full, half.
    assert_eq!(folder.pixels("l-normal.png").get_pixel(37, 42).0, [128, 255, 128]);
}

#[test]
fn an_exr_holds_linear_radiance_alpha_and_layers() {
    let folder = Folder::with(&[(
        "a.toml",
        "entity = [{ orthographic.height = 8 }, { sphere = { center = [0, 0, -9], radius = 3 }, emissive.radiance = 7 }]",
    )]);
    folder.succeed("a.toml a.exr --size 9x9 --integrator whitted --spp 1 --transparent --aov depth,entity,albedo");
    let image = exr::prelude::read_first_flat_layer_from_file(folder.path("a.exr")).unwrap();
    let middle_and_corner = |name: &str| {
        let channel = image.layer_data.channel_data.list.iter().find(|channel| channel.name.eq(name)).unwrap();
        [40, 0].map(|pixel| channel.sample_data.value_by_flat_index(pixel).to_f32())
    };
    assert_eq!(
        ["G", "A", "depth.Z", "entity.Y", "albedo.R"].map(middle_and_corner),
        [7.0, 1.0, 6.0, 2.0, 0.7].map(|value| [value, 0.0])
    );
}

#[test]
fn bad_usage_is_2_bad_input_is_1_and_nothing_is_written() {
    let folder = folder();
    folder.write("bad.toml", "[[entity]]\nsphere = { radius = \"\\u001b[2J\" }");
    folder.write("notes.txt", "Buy milk.\n");
    folder.write("empty.toml", "version = 1");
    let before = folder.names();
    for (arguments, status, phrase) in [
        ("two.toml -o one.png", 2, "--camera"),
        ("two.toml --camera frnt", 2, "did you mean `front`?"),
        ("a.toml -o a.tiff", 2, ".png"),
        ("a.toml --crop 70,0,9,9", 2, "not within"),
        ("a.toml --size 65536x65536", 2, "limit"),
        ("a.toml --fov 180", 2, "below 180"),
        ("a.toml --eye=1,1,1 --look-at=1,1,1", 2, "must differ"),
        ("a.toml -o a.exr --exposure 1", 2, "linear"),
        ("a.toml --rules vfov", 2, "text format"),
        ("rendr a.toml", 2, "render"),
        ("bad.toml", 1, "bad.toml:2:21"),
        ("bad.toml", 1, "\\u{1b}[2J"),
        ("notes.txt", 1, "not a scene"),
        ("empty.toml", 1, "no camera"),
        ("missing.xml", 1, "missing.xml"),
        ("a.toml -o nowhere/a.png", 1, "cannot write"),
        ("a.toml --env notes.txt", 1, "cannot read the image"),
    ] {
        folder.fail(arguments, status, &[phrase]);
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = folder();
    folder.succeed("a.toml");
    let sky = folder.read("a.png");
    folder.fail("a.toml --env ./a.png", 1, &["a.png", "-o"]);
    assert_eq!(folder.read("a.png"), sky);
}

/// A limit on file size fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_image_and_no_litter() {
    let folder = folder();
    for (name, flags) in [("a.ppm", "--spp 1"), ("a.png", "--spp 1"), ("a.png", ""), ("a.exr", "")] {
        folder.write(name, "old");
        let (before, script) =
            (folder.names(), format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" a.toml {name} {flags}"));
        let run = std::process::Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_raypack")])
            .current_dir(folder.path(""))
            .output()
            .unwrap();
        assert_eq!(
            (run.status.code(), folder.read(name), folder.names()),
            (Some(1), b"old".to_vec(), before),
            "{name} {flags}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_too_large_for_the_memory_is_refused() {
    let folder = folder();
    let script = "ulimit -v 1000000; exec \"$0\" a.toml a.exr --size 20000x20000 --threads 1";
    let run = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_raypack")])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(
        run.status.code() == Some(1) && String::from_utf8_lossy(&run.stderr).contains("14400 MB of memory"),
        "{run:?}"
    );
}

#[test]
fn an_unknown_statement_that_would_show_is_an_error() {
    let camera = "eye 0 0 0\nviewdir 0 0 -1\nupdir 0 1 0\nvfov 45\nimsize 4 4\nbkgcolor 0 0 0\n";
    Folder::with(&[("a.txt", &format!("{camera}cone 0 0 -4 1"))]).fail(
        "a.txt",
        1,
        &["a.txt:7:1", "unknown keyword `cone`"],
    );
}

#[test]
fn reports_describe_the_scene() {
    let folder = folder();
    assert!(folder.succeed("check two.toml").stdout.contains("triangles  642 (322 stored, 2 instances)"));
    let stats: serde_json::Value =
        serde_json::from_str(&folder.succeed("a.toml -o q\"uote.png --stats=json").stdout).unwrap();
    assert_eq!((&stats["rays"]["camera"], &stats["files"][0]), (&(75 * 43 * 3).into(), &"q\"uote.png".into()));
    assert!(folder.succeed("a.toml --stats").stdout.contains("Mrays/s"));
    assert!(folder.succeed("types glass").stdout.contains("ior = 1.5"));
    assert!(folder.succeed("--version").stdout.contains(raypack::simd::INSTRUCTION_SET));
    assert!(
        folder.succeed("completions bash").stdout.contains("--look-at")
            && folder.succeed("man").stdout.contains("look\\-at")
    );
}

#[test]
fn bench_measures_every_kind_of_ray_under_every_schedule() {
    let report: serde_json::Value =
        serde_json::from_str(&folder().succeed("bench a.toml --side 32 --json").stdout).unwrap();
    let traces = report["scenes"][0]["traces"].as_array().unwrap();
    assert_eq!(traces.len(), 25);
    assert!(
        traces
            .iter()
            .all(|own| own["mrays_per_second"].as_f64() > Some(0.0) && own["lane_occupancy"].as_f64() <= Some(1.0))
    );
}

#[test]
fn watching_survives_a_broken_save_and_follows_assets() {
    /// Ends the process even if an assertion fails.
    struct Running(std::process::Child);
    impl Drop for Running {
        fn drop(&mut self) {
            _ = (self.0.kill(), self.0.wait());
        }
    }
    let (folder, with_model) = (folder(), format!("{SCENE}\n[[entity]]\nmesh.file = 'parts/t.obj'"));
    folder.write("parts/t.obj", "v 0 0 2\nv 1 0 2\nv 0 1 2\nf 1 2 3\n");
    let mut child = Running(folder.command("a.toml --watch").stderr(Stdio::piped()).spawn().unwrap());
    let (stderr, (sender, lines)) = (child.0.stderr.take().unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        BufReader::new(stderr).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let image_after = |phrase: &str| {
        while !lines.recv_timeout(std::time::Duration::from_secs(60)).expect(phrase).contains(phrase) {}
        folder.pixels("a.png")
    };
    let first = image_after("rendered");
    folder.write("a.toml", "[[entity]");
    assert_eq!(image_after("the last image stays"), first);
    folder.write("a.toml", with_model);
    let second = image_after("rendered");
    folder.write("parts/t.obj", "v 0 0 2\nv 2 0 2\nv 0 2 2\nf 1 2 3\n");
    assert!(first != second && second != image_after("rendered"));
    std::fs::remove_dir_all(folder.path("parts")).unwrap();
    image_after("the last image stays");
    folder.write("parts/t.obj", "v 0 0 2\nv 1 0 2\nv 0 1 2\nf 1 2 3\n");
    assert_eq!(image_after("rendered"), second);
}
