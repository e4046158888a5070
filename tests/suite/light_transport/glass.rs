//! Which medium a ray is in, what it absorbs there, and what passes a pane.

use std::f32::consts::PI;

use raypack::prelude::*;

use super::{UNDER_SQUARE, at_origin, ceiling_square, every_estimator, floor, shoot};
use crate::support::{Folder, assert_near};

fn both_integrators() -> [RenderSettings; 2] {
    [RenderSettings { max_depth: 12, ..RenderSettings::whitted([8, 8]) }, RenderSettings::path([8, 8], 256)]
}

/// Glass that bends and reflects nothing.
fn ink(absorption: f32) -> Glass {
    Glass { ior: 1.0, absorption: Vec3::broadcast(absorption), ..Glass::default() }
}

/// A wide box from one z to another.
fn slab(from: f32, to: f32) -> (Mesh, Transform) {
    (Mesh::cuboid([8.0, 8.0, to - from]), Transform::translation([0.0, 0.0, (from + to) / 2.0]))
}

fn lit_wall(z: f32) -> (Plane, Diffuse, Emissive) {
    (Plane { point: Vec3::new(0.0, 0.0, z), normal: Vec3::unit_z() }, Diffuse::new(0.0), Emissive::new(1.0))
}

/// What both integrators see, looking along -z from `z`.
#[track_caller]
fn assert_seen_from(scene: &mut Scene, z: f32, wanted: f32) {
    for settings in both_integrators() {
        assert_near(shoot(scene, ([0.3, 0.1, z], [0.3, 0.1, z - 1.0], 0.01), settings).mean(), [wanted; 3], 6e-3);
    }
}

fn with_solids(solids: &[(f32, f32, Glass)]) -> Scene {
    let mut scene = Scene::new();
    for (from, to, glass) in solids {
        let (mesh, place) = slab(*from, *to);
        scene.world.spawn((mesh, place, glass.clone()));
    }
    scene
}

#[test]
fn radiance_falls_by_the_squared_index_on_the_way_out_and_rises_on_the_way_in() {
    let mut scene = with_solids(&[(-2.0, 1.0, Glass::default())]);
    let lamp = scene.world.spawn(lit_wall(0.0));
    assert_seen_from(&mut scene, 5.0, 0.96 / 2.25);
    scene.world.insert(lamp, lit_wall(-3.0)).unwrap();
    assert_seen_from(&mut scene, 0.0, 0.96 * 2.25 / (1.0 - 0.0016));
}

#[test]
fn a_camera_starts_in_the_solids_that_hold_it() {
    let mut scene = with_solids(&[(-2.0, 3.0, ink(0.5)), (-1.0, 1.0, ink(0.1))]);
    scene.world.spawn(lit_wall(-3.0));
    assert_seen_from(&mut scene, 0.0, (-0.1_f32 - 0.5).exp());
    assert_seen_from(&mut scene, 2.0, (-0.5_f32 - 0.2 - 0.5).exp());

    // Each ray of an orthographic camera starts somewhere else.
    let mut scene = Scene::new();
    scene.world.spawn((Mesh::cuboid([4.0; 3]), Transform::translation([2.0, 0.0, 0.0]), ink(0.5)));
    scene.world.spawn(lit_wall(-3.0));
    scene.world.spawn((Orthographic::default(), RenderSettings::whitted([8, 8])));
    let picture = scene.render().unwrap();
    assert_near(picture.pixel(1, 3), [1.0; 3], 1e-4);
    assert_near(picture.pixel(6, 3), [(-1_f32).exp(); 3], 1e-4);
}

#[test]
fn shadow_rays_absorb() {
    let mut scene = floor();
    scene.world.spawn((Sphere::new([0.0; 3], 20.0), ink(0.2)));
    scene.world.spawn((PointLight::new([0.0, 2.0, 0.0], [4.0; 3]),));
    let wanted = 0.5 / PI * (-0.2 * (2.0 + 16.09_f32.sqrt())).exp();
    for settings in both_integrators() {
        assert_near(at_origin(&mut scene, settings), [wanted; 3], 0.01 * wanted);
    }
}

#[test]
fn solids_that_touch_or_overlap_absorb_alike_in_either_order() {
    // Where two overlap, the smaller one holds.
    for start in [0.0, -0.25, -0.75] {
        let mut solids = [(start, 2.0, ink(0.1)), (-1.0, 0.0, ink(0.8))];
        for _ in 0..2 {
            let mut scene = with_solids(&solids);
            scene.world.spawn(lit_wall(-3.0));
            assert_seen_from(&mut scene, 5.0, f32::exp(-2.0 * 0.1 - 0.8));
            solids.reverse();
        }
    }
}

/// Two slabs of one index are one slab: their shared face reflects nothing.
#[test]
fn a_shared_face_is_one_interface() {
    let mut scene = with_solids(&[(0.0, 1.0, Glass::default()), (-1.0, 0.0, Glass::default())]);
    scene.world.spawn(lit_wall(-3.0));
    assert_seen_from(&mut scene, 5.0, 0.9216 / (1.0 - 0.0016));
}

