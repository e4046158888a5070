//! Chi-square tests: directions must turn up as often as their stated densities say.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use raypack::image::Image;
use raypack::light::Environment;
use raypack::material::{Highlight, Material};
use raypack::math::{Surface8, lane3, splat3};
use raypack::prelude::*;
use raypack::simd::{Lanes, Mask8, Vec2x8, Vec3x8, f32x8, per_lane, splat};

use crate::support::Random;

const ROWS: usize = 12;
const COLUMNS: usize = 24;
const SAMPLES: usize = 80_000;
/// Points along each side of a cell for integrating the density.
const STEPS: usize = 32;

#[track_caller]
fn assert_follows(what: &str, sample: impl Fn(Vec2x8) -> Vec3x8, density: impl Fn(Vec3x8) -> f32x8) {
    // The last cell counts the samples that give no direction.
    let (mut random, mut seen, mut wanted) = (Random::new(5), [0.0; ROWS * COLUMNS + 1], [0.0; ROWS * COLUMNS + 1]);
    for _ in 0..SAMPLES / 8 {
        let directions = sample(Vec2x8::new(per_lane(|_| random.unit()).into(), per_lane(|_| random.unit()).into()));
        for way in (0..8).map(|lane| lane3(&directions, lane)) {
            assert!(way == Vec3::zero() || (way.mag() - 1.0).abs() < 1e-3, "{what}: {way:?}");
            let row = ((way.z.clamp(-1.0, 1.0).acos() / PI * ROWS as f32) as usize).min(ROWS - 1);
            let column = ((way.y.atan2(way.x).rem_euclid(TAU) / TAU * COLUMNS as f32) as usize).min(COLUMNS - 1);
            seen[if way == Vec3::zero() { ROWS * COLUMNS } else { row * COLUMNS + column }] += 1.0;
        }
    }
    let step = PI / (ROWS * STEPS) as f32;
    for (y, x) in (0..ROWS * STEPS).flat_map(|y| (0..COLUMNS * STEPS).step_by(8).map(move |x| (y, x))) {
        let (ring, height) = ((y as f32 + 0.5) * step).sin_cos();
        let (sin, cos) = f32x8::new(per_lane(|lane| ((x + lane) as f32 + 0.5) * step)).sin_cos();
        let sum = density(Vec3x8::new(cos * ring, sin * ring, splat(height))).reduce_add();
        wanted[y / STEPS * COLUMNS + x / STEPS] += f64::from(sum * ring * step * step) * SAMPLES as f64;
    }
    wanted[ROWS * COLUMNS] = SAMPLES as f64 - wanted.iter().sum::<f64>();
    let (lost_seen, lost_wanted) = (seen[ROWS * COLUMNS], wanted[ROWS * COLUMNS]);
    assert!(
        (lost_seen - lost_wanted).abs() < 0.005 * SAMPLES as f64,
        "{what}: {lost_seen} samples lost, not {lost_wanted}"
    );

    // Cells with too few to judge are pooled.
    let (large, small): (Vec<_>, Vec<_>) =
        seen.into_iter().zip(wanted).take(ROWS * COLUMNS).partition(|cell| cell.1 >= 10.0);
    let pooled = small.iter().fold((10.0, 10.0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
    let statistic: f64 = large.iter().chain([&pooled]).map(|(seen, wanted)| (seen - wanted).powi(2) / wanted).sum();
    let freedom = large.len() as f64;
    assert!(
        statistic < freedom + 5.0 * (2.0 * freedom).sqrt(),
        "{what}: chi-square of {statistic} over {freedom} cells"
    );
}

fn check<M: Material + std::fmt::Debug>(material: M) {
    for degrees in [10.0_f32, 65.0, 150.0] {
        let (wide, (sin, cos)) = (material.wide(&mut Default::default()), degrees.to_radians().sin_cos());
        let (normal, to_viewer) = (Vec3x8::unit_z(), splat3(Vec3::new(sin, 0.0, cos)));
        let surface =
            Surface8 { live: Mask8::ALL, normal, face_normal: normal, to_viewer, outer_ior: splat(1.0), ..Lanes::ZERO };
        let what = format!("{material:?} at {degrees} degrees");
        assert_follows(
            &what,
            |random| M::sample(&wide, &surface, random),
            |direction| M::density(&wide, &surface, direction),
        );
    }
}

#[test]
fn materials_sample_their_densities() {
    let phong = Phong { diffuse: 0.5.into(), specular: 0.4.into(), exponent: 20.0, ..Phong::default() };
    check(Diffuse::default());
    check(Phong { highlight: Highlight::Phong, two_sided: true, ..phong.clone() });
    check(Conductor { base: phong.clone(), ..Conductor::default() });
    check(Dielectric { base: phong.clone(), ..Dielectric::default() });
    check(Translucent { base: phong, ..Translucent::default() });
    check(FuzzyMetal { fuzz: 0.7, ..FuzzyMetal::default() });
    for roughness in [0.45, 0.9] {
        check(Metal::new(0.9, roughness));
        check(Glass { roughness, ..Glass::default() });
        for solid in [false, true] {
            check(Pbr {
                roughness: roughness.into(),
                metallic: 0.3.into(),
                transmission: 0.6.into(),
                solid,
                ..Pbr::default()
            });
        }
    }
}

#[test]
fn an_environment_map_samples_its_density() {
    let texel = |x: u32, y: u32| [if (x / 3 + y / 2).is_multiple_of(5) { 9.0 } else { (x % 4) as f32 * 0.2 }; 4];
    let map = EnvironmentMap::new(Arc::new(Image::from_fn([20, 9], texel)));
    // Its pole is y, and the test's is z.
    let swap = |way: Vec3x8| Vec3x8::new(way.x, way.z, way.y);
    assert_follows(
        "environment map",
        |random| swap(map.sample(random).unwrap()),
        |direction| map.density(swap(direction)),
    );
}
