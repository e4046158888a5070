//! The native TOML format.

use raypack::params::Parameter;
use raypack::prelude::*;
use raypack::registry::Kind;
use raypack::scene::GlobalTransform;

use crate::support::{Folder, Random, assert_near};

const STORED_VERSION_1: &str = include_str!("../../stored/scene-v1.toml");

fn position(scene: &mut Scene, name: &str, frame: f32) -> Vec3 {
    scene.time.frame = frame;
    scene.update().unwrap();
    let mut all = scene.world.query::<(&Name, &GlobalTransform)>();
    all.iter().find(|own| own.0.0 == name).unwrap().1.transform.translation
}

/// Released scenes must open in every later release, so this file and these numbers never change.
#[test]
fn a_version_1_scene_opens_whole() {
    let mut scene = Scene::from_bytes("a.toml", STORED_VERSION_1).unwrap();
    let census = scene.update().unwrap().census();
    assert_eq!(
        (census.triangles, census.stored_triangles, census.shapes, census.lights, census.materials),
        (47, 35, 10, 7, 9)
    );
    let views: Vec<_> = scene
        .flat()
        .views()
        .iter()
        .map(|view| (view.name.clone(), view.settings.size, view.settings.samples))
        .collect();
    assert_eq!(views, [("main".to_owned(), [24, 16], 4), ("plan".to_owned(), [24, 16], 1)]);
    assert!(scene.render().unwrap().mean().x > 0.0);
    assert_near(position(&mut scene, "moon", 0.0), [2.0, 1.0, 0.0], 1e-6);
    assert_near(position(&mut scene, "moon", 5.0), [0.0, 1.0, -2.0], 1e-6);
    assert_near(position(&mut scene, "moon", 99.0), [-2.0, 1.0, 0.0], 1e-6);
}

#[test]
fn keyframes_change_lights_and_cameras_with_each_ease() {
    let text = "[[entity]]\npoint_light = {}\nperspective = {}\nkeyframes = [
        { frame = 0, point_light.intensity = 0, perspective.fov = 20 },
        { frame = 4, point_light.intensity = [32, 0, 64], ease = 'smooth' },
        { frame = 8, perspective.fov = 60, ease = 'step' }]";
    let mut scene = Scene::from_bytes("a.toml", text).unwrap();
    for (frame, intensity, fov) in
        [(1.0, [5.0, 0.0, 10.0], 20.0), (7.9, [32.0, 0.0, 64.0], 20.0), (8.0, [32.0, 0.0, 64.0], 60.0)]
    {
        scene.time.frame = frame;
        scene.update().unwrap();
        let (light, camera) = scene.world.query_mut::<(&PointLight, &Perspective)>().into_iter().next().unwrap();
        assert_eq!((light.intensity, camera.fov), (intensity.into(), fov));
    }
}

#[test]
fn every_listed_default_reads_back() {
    const PARENT: &str = "[[entity]]\nname = 'all'\nattributes.value = 1\n[[entity]]\nparent = 'all'";
    fn table(parameters: &[Parameter]) -> String {
        let written = parameters.iter().filter_map(|own| match &own.default {
            Some(default) => Some(format!("{} = {default}", own.name)),
            None => (!own.parts.is_empty()).then(|| format!("{} = {}", own.name, table(&own.parts))),
        });
        format!("{{ {} }}", written.collect::<Vec<_>>().join(", "))
    }
    for known in Registry::default().types() {
        let key =
            if known.kind == Kind::Texture { format!("diffuse.color.{}", known.name) } else { known.name.to_owned() };
        let camera = if known.kind == Kind::Camera { "" } else { "perspective = {}" };
        let text = format!("{PARENT}\nmesh.box_size = 1\n{camera}\n{key} = {}", table(&(known.parameters)()));
        Scene::from_bytes("a.toml", text).unwrap().update().unwrap();
    }
}

