//! What the entity world costs: unused types, incremental updates, a million entities, and heavy instancing.

use std::time::Instant;

use raypack::prelude::*;
use raypack::workload::{field, rock};

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn best(runs: usize, mut work: impl FnMut()) -> f64 {
    (0..runs).map(|_| seconds(&mut work)).fold(f64::MAX, f64::min)
}

fn with_settings(scene: &mut Scene, settings: RenderSettings) {
    let camera = scene.world.query_mut::<Entity>().with::<&Perspective>().into_iter().next().unwrap();
    scene.world.insert_one(camera, settings).unwrap();
    scene.world.spawn((Sky::default(),));
}

/// Comes first, so that the process's peak is its own.
fn many_instances() {
    let (mut scene, mesh) = (Scene::new(), rock(6));
    field(&mut scene.world, 100_000, |world, place| _ = world.spawn((mesh.clone(), place)));
    with_settings(&mut scene, RenderSettings::path([512, 512], 4));
    let time = seconds(|| _ = scene.render().unwrap());
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!("100,000 instances of {} triangles: rendered in {time:.2} s, peak memory {peak}", mesh.triangle_count());
}

fn unused_types() {
    let mut registry = Registry::default();
    for number in 0..25 {
        let name = |kind: &str| &*format!("{kind}{number}").leak();
        registry = registry.shape::<Cylinder>(name("shape")).material::<Metal>(name("material"));
        registry = registry.light::<SpotLight>(name("light")).camera::<Orthographic>(name("camera"));
    }
    let mut scenes = [Scene::new(), Scene::with_registry(registry)];
    for scene in &mut scenes {
        field(&mut scene.world, 16, |world, place| _ = world.spawn((rock(3), place)));
        with_settings(scene, RenderSettings::path([256, 256], 4));
    }
    let mut times = [f64::MAX; 2];
    for which in (0..80).map(|run| run % 2) {
        times[which] = times[which].min(seconds(|| _ = scenes[which].render().unwrap()));
    }
    println!("100 unused types: {:+.2}% on a {:.0} ms render", 100.0 * (times[1] / times[0] - 1.0), times[0] * 1e3);
}

fn moving_one_instance() {
    let (mut scene, mut entities) = (Scene::new(), Vec::new());
    let meshes: Vec<_> = (0..49).map(|_| rock(5)).collect();
    field(&mut scene.world, 10_000, |world, place| {
        entities.push(world.spawn((meshes[entities.len() % 49].clone(), place)))
    });
    let fresh = best(5, || _ = scene.rebuild().unwrap());
    let update = best(50, || {
        scene.world.get::<&mut Transform>(entities[5000]).unwrap().translation.y += 0.1;
        scene.update().unwrap();
    });
    assert!(scene.work().top_level_refitted && scene.work().meshes_built == 0);
    let triangles = scene.flat().census().stored_triangles;
    println!(
        "one of 10,000 instances moves: {:.2} ms, against {:.1} ms for all {triangles} triangles: {:.0}x",
        update * 1e3,
        fresh * 1e3,
        fresh / update
    );
}

fn a_million_spheres() {
    let mut scene = Scene::new();
    field(&mut scene.world, 1_000_000, |world, place| _ = world.spawn((Sphere::new(place.translation, 1.0),)));
    println!("a million sphere entities: flattened in {:.0} ms", 1e3 * best(5, || _ = scene.rebuild().unwrap()));
}

fn main() {
    println!("{} threads", rayon::current_num_threads());
    many_instances();
    unused_types();
    moving_one_instance();
    a_million_spheres();
}
