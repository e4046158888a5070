//! The checks of a shape.

use std::f32::consts::FRAC_PI_6;

use super::independence::{PACKETS, check_lanes};
use super::random::{in_cube, on_sphere, stratified};
use super::shape_probe::{Probe, Traced, is_hit};
use super::verdict::{ensure, examine, label, number, require, vector};
use crate::diagnostic::Result;
use crate::math::{Ray8, Transform, Vec3, dot, gather3, map3, normalize, splat3};
use crate::sampling::Sampler8;
use crate::shape::Shape;
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat};

const RAY_PACKETS: u32 = 1024;
/// Below this cosine, rounding may decide whether a ray hits, and from which side.
const GRAZING: f32 = 0.1;

/// Checks a closed shape, or an endless one, which is looked for around the origin:
///
/// - Hits lie within `bounds` and `bounding_ball`, and `may_hit` rules none of them out.
/// - `patch` is at the hit, with a normal of length 1, and `mapping` is finite there.
/// - Rays that leave by the patch's `error` do not hit the same point again.
/// - `t` scales with the direction's length, a direction's -0 is as good as 0, and `transformed` moves the hits along.
/// - No lane depends on another.
///
/// If it has bounds, its normals must also point outwards, every ray from inside must hit it, and a `volume` of its
/// own must be within 10% of the measured one.
///
/// # Errors
/// The first of these that does not hold, with the ray that shows it.
pub fn check_shape<S: Shape>(shape: &S) -> Result<()> {
    examine(&label(shape), || check(shape, shape.bounds().is_some()))
}

/// As [`check_shape`], for a shape that has no inside, such as a disc.
///
/// # Errors
/// As for [`check_shape`].
pub fn check_open_shape<S: Shape>(shape: &S) -> Result<()> {
    examine(&label(shape), || check(shape, false))
}

fn check<S: Shape>(shape: &S, is_closed: bool) -> Result<()> {
    shape.check_rules()?;
    let (probe, mut hits) = (Probe::new(shape), 0);
    for sampler in (0..RAY_PACKETS).map(stratified) {
        let traced = probe.trace(arriving(&probe, &sampler))?;
        hits += traced.found.count();
        let is_outward = !Mask8::splat(is_closed) | !traced.found | traced.cosine.lt(GRAZING);
        traced.require(is_outward, "a ray from outside meets a normal that points inwards")?;
        check_leaving(&probe, &traced, on_sphere(&sampler, 4), is_closed)?;
        check_scaling(&probe, &traced)?;
        check_transformed(shape, &traced)?;
    }
    ensure(hits > 0, || format!("no ray hits it in {:?}", probe.region))?;
    check_lattice(&probe, is_closed)?;
    if is_closed {
        check_volume(shape, &probe)?;
    }
    check_independence(&probe)
}

/// Rays from outside, aimed at a little more than the box, to find what sticks out of it.
fn arriving<S: Shape>(probe: &Probe<S>, sampler: &Sampler8) -> Ray8 {
    let origin =
        splat3(probe.region.center()) + on_sphere(sampler, 0) * ((sampler.single(1) + 0.5) * 4.0 * probe.radius);
    Ray8::new(origin, normalize(probe.place(in_cube(sampler, 2) * splat(1.2)) - origin))
}

fn check_leaving<S: Shape>(probe: &Probe<S>, first: &Traced, direction: Vec3x8, is_closed: bool) -> Result<()> {
    let cosine = dot(first.patch.normal, direction);
    let live = first.found & cosine.abs().gt(GRAZING);
    let next = probe.trace(Ray8 { live, ..Ray8::new(first.departure(direction), direction) })?;
    // A face just round a corner is as near, but has another normal.
    let is_same =
        next.found & (next.t * cosine.abs()).le(first.slack) & dot(first.patch.normal, next.patch.normal).gt(0.999);
    next.require(!is_same, "a ray that leaves the surface by `error` hits the same point again")?;
    let goes_in = Mask8::splat(is_closed) & cosine.lt(0.0);
    next.require(!goes_in | next.found, "a ray that enters the shape never leaves it")
}

/// Requires the distances `again` to be those of `traced`, wherever that has a clear hit.
fn require_same_hit(traced: &Traced, again: f32x8, fault: &str) -> Result<()> {
    let is_clear = traced.found & traced.cosine.abs().gt(GRAZING);
    require(!is_clear | ((again - traced.t) * traced.cosine).abs().le(traced.slack), |lane| {
        format!("{fault}: {}, but then at {}", traced.story(lane), number(again, lane))
    })
}

fn check_scaling<S: Shape>(probe: &Probe<S>, traced: &Traced) -> Result<()> {
    [1.0 / 64.0, 64.0].into_iter().try_for_each(|factor| {
        let scaled = probe.trace(Ray8 { direction: traced.rays.direction * splat(factor), ..traced.rays })?;
        require_same_hit(traced, scaled.t * factor, "the hit moves with the length of the direction")
    })
}