#[test]
fn glass_that_rests_on_a_floor_shows_the_floor() {
    for (as_mesh, floor_first) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut scene = Scene::new();
        let [first, second] = [(); 2].map(|()| scene.world.spawn(()));
        let (floor, glass) = if floor_first { (first, second) } else { (second, first) };
        scene.world.insert(glass, slab(0.0, 1.0)).unwrap();
        scene.world.insert_one(glass, ink(0.5)).unwrap();
        scene.world.insert(floor, lit_wall(0.0)).unwrap();
        if as_mesh {
            let corners = [[-5.0, -5.0, 0.0], [5.0, -5.0, 0.0], [5.0, 5.0, 0.0], [-5.0, 5.0, 0.0]];
            scene.world.exchange_one::<Plane, _>(floor, Mesh::quad(corners)).unwrap();
        }
        assert_seen_from(&mut scene, 5.0, (-0.5_f32).exp());
    }
}

/// Head on, a sheet's two faces pass (1 - R) / (1 + R) together.
#[test]
fn every_kind_of_light_passes_a_pane_once() {
    let through = 0.96 / 1.04;
    let under = |ior, add: &dyn Fn(&mut World) -> Entity| {
        let mut scene = floor();
        scene.world.spawn((ceiling_square(50.0, 0.8), Glass { thin: true, ior, ..Glass::default() }));
        add(&mut scene.world);
        every_estimator(256).map(|settings| at_origin(&mut scene, settings) * (PI / 0.5))
    };
    let sun = under(1.5, &|world| world.spawn((DirectionalLight::default(),)));
    let bulb = under(1.5, &|world| world.spawn((PointLight::new([0.0, 2.0, 0.0], [4.0; 3]),)));
    sun.into_iter().chain(bulb).for_each(|got| assert_near(got, [through; 3], 0.01));
    // Rays find these too, and MIS must count them once.
    let square = under(1.0, &|world| world.spawn((ceiling_square(1.0, 1.0), Emissive::new(1.0), Diffuse::new(0.0))));
    square.into_iter().for_each(|got| assert_near(got, [UNDER_SQUARE; 3], 0.02));
    let sky = under(1.0, &|world| world.spawn((Sky { top: Vec3::one(), bottom: Vec3::one() },)));
    sky.into_iter().for_each(|got| assert_near(got, [PI; 3], 0.03));
}

#[test]
fn each_kind_of_ray_sees_only_what_is_visible_to_it() {
    for settings in both_integrators() {
        let look = |visibility| {
            let mut scene = floor();
            scene.world.spawn((DirectionalLight::default(),));
            let group = scene.world.spawn((visibility,));
            scene.world.spawn((Sphere::new([0.0, 2.0, 0.0], 0.5), Diffuse::new(0.0), Parent(group)));
            let lit = at_origin(&mut scene, settings.clone()).x > 0.1;
            scene.world.spawn((Sphere::new([9.0, 2.0, 0.0], 0.5), Emissive::new(9.0), Parent(group)));
            scene
                .world
                .spawn((Plane { point: Vec3::new(0.0, 0.0, 9.0), normal: Vec3::unit_z() }, Metal::new(1.0, 0.0)));
            let [direct, mirrored] =
                [0.0, 9.0].map(|z| shoot(&mut scene, ([9.0, 2.0, 4.0], [9.0, 2.0, z], 0.01), settings.clone()).mean());
            [direct.x > 8.0, !lit, mirrored.x > 8.0]
        };
        for [camera, shadow, bounce] in [[true; 3], [false, true, true], [true, false, true], [true, true, false]] {
            assert_eq!(look(Visibility { camera, shadow, bounce }), [camera, shadow, bounce]);
        }
    }
}

#[test]
fn normal_maps_leave_no_dark_rims_in_a_furnace() {
    for material in ["glass = {}", "pbr = { color = 1, roughness = 0.2 }", "metal.color = 1"] {
        let text = format!(
            "entity = [{{ sky = {{ top = 1, bottom = 1 }} }},
             {{ sphere = {{}}, {material}, normal_map.texture.checker = {{ even = [0.8, 0.5, 0.9], odd = [0.3, 0.7, 0.9], scale = 5 }} }}]"
        );
        let settings = RenderSettings { max_depth: 256, ..RenderSettings::path([24, 24], 32) };
        let mut scene = Scene::from_bytes("a.toml", text).unwrap();
        assert_near(shoot(&mut scene, ([0.0, 0.0, 4.0], [0.0; 3], 24.0), settings).mean(), [1.0; 3], 0.025);
    }
}

#[test]
fn no_split_of_the_work_changes_a_picture_of_solids_and_panes() {
    let scene = r#"entity = [
        { perspective.fov = 50, transform = { translate = [1.6, 1.3, 2.6], look_at = [0, 0.5, 0] } },
        { plane = {}, sky = {}, directional_light.direction = [1, -0.7, -0.3] },
        { mesh.box_size = [0.1, 5, 5], transform.translate = [-2, 0, 0], glass = { thin = true, tint = [1, 0.9, 0.7] } },
        { mesh.box_size = 1, transform.translate = [0, 0.5, 0], glass = {} },
        { cylinder = { base = [0, 0.1, 0], radius = 0.6, length = 0.6 }, glass = { ior = 1.33, absorption = [0, 3, 4] } },
        { sphere = { center = [1, 0.35, 0], radius = 0.35 }, visibility.shadow = false },
    ]"#;
    let folder = Folder::with(&[("s.toml", scene)]);
    for integrator in ["path", "whitted"] {
        let pictures = ["--threads 1", "--threads 3", "--traversal single", "--traversal tile"].map(|flags| {
            folder.succeed(&format!("s.toml --size 70x40 --spp 3 --integrator {integrator} {flags} -o a.exr"));
            folder.read("a.exr")
        });
        assert!(pictures.iter().all(|picture| *picture == pictures[0]), "{integrator}");
    }
}