#[test]
fn mistakes_are_named_with_their_line() {
    let cases = [
        ("[[entity]]\nspere = {}", 2, "did you mean `sphere`?"),
        ("[[entity]]\nsphere = { radus = 1 }", 2, "did you mean `radius`?"),
        ("[[entity]]\n\nsphere.radius = -1", 3, "radius: expected a value of 0 or more, found `-1`"),
        ("[[entity]]\nsphere.radius = nan", 2, "expected a finite number"),
        ("[[entity]]\nsphere.center = [1, 2]", 2, "expected a list of 3"),
        ("[[entity]]\nsphere.radius = 0,5", 2, "error"),
        ("[materials.gold]\nmetal = {}\n[[entity]]\nmaterial = 'gild'", 4, "did you mean `gold`?"),
        ("[[entity]]\nmetal = {}\nglass = {}", 3, "has a material already"),
        ("[[entity]]\nname = 'a'\nparent = 'b'\n[[entity]]\nname = 'b'\nparent = 'a'", 3, "cycle"),
        ("[[entity]]\nname = 'a'\n[[entity]]\nname = 'a'", 4, "this name already"),
        ("[[entity]]\nmesh = { positions = [0, 1, 2], triangles = [[0, 1, 3]] }", 2, "vertex 3"),
        ("[[entity]]\nkeyframes = [{ frame = 0, sphere.radius = 2 }]", 2, "no such component"),
        ("[render]\nsize = [65536, 65536]", 2, "limit"),
        ("[render]\nintegrator = 'whited'", 2, "did you mean `whitted`?"),
        ("version = 2", 1, "up to version 1"),
        ("[entity]\nsphere = {}", 1, "two brackets"),
        ("[[entities]]", 1, "unknown section"),
    ];
    for (text, line, phrase) in cases {
        let error = Scene::from_bytes("a.toml", text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        assert!(error.position().unwrap().0 == line && error.to_string().contains(phrase), "{text}\n{error}");
    }
    assert!(Scene::from_bytes("a.toml", format!("a = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn models_are_instanced_and_their_faults_name_both_files() {
    let folder = Folder::with(&[
        ("parts/t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("twice.toml", "entity = [{ model = 'parts\\t.obj' }, { model = 'parts\\t.obj', transform.translate = 5 }]"),
        ("bad.obj", "v 0 0 0\nf 1 2 3\n"),
        ("host.toml", "\n[[entity]]\nmodel = 'bad.obj'"),
        ("loop.toml", "entity = [{ model = 'loop.toml' }, { model = 'loop.toml' }]"),
    ]);
    let mut scene = Scene::load(folder.path("twice.toml")).unwrap();
    let flat = scene.update().unwrap();
    assert_eq!(
        (flat.census().triangles, flat.census().stored_triangles, flat.census().lights, flat.views().len()),
        (2, 1, 0, 0)
    );
    assert_near(flat.bounds().max, [6.0, 6.0, 5.0], 1e-4);
    folder.fail("check host.toml", 1, &["bad.obj:2:", "host.toml:3:"]);
    folder.fail("check loop.toml", 1, &["cycle"]);
}

#[test]
fn damaged_scenes_never_panic() {
    let (mut random, words) =
        (Random::new(9), ["0", "-1", "1e30", "1e-30", "\"moon\"", "[]", "{}", "true", "4294967295"]);
    let numbers: Vec<_> =
        STORED_VERSION_1.match_indices(|own: char| own.is_ascii_digit()).map(|found| found.0).collect();
    for round in 0..400 {
        let (mut text, at) = (STORED_VERSION_1.to_owned(), numbers[random.below(numbers.len())]);
        match round % 4 {
            0 => text.truncate(at),
            _ => text.replace_range(at..=at, words[random.below(words.len())]),
        }
        let Ok(mut scene) =
            Scene::from_bytes("a.toml", &text).inspect_err(|error| assert!(error.position().is_some(), "{error}"))
        else {
            continue;
        };
        scene
            .world
            .query_mut::<&mut RenderSettings>()
            .into_iter()
            .for_each(|settings| (settings.size, settings.samples) = ([8, 8], 1));
        _ = scene.render();
    }
}

#[test]
fn each_use_of_a_model_is_a_copy_with_its_own_parents_and_materials() {
    let part = "[[entity]]\nname = 'stand'\ntransform.translate = [0, 1, 0]\ndiffuse.color = 0.25\n\
                [[entity]]\nparent = 'stand'\nmesh.box_size = 1\nmaterial = 'stand'\npoint_light = {}";
    let uses: String =
        (0..3).map(|x| format!("[[entity]]\nmodel = 'part.toml'\ntransform.translate = [{x}, 0, 0]\n")).collect();
    let folder = crate::support::Folder::with(&[("part.toml", part), ("a.toml", &uses)]);
    let mut scene = Scene::load(folder.path("a.toml")).unwrap();
    let flat = scene.update().unwrap();
    let census = flat.census();
    assert_eq!((census.triangles, census.stored_triangles, census.lights), (36, 12, 3));
    assert_eq!((flat.bounds().min, flat.bounds().max), (Vec3::new(-0.5, 0.5, -0.5), Vec3::new(2.5, 1.5, 0.5)));
    assert!(
        scene.world.query_mut::<(&Parent, &MaterialRef)>().into_iter().all(|(parent, material)| parent.0 == material.0)
    );
    assert_eq!(scene.loaded.inputs.len(), 2);
}

#[test]
fn models_that_multiply_each_other_are_refused() {
    let uses = |name: &str| format!("[[entity]]\nmodel = '{name}'\n").repeat(200);
    let files = [
        ("a.toml", &*uses("b.toml")),
        ("b.toml", &uses("c.toml")),
        ("c.toml", &uses("d.toml")),
        ("d.toml", "[[entity]]"),
    ];
    let error = Scene::load(crate::support::Folder::with(&files).path("a.toml")).err().unwrap();
    assert!(error.message().contains("limit of 1000000 entities") && error.position().is_some(), "{error}");
}
