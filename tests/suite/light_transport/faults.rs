//! Kinds of wrong picture that other renderers have shipped.

use raypack::prelude::*;

use super::{ceiling_square, shoot};
use crate::support::assert_near;

/// The share of pixels whose bytes are within `levels` of each other.
fn agreement(a: &Picture, b: &Picture, levels: u8) -> f64 {
    let (a, b) = (a.to_bytes(), b.to_bytes());
    a.iter().zip(&b).filter(|(a, b)| a.abs_diff(**b) <= levels).count() as f64 / a.len() as f64
}

#[test]
fn scale_and_distance_from_the_origin_change_nothing() {
    let picture = |scale: f32, shift: f32, settings: &RenderSettings| {
        let (mut scene, place) = (Scene::new(), Transform::translation([shift; 3]) * Transform::scaling([scale; 3]));
        let root = scene.world.spawn((place,));
        scene.world.spawn((ceiling_square(8.0, 0.0), Parent(root), Transform::rotation([1.0, 0.0, 0.2], 3.0)));
        scene.world.spawn((Mesh::cuboid([2.0; 3]), Parent(root), Transform::translation([0.0, 0.8, 0.0]), Dynamic));
        scene.world.spawn((Sphere::new([2.2, 0.7, 1.0], 0.8), Parent(root), Glass::default()));
        scene.world.spawn((PointLight::new([4.0, 6.0, 2.0], [150.0 * scale * scale; 3]), Parent(root)));
        let [eye, target] = [[3.0, 4.0, 8.0], [0.0; 3]].map(|point| place.point(point.into()).into());
        shoot(&mut scene, (eye, target, 40.0), settings.clone())
    };
    for settings in
        [RenderSettings::whitted([96, 96]), RenderSettings { max_depth: 1, ..RenderSettings::path([96, 96], 2) }]
    {
        for (scale, shift, least) in [(1e-3, 0.0, 0.998), (1e3, 0.0, 0.998), (1.0, 1e4, 0.98)] {
            let share = agreement(&picture(1.0, 0.0, &settings), &picture(scale, shift, &settings), 3);
            assert!(share > least, "scale {scale}, shift {shift}: {share}");
        }
    }
}

/// Lit from the camera's side, a white ball's radiance is the cosine to the light, over π.
#[test]
fn far_and_huge_spheres_shade_smoothly() {
    let mut scene = Scene::new();
    scene.world.spawn((Sphere::default(), Diffuse::new(1.0)));
    scene
        .world
        .spawn((DirectionalLight { direction: -Vec3::unit_z(), irradiance: Vec3::broadcast(std::f32::consts::PI) },));
    let picture = shoot(
        &mut scene,
        ([0.0, 0.0, 1000.0], [0.0; 3], 2.0 * 0.001_f32.atan().to_degrees()),
        RenderSettings::whitted([64, 64]),
    );
    for (x, y) in (10..54).flat_map(|x| (12..52).map(move |y| (x, y))) {
        let [u, v] = [x, y].map(|pixel| (pixel as f32 - 31.5) / 32.0);
        assert_near(picture.pixel(x, y), [(1.0 - u * u - v * v).sqrt(); 3], 4e-3);
    }

    let mut scene = Scene::new();
    scene.world.spawn((Sphere::new([0.0, -5001.0, 0.0], 5000.0), Diffuse::new(1.0)));
    scene.world.spawn((DirectionalLight {
        direction: Vec3::new(0.0, -0.05, -1.0),
        irradiance: Vec3::broadcast(std::f32::consts::PI),
    },));
    let picture = shoot(&mut scene, ([0.0; 3], [0.0, -1.0, -2.0], 20.0), RenderSettings::whitted([64, 64]));
    assert!(picture.channels[0].values.iter().all(|value| (value - 0.0495).abs() < 1e-3));
}

#[test]
fn triangles_without_area_change_nothing() {
    let picture = |extra: &[[u32; 3]]| {
        let (mut scene, lamp) = (Scene::new(), ceiling_square(1.0, 2.0));
        let positions = [&lamp.positions().values[..], &[Vec3::new(0.0, 2.0, 0.0)]].concat();
        scene.world.spawn((
            Mesh::new(positions, [&lamp.positions().indices[..], extra].concat()).unwrap(),
            Emissive::new(4.0),
        ));
        scene.world.spawn((Plane::default(),));
        shoot(&mut scene, ([0.0, 1.0, 5.0], [0.0, 1.0, 0.0], 50.0), RenderSettings::path([32, 32], 8))
    };
    assert_eq!(picture(&[[1, 1, 1], [0, 4, 2]]), picture(&[]));
}

#[test]
fn extreme_materials_and_normals_stay_finite() {
    let flat_uvs = "mesh = { box_size = 1.5, uvs = [0, 0, 0, 0, 0, 0, 0, 0], normals = [0, 0, 0, 0, 0, 0, 0, 0] }";
    let maps = "normal_map.texture.noise = {}, bump_map.texture.noise = {}";
    let materials = [
        "metal = {}",
        "glass.ior = 1",
        "glass = { ior = 1, roughness = 1 }",
        "pbr = { roughness = 0, ior = 1, transmission = 1 }",
        "pbr.color = 0",
        "phong = { specular = 1, exponent = 0, highlight = 'torrance_sparrow' }",
        "conductor = { ior = 0, extinction = 0 }",
    ];
    for (material, shape) in
        materials.into_iter().flat_map(|material| ["sphere = {}", flat_uvs].map(|shape| (material, shape)))
    {
        let text = format!(
            "entity = [{{ {shape}, {material}, {maps} }}, {{ sky = {{}} }}, {{ point_light.position = 3 }}, {{ sphere.center = [0, -3, 0], emissive = {{}} }}]"
        );
        let mut scene = Scene::from_bytes("a.toml", text).unwrap();
        for settings in [RenderSettings::whitted([33, 33]), RenderSettings::path([33, 33], 8)] {
            assert!(shoot(&mut scene, ([0.0, 0.0, 4.0], [0.0; 3], 40.0), settings).mean().x.is_finite());
        }
    }
}

