//! The scatter system, the IES light and the lidar of `examples/`, and what they need of the engine.

#[allow(dead_code)]
#[path = "../../../examples/ies_light/main.rs"]
mod ies_light;
#[allow(dead_code)]
#[path = "../../../examples/lidar.rs"]
mod lidar;
#[allow(dead_code)]
#[path = "../../../examples/scatter/main.rs"]
mod scatter;

use std::f32::consts::PI;

use raypack::prelude::*;
use raypack::registry::Stage;
use raypack::render::Aov;
use raypack::scene::{Generated, GlobalTransform, Persistent};

use crate::light_transport::shoot;
use crate::support::{Folder, assert_near};

const STREWN: &str = r#"
render = { size = [24, 24], samples = 2 }
meshes.chip = { box_size = 0.3 }
entity = [
    { perspective = {}, transform = { translate = [0, 7, 6], look_at = [0, 3, 0] } },
    { name = "ground", mesh.quad = [[-2, 0, 2], [2, 0, 2], [2, 0, -2], [-2, 0, -2]], transform.translate = [0, 3, 0] },
    { name = "chips", scatter = { mesh = "chip", on = "ground" }, diffuse = {}, emissive = {}, keyframes = [
        { frame = 0, scatter.count = 30 }, { frame = 4, scatter.count = 3 }, { frame = 8, scatter.count = 20 },
    ] },
]"#;

fn open(registry: Registry, folder: &Folder, name: &str) -> raypack::Result<Session> {
    let mut request = Request::default();
    request.options.aovs = vec![Aov::Entity];
    Session::open(registry, folder.path(name), request)
}

#[test]
fn generated_entities_are_placed_and_a_frame_is_the_same_alone_as_in_a_sequence() {
    let folder = Folder::with(&[("s.toml", STREWN)]);
    let [mut alone, mut sequence] = [(); 2].map(|()| open(scatter::registry(), &folder, "s.toml").unwrap());
    let last = (0..=7).map(|frame| sequence.picture(frame, &Progress::default()).unwrap()).last().unwrap();
    assert!(last == alone.picture(7, &Progress::default()).unwrap());
    let places = sequence.scene_mut().world.query_mut::<&GlobalTransform>().with::<&Generated>();
    let heights: Vec<_> = places.into_iter().map(|place| place.transform.translation.y).collect();
    assert_eq!(heights, [3.0; 16], "three quarters of the way from 3 to 20 is 15.75");
}

#[test]
fn a_persistent_entity_outlives_its_update() {
    let registry = Registry::default().system(Stage::Animate, |world, _| {
        world.spawn((Sphere::default(), Persistent));
        world.spawn((Sphere::default(),));
    });
    let mut scene = Scene::with_registry(registry);
    assert_eq!([(); 3].map(|()| scene.update().unwrap().census().shapes), [2, 3, 4]);
}

#[test]
fn misspelt_names_and_failing_systems_are_errors() {
    let failure = |from, to| {
        let folder = Folder::with(&[("s.toml", &STREWN.replace(from, to))]);
        open(scatter::registry(), &folder, "s.toml").and_then(|mut session| session.update(2)).unwrap_err().to_string()
    };
    for (text, phrases) in [
        (failure("on = \"ground\"", "on = \"gruond\""), ["s.toml:7", "did you mean `ground`"]),
        (failure("mesh = \"chip\"", "mesh = \"chop\""), ["s.toml:7", "did you mean `chip`"]),
        (failure("on = \"ground\"", "on = \"chips\""), ["at frame 2", "`chips`: `on` must name an entity with a mesh"]),
    ] {
        assert!(phrases.iter().all(|phrase| text.contains(phrase)), "{text}");
    }
}

#[test]
fn check_refuses_keyframes_that_fail_between_keys() {
    let keys = "keyframes = [{ frame = 0, plane.normal = [0, 1, 0] }, { frame = 4, plane.normal = [0, -1, 0] }]";
    let scene = format!("entity = [{{ perspective = {{}} }}, {{ sky = {{}} }}, {{ plane = {{}}, {keys} }}]");
    Folder::with(&[("s.toml", &scene)]).fail("check s.toml", 1, &["frame 2", "normal"]);
}

/// 100 candelas straight down, and at 45 degrees 60 towards +x and 20 towards -x.
const LAMP: &str = "IESNA:LM-63-2002\nTILT=NONE\n1 -1 2 3 2 1 2 0 0 0\n1 1 9\n0 45 90\n0 180\n50 30 30\n50 10 10\n";
const LIT: &str = r#"entity = [
    { plane = {}, diffuse.color = 1 },
    { name = "lamp", ies_light = { file = "data/lamp.ies", color = [1, 0.5, 0] }, transform.translate = [0, 1, 0] },
]"#;

#[test]
fn a_light_reads_a_data_file_and_a_texture() {
    let folder = Folder::with(&[("room/s.toml", LIT), ("room/data/lamp.ies", LAMP)]);
    let mut session = open(ies_light::registry(), &folder, "room/s.toml").unwrap();
    let scene = session.scene_mut();
    assert!(scene.loaded.inputs.contains(&folder.path("room/data/lamp.ies")), "so it is watched and protected");
    for (x, irradiance) in [(0.0, 100.0), (1.0, 60.0 / 8_f32.sqrt()), (-1.0, 20.0 / 8_f32.sqrt())] {
        for settings in [RenderSettings::whitted([4, 4]), RenderSettings::path([4, 4], 4)] {
            let seen = shoot(scene, ([x, 3.0, 1.0], [x, 0.0, 0.0], 0.001), settings).mean();
            assert_near(seen * PI / irradiance, [1.0, 0.5, 0.0], 0.02);
        }
    }

    folder.write("room/data/lamp.ies", LAMP.replace("0 45 90", "0 4S 90"));
    let text = open(ies_light::registry(), &folder, "room/s.toml").unwrap().update(0).unwrap_err().to_string();
    assert!(["lamp.ies:5:3", "`lamp`", "not a number"].iter().all(|phrase| text.contains(phrase)), "{text}");
}

#[test]
fn a_hit_leads_to_its_name_and_its_own_triangle() {
    let wall = |name: &str, x: i32| {
        format!("o {name}\nv {x} -9 -9\nv {x} -9 9\nv {x} 9 9\nv {x} 9 -9\nf -4 -3 -2\nf -4 -2 -1\n")
    };
    let scene = r#"entity = [
        { mesh.icosphere = 1, transform.translate = [0, 50, 0] },
        { model = "walls.obj" },
        { name = "ball", sphere = { center = [0, 0, 5] } },
    ]"#;
    let folder = Folder::with(&[("walls.obj", &(wall("east", 2) + &wall("west", -2))), ("s.toml", scene)]);
    let points = lidar::sweep(&mut Scene::load(folder.path("s.toml")).unwrap(), Vec3::zero()).unwrap();
    assert!(points.len() > 15_000 && points.iter().any(|(_, hit)| hit.triangle.is_none()));
    for (point, hit) in points.into_iter().filter(|(point, _)| (point.y - point.z).abs() > 1e-3) {
        let half = u32::from(point.y > point.z);
        let wanted = match point.x {
            1.9.. => ("east", Some(half)),
            ..-1.9 => ("west", Some(2 + half)),
            _ => ("ball", None),
        };
        assert_eq!((hit.name.as_deref().unwrap(), hit.triangle), wanted, "{point:?}");
    }
}
