//! The integrators, materials and lights against values that are known on paper.

mod adjoint;
mod broken_types;
mod conformance;
mod faults;
mod glass;
mod rounding;
mod uneven_emitters;

use std::f32::consts::PI;
use std::sync::Arc;

use raypack::image::Image;
use raypack::prelude::*;
use raypack::settings::Strategy;

use crate::support::assert_near;

/// Renders from `eye` towards `target`, and checks that no sample was dropped.
#[track_caller]
pub fn shoot(scene: &mut Scene, (eye, target, fov): ([f32; 3], [f32; 3], f32), settings: RenderSettings) -> Picture {
    let (camera, progress) =
        (scene.world.spawn((Perspective::new(fov), Transform::looking_at(eye, target), settings)), Progress::default());
    let picture = scene.render_with(&progress).unwrap();
    assert_eq!(progress.rays().dropped_samples, 0);
    scene.world.despawn(camera).unwrap();
    picture
}

/// The radiance of the floor at the origin.
fn at_origin(scene: &mut Scene, settings: RenderSettings) -> Vec3 {
    shoot(scene, ([0.0, 0.3, 4.0], [0.0; 3], 0.001), RenderSettings { size: [8, 8], ..settings }).mean()
}

fn floor() -> Scene {
    let mut scene = Scene::new();
    scene.world.spawn((Plane::default(), Diffuse::new(0.5)));
    scene
}

/// Whitted tracing, and direct light by paths under each strategy.
fn every_estimator(samples: u32) -> [RenderSettings; 4] {
    let direct = |strategy, samples| RenderSettings { strategy, max_depth: 1, ..RenderSettings::path([8, 8], samples) };
    let whitted = RenderSettings { samples, max_depth: 0, ..RenderSettings::whitted([8, 8]) };
    [
        whitted,
        direct(Strategy::Both, samples),
        direct(Strategy::Lights, samples),
        direct(Strategy::Materials, 4 * samples),
    ]
}

#[track_caller]
fn assert_irradiance(scene: &mut Scene, irradiance: f32) {
    let wanted = 0.5 / PI * irradiance;
    every_estimator(256)
        .into_iter()
        .for_each(|settings| assert_near(at_origin(scene, settings), [wanted; 3], 0.01 * wanted + 1e-7));
}

pub fn ceiling_square(half: f32, height: f32) -> Mesh {
    Mesh::quad([[-half, height, -half], [half, height, -half], [half, height, half], [-half, height, half]])
}

/// The irradiance under the middle of a square of radiance 1 whose side is twice its height.
const UNDER_SQUARE: f32 = 1.740_84;

/// A ball of radius r at height h that passes from x = -a to a gives a mean irradiance of π r² / (h √(a² + h²)).
#[test]
fn a_moving_emitter_lights_from_all_along_its_way() {
    let start = Transform::translation([-3.0, 4.0, 0.0]) * Transform::scaling([3.0; 3]);
    let passing = || (start, Emissive::new(1.0), Diffuse::new(0.0), Motion { shift: Vec3::new(6.0, 0.0, 0.0) });
    for is_mesh in [false, true] {
        let mut scene = floor();
        let ball = scene.world.spawn(passing());
        if is_mesh {
            scene.world.insert_one(ball, Mesh::icosphere(4))
        } else {
            scene.world.insert_one(ball, Sphere::default())
        }
        .unwrap();
        for settings in every_estimator(2048) {
            assert_near(at_origin(&mut scene, settings), [0.5 * 9.0 / 20.0; 3], 0.005);
        }
    }
}

#[test]
fn lights_without_size_follow_their_formulas() {
    let mut scene = floor();
    scene.world.spawn((PointLight::new([3.0, 4.0, 0.0], [50.0; 3]),));
    assert_irradiance(&mut scene, 50.0 / 25.0 * 0.8);
    scene
        .world
        .spawn((DirectionalLight { direction: Vec3::new(0.0, -1.0, 3_f32.sqrt()), irradiance: Vec3::broadcast(3.0) },));
    assert_irradiance(&mut scene, 1.6 + 1.5);
    // 45 degrees off the axis, between 0 and 60: (0.7071 - 0.5) / 0.5, squared.
    let spot = SpotLight {
        direction: -Vec3::unit_y(),
        intensity: Vec3::broadcast(20.0),
        inner_angle: 0.0,
        outer_angle: 60.0,
        ..SpotLight::default()
    };
    scene.world.spawn((spot, Transform::translation([1.0, 1.0, 0.0])));
    assert_irradiance(&mut scene, 3.1 + 10.0 * 0.5_f32.sqrt() * 0.171_573);
}