#[test]
fn the_indirect_clamp_removes_fireflies_and_leaves_direct_light() {
    let mut scene = Scene::new();
    scene.world.spawn((Mesh::cuboid([4.0; 3]),));
    scene.world.spawn((Sphere::new([0.0, -1.0, 0.0], 1.0), Metal::new(1.0, 0.0)));
    scene.world.spawn((ceiling_square(0.05, 1.9), Emissive::new(2000.0)));
    let mut brightest = |clamp_indirect, max_depth| {
        let picture = shoot(
            &mut scene,
            ([0.0, 0.0, 1.9], [-2.0, 0.0, 1.0], 50.0),
            RenderSettings { clamp_indirect, max_depth, ..RenderSettings::path([64, 64], 16) },
        );
        picture.channels[0].values.iter().copied().fold(0.0, f32::max)
    };
    assert!(brightest(None, 4) > 20.0 && brightest(Some(2.0), 4) < 1.5);
    assert_eq!(brightest(Some(0.01), 1), brightest(None, 1));
}

#[test]
fn a_mirrored_scene_gives_the_mirror_image_baked_or_instanced() {
    let picture = |side: f32, instanced: bool| {
        let mut scene = Scene::new();
        let root = scene.world.spawn((Transform::scaling([side, 1.0, 1.0]),));
        instanced.then(|| scene.world.insert_one(root, Dynamic));
        let turned = Transform::translation([0.6, 0.6, 0.0]) * Transform::rotation([0.0, 1.0, 0.0], 25.0);
        scene.world.spawn((
            Mesh::cuboid([1.0; 3]),
            Glass { absorption: Vec3::unit_x(), ..Glass::default() },
            turned,
            Parent(root),
        ));
        scene.world.spawn((
            ceiling_square(0.6, 2.0),
            Emissive::new(10.0),
            Transform::translation([-0.5, 0.0, 0.0]),
            Parent(root),
        ));
        scene.world.spawn((Plane::default(),));
        let picture = shoot(
            &mut scene,
            ([0.0, 1.0, 5.0], [0.0, 1.0, 0.0], 35.0),
            RenderSettings { samples: 64, ..RenderSettings::whitted([32, 32]) },
        );
        let half = |start: u32| (0..512).map(|at| picture.pixel(start + at % 16, at / 16)).sum::<Vec3>() / 512.0;
        if side > 0.0 { [half(0), half(16)] } else { [half(16), half(0)] }
    };
    let wanted = picture(1.0, false);
    for got in [picture(-1.0, false), picture(-1.0, true)] {
        got.into_iter().zip(wanted).for_each(|(got, wanted)| assert_near(got, wanted, 0.02 * wanted.y));
    }
}

#[test]
fn a_coarse_smooth_ball_has_no_steps_in_its_shadow() {
    let picture = |mesh: Mesh, mend_normals| {
        let mut scene = Scene::new();
        scene.world.spawn((mesh, Diffuse::new(1.0)));
        scene.world.spawn((DirectionalLight {
            direction: Vec3::new(-1.0, -0.2, 0.1),
            irradiance: Vec3::broadcast(std::f32::consts::PI),
        },));
        shoot(
            &mut scene,
            ([0.0, 0.0, 9.0], [0.0; 3], 8.0),
            RenderSettings { mend_normals, ..RenderSettings::whitted([96, 96]) },
        )
    };
    let largest_step = |picture: Picture| {
        picture.channels[0]
            .values
            .chunks(96)
            .flat_map(|row| row.windows(2))
            .map(|pair| (pair[1] - pair[0]).abs())
            .fold(0.0, f32::max)
    };
    let (mended, plain) = (
        largest_step(picture(Mesh::icosphere(1).smoothed(), true)),
        largest_step(picture(Mesh::icosphere(1).smoothed(), false)),
    );
    assert!(mended < 0.04 && plain > 0.1, "{mended} and {plain}");
    assert_eq!(picture(Mesh::icosphere(1), true), picture(Mesh::icosphere(1), false));
}

#[test]
fn a_thousand_bounces_in_glass_and_between_mirrors_end() {
    let mut scene = Scene::new();
    scene.world.spawn((Mesh::cuboid([6.0; 3]), Metal::new(1.0, 0.0)));
    scene.world.spawn((Mesh::icosphere(0), Glass::default()));
    scene.world.spawn((Sphere::new([2.0; 3], 0.5), Diffuse::new(0.0), Emissive::new(1.0)));
    for settings in [RenderSettings::whitted([4, 4]), RenderSettings::path([4, 4], 16)] {
        let mean =
            shoot(&mut scene, ([0.0, 0.0, 2.5], [0.0; 3], 30.0), RenderSettings { max_depth: 1000, ..settings }).mean();
        assert!(mean.x > 0.0 && mean.x.is_finite());
    }
}
