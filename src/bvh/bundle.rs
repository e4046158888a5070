//! Bounds on groups of rays, and on primitives, both measured from the line through the middle of a beam.

use crate::simd::{Compare, Mask8, f32x8, splat, splat_lanes};

/// Covers the rounding of slopes and of positions computed from them.
pub(super) const SLACK: f32 = 8.0 * f32::EPSILON;

crate::lanes! {
    /// Eight groups of rays. On each minor axis, a ray at some depth is at `offset + slope * depth`.
    pub(crate) struct Bundle8 {
        /// For each minor axis, the middle and the radius of the range.
        pub offsets: [[f32x8; 2]; 2],
        pub slopes: [[f32x8; 2]; 2],
        /// The greatest depth that still matters; negative if no ray is left.
        pub limit: f32x8,
    }
}

/// Eight boxes that are sheared along with the beam.
pub(crate) struct Outline8 {
    /// The middle and the radius on each minor axis.
    across: [[f32x8; 2]; 2],
    near: f32x8,
    far: f32x8,
}

impl Outline8 {
    /// From the low and high ends on both minor axes and in depth. Pads them by the rounding error, and returns that.
    #[inline(always)]
    pub fn new([x, y, depth]: [[f32x8; 2]; 3]) -> (Self, f32x8) {
        let error = ((-x[0]).fast_max(x[1]) + (-y[0]).fast_max(y[1]) + (-depth[0]).fast_max(depth[1])) * SLACK;
        let half = splat(0.5);
        let across = [
            [(x[0] + x[1]) * half, (x[1] - x[0]).mul_add(half, error)],
            [(y[0] + y[1]) * half, (y[1] - y[0]).mul_add(half, error)],
        ];
        (Self { across, near: (depth[0] - error).fast_max(splat(0.0)), far: depth[1] + error }, error)
    }

    /// One of them in all lanes.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Self {
        let Self { across: [[a, b], [c, d]], near, far } = self;
        let [a, b, c, d, near, far] = splat_lanes([a, b, c, d, near, far], lane);
        Self { across: [[a, b], [c, d]], near, far }
    }
}

impl Bundle8 {
    /// Whether some ray of each group may pass through its outline. With `SHARED`, the offsets are all 0.
    #[inline(always)]
    pub fn overlaps<const SHARED: bool>(&self, outline: &Outline8) -> Mask8 {
        let (near, far) = (outline.near, outline.far.fast_min(self.limit));
        let (middle, half) = ((near + far) * 0.5, (far - near) * 0.5);
        let mut overlaps = near.le(far);
        for axis in 0..2 {
            let ([mut center, mut radius], [slope, spread]) = (outline.across[axis], self.slopes[axis]);
            if !SHARED {
                (center, radius) = (center - self.offsets[axis][0], radius + self.offsets[axis][1]);
            }
            overlaps &= slope.mul_sub(middle, center).abs().le(slope.abs().mul_add(half, spread.mul_add(far, radius)));
        }
        overlaps
    }
}
