//! Choosing where to split a set of primitives, by the binned surface area heuristic.

use rayon::prelude::*;
use wide::f32x4;

use super::{Bounds, Boxes8};
use crate::simd::{Compare, LANE_NUMBERS, f32x8, least, splat, to_float, u32x8};

/// Primitives per task when one node's binning is shared between threads.
const PARALLEL_CHUNK: usize = 1 << 14;

/// Primitives whose doubled centre lies below `position` on `axis` go left.
pub(super) struct Split {
    pub axis: usize,
    pub position: f32,
    /// Each side's half area times its number of leaves.
    pub cost: f32,
}

/// The cheapest split, or `None` if the centres all coincide. It looks at every `stride`th primitive.
/// `leaf_shift` is log₂ of the leaf size.
pub(super) fn best_split(primitives: &[Bounds], stride: usize, centers: Bounds, leaf_shift: u32) -> Option<Split> {
    match primitives.len() {
        ..64 => search::<1>(primitives, stride, centers, leaf_shift),
        64..1024 => search::<2>(primitives, stride, centers, leaf_shift),
        _ => search::<4>(primitives, stride, centers, leaf_shift),
    }
}

/// `8 * BLOCKS` bins on each axis.
struct Bins<const BLOCKS: usize> {
    bounds: [[[Bounds; 8]; BLOCKS]; 3],
    counts: [[[u32; 8]; BLOCKS]; 3],
}

impl<const BLOCKS: usize> Bins<BLOCKS> {
    #[inline(always)]
    fn of(primitives: &[Bounds], stride: usize, origin: f32x4, scale: f32x4) -> Self {
        let mut bins = Self { bounds: [[[Bounds::EMPTY; 8]; BLOCKS]; 3], counts: [[[0; 8]; BLOCKS]; 3] };
        for primitive in primitives.iter().step_by(stride) {
            let [min, negated_max] = primitive.halves();
            let places = ((min - negated_max - origin) * scale).fast_trunc_int().to_array();
            for (axis, &place) in places[..3].iter().enumerate() {
                let bin = place as usize % (8 * BLOCKS);
                let bounds = &mut bins.bounds[axis].as_flattened_mut()[bin];
                *bounds = bounds.union(*primitive);
                bins.counts[axis].as_flattened_mut()[bin] += 1;
            }
        }
        bins
    }

    fn merged(mut self, other: Self) -> Self {
        let bounds = self.bounds.as_flattened_mut().as_flattened_mut().iter_mut();
        bounds.zip(other.bounds.as_flattened().as_flattened()).for_each(|(own, other)| *own = own.union(*other));
        let counts = self.counts.as_flattened_mut().as_flattened_mut().iter_mut();
        counts.zip(other.counts.as_flattened().as_flattened()).for_each(|(own, other)| *own += other);
        self
    }

    /// The cost of splitting just before each bin.
    #[inline(always)]
    fn costs(&self, axis: usize, total: u32, leaf_shift: u32) -> [f32x8; BLOCKS] {
        let mut right_areas = [splat(0.0); BLOCKS];
        let mut right = Bounds::EMPTY;
        for block in (0..BLOCKS).rev() {
            let mut sides = self.bounds[axis][block];
            for side in sides.iter_mut().rev() {
                right = right.union(*side);
                *side = right;
            }
            right_areas[block] = Boxes8::new(sides).half_areas();
        }
        let leaves = |count: u32x8| to_float((count + u32x8::splat((1 << leaf_shift) - 1)) >> leaf_shift);
        let (mut left, mut passed, mut costs) = (Bounds::EMPTY, 0, right_areas);
        for (block, cost) in costs.iter_mut().enumerate() {
            let (mut sides, mut counts) = (self.bounds[axis][block], self.counts[axis][block]);
            for (side, count) in sides.iter_mut().zip(&mut counts) {
                (*side, left) = (left, left.union(*side));
                (*count, passed) = (passed, passed + *count);
            }
            let (on_left, on_right) = (u32x8::new(counts), u32x8::splat(total) - u32x8::new(counts));
            let both = Boxes8::new(sides).half_areas().mul_add(leaves(on_left), *cost * leaves(on_right));
            *cost = on_left.min(on_right).equals(u32x8::splat(0)).select(splat(f32::MAX), both);
        }
        costs
    }
}

fn search<const BLOCKS: usize>(
    primitives: &[Bounds],
    stride: usize,
    centers: Bounds,
    leaf_shift: u32,
) -> Option<Split> {
    let [origin, negated_max] = centers.halves();
    let extent = (-negated_max - origin).fast_max(f32x4::splat(1e-30));
    let scale = f32x4::splat(8.0 * BLOCKS as f32 * 0.999) / extent;
    let bins = if BLOCKS == 4 && primitives.len() >= 2 * PARALLEL_CHUNK * stride {
        let chunks = primitives
            .par_chunks(PARALLEL_CHUNK * stride)
            .map(|chunk| Bins::<BLOCKS>::of(chunk, stride, origin, scale));
        chunks.reduce_with(Bins::merged)?
    } else {
        Bins::of(primitives, stride, origin, scale)
    };
    let (mut costs, mut places) = (splat(f32::MAX), u32x8::splat(0));
    for axis in 0..3 {
        for (block, cost) in
            bins.costs(axis, primitives.len().div_ceil(stride) as u32, leaf_shift).into_iter().enumerate()
        {
            let place = LANE_NUMBERS + u32x8::splat((axis * 32 + block * 8) as u32);
            (costs, places) = cost.lt(costs).select((cost, place), (costs, places));
        }
    }
    let cost = least(costs);
    let place = places.as_array_ref()[costs.equals(cost).lanes().next()?] as usize;
    let (axis, bin) = (place / 32, place % 32);
    let position = origin.as_array_ref()[axis] + bin as f32 / scale.as_array_ref()[axis];
    (cost < f32::MAX).then_some(Split { axis, position, cost })
}

impl Split {
    /// Moves the left side to the front without branching, and returns its length.
    pub fn partition(&self, primitives: &mut [Bounds]) -> usize {
        let (axis, mut left) = (self.axis % 4, 0);
        for index in 0..primitives.len() {
            let lanes = primitives[index].0.as_array_ref();
            let goes_left = lanes[axis] - lanes[axis + 4] < self.position;
            primitives.swap(left, index);
            left += usize::from(goes_left);
        }
        left
    }
}
