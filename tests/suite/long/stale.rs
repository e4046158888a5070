//! Work is skipped, resumed or merged only if it is of the same render.

use std::sync::atomic::{AtomicBool, Ordering};

use raypack::math::Surface8;
use raypack::prelude::*;
use raypack::registry::{Format, Loading, SceneFile};
use raypack::session::Merge;
use raypack::simd::{Mask8, Vec3x8};
use raypack::texture::Texture;

use super::{FLOOR, SCENE, render_shards, studio};
use crate::support::Folder;

#[test]
fn only_what_is_finished_and_matches_is_skipped() {
    for extension in ["png", "ppm", "exr", "pfm"] {
        let (folder, frames) = (studio(), format!("s.toml --frames 0..1 --size 16x8 -o #.{extension}"));
        let says = |flags: &str, skipped: u32, reason: &str| {
            let text = folder.succeed(&format!("{frames} --skip-existing {flags}")).stderr;
            assert!(text.contains(&format!("skipped {skipped} of 2")) && text.contains(reason), "{flags}: {text}");
        };
        folder.succeed(&frames);
        says("--threads 1", 2, "");
        says("--spp 5", 0, "2 to render, since `samples` is 24, not 5");
        says("", 0, "");
        folder.write("floor.ppm", FLOOR.replace("200", "201"));
        says("", 0, "a file that the scene reads differs");
        let name = format!("1.{extension}");
        folder.write(&name, &folder.read(&name)[..200]);
        says("", 1, "altered");
        says("--aov depth", 0, "");
        says("--spp 100000 --time-limit 1ms", 0, "");
        says("--spp 100000 --time-limit 1ms", 0, "a time limit cut it short");
    }
}

#[test]
fn a_merged_image_is_up_to_date_and_an_outdated_one_never() {
    let folder = studio();
    folder.succeed(&format!("merge {} --exposure 1 -o s.png", render_shards(&folder, "", 2)));
    assert!(folder.succeed("s.toml --exposure 1 --skip-existing").stderr.contains("skipped 1 of 1"));

    let folder = super::stored::stored("1-glass");
    folder.succeed("scene.toml --checkpoint checkpoint");
    assert!(folder.succeed("scene.toml --skip-existing").stderr.contains("render solids differently"));
}

fn request(folder: &Folder, samples: u32) -> Request {
    let mut request = Request::default();
    (request.output, request.checkpoint) = (Some(folder.path("a.exr")), Some(folder.path("sums")));
    request.overrides.spp = Some(samples);
    request
}

fn render(session: &mut Session) -> Result<(), String> {
    session.render(&Progress::default(), |_| {}).map_err(|error| error.to_string())
}

#[test]
fn a_fingerprint_is_of_the_bytes_that_were_loaded() {
    for (name, saved) in [("s.toml", SCENE.replace("0.2", "0.3")), ("floor.ppm", FLOOR.replace("200", "10"))] {
        let folder = studio();
        let mut session = Session::open(Registry::default(), folder.path("s.toml"), request(&folder, 2)).unwrap();
        assert!(!session.scene().loaded.has_changed());
        folder.write(name, saved + "\n");
        assert!(session.scene().loaded.has_changed());
        render(&mut session).unwrap();
        folder.fail("s.toml --checkpoint sums", 1, &["from another render"]);
    }
}

#[test]
fn a_file_that_is_saved_between_two_readings_is_an_error() {
    struct Twice;
    impl Format for Twice {
        fn name(&self) -> &'static str {
            "twice"
        }
        fn extensions(&self) -> &[&str] {
            &["twice"]
        }
        fn load(&self, file: SceneFile, loading: &mut Loading) -> raypack::Result<()> {
            std::fs::write(file.path, "new").unwrap();
            loading.read(file.path).map(drop)
        }
    }
    let folder = Folder::with(&[("a.twice", "old")]);
    let failure = Session::open(Registry::default().format(Twice), folder.path("a.twice"), Request::default()).err();
    assert!(failure.unwrap().message().contains("saved while the scene was loading"));
}

#[test]
fn a_scene_from_code_is_known_by_what_is_flattened() {
    let (folder, mut scene) = (studio(), Scene::new());
    scene.world.spawn((Perspective::default(), RenderSettings::path([8, 8], 2), Sky::default()));
    // No probe's ray finds this.
    let speck = scene.world.spawn((Sphere::new([0.0, 0.0, 900.0], 1e-3),));
    let mut session = Session::new(scene, "code", request(&folder, 2));
    render(&mut session).unwrap();
    session.request.overrides.spp = Some(4);
    render(&mut session).unwrap();
    session.scene_mut().world.get::<&mut Sphere>(speck).unwrap().radius = 2e-3;
    assert!(render(&mut session).unwrap_err().contains("the scene's entities differ"));
}

/// Stands for a change to an outside crate's code.
static IS_REBUILT: AtomicBool = AtomicBool::new(false);

raypack::element! {
    /// Red, or blue after a rebuild.
    pub struct Fickle {}
}

impl Texture for Fickle {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        // It changes only on real surfaces, where nothing but a probe's rays reads it.
        let is_blue = IS_REBUILT.load(Ordering::Relaxed) && surface.normal.y.to_array().contains(&1.0);
        if is_blue { Vec3x8::unit_z() } else { Vec3x8::unit_x() }
    }
}

#[test]
fn a_change_to_outside_code_is_never_mixed_with_older_samples() {
    let folder = Folder::with(&[("s.toml", &SCENE.replace("image = { file = \"floor.ppm\" }", "fickle = {}"))]);
    let run = |request| {
        render(
            &mut Session::open(Registry::default().texture::<Fickle>("fickle"), folder.path("s.toml"), request)
                .unwrap(),
        )
    };
    let shard = |number| {
        let mut request = request(&folder, 2);
        (request.checkpoint, request.output) = (None, Some(folder.path(&format!("{number}.exr"))));
        request.shard = Some(raypack::render::Shard::new(number, 2).unwrap());
        run(request).map(|()| folder.path(&format!("{number}.exr"))).unwrap()
    };
    let first = run(request(&folder, 2)).and_then(|()| run(request(&folder, 4))).map(|()| shard(1)).unwrap();
    IS_REBUILT.store(true, Ordering::Relaxed);
    for samples in [4, 8] {
        assert!(run(request(&folder, samples)).unwrap_err().contains("what its outside types do"));
    }
    let mut merge = Merge::default();
    (merge.shards, merge.outputs) = (vec![first, shard(2)], vec![folder.path("merged.png")]);
    assert!(merge.run(&Progress::default(), |_| {}).unwrap_err().message().contains("what its outside types do"));
}