fn check_transformed<S: Shape>(shape: &S, traced: &Traced) -> Result<()> {
    let similar = Transform::rotation([1.0, 2.0, 3.0], 40.0) * Transform::scaling([2.0; 3]);
    let shift = Transform::translation(shape.bounds().map_or(Vec3::one(), |bounds| bounds.size()));
    [shift * similar, similar * Transform::scaling([1.0, 2.0, 0.5])].iter().try_for_each(|transform| {
        let Some(moved) = shape.transformed(transform) else { return Ok(()) };
        let t = S::intersect(&moved.wide(), &transform.wide().ray(&traced.rays));
        require_same_hit(traced, t, "the hit changes when the shape and the ray are both `transformed`")
    })
}

/// Rays from the middle of the box and a lattice around it, along the axes, in the coordinate planes and into each
/// octant. Random rays never find the zeros that these give.
fn check_lattice<S: Shape>(probe: &Probe<S>, is_closed: bool) -> Result<()> {
    let steps = [0.0, -0.4, 0.4, -0.8, 0.8];
    let direction = |number: usize| {
        let part = |place: usize, size: f32| [0.0, -0.0, size, -size][number >> (2 * place) & 3];
        Vec3::new(part(0, 1.0), part(1, 0.7), part(2, 0.45))
    };
    let directions: Vec<_> =
        (0..64).map(direction).filter(|way| way.mag_sq() > 0.0).map(|way| way / way.mag()).collect();
    for number in 0..125 {
        let origin = probe.place(splat3(Vec3::new(steps[number % 5], steps[number / 5 % 5], steps[number / 25])));
        let is_inside = Mask8::splat(is_closed && is_well_inside(probe, origin)?);
        for direction in directions.chunks_exact(8).map(|eight| gather3(|lane| eight[lane])) {
            let traced = probe.trace(Ray8::new(origin, direction))?;
            traced
                .require(!is_inside | traced.is_from_inside(), "a ray from inside does not hit the shape's inside")?;
            // Adding 0 turns -0 into 0.
            let plain = probe.trace(Ray8::new(origin, map3(direction, |part| part + 0.0)))?;
            let is_clear = plain.found & plain.t.gt(plain.slack);
            require_same_hit(&Traced { found: is_clear, ..plain }, traced.t, "the hit changes when 0 is written -0")?;
        }
    }
    Ok(())
}

/// Asks at the corners of a small cube around the point, since the point itself may be where the shape fails.
fn is_well_inside<S: Shape>(probe: &Probe<S>, point: Vec3x8) -> Result<bool> {
    let corners = gather3(|lane| [1, 2, 4].map(|bit| if lane & bit == 0 { -1.0 } else { 1.0 }).into());
    let rays = Ray8::new(point + corners * splat(2e-3 * probe.radius), on_sphere(&stratified(0), 0));
    Ok(probe.trace(rays)?.is_from_inside().all())
}

fn check_volume<S: Shape>(shape: &S, probe: &Probe<S>) -> Result<()> {
    let (size, stated, mut inside) = (probe.region.size(), shape.volume(), 0);
    let whole = size.x * size.y * size.z;
    // The default is a guess, and no fault.
    if (stated - whole * FRAC_PI_6).abs() <= 1e-6 * whole {
        return Ok(());
    }
    for sampler in (0..RAY_PACKETS).map(stratified) {
        let rays = Ray8::new(probe.place(in_cube(&sampler, 0)), on_sphere(&sampler, 2));
        inside += probe.trace(rays)?.is_from_inside().count();
    }
    let each = whole / (8 * RAY_PACKETS) as f32;
    let (measured, noise) = (inside as f32 * each, (inside as f32 + 1.0).sqrt() * each);
    ensure((stated - measured).abs() <= 0.1 * measured + 4.0 * noise, || {
        format!("`volume` is {stated}, but {measured} was measured")
    })
}

fn check_independence<S: Shape>(probe: &Probe<S>) -> Result<()> {
    let answer = |wide: &S::Wide, rays: Ray8, _, live| {
        let rays = Ray8 { live, ..rays };
        let t = S::intersect(wide, &rays);
        let (found, patch) = (is_hit(t), S::patch(wide, rays.at(t)));
        let (uv, tangents) = S::mapping(wide, &patch);
        let answers = [
            ("`intersect`", Vec3x8::broadcast(t)),
            ("the patch's position", patch.position),
            ("the patch's normal", patch.normal),
            ("the patch's error", Vec3x8::broadcast(patch.error)),
            ("`mapping`", Vec3x8::new(uv.x, uv.y, splat(0.0))),
            ("the first tangent", tangents[0]),
            ("the second tangent", tangents[1]),
        ];
        answers.map(|(name, value)| (name, found.keep(value))).to_vec()
    };
    let types = [probe.wide, S::default().wide()];
    (0..PACKETS).map(stratified).try_for_each(|sampler| {
        let within = Ray8::new(probe.place(in_cube(&sampler, 5)), on_sphere(&sampler, 7));
        let rays = sampler.single(8).lt(0.5).select(arriving(probe, &sampler), within);
        check_lanes(&types, (rays, sampler.pair(9)), answer, |lane| {
            format!("for the ray from {} along {}", vector(rays.origin, lane), vector(rays.direction, lane))
        })
    })
}
