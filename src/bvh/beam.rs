//! The walk for coherent rays: a tile of up to eight packets goes down the tree as one beam.
//!
//! The beam is described along its major axis. *Depth* is the distance along that axis from the hindmost origin, and
//! on each of the two other axes the rays lie between two straight lines. One slab test then covers the whole tile
//! against eight boxes, and lines of either slope need no special case for rays that run along an axis.

use super::bundle::SLACK;
use super::node::overlap;
use super::{Boxes8, Bundle8, Bvh, Child, Counter, Outline8};
use crate::math::{Hit8, Ray8, Vec3, dot, lane3, splat3, to_axes};
use crate::simd::{
    Compare, Lanes, Mask8, Vec3x8, compaction, f32x8, greatest, least, permute, reduce_each, splat, u32x8,
};

/// Packets in a tile.
pub(crate) const TILE: usize = 8;
/// Trees that need a deeper stack are left to the other walks.
const STACK: usize = 256;
/// Beams that open wider than this meet too much that their rays do not.
const WIDEST_SLOPE_RANGE: f32 = 0.25;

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
    /// Fits the beam around those `waiting` rays that run the same way as the first of them.
    /// Returns false if there are none, or they spread too widely.
    #[inline]
    pub fn aim(&mut self, rays: &[Ray8], hits: &[Hit8], waiting: &[Mask8; TILE]) -> bool {
        let Some(packet) = waiting.iter().position(|lanes| lanes.any()) else { return false };
        let (leader, lane) = (&rays[packet], waiting[packet].bits().trailing_zeros() as usize % 8);
        let Some(major) = major_axis(leader.direction).iter().position(|on| on.bits() >> lane & 1 == 1) else {
            return false;
        };
        let origin = lane3(&leader.origin, lane);
        self.axes = [(major + 1) % 3, (major + 2) % 3, major];
        self.reference = [origin[self.axes[0]], origin[self.axes[1]], origin[major]];
        self.sign = lane3(&leader.direction, lane)[major].signum();

        let mut apart = Mask8::NONE;
        let (mut lows, mut highs) = ([[splat(2.0); TILE]; 2], [[splat(-2.0); TILE]; 2]);
        for packet in 0..TILE {
            let own = rays.get(packet).unwrap_or(leader);
            let direction = [&own.direction.x, &own.direction.y, &own.direction.z];
            let (along, rate) = (splat(1.0) / *direction[major], *direction[major] * self.sign);
            let slopes = [*direction[self.axes[0]] * along, *direction[self.axes[1]] * along];
            let sound = rate.gt(0.0) & (slopes[0] + slopes[1]).abs().lt(3.0);
            let members = waiting[packet] & major_axis(own.direction)[major] & sound;
            self.members[packet] = members;
            self.shears[packet] = [members.select(slopes[0], splat(f32::NAN)), slopes[1], along];
            (self.starts[packet], self.rates[packet]) = (members.select(splat(0.0), splat(-1.0)), members.keep(rate));
            for minor in 0..2 {
                let slope = slopes[minor] * self.sign;
                lows[minor][packet] = members.select(slope, lows[minor][packet]);
                highs[minor][packet] = members.select(slope, highs[minor][packet]);
            }
            let same = own.origin.x.equals(origin.x) & own.origin.y.equals(origin.y) & own.origin.z.equals(origin.z);
            apart |= members & !same;
        }
        // A broken first ray would make a broken reference point.
        if self.members[packet].bits() >> lane & 1 == 0 {
            return false;
        }
        let mut slopes = [[0.0; 2]; 2];
        for minor in 0..2 {
            let ranges = [reduce_each(lows[minor], f32x8::fast_min), reduce_each(highs[minor], f32x8::fast_max)];
            slopes[minor] = [least(ranges[0]) - SLACK, greatest(ranges[1]) + SLACK];
            (self.packets.slopes[minor], self.packets.offsets[minor]) = (ranges, [splat(0.0); 2]);
            if !(0.0..WIDEST_SLOPE_RANGE).contains(&(slopes[minor][1] - slopes[minor][0])) {
                return false;
            }
        }
        self.shared_origin = apart.none();
        let offsets = if self.shared_origin { Some([[0.0; 2]; 2]) } else { self.spread_origins(rays) };
        offsets.inspect(|&offsets| self.raise_walls(offsets, slopes, hits)).is_some()
    }

    /// Moves depth 0 back to the hindmost origin, and returns the ranges over which the rays' lines cross it.
    fn spread_origins(&mut self, rays: &[Ray8]) -> Option<[[f32; 2]; 2]> {
        let (mut hindmost, mut broken) = (splat(f32::MAX), Mask8::NONE);
        for (rays, &members) in rays.iter().zip(&self.members) {
            hindmost = members.select(hindmost.fast_min(to_axes(rays.origin)[self.axes[2]] * self.sign), hindmost);
            broken |= members & !(rays.origin.x + rays.origin.y + rays.origin.z).abs().lt(1e30);
        }
        if broken.any() {
            return None;
        }
        self.reference[2] = least(hindmost) * self.sign;
        let (mut lows, mut highs) = ([[splat(1e30); TILE]; 2], [[splat(-1e30); TILE]; 2]);
        for (packet, rays) in rays.iter().enumerate().take(TILE) {
            let (origin, members) = (to_axes(rays.origin), self.members[packet]);
            let ahead = origin[self.axes[2]] - self.reference[2];
            self.starts[packet] = members.select(ahead.abs(), self.starts[packet]);
            for minor in 0..2 {
                let offset =
                    self.shears[packet][minor].mul_neg_add(ahead, origin[self.axes[minor]] - self.reference[minor]);
                let error = (offset.abs() + ahead.abs()) * SLACK;
                lows[minor][packet] = members.select(offset - error, lows[minor][packet]);
                highs[minor][packet] = members.select(offset + error, highs[minor][packet]);
            }
        }
        Some([0, 1].map(|minor| {
            let ranges = [reduce_each(lows[minor], f32x8::fast_min), reduce_each(highs[minor], f32x8::fast_max)];
            self.packets.offsets[minor] = ranges;
            [least(ranges[0]), greatest(ranges[1])]
        }))
    }

    #[inline(always)]
    fn raise_walls(&mut self, offsets: [[f32; 2]; 2], slopes: [[f32; 2]; 2], hits: &[Hit8]) {
        let backwards = usize::from(self.sign < 0.0);
        let mut octant = backwards << self.axes[2];
        for minor in 0..2 {
            let ([low_offset, high_offset], [low, high]) = (offsets[minor], slopes[minor]);
            self.middle[minor] = [(low_offset + high_offset) * 0.5, (low + high) * 0.5];
            self.whole.offsets[minor][1] = splat((high_offset - low_offset) * (0.5 + SLACK));
            self.whole.slopes[minor][1] = splat((high - low) * 0.5);
            // Until here the packets' ranges were a low and a high end.
            let centered =
                |[low, high]: [f32x8; 2], middle: f32| [(low + high) * 0.5 - middle, (high - low) * (0.5 + SLACK)];
            self.packets.offsets[minor] = centered(self.packets.offsets[minor], self.middle[minor][0]);
            self.packets.slopes[minor] = centered(self.packets.slopes[minor], self.middle[minor][1]);
            octant |= usize::from(self.middle[minor][1] < 0.0) << self.axes[minor];

            // The beam's low side meets a box's high plane, and the other way round.
            let wall = |side: usize, offset: f32, slope: f32| {
                let scale = 1.0 / slope;
                Wall { side, scale, offset: -(self.reference[minor] + offset) * scale }
            };
            let (rises, falls) = (low > 1e-9, high < -1e-9);
            let low_wall = wall(1, low_offset, if rises { low } else { low.min(-1e-9) });
            let high_wall = wall(0, high_offset, if falls { high } else { high.max(1e-9) });
            self.walls[minor] = if falls { [low_wall, high_wall] } else { [high_wall, low_wall] };
            self.opens[minor] = !rises && !falls;
        }
        let wall = |side| Wall { side, scale: self.sign, offset: -self.reference[2] * self.sign };
        self.walls[2] = [wall(backwards), wall(1 - backwards)];
        self.order_shift = 3 * octant as u32;
        self.shorten(hits);
    }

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
    /// node costs 1. Returns false if the budget ran out first.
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
        while child != Child::NONE {
            if let Some(node) = child.node() {
                let node = &tree.nodes[node];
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
            if spent > budget {
                break;
            }
        }
        self.spent = self.spent.saturating_add(spent);
        child == Child::NONE
    }
}
