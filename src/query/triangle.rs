//! The one triangle test. Its lanes may be eight triangles, eight rays, or both.
//!
//! Whether a ray passes through is decided as in Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection"
//! (2013). The distance comes from the plane equation instead, which stays exact on floors far larger than the scene.

use super::schedule::Crossing8;
use crate::bvh::major_axis;
use crate::math::{Hit8, cross, dot};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};

/// Eight triangles, with their axes rotated so that z is the rays' major axis.
#[derive(Clone, Copy)]
pub(super) struct Facet8 {
    pub corners: [Vec3x8; 3],
    pub normal: Vec3x8,
}

/// Eight triangles relative to their rays' origins.
#[derive(Clone, Copy)]
pub(super) struct Target8 {
    pub facet: Facet8,
    /// The plane's offset along the normal, then the lowest and highest z.
    pub reach: [f32x8; 3],
}

#[inline(always)]
fn splat_lane(vector: &Vec3x8, lane: usize) -> Vec3x8 {
    crate::math::splat3(crate::math::lane3(vector, lane))
}

impl Facet8 {
    #[inline(always)]
    pub fn new(corners: [Vec3x8; 3]) -> Self {
        Self { corners, normal: cross(corners[1] - corners[0], corners[2] - corners[0]) }
    }

    #[inline(always)]
    pub fn splat(&self, lane: usize) -> Self {
        let [a, b, c] = &self.corners;
        Self {
            corners: [splat_lane(a, lane), splat_lane(b, lane), splat_lane(c, lane)],
            normal: splat_lane(&self.normal, lane),
        }
    }

    #[inline(always)]
    pub fn seen_from(&self, origin: Vec3x8) -> Target8 {
        let [a, b, c] = [self.corners[0] - origin, self.corners[1] - origin, self.corners[2] - origin];
        let [low, high] = range([a.z, b.z, c.z]);
        Target8 { facet: Self { corners: [a, b, c], normal: self.normal }, reach: [dot(self.normal, a), low, high] }
    }
}

/// The least and the greatest of three.
#[inline(always)]
pub(super) fn range([a, b, c]: [f32x8; 3]) -> [f32x8; 2] {
    [a.fast_min(b).fast_min(c), a.fast_max(b).fast_max(c)]
}

impl Target8 {
    #[inline(always)]
    pub fn splat(&self, lane: usize) -> Self {
        let pick = |index: usize| splat(self.reach[index].as_array_ref()[lane]);
        Self { facet: self.facet.splat(lane), reach: [pick(0), pick(1), pick(2)] }
    }

    /// `shear` is the direction's x and y divided by its z, then 1 / z. `filtered` asks for the `repeated` mask.
    #[inline(always)]
    pub fn cross(&self, [slope_x, slope_y, along]: [f32x8; 3], primitive: u32x8, filtered: bool) -> Crossing8 {
        let Facet8 { corners: [a, b, c], normal } = self.facet;
        let x = [slope_x.mul_neg_add(a.z, a.x), slope_x.mul_neg_add(b.z, b.x), slope_x.mul_neg_add(c.z, c.x)];
        let y = [slope_y.mul_neg_add(a.z, a.y), slope_y.mul_neg_add(b.z, b.y), slope_y.mul_neg_add(c.z, c.y)];
        // Not fused: rounding both products alike can turn a weight to zero, but never flips its sign.
        let weights = [x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0], x[0] * y[1] - y[0] * x[1]];
        let [least, greatest] = range(weights);
        let (mut inside, mut repeated) = (least.ge(0.0) ^ greatest.le(0.0), Mask8::NONE);
        if (least * greatest).equals(0.0).any() {
            // Rounded zeros would let a ray in a triangle's plane hit it from beside it.
            let ([left, right], [bottom, top]) = (range(x), range(y));
            inside &= left.fast_max(bottom).le(0.0) & right.fast_min(top).ge(0.0);
            if filtered {
                repeated = on_foreign_edge(x, y, weights, greatest.gt(0.0));
            }
        }
        let scale = splat(1.0) / normal.x.mul_add(slope_x, normal.y.mul_add(slope_y, normal.z));
        let [plane, low, high] = self.reach;
        let t = (plane * scale).fast_max(low).fast_min(high) * along;
        Crossing8 {
            inside,
            hit: Hit8 { t, u: weights[1] * scale, v: weights[2] * scale, primitive, ..Hit8::ZERO },
            repeated,
        }
    }
}

/// A rasteriser's fill rule: of two triangles that share an edge, only one owns it.
#[inline(always)]
fn on_foreign_edge(x: [f32x8; 3], y: [f32x8; 3], weights: [f32x8; 3], counter_clockwise: Mask8) -> Mask8 {
    (0..3).fold(Mask8::NONE, |foreign, edge| {
        let (from, to) = ((edge + 1) % 3, (edge + 2) % 3);
        let rises = y[to].gt(y[from]) | y[to].equals(y[from]) & x[to].gt(x[from]);
        foreign | weights[edge].equals(0.0) & (rises ^ counter_clockwise)
    })
}

/// Rotates the axes of each lane so that its ray's major axis comes last.
#[derive(Clone, Copy)]
pub(super) struct Rotation8 {
    pub major_is_x: Mask8,
    pub major_is_y: Mask8,
}

impl Rotation8 {
    #[inline(always)]
    pub fn of(direction: Vec3x8) -> Self {
        let [major_is_x, major_is_y, _] = major_axis(direction);
        Self { major_is_x, major_is_y }
    }

    #[inline(always)]
    pub fn apply(&self, v: Vec3x8) -> Vec3x8 {
        self.major_is_x.select(Vec3x8::new(v.y, v.z, v.x), self.major_is_y.select(Vec3x8::new(v.z, v.x, v.y), v))
    }

    #[inline(always)]
    pub fn shear(&self, direction: Vec3x8) -> [f32x8; 3] {
        let direction = self.apply(direction);
        let along = splat(1.0) / direction.z;
        [direction.x * along, direction.y * along, along]
    }
}
