//! Builds the cover of "Ray Tracing in One Weekend" in code, with a layout of our own, and renders it.
//!
//! With the argument `--toml` it prints the same scene in the native format, which is `scenes/one-weekend.toml`.

use raypack::prelude::*;

enum Finish {
    Matte(Vec3),
    Metal(Vec3, f32),
    Glass,
}

/// The small spheres lie on a sunflower's spiral, and take their colours from other irrational turns.
fn spheres() -> Vec<(Sphere, Finish)> {
    let large = [
        (0.0, Finish::Glass),
        (-4.0, Finish::Matte([0.4, 0.2, 0.1].into())),
        (4.0, Finish::Metal([0.7, 0.6, 0.5].into(), 0.0)),
    ];
    let mut all = vec![(Sphere::new([0.0, -1000.0, 0.0], 1000.0), Finish::Matte(Vec3::broadcast(0.5)))];
    all.extend(large.map(|(x, finish)| (Sphere::new([x, 1.0, 0.0], 1.0), finish)));
    let round = |value: f32| (value * 100.0).round() / 100.0;
    for step in (1..=490).map(f64::from) {
        let spread = |prime: f64| (step * step * prime.sqrt()).fract() as f32;
        let ((sin, cos), distance) = ((step as f32 * 2.399_963).sin_cos(), 0.56 * (step as f32).sqrt());
        let (x, z) = (round(distance * cos + 0.4 * spread(2.0) - 0.2), round(distance * sin + 0.4 * spread(3.0) - 0.2));
        let [first, second] = [[5.0, 7.0, 11.0], [13.0, 17.0, 19.0]].map(|primes| Vec3::from(primes.map(spread)));
        let finish = match spread(23.0) {
            ..0.8 => Finish::Matte((first * second).map(round)),
            ..0.95 => Finish::Metal((first + Vec3::one()).map(|part| round(part / 2.0)), round(second.x / 2.0)),
            _ => Finish::Glass,
        };
        if [-4.0, 0.0, 4.0].iter().all(|large| (x - large).hypot(z) > 1.0) {
            all.push((Sphere::new([x, round(0.2 - (x * x + z * z) / 2000.0), z], 0.2), finish));
        }
    }
    all
}

fn main() -> raypack::Result<()> {
    if std::env::args().any(|word| word == "--toml") {
        print_toml();
        return Ok(());
    }
    let mut scene = Scene::new();
    for (sphere, finish) in spheres() {
        match finish {
            Finish::Matte(color) => scene.world.spawn((sphere, Diffuse::new(color))),
            Finish::Metal(color, fuzz) => scene.world.spawn((sphere, FuzzyMetal { color: color.into(), fuzz })),
            Finish::Glass => scene.world.spawn((sphere, Glass::default())),
        };
    }
    scene.world.spawn((Sky::default(),));
    scene.world.spawn((
        Perspective::new(20.0),
        Transform::looking_at([13.0, 2.0, 3.0], Vec3::zero()),
        Lens { aperture: 0.1, focus: 10.0, ..Lens::default() },
        RenderSettings { max_depth: 50, ..RenderSettings::path([1200, 800], 64) },
    ));
    scene.render()?.save("one_weekend.png")
}

fn print_toml() {
    println!("# The cover of \"Ray Tracing in One Weekend\". Written by `cargo run --example one_weekend -- --toml`.");
    println!("version = 1\n\nentity = [\n    {{ sky = {{}} }},");
    let camera = "perspective.fov = 20, lens = { aperture = 0.1, focus = 10 }";
    println!("    {{ {camera}, transform = {{ translate = [13, 2, 3], look_at = 0 }} }},");
    for (Sphere { center, radius }, finish) in spheres() {
        let material = match finish {
            Finish::Matte(color) => format!("diffuse.color = {:?}", color.as_array()),
            Finish::Metal(color, fuzz) => format!("fuzzy_metal = {{ color = {:?}, fuzz = {fuzz} }}", color.as_array()),
            Finish::Glass => "glass = {}".to_owned(),
        };
        println!("    {{ sphere = {{ center = {:?}, radius = {radius} }}, {material} }},", center.as_array());
    }
    println!("]\n\n[render]\nsize = [1200, 800]\nsamples = 64\nmax_depth = 50");
}
