//! The walk for coherent rays: a tile of up to eight packets goes down the tree as one beam.
//!
//! The beam is described along its major axis. *Depth* is the distance along that axis from the hindmost origin, and
//! on each of the two other axes the rays lie between two straight lines. One slab test then covers the whole tile
//! against eight boxes, and lines of either slope need no special case for rays that run along an axis.

mod aim;

use super::bundle::SLACK;
use super::node::{Node, overlap};
use super::{Boxes8, Bundle8, Bvh, Child, Counter, Outline8};
use crate::math::{Aabb, Hit8, Vec3, dot, splat3};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, compaction, f32x8, greatest, permute, reduce_each, splat, u32x8};

/// Packets in a tile.
pub(crate) const TILE: usize = 8;
/// Trees that need a deeper stack are left to the other walks.
const STACK: usize = 256;
/// A walk with a budget asks whether to go on each time that it has spent this much.
const REVIEW: i32 = 64;

/// For each axis, the lanes whose direction is longest along it. Exactly one is set unless the direction has a NaN.
#[inline(always)]
pub(crate) fn major_axis(direction: Vec3x8) -> [Mask8; 3] {
    let size = direction.abs();
    let across = size.y.fast_max(size.z);
    let (x, rest) = (size.x.ge(across), size.x.lt(across));
    [x, rest & size.y.ge(size.z), rest & size.y.lt(size.z)]
}

/// One side of the beam as a slab: `planes[side] * scale + offset` is the depth at which that side crosses a plane.
#[derive(Clone, Copy)]
struct Wall {
    side: usize,
    scale: f32,
    offset: f32,
}

/// Up to eight packets whose `members` share a major axis and its sign.
pub(crate) struct Beam {
    /// The two minor axes, then the major one.
    pub axes: [usize; 3],
    /// A point at depth 0, in the order of `axes`. With `shared_origin`, every ray starts there.
    pub reference: [f32; 3],
    pub shared_origin: bool,
    /// The work of all walks since this was last cleared, in the units of their budgets.
    pub spent: i32,
    pub members: [Mask8; TILE],
    /// For each packet, the direction divided by its major component (two slopes), and that component's reciprocal.
    /// NaN for rays that are not members.
    pub shears: [[f32x8; 3]; TILE],
    /// 1 or -1: the way that depth runs along the major axis.
    pub sign: f32,
    /// For each minor axis, the middle line's offset from the reference point at depth 0, and its slope.
    middle: [[f32; 2]; 2],
    /// The whole beam in every lane, and each packet in its own.
    pub whole: Bundle8,
    pub packets: Bundle8,
    /// For each axis, the wall that bounds where the beam enters a box and the one that bounds where it leaves.
    walls: [[Wall; 2]; 3],
    /// Where the beam opens both ways, both walls bound the entry.
    opens: [bool; 2],
    order_shift: u32,
    /// A ray's depth is `start + t * rate`.
    starts: [f32x8; TILE],
    rates: [f32x8; TILE],
    /// The greatest depth that still matters.
    limit: f32,
    /// The stack: children to visit, and the depths at which the beam enters them.
    children: [u32; STACK + 8],
    entries: [f32; STACK + 8],
    /// The current node's children, from far to near.
    sorted: u32x8,
}

/// Storage for [`Beam::aim`] to fill, which saves moving a large value about.
impl Default for Beam {
    fn default() -> Self {
        let zero = splat(0.0);
        Self {
            axes: [0, 1, 2],
            reference: [0.0; 3],
            shared_origin: false,
            spent: 0,
            members: [Mask8::NONE; TILE],
            shears: [[zero; 3]; TILE],
            sign: 1.0,
            middle: [[0.0; 2]; 2],
            whole: Bundle8::ZERO,
            packets: Bundle8::ZERO,
            walls: [[Wall { side: 0, scale: 0.0, offset: 0.0 }; 2]; 3],
            opens: [false; 2],
            order_shift: 0,
            starts: [zero; TILE],
            rates: [zero; TILE],
            limit: 0.0,
            children: [0; STACK + 8],
            entries: [0.0; STACK + 8],
            sorted: u32x8::ZERO,
        }
    }
}

impl Beam {
    /// Pulls the far end in to the hits found so far.
    #[inline(always)]
    pub fn shorten(&mut self, hits: &[Hit8]) {
        let mut depths = self.starts;
        for ((depth, hits), rate) in depths.iter_mut().zip(hits).zip(&self.rates) {
            *depth = hits.t.mul_add(*rate, *depth);
        }
        self.packets.limit = reduce_each(depths, f32x8::fast_max) * (1.0 + SLACK);
        self.limit = greatest(self.packets.limit);
        self.whole.limit = splat(self.limit);
    }

    /// Which boxes the beam touches, and the depth at which it enters each.
    #[inline(always)]
    pub fn touches(&self, boxes: &Boxes8) -> (f32x8, Mask8) {
        let depth = |axis: usize, end: usize| {
            let wall = &self.walls[axis][end];
            boxes.0[self.axes[axis]][wall.side % 2].mul_add(splat(wall.scale), splat(wall.offset))
        };
        let (mut entries, mut exits) =
            ([depth(0, 0), depth(1, 0), depth(2, 0)], [depth(0, 1), depth(1, 1), depth(2, 1)]);
        for minor in 0..2 {
            if self.opens[minor] {
                (entries[minor], exits[minor]) = (entries[minor].fast_max(exits[minor]), exits[2]);
            }
        }
        overlap(entries, exits, splat(self.limit))
    }

