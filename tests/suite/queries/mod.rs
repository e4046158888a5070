//! The ray-query API against brute force, and against the faults that other ray tracers have shipped.

mod oracle;

use std::sync::Arc;

use oracle::{assert_right, mixed_rays, solve, soup, trace_every_way};
use raypack::math::{Hit8, Ray8, Transform, Vec3};
use raypack::params::Choice;
use raypack::query::{Candidates8, Filter, Instance, InstanceBvh, Schedule, Statistics, Trace, TriangleBvh};
use raypack::shape::Mesh;
use raypack::simd::{Lanes, Mask8, Vec3x8, splat};

use crate::support::Random;

fn own_indices(count: usize) -> Vec<[u32; 3]> {
    (0..count as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect()
}

fn build(triangles: &[[Vec3; 3]]) -> TriangleBvh {
    TriangleBvh::new(triangles.as_flattened(), &own_indices(triangles.len())).unwrap()
}

#[track_caller]
fn assert_matches_brute_force(tree: &TriangleBvh, triangles: &[[Vec3; 3]], rays: &[Ray8]) -> Vec<Hit8> {
    let hits = trace_every_way(tree, rays);
    rays.iter()
        .zip(&hits)
        .for_each(|(rays, hits)| assert_right(triangles, rays, hits, |_, primitive| primitive as usize));
    hits
}

fn count_found(hits: &[Hit8]) -> usize {
    hits.iter().map(|hits| hits.found().count() as usize).sum()
}

/// A square of `side` × `side` unit cells in the plane z = 0, centred on the origin.
fn grid(side: i32) -> Vec<[Vec3; 3]> {
    let corner = |x: i32, y: i32| Vec3::new((x - side / 2) as f32, (y - side / 2) as f32, 0.0);
    let cell = |(x, y)| {
        [[corner(x, y), corner(x + 1, y), corner(x + 1, y + 1)], [corner(x, y), corner(x + 1, y + 1), corner(x, y + 1)]]
    };
    (0..side * side).map(|index| (index % side, index / side)).flat_map(cell).collect()
}

/// Covers empty and tiny trees too, whose padding lanes must never hit.
#[test]
fn every_schedule_matches_brute_force() {
    for (seed, count) in (0..).zip([0, 1, 2, 4, 7, 8, 9, 17, 65, 300, 1500].repeat(4)) {
        let mut random = Random::new(seed);
        let triangles = soup(&mut random, count);
        let hits = assert_matches_brute_force(&build(&triangles), &triangles, &mixed_rays(&mut random));
        assert!(count < 300 || count_found(&hits) > 100);
    }
}

#[test]
fn a_refitted_tree_answers_as_a_new_one() {
    let mut random = Random::new(1);
    let (mut before, after, rays) = (soup(&mut random, 500), soup(&mut random, 500), mixed_rays(&mut random));
    (before[7], before[9]) = ([Vec3::zero(); 3], [Vec3::broadcast(f32::NAN); 3]);
    let mut tree = build(&before);
    tree.refit(after.as_flattened(), &own_indices(500)).unwrap();
    let (refitted, new) = (assert_matches_brute_force(&tree, &after, &rays), trace_every_way(&build(&after), &rays));
    assert!(refitted.iter().zip(&new).all(|(a, b)| a.primitive == b.primitive && a.t == b.t));
    assert!(tree.degradation() > 1.5);
    assert!(tree.refit(after.as_flattened(), &own_indices(499)).is_err());
    assert!(TriangleBvh::new(&[Vec3::zero(); 3], &[[0, 1, 3]]).is_err());
}

#[test]
fn moving_instances_match_their_flattened_twin() {
    for (seed, count) in (0..).zip([0, 1, 2, 9, 40, 40]) {
        let mut random = Random::new(seed);
        let shapes = [soup(&mut random, 30), soup(&mut random, 30)];
        let meshes = shapes.each_ref().map(|shape| Arc::new(build(shape)));
        let place = |random: &mut Random, index: usize| {
            let scale = random.vector().map(|part| (0.2 + part.abs() * 0.4).copysign(part));
            let transform = Transform::translation(random.vector())
                * Transform::rotation(random.vector(), 70.0)
                * Transform::scaling(scale);
            Instance { mesh: meshes[index % 2].clone(), transform, motion: random.vector() * (seed % 2) as f32 }
        };
        let mut instances: Vec<_> = (0..count).map(|index| place(&mut random, index)).collect();
        let mut scene = InstanceBvh::new(instances.clone());
        (0..count / 3).for_each(|index| instances[index] = place(&mut random, index));
        scene.update(instances.iter().cloned().enumerate().take(count / 3));

        let placed = |(index, own): (usize, &Instance)| {
            shapes[index % 2]
                .iter()
                .map(|corners| corners.map(|corner| own.transform.point(corner) + own.motion * 0.25))
                .collect::<Vec<_>>()
        };
        let twin: Vec<_> = instances.iter().enumerate().flat_map(placed).collect();
        let rays: Vec<_> = mixed_rays(&mut random).into_iter().map(|rays| Ray8 { time: splat(0.25), ..rays }).collect();
        for (rays, hits) in rays.iter().zip(trace_every_way(&scene, &rays)) {
            assert_right(&twin, rays, &hits, |instance, primitive| (30 * instance + primitive) as usize);
        }
    }
}

#[test]
fn no_ray_escapes_through_an_edge_or_a_vertex() {
    for (scale, shift) in [(1.0, 0.0), (1e-3, 0.0), (1e3, 0.0), (1.0, 1e3)] {
        let sphere = Mesh::icosphere(3);
        let corners =
            |triangle| sphere.positions().corners(triangle).map(|corner| corner * scale + Vec3::broadcast(shift));
        let triangles: Vec<_> = (0..sphere.triangle_count()).map(corners).collect();
        for inside in [Vec3::zero(), Vec3::new(0.31, -0.2, 0.55)].map(|point| point * scale + Vec3::broadcast(shift)) {
            let targets =
                triangles.iter().flat_map(|&[a, b, c]| [a, b, c, (a + b) / 2.0, (b + c) / 2.0, (c + a) / 2.0]);
            let rays: Vec<_> = targets.map(|target| (inside, target - inside)).collect();
            assert_eq!(count_found(&trace_every_way(&build(&triangles), &Ray8::pack(&rays))), rays.len());
        }
    }
}

#[test]
fn rays_in_the_planes_of_boxes_hit_whatever_the_sign_of_zero() {
    let tree = build(
        &[grid(16), grid(16).into_iter().map(|corners| corners.map(|corner| corner + Vec3::unit_z())).collect()]
            .concat(),
    );
    let starts = || (0..225).map(|index| Vec3::new((index % 15 - 7) as f32, (index / 15 - 7) as f32, -3.0));
    let trace = |zeros: &dyn Fn(usize) -> [f32; 2]| {
        let rays: Vec<_> = starts()
            .enumerate()
            .map(|(index, start)| (start, Vec3::new(zeros(index)[0], zeros(index)[1], 1.0)))
            .collect();
        let hits = trace_every_way(&tree, &Ray8::pack(&rays));
        assert_eq!(count_found(&hits), 225);
        assert!(hits.iter().all(|hits| hits.found().select(hits.t, splat(3.0)) == splat(3.0)));
        hits.iter().map(|hits| hits.primitive).collect::<Vec<_>>()
    };
    let positive = trace(&|_| [0.0; 2]);
    assert_eq!(trace(&|_| [0.0, -0.0]), positive);
    assert_eq!(trace(&|index| [[0.0, -0.0][index % 2], [-0.0, 0.0][index / 3 % 2]]), positive);
}

#[test]
fn rays_along_an_axis_visit_no_more_than_tilted_ones() {
    let sphere = Mesh::icosphere(5);
    let tree = TriangleBvh::new(&sphere.positions().values, &sphere.positions().indices).unwrap();
    let tests = |direction: Vec3, schedule| {
        let start = |index: i32| {
            Vec3::new(
                (index / 64 % 8 * 8 + index % 8 - 32) as f32,
                (index / 512 * 8 + index / 8 % 8 - 32) as f32,
                -512.0,
            ) / 256.0
        };
        let rays = Ray8::pack(&(0..4096).map(|index| (start(index), direction)).collect::<Vec<_>>());
        let mut statistics = Statistics::default();
        tree.closest_hits(&rays, &mut vec![Hit8::ZERO; rays.len()], schedule, &mut statistics);
        (statistics.box_tests + statistics.primitive_tests) as f64
    };
    for &(schedule, name, _) in Schedule::ALL {
        assert!(tests(Vec3::unit_z(), schedule) < 1.3 * tests(Vec3::new(0.01, 0.007, 1.0), schedule), "{name}");
    }
}

#[test]
fn rays_that_graze_past_a_sliver_miss_it() {
    let mut random = Random::new(6);
    for tilt in [0.5_f32, 0.0].repeat(100) {
        let place =
            Transform::translation(random.vector()) * Transform::rotation(random.vector(), 180.0 * random.unit());
        let sliver = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.5, 1e-3, 0.0]].map(|corner| place.point(corner.into()));
        let ray = |_| {
            let target = Vec3::new(1.05 + random.unit(), random.unit() * 1e-3, 0.0);
            let way = Vec3::new(random.unit() - 0.5, 1.0, tilt.to_radians().tan());
            (place.point(target - way * 3.0), place.vector(way))
        };
        let rays: Vec<_> = (0..64).map(ray).collect();
        assert!(
            tilt == 0.0 || rays.iter().all(|&(origin, way)| solve(sliver, origin, way)[1..].iter().sum::<f64>() > 1.0)
        );
        assert_eq!(count_found(&trace_every_way(&build(&[sliver]), &Ray8::pack(&rays))), 0);
    }
}

