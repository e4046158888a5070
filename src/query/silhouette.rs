//! Deciding cheaply which packets of a beam can hit which triangles of a leaf.
//!
//! Seen along the beam's middle line, the triangle test's weights are linear in a ray's slopes and offsets. Their
//! greatest values over a bundle of rays then show if any of them can be inside. The same test runs first on the
//! whole beam against eight triangles, and then on eight packets against each triangle that is left.

use super::triangle::{Target8, range};
use crate::bvh::{Beam, Bundle8, Outline8};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, inlined, splat};

/// A value that is linear in a ray's two slopes and two offsets.
#[derive(Clone, Copy)]
struct Linear8 {
    constant: f32x8,
    per_slope: [f32x8; 2],
    per_offset: [f32x8; 2],
}

impl Linear8 {
    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        let Self { constant, per_slope: [a, b], per_offset: [c, d] } = self;
        let [constant, a, b, c, d] = crate::simd::splat_lanes([constant, a, b, c, d], lane);
        Self { constant, per_slope: [a, b], per_offset: [c, d] }
    }

    #[inline(always)]
    fn greatest<const SHARED: bool>(&self, rays: &Bundle8) -> f32x8 {
        let own = widest(self.constant, self.per_slope, &rays.slopes);
        if SHARED { own } else { widest(own, self.per_offset, &rays.offsets) }
    }
}

/// The greatest value of `sum` plus `factors` times two ranges, each a middle and a radius.
#[inline(always)]
fn widest(sum: f32x8, factors: [f32x8; 2], ranges: &[[f32x8; 2]; 2]) -> f32x8 {
    let first = factors[0].mul_add(ranges[0][0], factors[0].abs().mul_add(ranges[0][1], sum));
    first + factors[1].mul_add(ranges[1][0], factors[1].abs() * ranges[1][1])
}

struct Silhouette8 {
    outline: Outline8,
    /// Not negative for rays that pass inside an edge.
    edges: [Linear8; 3],
    /// A ray meets the plane at the depth `-height / approach`, and `approach` is positive.
    height: Linear8,
    approach: f32x8,
}

impl Silhouette8 {
    #[inline(always)]
    fn new<const SHARED: bool>(
        beam: &Beam,
        triangles: &Target8,
        [a, b, c]: [Vec3x8; 3],
        (outline, error): (Outline8, f32x8),
    ) -> Self {
        let (normal, whole) = (triangles.facet.normal, &beam.whole);
        let (approach, height) = beam.plane::<SHARED>(normal, triangles.reach[0]);
        let rounding = normal.x.abs() + normal.y.abs() + normal.z.abs();
        // A triangle that is edge on to some ray of the beam has no inner side, and only its outline counts.
        let sided = approach.abs().gt(widest(rounding * 1e-5, [normal.x, normal.y], &whole.slopes));
        let side = sided.keep(splat(1.0).copysign(approach));
        let twist = if SHARED {
            splat(0.0)
        } else {
            whole.offsets[0][1].mul_add(whole.slopes[1][1], whole.offsets[1][1] * whole.slopes[0][1])
        };
        let winding = side * beam.sign;
        let edge = inlined(
            #[inline(always)]
            |[from, to]: [Vec3x8; 2]| {
                let run = (to - from) * winding;
                let margin = (run.x.abs() + run.y.abs()).mul_add(error, run.z.abs() * (twist + error));
                Linear8 {
                    constant: from.x.mul_sub(run.y, from.y * run.x) + margin,
                    per_slope: [from.y.mul_sub(run.z, from.z * run.y), from.z.mul_sub(run.x, from.x * run.z)],
                    per_offset: [-run.y, run.x],
                }
            },
        );
        let tilt = [normal.x * side, normal.y * side];
        let height = Linear8 { constant: rounding.mul_add(error, height * side), per_slope: tilt, per_offset: tilt };
        Self { outline, edges: [edge([a, b]), edge([b, c]), edge([c, a])], height, approach: approach * side }
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> Self {
        let ([a, b, c], [approach]) = (&self.edges, crate::simd::splat_lanes([&self.approach], lane));
        Self {
            outline: self.outline.lane(lane),
            edges: [a.lane(lane), b.lane(lane), c.lane(lane)],
            height: self.height.lane(lane),
            approach,
        }
    }

    #[inline(always)]
    fn meets<const SHARED: bool>(&self, rays: &Bundle8) -> Mask8 {
        let [a, b, c] = &self.edges;
        let inside =
            a.greatest::<SHARED>(rays).fast_min(b.greatest::<SHARED>(rays)).fast_min(c.greatest::<SHARED>(rays));
        let Linear8 { constant, per_slope: tilt, .. } = self.height;
        let height = if SHARED { constant } else { widest(constant, tilt, &rays.offsets) };
        let reached = widest(self.approach, tilt, &rays.slopes).mul_add(rays.limit, height);
        !inside.fast_min(reached).lt(0.0)
    }
}

/// The pairs of a triangle and a packet that are worth testing: bit `8 * triangle + packet`.
#[inline(always)]
pub(super) fn pairs<const SHARED: bool>(beam: &Beam, triangles: &Target8) -> u64 {
    let [a, b, c] = triangles.facet.corners;
    let [a, b, c] = [beam.project::<SHARED>(a), beam.project::<SHARED>(b), beam.project::<SHARED>(c)];
    let outline = Outline8::new([range([a.x, b.x, c.x]), range([a.y, b.y, c.y]), range([a.z, b.z, c.z])]);
    let near = beam.whole.overlaps::<SHARED>(&outline.0);
    if near.none() {
        return 0;
    }
    let all = Silhouette8::new::<SHARED>(beam, triangles, [a, b, c], outline);
    let mut pairs = 0;
    for lane in (near & all.meets::<SHARED>(&beam.whole)).lanes() {
        let one = all.lane(lane);
        pairs |= u64::from((beam.packets.overlaps::<SHARED>(&one.outline) & one.meets::<SHARED>(&beam.packets)).bits())
            << (8 * lane);
    }
    pairs
}
