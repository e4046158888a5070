//! Long renders: stopping, resuming, shards, adaptive sampling, denoising and Slurm scripts.

mod adaptive;
mod checkpoints;
mod damage;
mod denoise;
#[cfg(unix)]
mod keeping;
#[cfg(unix)]
mod running;
mod session;
mod shards;
#[cfg(unix)]
mod signals;
#[cfg(unix)]
mod slurm;
mod stale;
mod stored;

use crate::support::Folder;

/// Noisy in the middle and empty around it, at a size that cuts tiles and blocks, with a texture and a moving light.
const SCENE: &str = r#"
[render]
size = [75, 43]
samples = 24

[[entity]]
name = "front"
perspective = { fov = 40 }
transform = { translate = [0, 2, 6], look_at = [0, 0.6, 0] }

[[entity]]
sphere = { center = [-0.9, 0.8, 0], radius = 0.8 }
glass = { roughness = 0.2 }

[[entity]]
sphere = { center = [0.9, 0.7, 0], radius = 0.7 }
metal = { roughness = 0.3 }

[[entity]]
mesh = { quad = [[-2, 0, 2], [2, 0, 2], [2, 0, -2], [-2, 0, -2]] }
diffuse.color.image = { file = "floor.ppm" }

[[entity]]
point_light = { intensity = 20 }
keyframes = [{ frame = 0, transform.translate = [-3, 4, 0] }, { frame = 8, transform.translate = [3, 4, 0] }]

[[entity]]
sky = {}
"#;

const SECOND_CAMERA: &str = r#"
[[entity]]
name = "side"
perspective = {}
transform = { translate = [6, 2, 0], look_at = [0, 0.6, 0] }
"#;

const FLOOR: &str = "P3 2 1 255 200 60 60 60 60 200\n";

/// Everything that has a state of its own, or that needs the whole picture.
const EVERYTHING: &str =
    "--noise-threshold 0.02 --aov depth,entity,albedo --transparent --tonemap photographic --exposure 0.5";

fn studio() -> Folder {
    Folder::with(&[("s.toml", SCENE), ("floor.ppm", FLOOR)])
}

/// A studio that also has `two.toml`, with a second camera.
fn studio_with_two_cameras() -> Folder {
    let folder = studio();
    folder.write("two.toml", format!("{SCENE}{SECOND_CAMERA}"));
    folder
}

#[track_caller]
fn assert_same(folder: &Folder, one: &str, other: &str) {
    assert!(folder.read(one) == folder.read(other), "{one} and {other} differ");
}

/// Renders all shards as `1.exr` and so on, and returns their names.
fn render_shards(folder: &Folder, flags: &str, count: u32) -> String {
    let render = |number| {
        folder.succeed(&format!("s.toml {flags} --shard {number}/{count} -o {number}.exr"));
        format!("{number}.exr ")
    };
    (1..=count).rev().map(render).collect()
}

/// The root mean square difference of two 8-bit images, in levels.
fn error(folder: &Folder, one: &str, other: &str) -> f64 {
    let (one, other) = (folder.pixels(one).into_raw(), folder.pixels(other).into_raw());
    let squares = one.iter().zip(&other).map(|(&one, &other)| f64::from(one.abs_diff(other)).powi(2));
    (squares.sum::<f64>() / one.len() as f64).sqrt()
}

/// A count of rays from a successful run: `camera` or `total`.
fn rays(folder: &Folder, arguments: &str, kind: &str) -> u64 {
    let stats: serde_json::Value =
        serde_json::from_str(&folder.succeed(&format!("{arguments} --stats=json")).stdout).unwrap();
    stats["rays"][kind].as_u64().unwrap()
}

/// Kills a render with a checkpoint 20 times, each a random while after it has saved, then lets it finish.
/// The result, `resumed.png`, must equal the uninterrupted `whole.png`.
fn survives_kills(folder: &Folder, flags: &str) {
    let mut random = crate::support::Random::new(8);
    let endless = format!("s.toml {flags} --spp 1000000 --checkpoint c --save-every 1ms --threads 1 -q -o resumed.png");
    let saved = || std::fs::read(folder.path("c")).ok();
    for kills in 0..20 {
        let (before, mut child) = (saved(), folder.command(&endless).spawn().unwrap());
        wait_until(|| saved() != before || child.try_wait().unwrap().is_some());
        std::thread::sleep(std::time::Duration::from_micros(random.below(8000) as u64));
        assert!(child.try_wait().unwrap().is_none(), "the render ended after {kills} kills");
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    // The refusal tells how far the furthest pixel got.
    let refusal = folder.run(&format!("s.toml {flags} --spp 2 --checkpoint c -o resumed.png")).stderr;
    let most: u32 = refusal.split_once("holds ").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    let flags = format!("s.toml {flags} --spp {}", most + 21);
    let (resumed, whole) = (format!("{flags} --checkpoint c -o resumed.png"), format!("{flags} -o whole.png"));
    assert!(rays(folder, &resumed, "camera") < rays(folder, &whole, "camera"));
    assert_same(folder, "whole.png", "resumed.png");
}

#[track_caller]
fn wait_until(mut ready: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !ready() {
        assert!(start.elapsed().as_secs() < 120, "waited in vain");
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}