#[test]
fn coincident_triangles_go_to_the_first_and_deep_trees_lose_none() {
    let at = |x: f32, size: f32| [[x, 0.0, 0.0], [x + size, 0.0, 0.0], [x, size, 0.0]].map(Vec3::from);
    let rays = Ray8::pack(&[(Vec3::new(0.2, 0.2, 1.0), -Vec3::unit_z()); 64]);
    assert!(
        trace_every_way(&build(&vec![at(0.0, 1.0); 10_000]), &rays)
            .iter()
            .all(|hits| hits.primitive.to_array() == [0; 8])
    );

    let sizes = || (-50..50).map(|power| 2_f32.powi(power));
    let rays: Vec<_> = sizes().map(|size| (Vec3::new(1.1, 0.1, 1.0) * size, -Vec3::unit_z() * size)).collect();
    let hits =
        trace_every_way(&build(&sizes().map(|size| at(size, size / 2.0)).collect::<Vec<_>>()), &Ray8::pack(&rays));
    assert_eq!(
        hits.iter().flat_map(|hits| hits.primitive.to_array()).take(100).collect::<Vec<_>>(),
        (0..100).collect::<Vec<_>>()
    );
}

#[test]
fn degenerate_triangles_are_never_hit() {
    let (a, b) = (Vec3::new(-1.0, -1.0, -1.0), Vec3::new(1.0, 1.0, -1.0));
    let broken = [
        [a; 3],
        [a, b, b],
        [a, (a + b) / 2.0, b],
        [a, b, Vec3::broadcast(f32::NAN)],
        [a, b, Vec3::broadcast(f32::INFINITY)],
    ];
    let rays: Vec<_> =
        (-8..=8).map(|step| (Vec3::new(step as f32 / 8.0, step as f32 / 8.0, -2.0), Vec3::unit_z())).collect();
    let hits = trace_every_way(&build(&[&broken[..], &grid(4)].concat()), &Ray8::pack(&rays));
    assert!(hits.iter().all(|hits| hits.found().select(hits.t, splat(2.0)) == splat(2.0)) && count_found(&hits) == 17);
}

