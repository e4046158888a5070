//! Fitting a beam around a tile of rays.

use super::{Beam, SLACK, TILE, Wall, major_axis};
use crate::math::{Hit8, Ray8, Vec3, lane3, to_axes};
use crate::simd::{Compare, Mask8, f32x8, greatest, least, reduce_each, splat};

/// Beams that open wider than this meet too much that their rays do not.
const WIDEST_SLOPE_RANGE: f32 = 0.25;

/// For each minor axis and each packet, one end of a range.
type Ends = [[f32x8; TILE]; 2];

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

        let (mut lows, mut highs) = ([[splat(2.0); TILE]; 2], [[splat(-2.0); TILE]; 2]);
        let ranges = [&mut lows, &mut highs];
        let apart = match major {
            0 => self.enrol::<0>(rays, waiting, origin, ranges),
            1 => self.enrol::<1>(rays, waiting, origin, ranges),
            _ => self.enrol::<2>(rays, waiting, origin, ranges),
        };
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

    /// Finds the members, their shears and the ends of their slopes. Returns the lanes where one is not at `origin`.
    #[inline(always)]
    fn enrol<const MAJOR: usize>(
        &mut self,
        rays: &[Ray8],
        waiting: &[Mask8; TILE],
        origin: Vec3,
        [lows, highs]: [&mut Ends; 2],
    ) -> Mask8 {
        let (mut apart, sign) = (Mask8::NONE, splat(self.sign));
        for packet in 0..TILE {
            let own = &rays[packet.min(rays.len() - 1)];
            let direction = to_axes(own.direction);
            let (along, rate) = (splat(1.0) / direction[MAJOR], direction[MAJOR] * sign);
            let slopes = [direction[(MAJOR + 1) % 3] * along, direction[(MAJOR + 2) % 3] * along];
            let sound = rate.gt(0.0) & (slopes[0] + slopes[1]).abs().lt(3.0);
            let members = waiting[packet] & major_axis(own.direction)[MAJOR] & sound;
            self.members[packet] = members;
            self.shears[packet] = [members.select(slopes[0], splat(f32::NAN)), slopes[1], along];
            (self.starts[packet], self.rates[packet]) = ((!members).keep(splat(-1.0)), members.keep(rate));
            for minor in 0..2 {
                lows[minor][packet] = members.select(slopes[minor] * sign, splat(2.0));
                highs[minor][packet] = members.select(slopes[minor] * sign, splat(-2.0));
            }
            let same = own.origin.x.equals(origin.x) & own.origin.y.equals(origin.y) & own.origin.z.equals(origin.z);
            apart |= members & !same;
        }
        apart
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
            self.starts[packet] = members.select(ahead.abs(), splat(-1.0));
            for minor in 0..2 {
                let offset =
                    self.shears[packet][minor].mul_neg_add(ahead, origin[self.axes[minor]] - self.reference[minor]);
                let error = (offset.abs() + ahead.abs()) * SLACK;
                lows[minor][packet] = members.select(offset - error, splat(1e30));
                highs[minor][packet] = members.select(offset + error, splat(-1e30));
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
}
