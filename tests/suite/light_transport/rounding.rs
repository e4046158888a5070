//! Pictures that a rounding error or the sign of a zero would spoil.

use std::f32::consts::PI;

use raypack::math::Ray8;
use raypack::prelude::*;
use raypack::query::Schedule;
use raypack::render::Aov;

use super::shoot;
use crate::support::assert_near;

#[test]
fn a_thin_instanced_beam_does_not_shadow_itself() {
    for (degrees, length) in [(17.0, 100.0), (45.0, 1000.0), (131.0, 30.0)] {
        let (mut scene, turn) = (Scene::new(), Transform::rotation([0.3, 1.0, 0.6], degrees));
        let mut beam = Mesh::cuboid([length, 0.05, 0.05]);
        let askew = Transform::rotation([1.0, 1.0, 0.2], 33.0);
        beam.positions_mut().iter_mut().for_each(|position| *position = askew.point(*position));
        scene.world.spawn((beam, turn, Dynamic, Diffuse::new(1.0)));
        let [along, up] = [Vec3::unit_x(), Vec3::unit_y()].map(|axis| (turn * askew).vector(axis));
        scene.world.spawn((DirectionalLight { direction: -up, irradiance: Vec3::broadcast(PI) },));
        let target = along * 0.2 * length;
        let picture = shoot(&mut scene, ((target + up).into(), target.into(), 1.0), RenderSettings::whitted([32, 32]));
        assert_near(picture.mean(), [1.0; 3], 1e-3);
    }
}

#[test]
fn every_ray_from_inside_a_closed_shape_hits_it() {
    let steps = [-1.0, -0.0, 0.0, 1.0];
    let grid =
        || steps.into_iter().flat_map(|x| steps.into_iter().flat_map(move |y| steps.map(|z| Vec3::new(x, y, z))));
    let directions: Vec<_> = grid().filter(|own| own.mag() > 0.0).map(|own| own.normalized()).collect();
    let rays: Vec<_> = grid().flat_map(|origin| directions.iter().map(move |&own| (origin * 0.25, own))).collect();
    for shape in
        ["sphere = {}", "cylinder = { base = [0, -1, 0], length = 2 }", "mesh.box_size = 2", "mesh.icosphere = 1"]
    {
        for place in ["{}", "{ scale = [1, -2, 3] }"] {
            let text = format!("entity = [{{ {shape}, transform = {place} }}]");
            let (mut scene, mut hits) = (Scene::from_bytes("a.toml", text).unwrap(), Vec::new());
            scene.update().unwrap().closest_hits(&Ray8::pack(&rays), &mut hits, Schedule::Auto, None);
            let found: u32 = hits.iter().map(|hits| hits.found().count()).sum();
            assert_eq!(found as usize, rays.len(), "{shape} at {place}");
        }
    }
}

#[test]
fn depth_is_that_of_the_pixels_centre_whatever_the_samples_and_the_lens() {
    let depths = |samples, aperture| {
        let mut scene = Scene::new();
        scene.world.spawn((Sphere::new([0.0, 0.0, -4.0], 1.5),));
        let lens = Lens { aperture, ..Lens::default() };
        scene.world.spawn((Perspective::new(40.0), lens, RenderSettings::path([15, 15], samples)));
        let mut request = Request::default();
        request.options.aovs = vec![Aov::Depth];
        let picture = Session::new(scene, "a", request).picture(0, &Progress::default()).unwrap();
        picture.channels.last().unwrap().values.clone()
    };
    assert_eq!(depths(1, 0.0)[7 * 15 + 7], 2.5);
    assert_eq!(depths(1, 0.0), depths(9, 0.3));
}