#[test]
fn broken_live_rays_harm_no_others() {
    let mut random = Random::new(3);
    let (tree, rays) = (build(&soup(&mut random, 400)), mixed_rays(&mut random));
    let wanted = trace_every_way(&tree, &rays);
    for (bad, &(schedule, ..)) in
        [f32::NAN, f32::INFINITY, 0.0].into_iter().flat_map(|bad| Schedule::ALL.iter().map(move |way| (bad, way)))
    {
        let spoil = |rays: &Ray8| Ray8 {
            live: Mask8::ALL,
            ..rays.live.select(*rays, Ray8::new(Vec3x8::broadcast(splat(bad)), Vec3x8::broadcast(splat(bad))))
        };
        let mut hits = vec![Hit8::ZERO; rays.len()];
        tree.closest_hits(&rays.iter().map(spoil).collect::<Vec<_>>(), &mut hits, schedule, &mut ());
        assert!(
            rays.iter()
                .zip(hits.iter().zip(&wanted))
                .all(|(rays, (got, wanted))| rays.live.keep(got.primitive) == rays.live.keep(wanted.primitive))
        );
    }
}

#[test]
fn a_filter_sees_each_crossing_once_even_on_edges_and_vertices() {
    let layers: Vec<_> = (0..3)
        .flat_map(|z| grid(12).into_iter().map(move |own| own.map(|at| at + Vec3::unit_z() * z as f32)))
        .collect();
    let (mesh, sheet) = (build(&layers), Arc::new(build(&grid(12))));
    let stack = InstanceBvh::new(
        (0..3).map(|z| Instance::new(sheet.clone(), Transform::translation([0.0, 0.0, z as f32]))).collect(),
    );
    let start = |index: i32| Vec3::new((index % 16 - 8) as f32 / 2.0, (index / 16 - 8) as f32 / 2.0, -1.0);
    let rays = Ray8::pack(&(0..256).map(|index| (start(index), Vec3::unit_z())).collect::<Vec<_>>());
    for &(schedule, name, _) in Schedule::ALL {
        let (mut crossings, mut blocked) = ([0; 256], [Mask8::ALL; 32]);
        let mut count = Filter(|found: &Candidates8| {
            (found.live & !found.repeated).lanes().for_each(|lane| crossings[found.ray.to_array()[lane] as usize] += 1);
            Mask8::NONE
        });
        mesh.any_hits(&rays, &mut blocked, schedule, &mut count);
        stack.any_hits(&rays, &mut blocked, schedule, &mut count);
        assert!(crossings == [6; 256] && blocked.iter().all(|blocked| blocked.none()), "{name}: {crossings:?}");
    }
}
