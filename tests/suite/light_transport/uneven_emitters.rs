//! Emitters with textures, holes or no end light a floor as much as they should, under every estimator.

use std::f32::consts::PI;
use std::sync::Arc;

use raypack::material::Cutout;
use raypack::math::{Surface8, Vec2};
use raypack::prelude::*;
use raypack::simd::{Compare, Mask8, Vec3x8};
use raypack::texture::Texture;

use super::{UNDER_SQUARE, at_origin, ceiling_square, every_estimator, floor, shoot};
use crate::support::assert_near;

/// White where a test holds, and black elsewhere.
#[derive(Debug)]
struct Where(fn(&Surface8) -> Mask8);

impl Texture for Where {
    fn color(&self, surface: &Surface8, _: Mask8) -> Vec3x8 {
        self.0(surface).keep(Vec3x8::one())
    }
}

const MIDDLE_OF_IMAGE: Where = Where(|at| (at.uv.x - 0.5).abs().lt(0.25) & (at.uv.y - 0.5).abs().lt(0.25));
const MIDDLE_OF_OBJECT: Where = Where(|at| at.local.x.abs().lt(1.0) & at.local.z.abs().lt(1.0));
const EAST: Where = Where(|at| at.position.x.gt(0.0));

fn emitting(pattern: Where) -> Emissive {
    Emissive::new(Paint::textured(pattern))
}

fn mapped_square(half: f32) -> Mesh {
    let square = ceiling_square(half, 1.0);
    let uvs = square.per_vertex([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(Vec2::from).to_vec());
    square.with_uvs(uvs).unwrap()
}

/// A floor with other objects, so that the emitter's numbers are not simply the first.
fn crowded_floor() -> Scene {
    let (mut scene, shared) = (floor(), Mesh::icosphere(1));
    for mesh in [Mesh::icosphere(0), shared.clone(), shared] {
        scene.world.spawn((mesh, Transform::translation([0.0, -5.0, 0.0])));
    }
    scene.world.spawn((Sphere::new([0.0, -9.0, 0.0], 1.0),));
    scene
}

#[track_caller]
fn assert_gives(emitter: impl hecs::DynamicBundle, irradiance: f32) {
    let (mut scene, wanted) = (crowded_floor(), 0.5 / PI * irradiance);
    let entity = scene.world.spawn(emitter);
    scene.world.insert_one(entity, Diffuse::new(0.0)).unwrap();
    for settings in every_estimator(1024) {
        assert_near(at_origin(&mut scene, settings), [wanted; 3], 0.015 * wanted);
    }
}

#[test]
fn textures_light_by_what_they_show() {
    assert_gives((mapped_square(2.0), emitting(MIDDLE_OF_IMAGE)), UNDER_SQUARE);
    assert_gives((mapped_square(2.0), emitting(MIDDLE_OF_IMAGE), Dynamic), UNDER_SQUARE);
    assert_gives(
        (ceiling_square(3.0, 0.0), Transform::translation([0.0, 1.0, 0.0]), emitting(MIDDLE_OF_OBJECT)),
        UNDER_SQUARE,
    );
    assert_gives((Sphere::new([0.0, 2.0, 0.0], 1.0), emitting(EAST)), PI / 8.0);
    assert_gives((Sphere::default(), Transform::translation([0.0, 2.0, 0.0]), emitting(EAST)), PI / 8.0);
}

/// A ceiling that slides along covers the same fixed pattern throughout.
#[test]
fn a_moving_emitter_is_coloured_where_it_is() {
    let fixed = Where(|at| at.position.x.abs().lt(1.0) & at.position.z.abs().lt(1.0));
    assert_gives((ceiling_square(3.0, 1.0), emitting(fixed), Motion { shift: Vec3::new(2.0, 0.0, 0.0) }), UNDER_SQUARE);
}

#[test]
fn holes_give_no_light() {
    let cut = |texture, alpha, threshold| Cutout { texture: Some(Arc::new(texture)), alpha, threshold };
    assert_gives((mapped_square(2.0), Emissive::new(1.0), cut(MIDDLE_OF_IMAGE, 0.5, None)), UNDER_SQUARE / 2.0);
    assert_gives((mapped_square(2.0), Emissive::new(1.0), cut(MIDDLE_OF_IMAGE, 0.5, Some(0.4))), UNDER_SQUARE);
    // Half of the rays stop on the near side, and half of the rest on the far one.
    let veiled = Cutout { alpha: 0.5, ..Cutout::default() };
    assert_gives((Sphere::new([0.0, 2.0, 0.0], 1.0), Emissive::new(1.0), veiled), 0.75 * PI / 4.0);
}

#[test]
fn endless_emitters_light() {
    let ceiling = Plane { point: Vec3::unit_y(), normal: -Vec3::unit_y() };
    assert_gives((ceiling, Emissive::new(1.0)), PI);
    assert_gives((ceiling, emitting(MIDDLE_OF_OBJECT)), UNDER_SQUARE);
}

/// Rays alone would find a lamp this small once in 300 tries.
#[test]
fn a_small_textured_lamp_is_sampled() {
    let mut scene = floor();
    scene.world.spawn((mapped_square(0.1), emitting(MIDDLE_OF_IMAGE)));
    let settings = RenderSettings { max_depth: 1, ..RenderSettings::path([8, 8], 256) };
    let (picture, wanted) = (shoot(&mut scene, ([0.0, 0.3, 4.0], [0.0; 3], 0.001), settings), 0.5 / PI * 0.01);
    (0..64).for_each(|at| assert_near(picture.pixel(at % 8, at / 8), [wanted; 3], 0.25 * wanted));
}

#[test]
fn an_emitter_that_is_no_lamp_is_only_found_by_rays() {
    let mut scene = floor();
    scene.world.spawn((ceiling_square(1.0, 1.0), Emissive { lamp: false, ..Emissive::new(1.0) }));
    let [whitted, paths, ..] = every_estimator(1024);
    assert_eq!(at_origin(&mut scene, whitted), Vec3::zero());
    assert_near(at_origin(&mut scene, paths), [0.5 / PI * UNDER_SQUARE; 3], 0.003);
}

#[test]
fn what_is_translucent_only_dims_a_gathered_emitter() {
    let (mut scene, [whitted, ..]) = (floor(), every_estimator(256));
    let sheet = Translucent { opacity: Vec3::broadcast(0.2), ..Translucent::default() };
    scene.world.spawn((Plane { point: Vec3::unit_y(), normal: Vec3::unit_y() }, sheet.clone()));
    scene.world.spawn((Plane { point: Vec3::unit_y() * 2.0, normal: Vec3::unit_y() }, sheet, Emissive::new(1.0)));
    assert_near(at_origin(&mut scene, whitted), [0.5 * 0.8; 3], 0.004);
}

#[test]
fn either_half_of_a_translucent_ball_dims_a_shadow() {
    for half in [Where(|at| at.position.y.gt(2.0)), Where(|at| at.position.y.lt(2.0))] {
        let (mut scene, [whitted, ..]) = (floor(), every_estimator(1));
        let cutout = Cutout { texture: Some(Arc::new(half)), ..Cutout::default() };
        let material = Translucent { opacity: Vec3::broadcast(0.8), ..Translucent::default() };
        scene.world.spawn((Sphere::new([0.0, 2.0, 0.0], 1.0), material, cutout));
        scene.world.spawn((DirectionalLight::default(),));
        assert_near(at_origin(&mut scene, whitted), [0.2 * 0.5 / PI; 3], 1e-5);
    }
}