#[test]
fn emitting_objects_give_their_solid_angles() {
    let emitter = || (Emissive::new(1.0), Diffuse::new(0.0));
    let with = |add: &dyn Fn(&mut World) -> Entity| {
        let mut scene = floor();
        let entity = add(&mut scene.world);
        scene.world.insert(entity, emitter()).unwrap();
        scene
    };
    assert_irradiance(&mut with(&|world| world.spawn((ceiling_square(1.0, 1.0),))), UNDER_SQUARE);
    assert_irradiance(
        &mut with(&|world| world.spawn((ceiling_square(1.0, -1.0), Transform::scaling([1.0, -1.0, 1.0])))),
        0.0,
    );
    // A ball gives π sin² of its half angle, and so does anything with the same outline.
    assert_irradiance(&mut with(&|world| world.spawn((Sphere::new([0.0, 2.0, 0.0], 1.0),))), PI / 4.0);
    let disc = Cylinder { base: Vec3::unit_y(), radius: 1.0, length: 0.3, ..Cylinder::default() };
    assert_irradiance(&mut with(&|world| world.spawn((disc,))), PI / 2.0);
    // Stretching the ball's cone by 2 sideways makes tan² 4/3, so sin² is 4/7.
    assert_irradiance(
        &mut with(&|world| world.spawn((Sphere::new([0.0, 2.0, 0.0], 1.0), Transform::scaling([2.0, 1.0, 2.0])))),
        PI * 4.0 / 7.0,
    );

    let mut scene = floor();
    scene.world.spawn((PanelLight::square(Vec3::unit_y(), Vec3::unit_y(), 2.0, Vec3::one()),));
    assert_irradiance(&mut scene, UNDER_SQUARE);
}

#[test]
fn environments_give_their_integrals() {
    let mut scene = floor();
    scene.world.spawn((Sky { top: Vec3::broadcast(3.0), bottom: Vec3::one() },));
    assert_irradiance(&mut scene, PI * (2.0 + 2.0 / 3.0));

    // A cap of radiance 8 that reaches 45 degrees from the zenith, then the same turned upside down.
    let cap = EnvironmentMap::new(Arc::new(Image::from_fn([256, 128], |_, row| [if row < 32 { 8.0 } else { 0.0 }; 4])));
    let mut scene = floor();
    let environment = scene.world.spawn((cap,));
    assert_irradiance(&mut scene, 8.0 * PI / 2.0);
    scene.world.insert_one(environment, Transform::rotation([1.0, 0.0, 0.0], 180.0)).unwrap();
    assert_irradiance(&mut scene, 0.0);
}

#[test]
fn a_white_furnace_hides_what_loses_no_light() {
    let lossless = [
        "diffuse.color = 1",
        "glass = {}",
        "glass.roughness = 0.3",
        "glass.roughness = 1",
        "glass = { thin = true, roughness = 0.5 }",
        "metal.color = 1",
        "metal = { color = 1, roughness = 1 }",
        "dielectric = {}",
        "pbr.color = 1",
        "pbr = { color = 1, roughness = 0, transmission = 1, solid = true }",
    ];
    let lossy = [
        ("metal = { color = 1, roughness = 1, multiple_scattering = false }", 0.3..0.45),
        ("fuzzy_metal = { color = 1, fuzz = 0.3 }", 0.85..1.01),
    ];
    for (material, range) in lossless.map(|own| (own, 0.98..1.02)).into_iter().chain(lossy) {
        let text = format!("entity = [{{ sky = {{ top = 1, bottom = 1 }} }}, {{ sphere = {{}}, {material} }}]");
        let settings = RenderSettings { max_depth: 64, ..RenderSettings::path([24, 24], 32) };
        let mean =
            shoot(&mut Scene::from_bytes("a.toml", text).unwrap(), ([0.0, 0.0, 4.0], [0.0; 3], 24.0), settings).mean();
        assert!(range.contains(&mean.x), "{material}: {mean:?}");
    }
}

