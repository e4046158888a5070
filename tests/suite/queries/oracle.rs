//! Brute force in double precision, and seeded geometry to try it on.

use raypack::math::{Hit8, Ray8, Vec3, lane3};
use raypack::params::Choice;
use raypack::query::{Schedule, Trace};
use raypack::simd::{Lanes, Mask8, splat};

use crate::support::Random;

type Exact = [f64; 3];

fn exact(vector: Vec3) -> Exact {
    [vector.x, vector.y, vector.z].map(f64::from)
}

fn minus(a: Exact, b: Exact) -> Exact {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn volume(a: Exact, b: Exact, c: Exact) -> f64 {
    a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) + a[2] * (b[0] * c[1] - b[1] * c[0])
}

/// Where a ray's line meets a triangle's plane, by Cramer's rule: t, u and v.
pub fn solve([a, b, c]: [Vec3; 3], origin: Vec3, direction: Vec3) -> [f64; 3] {
    let [back, first, second, offset] =
        [exact(-direction), minus(exact(b), exact(a)), minus(exact(c), exact(a)), minus(exact(origin), exact(a))];
    [volume(offset, first, second), volume(back, offset, second), volume(back, first, offset)]
        .map(|part| part / volume(back, first, second))
}

/// Checks one packet's hits against every triangle. `number` gives a hit's place in `triangles`.
/// Crossings within rounding of an edge or of the ray's ends may go either way.
#[track_caller]
pub fn assert_right(triangles: &[[Vec3; 3]], rays: &Ray8, hits: &Hit8, number: impl Fn(u32, u32) -> usize) {
    assert!((hits.found() & !rays.live).none(), "a dead lane hit something");
    for lane in rays.live.lanes() {
        let (origin, direction, end) =
            (lane3(&rays.origin, lane), lane3(&rays.direction, lane), f64::from(rays.t_max.to_array()[lane]));
        let crossing = |triangle: &[Vec3; 3], margin: f64| {
            let [t, u, v] = solve(*triangle, origin, direction);
            (u.min(v).min(1.0 - u - v) > margin && t > margin && t < end - margin).then_some([t, u, v])
        };
        let sure = triangles
            .iter()
            .filter_map(|triangle| crossing(triangle, 1e-3))
            .map(|hit| hit[0])
            .fold(f64::INFINITY, f64::min);
        if hits.found().bits() >> lane & 1 == 0 {
            assert!(sure.is_infinite(), "{origin:?} along {direction:?} missed a hit at {sure}");
            continue;
        }
        let triangle = &triangles[number(hits.instance.to_array()[lane], hits.primitive.to_array()[lane])];
        let truth = crossing(triangle, -1e-3)
            .unwrap_or_else(|| panic!("{origin:?} along {direction:?} does not hit {triangle:?}"));
        let found = [hits.t, hits.u, hits.v].map(|field| f64::from(field.to_array()[lane]));
        assert!(truth[0] <= sure * 1.001 + 1e-4, "found {truth:?}, but there is a hit at {sure}");
        assert!(
            found.iter().zip(truth).all(|(found, truth)| (found - truth).abs() < 5e-3 * truth.max(1.0)),
            "{found:?} for {truth:?}"
        );
    }
}

/// The closest hits, after checking that all schedules give the same bits and that any-hit queries agree.
#[track_caller]
pub fn trace_every_way(geometry: &impl Trace, rays: &[Ray8]) -> Vec<Hit8> {
    let bits = |hits: &Hit8| {
        let own = hits.found().keep(*hits);
        (
            hits.found().bits(),
            [own.t, own.u, own.v].map(|field| (field + 0.0).to_array().map(f32::to_bits)),
            own.primitive,
            own.instance,
        )
    };
    let mut first = Vec::new();
    for &(schedule, name, _) in Schedule::ALL {
        let (mut hits, mut blocked) = (vec![Hit8::ZERO; rays.len()], vec![Mask8::ALL; rays.len()]);
        geometry.closest_hits(rays, &mut hits, schedule, &mut ());
        geometry.any_hits(rays, &mut blocked, schedule, &mut ());
        hits.iter().zip(&blocked).for_each(|(hits, blocked)| assert_eq!(hits.found().bits(), blocked.bits(), "{name}"));
        hits.iter().zip(&first).for_each(|(hits, first)| assert_eq!(bits(hits), bits(first), "{name}"));
        if first.is_empty() {
            first = hits;
        }
    }
    first
}

/// Triangles of many sizes around the origin.
pub fn soup(random: &mut Random, count: usize) -> Vec<[Vec3; 3]> {
    let triangle = |_| {
        let (center, size) = (random.vector(), 0.05 + random.unit().powi(4));
        [(); 3].map(|()| center + random.vector() * size)
    };
    (0..count).map(triangle).collect()
}

/// Tiles of rays that share a point, a direction, nearly both, an end, or nothing. Some lanes are dead and hold NaN.
pub fn mixed_rays(random: &mut Random) -> Vec<Ray8> {
    let mut packets = Vec::new();
    for kind in 0..10 {
        let eye = random.vector() * 2.0;
        let along_axis = [Vec3::unit_x(), -Vec3::unit_y(), Vec3::unit_z()][random.below(3)];
        let (eye, way) =
            if kind < 5 { (eye, random.vector() * 0.5 - eye) } else { (eye * 0.3 - along_axis * 2.0, along_axis) };
        let ray = |_| match (kind % 5, random.vector() * 0.1) {
            (0, step) => (eye, way + step),
            (1, step) => (eye + step, way),
            (2, step) => (eye + step, way + random.vector() * 0.05),
            (3, step) => (eye + step, way - step),
            _ => (random.vector() * 1.5, random.vector()),
        };
        let rays: Vec<_> = (0..64).map(ray).collect();
        packets.extend(Ray8::pack(&rays).into_iter().map(|rays| {
            let live = Mask8::from_bits((random.below(256) | random.below(256)) as u8);
            let t_max = if random.unit() < 0.3 { splat(2.0 * random.unit()) } else { rays.t_max };
            Ray8 { live, ..live.select(Ray8 { t_max, ..rays }, rays.map_fields(|_| splat(f32::NAN))) }
        }));
    }
    packets.truncate(77);
    packets
}
