//! The node layout, and the slab test that every walk shares.

use bytemuck::{Pod, Zeroable, cast};

use super::Bounds;
use crate::math::{map3, max_component, to_axes};
use crate::simd::{Compare, Mask8, Offset, Vec3x8, f32x8, i32x8, per_lane, splat, u32x8};

/// A node's number, a leaf's number with the top bit set, or nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Child(pub u32);

impl Child {
    const LEAF: u32 = 1 << 31;
    pub const NONE: Self = Self(u32::MAX);

    pub fn of_leaf(leaf: usize) -> Self {
        Self(leaf as u32 | Self::LEAF)
    }

    #[inline(always)]
    pub fn node(self) -> Option<usize> {
        (self.0 < Self::LEAF).then_some(self.0 as usize)
    }

    #[inline(always)]
    pub fn leaf(self) -> usize {
        (self.0 & !Self::LEAF) as usize
    }
}

/// Eight boxes: for each axis, the low planes and the high planes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Boxes8(pub [[f32x8; 2]; 3]);

impl Boxes8 {
    #[inline(always)]
    pub fn new(boxes: [Bounds; 8]) -> Self {
        let rows = f32x8::transpose(per_lane(|lane| boxes[lane].0));
        Self([[rows[0], -rows[4]], [rows[1], -rows[5]], [rows[2], -rows[6]]])
    }

    #[inline(always)]
    pub fn half_areas(&self) -> f32x8 {
        let side = |axis: usize| (self.0[axis][1] - self.0[axis][0]).fast_max(splat(0.0));
        side(0).mul_add(side(1) + side(2), side(1) * side(2))
    }
}

/// Four cache lines.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub boxes: Boxes8,
    pub children: u32x8,
    /// Three bits per direction octant: lane `i` names the child that is `i`th farthest for such rays
    /// (after Fuetterling et al., "Accelerated Single Ray Tracing for Wide Vector Units", 2017).
    pub orders: u32x8,
}

impl Node {
    /// The planes that rays of an octant enter by and those that they leave by, and the shift for their child order.
    #[inline(always)]
    pub fn facing(&self, octant: u32) -> ([[f32x8; 3]; 2], u32x8) {
        use Offset::*;
        static PLANES: [[Offset; 8]; 8] = {
            let (mut planes, mut entry) = ([[V0; 8]; 8], 0);
            while entry < 8 * 6 {
                let (octant, axis, far) = (entry / 6, entry % 3, entry % 6 / 3);
                planes[octant][entry % 6] = [V0, V1, V2, V3, V4, V5][2 * axis + ((octant >> axis & 1) ^ far)];
                entry += 1;
            }
            planes
        };
        let (planes, vectors) = (&PLANES[octant as usize % 8], bytemuck::cast_ref::<_, [f32x8; 8]>(self));
        let side =
            |first: usize| [planes[first].of(vectors), planes[first + 1].of(vectors), planes[first + 2].of(vectors)];
        ([side(0), side(3)], u32x8::splat(3 * (octant % 8)))
    }

    /// The children fill the first lanes.
    #[inline(always)]
    pub fn child_count(&self) -> u32 {
        8 - self.children.equals(u32x8::splat(Child::NONE.0)).count()
    }
}

/// Eight rays prepared for slab tests: the distance to a plane is `plane * scale + offset`.
pub(super) struct Slabs8 {
    pub scale: [f32x8; 3],
    pub offset: [f32x8; 3],
}

impl Slabs8 {
    #[inline(always)]
    pub fn new(origin: Vec3x8, direction: Vec3x8) -> Self {
        // A zero component would make 0 × ∞. The floor keeps its sign, so -0 and +0 each stay consistent.
        let floor = max_component(direction.abs()) * 1e-15;
        let scale = map3(
            direction,
            #[inline(always)]
            |part| splat(1.0) / part.abs().fast_max(floor).copysign(part),
        );
        Self { scale: to_axes(scale), offset: to_axes(-(origin * scale)) }
    }

    /// Which rays pass through one box before `limit`.
    #[inline(always)]
    pub fn reach(&self, planes: [[f32; 2]; 3], limit: f32x8) -> Mask8 {
        let distance =
            |axis: usize, side: usize| splat(planes[axis][side]).mul_add(self.scale[axis], self.offset[axis]);
        let entry = |axis| distance(axis, 0).fast_min(distance(axis, 1));
        let exit = |axis| distance(axis, 0).fast_max(distance(axis, 1));
        overlap([entry(0), entry(1), entry(2)], [exit(0), exit(1), exit(2)], limit).1
    }
}

/// Where the three slabs and `0..limit` have a stretch in common, and the distance at which it starts.
#[inline(always)]
pub(super) fn overlap(entries: [f32x8; 3], exits: [f32x8; 3], limit: f32x8) -> (f32x8, Mask8) {
    // Positive floats sort as their bits do, and negative ones below them all, which is all that matters here.
    let bits = cast::<f32x8, i32x8>;
    let entry = bits(entries[0]).max(bits(entries[1])).max(bits(entries[2]).max(i32x8::splat(0)));
    let exit = bits(exits[0]).min(bits(exits[1])).min(bits(exits[2]).min(bits(limit)));
    // Stepping back 32 units in the last place covers the rounding of both ends, and of hit distances.
    let entry = entry - 32;
    (cast(entry), entry.lt(exit))
}

/// Whether an entry distance from [`overlap`] comes before `limit`.
#[inline(always)]
pub(super) fn before(entry: f32x8, limit: f32) -> Mask8 {
    cast::<_, i32x8>(entry).lt(limit.to_bits() as i32)
}