    /// Points, given relative to `reference` in the order of `axes`, as offsets from the middle line and a depth.
    #[inline(always)]
    pub fn project<const SHARED: bool>(&self, point: Vec3x8) -> Vec3x8 {
        let (depth, [x, y]) = (point.z * self.sign, self.middle);
        let across = if SHARED { [point.x, point.y] } else { [point.x - x[0], point.y - y[0]] };
        Vec3x8::new(depth.mul_neg_add(splat(x[1]), across[0]), depth.mul_neg_add(splat(y[1]), across[1]), depth)
    }

    /// For the planes `normal · point = offset`, in the terms of [`project`](Self::project): how fast the middle line
    /// climbs along the normal, and its height over the plane at depth 0.
    #[inline(always)]
    pub fn plane<const SHARED: bool>(&self, normal: Vec3x8, offset: f32x8) -> (f32x8, f32x8) {
        let [x, y] = self.middle;
        let height =
            if SHARED { -offset } else { normal.x.mul_add(splat(x[0]), normal.y.mul_sub(splat(y[0]), offset)) };
        (dot(normal, splat3(Vec3::new(x[1], y[1], self.sign))), height)
    }

    /// The beam's width on a minor axis, where it passes `place` on the major one.
    #[inline(always)]
    fn width(&self, minor: usize, place: f32) -> f32 {
        let depth = splat((place - self.reference[2]).abs());
        2.0 * self.whole.slopes[minor][1].mul_add(depth, self.whole.offsets[minor][1]).as_array_ref()[0]
    }

    /// Whether a node's children are so small beside the beam that more of their kind would use up any budget.
    #[cold]
    fn dwarfs(&self, node: &Node) -> bool {
        let place = node.boxes.0[self.axes[2]][0].as_array_ref()[0];
        let mean_child = node.boxes.half_areas().reduce_add() / node.child_count() as f32;
        self.width(0, place) * self.width(1, place) > 16.0 * mean_child
    }

    /// Roughly what share of a box lies in the beam's way, if the beam passes through its middle.
    #[inline(always)]
    pub fn share_of(&self, bounds: Aabb) -> f32 {
        let (size, place) = (bounds.size(), bounds.center()[self.axes[2]]);
        let across = |minor: usize| (self.width(minor, place) / size[self.axes[minor]]).min(1.0);
        across(0) * across(1)
    }

    /// The outlines of eight boxes.
    #[inline(always)]
    pub fn outline(&self, boxes: &Boxes8) -> Outline8 {
        let side = |axis: usize, end: usize| boxes.0[self.axes[axis]][end] - self.reference[axis];
        let (low, high) =
            (Vec3x8::new(side(0, 0), side(1, 0), side(2, 0)), Vec3x8::new(side(0, 1), side(1, 1), side(2, 1)));
        let (center, half) = (self.project::<false>((low + high) * splat(0.5)), (high - low) * splat(0.5));
        let ends = |center: f32x8, half: f32x8| [center - half, center + half];
        let (x, y) = (half.z * self.middle[0][1].abs(), half.z * self.middle[1][1].abs());
        Outline8::new([ends(center.x, half.x + x), ends(center.y, half.y + y), ends(center.z, half.z)]).0
    }

    /// Walks `tree` from near to far. `visit` returns the work that a leaf took, in the units of `budget`, where a
    /// node costs 1. Returns false if the budget ran out first, or was about to.
    #[inline(always)]
    pub fn walk<C: Counter>(
        &mut self,
        tree: &Bvh,
        budget: i32,
        counter: &mut C,
        mut visit: impl FnMut(usize, &mut Self, &mut C) -> i32,
    ) -> bool {
        if tree.stack_depth > STACK {
            return false;
        }
        // The nearest child that is hit is read straight from its node: the walk is one long chain of dependent
        // instructions, and going through the stack would add a third to it.
        let (mut top, mut child, mut spent) = (0, tree.root, 0_i32);
        let (mut review, mut latest) = (if budget == i32::MAX { budget } else { budget.min(REVIEW) }, None);
        while child != Child::NONE {
            if let Some(node) = child.node() {
                let node = *latest.insert(&tree.nodes[node]);
                counter.tested_boxes(node.child_count());
                let order = node.orders >> u32x8::splat(self.order_shift);
                self.sorted = permute(node.children, order);
                let (entry, hit) = self.touches(&node.boxes);
                let hit = permute(hit, order).bits();
                spent = spent.wrapping_add(1);
                if let Some(nearest) = hit.checked_ilog2() {
                    self.children[top % STACK..][..8]
                        .copy_from_slice(permute(self.sorted, compaction(hit)).as_array_ref());
                    self.entries[top % STACK..][..8]
                        .copy_from_slice(permute(permute(entry, order), compaction(hit)).as_array_ref());
                    top += hit.count_ones() as usize - 1;
                    child = Child(self.sorted.as_array_ref()[nearest as usize]);
                    continue;
                }
            } else {
                spent = spent.saturating_add(visit(child.leaf(), self, counter));
            }
            child = Child::NONE;
            while top > 0 && child == Child::NONE {
                top -= 1;
                if (self.entries[top % STACK].to_bits() as i32) < self.limit.to_bits() as i32 {
                    child = Child(self.children[top % STACK]);
                }
            }
            if spent > review {
                if spent > budget || latest.is_some_and(|node| self.dwarfs(node)) {
                    break;
                }
                review = budget.min(spent + REVIEW);
            }
        }
        self.spent = self.spent.saturating_add(spent);
        child == Child::NONE
    }
}