/// Inside a ball that emits 1 and returns half, n scatterings give 1 + 1/2 + … + 1/2ⁿ.
#[test]
fn an_emitting_room_sums_the_geometric_series() {
    for (depth, roulette, wanted) in
        [(0, true, 1.0), (1, true, 1.5), (3, false, 1.875), (3, true, 1.875), (200, true, 2.0)]
    {
        for as_mesh in [false, true] {
            let mut scene = Scene::new();
            let room = scene.world.spawn((Diffuse::new(0.5), Emissive { two_sided: true, ..Emissive::new(1.0) }));
            if as_mesh {
                scene.world.insert_one(room, Mesh::cuboid([2.0; 3]))
            } else {
                scene.world.insert_one(room, Sphere::default())
            }
            .unwrap();
            let settings = RenderSettings { max_depth: depth, roulette, ..RenderSettings::path([16, 16], 64) };
            assert_near(shoot(&mut scene, ([0.1, 0.2, 0.3], [0.0; 3], 90.0), settings).mean(), [wanted; 3], 0.015);
        }
    }
}

#[test]
fn the_strategies_agree_on_glossy_things_under_mixed_lights() {
    for material in [
        "metal.roughness = 0.6",
        "glass.roughness = 0.7",
        "pbr = { roughness = 0.7, transmission = 0.5 }",
        "fuzzy_metal.fuzz = 0.6",
    ] {
        let text = format!(
            "entity = [{{ sphere = {{}}, {material} }}, {{ sphere = {{ center = [4, 1, -2], radius = 2.8 }}, emissive.radiance = 3 }},
             {{ mesh.box_size = 5, transform.translate = [-5, 1, -2], emissive.radiance = [1, 2, 1] }}]"
        );
        let mut scene = Scene::from_bytes("a.toml", text).unwrap();
        let [both, lights, materials] = [Strategy::Both, Strategy::Lights, Strategy::Materials].map(|strategy| {
            shoot(
                &mut scene,
                ([0.0, 0.0, 9.0], [0.0; 3], 9.0),
                RenderSettings { strategy, max_depth: 3, ..RenderSettings::path([16, 16], 1024) },
            )
            .mean()
        });
        assert_near(lights, both, 0.03 * both.y);
        assert_near(materials, both, 0.03 * both.y);
    }
}

/// Head on, a slab passes 0.96² e⁻¹ at once, and 0.04² e⁻² of that after each further round trip.
#[test]
fn a_glass_slab_reflects_and_absorbs_under_both_integrators() {
    let mut scene = Scene::new();
    scene
        .world
        .spawn((Mesh::cuboid([9.0, 9.0, 2.0]), Glass { absorption: Vec3::new(0.5, 0.0, 0.0), ..Glass::default() }));
    scene.world.spawn((
        Plane { point: Vec3::new(0.0, 0.0, -3.0), normal: Vec3::unit_z() },
        Diffuse::new(0.0),
        Emissive::new(1.0),
    ));
    let through = |fade: f32| 0.9216 * fade / (1.0 - 0.0016 * fade * fade);
    let wanted = [through((-1_f32).exp()), through(1.0), through(1.0)];
    for (settings, tolerance) in [(RenderSettings::whitted([8, 8]), 1e-4), (RenderSettings::path([8, 8], 256), 4e-3)] {
        assert_near(shoot(&mut scene, ([0.3, 0.1, 5.0], [0.3, 0.1, 0.0], 0.01), settings).mean(), wanted, tolerance);
    }
}

#[test]
fn a_cutout_lets_its_share_of_rays_through() {
    let mut scene = floor();
    scene.world.spawn((DirectionalLight::default(),));
    scene.world.spawn((
        ceiling_square(1.0, 1.0),
        Diffuse::new(0.0),
        raypack::material::Cutout { alpha: 0.25, ..Default::default() },
    ));
    let settings = RenderSettings { max_depth: 1, ..RenderSettings::path([32, 32], 16) };
    assert_near(shoot(&mut scene, ([0.0, 0.5, 3.0], [0.0; 3], 1.0), settings).mean(), [0.75 * 0.5 / PI; 3], 2e-3);
}
