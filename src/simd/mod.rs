//! Eight-lane building blocks. Everything that depends on the CPU lives here, as single operations.
//!
//! Dead lanes may hold anything, NaN included: choose with [`Mask8::select`], never multiply by a mask.

mod compare;
mod cpu;
mod lanes;
mod list;
mod mask;
mod pages;
mod stream;
mod table;

use bytemuck::cast;

pub use compare::Compare;
pub use cpu::{INSTRUCTION_SET, cpu_is_too_old, cpu_is_underused, permute, reverse_bits};
pub(crate) use cpu::{prefetch, three_bytes_each};
pub use lanes::Lanes;
pub(crate) use list::List;
pub use mask::{Mask8, set_bits};
pub use pages::tune_allocator;
pub(crate) use pages::{collect_large, large_vec, large_zeroed};
pub use stream::Stream;
pub use table::Table;
pub use ultraviolet::{Vec2x8, Vec3x8, f32x8};
pub use wide::{i32x8, u32x8};

/// Each lane's own number.
pub const LANE_NUMBERS: u32x8 = u32x8::new([0, 1, 2, 3, 4, 5, 6, 7]);

/// `value` in all eight lanes.
#[inline(always)]
pub fn splat(value: f32) -> f32x8 {
    f32x8::splat(value)
}

/// Eight values, one made for each lane number.
#[inline(always)]
pub fn per_lane<T>(mut make: impl FnMut(usize) -> T) -> [T; 8] {
    // Spelt out because `array::from_fn` is not reliably inlined around large closures.
    [make(0), make(1), make(2), make(3), make(4), make(5), make(6), make(7)]
}

/// One lane of each of several vectors, copied to all eight. From memory, each is a single load.
#[inline(always)]
pub fn splat_lanes<const N: usize>(vectors: [&f32x8; N], lane: usize) -> [f32x8; N] {
    let mut result = [splat(0.0); N];
    for index in 0..N {
        result[index] = splat(vectors[index].as_array_ref()[lane % 8]);
    }
    result
}

/// Returns `closure`. Only a closure that is an argument may carry `#[inline(always)]`, and wide ones need it: the
/// compiler overrates their size and would pass their vectors through memory.
#[inline(always)]
pub fn inlined<F>(closure: F) -> F {
    closure
}

/// Whole numbers below 2³¹ as floats.
#[inline(always)]
pub fn to_float(value: u32x8) -> f32x8 {
    cast::<_, i32x8>(value).round_float()
}

/// Drops the fraction and holds the result within `0..=last`, whatever the lane contains.
#[inline(always)]
pub fn to_index(value: f32x8, last: u32) -> u32x8 {
    let whole = value.fast_min(splat(2e9)).fast_trunc_int();
    cast(whole.max(i32x8::splat(0)).min(i32x8::splat(last as i32)))
}

/// Holds each lane within `low..=high`.
#[inline(always)]
pub fn clamp(value: f32x8, low: f32, high: f32) -> f32x8 {
    value.fast_max(splat(low)).fast_min(splat(high))
}

/// `values[index]` for each lane. Every lane's index must be in range.
#[inline(always)]
pub fn gather(values: &[f32], index: u32x8) -> f32x8 {
    let index = index.to_array();
    f32x8::new(per_lane(|lane| values[index[lane] as usize]))
}

/// For each mask: the numbers of its set lanes, and for each lane the count of set ones before it.
static ORDERS: [[[u8; 8]; 256]; 2] = {
    let (mut orders, mut entry) = ([[[0; 8]; 256]; 2], 0);
    while entry < 256 * 8 {
        let (bits, lane): (usize, _) = (entry / 8, entry % 8);
        let earlier = (bits & ((1 << lane) - 1)).count_ones() as u8;
        if bits >> lane & 1 == 1 {
            orders[0][bits][earlier as usize] = lane as u8;
        }
        orders[1][bits][lane] = earlier;
        entry += 1;
    }
    orders
};

/// Lane numbers that bring the lanes set in `bits` to the front, in order.
#[inline(always)]
pub fn compaction(bits: u8) -> u32x8 {
    cpu::widen(&ORDERS[0][bits as usize])
}

/// Lane numbers that spread the first lanes over those set in `bits`, in order.
#[inline(always)]
pub fn expansion(bits: u8) -> u32x8 {
    cpu::widen(&ORDERS[1][bits as usize])
}

/// One of the first few vectors of an array, counted in 8-byte words. As an enum it is known to be in range, and in
/// these units it fits an address as it is, so a lookup by it takes no instruction of its own.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Offset {
    V0 = 0,
    V1 = 4,
    V2 = 8,
    V3 = 12,
    V4 = 16,
    V5 = 20,
    V6 = 24,
}

impl Offset {
    /// The vector at this offset in `vectors`, which must have at least seven.
    #[inline(always)]
    pub fn of(self, vectors: &[f32x8]) -> f32x8 {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(
            &bytemuck::cast_slice::<_, u64>(vectors)[self as usize..][..4],
        ))
    }
}

/// Eight quadruples as four vectors.
#[inline(always)]
pub(crate) fn transpose4(rows: [&[f32; 4]; 8]) -> [f32x8; 4] {
    let row = |lane: usize| wide::f32x4::new(*rows[lane]);
    let low = wide::f32x4::transpose([row(0), row(1), row(2), row(3)]);
    let high = wide::f32x4::transpose([row(4), row(5), row(6), row(7)]);
    [cast([low[0], high[0]]), cast([low[1], high[1]]), cast([low[2], high[2]]), cast([low[3], high[3]])]
}

/// Eight triples as three vectors.
#[inline(always)]
pub fn unzip3(triples: [[f32; 3]; 8]) -> [f32x8; 3] {
    let row = inlined(
        #[inline(always)]
        |lane: usize| {
            let ([a, b, c], [d, e, f]) = (triples[lane], triples[lane + 4]);
            f32x8::new([a, b, c, 0.0, d, e, f, 0.0])
        },
    );
    let rows = [row(0), row(1), row(2), row(3)];
    let outer = [cpu::even_lanes(rows[0], rows[1]), cpu::even_lanes(rows[2], rows[3])];
    let middle = cpu::even_lanes(cpu::odd_lanes(rows[0], rows[1]), cpu::odd_lanes(rows[2], rows[3]));
    [cpu::even_lanes(outer[0], outer[1]), middle, cpu::odd_lanes(outer[0], outer[1])]
}

/// Combines all lanes; every lane of the result holds the answer.
#[inline(always)]
pub fn reduce<T: bytemuck::Pod>(value: T, combine: impl Fn(T, T) -> T) -> T {
    let value = combine(value, permute(value, u32x8::new([4, 5, 6, 7, 0, 1, 2, 3])));
    let value = combine(value, permute(value, u32x8::new([2, 3, 0, 1, 6, 7, 4, 5])));
    combine(value, permute(value, u32x8::new([1, 0, 3, 2, 5, 4, 7, 6])))
}

/// The smallest lane. No lane may be NaN.
#[inline(always)]
pub fn least(value: f32x8) -> f32 {
    reduce(value, f32x8::fast_min).to_array()[0]
}

/// The largest lane. No lane may be NaN.
#[inline(always)]
pub fn greatest(value: f32x8) -> f32 {
    reduce(value, f32x8::fast_max).to_array()[0]
}

/// Reduces eight vectors at once: lane `i` of the result combines the lanes of `rows[i]`.
#[inline(always)]
pub fn reduce_each(rows: [f32x8; 8], combine: impl Fn(f32x8, f32x8) -> f32x8) -> f32x8 {
    let pairs = |a, b| combine(cpu::even_lanes(a, b), cpu::odd_lanes(a, b));
    let low = pairs(pairs(rows[0], rows[1]), pairs(rows[2], rows[3]));
    let high = pairs(pairs(rows[4], rows[5]), pairs(rows[6], rows[7]));
    let ([a, b], [c, d]): ([wide::f32x4; 2], [wide::f32x4; 2]) = (cast(low), cast(high));
    combine(cast([a, c]), cast([b, d]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compaction_lists_the_set_lanes_in_order() {
        for bits in 0..=255u8 {
            let wanted: Vec<u32> = (0..8).filter(|lane| bits >> lane & 1 == 1).collect();
            assert_eq!(compaction(bits).to_array()[..wanted.len()], wanted);
            assert_eq!(Mask8::from_bits(bits).bits(), bits);
        }
    }

    #[test]
    fn reductions_see_every_lane() {
        let rows = per_lane(|row| f32x8::new(per_lane(|lane| (row * 8 + (lane + row) % 8) as f32)));
        assert_eq!(reduce_each(rows, |a, b| a + b).to_array(), per_lane(|row| (row * 64 + 28) as f32));
        assert_eq!(rows.map(least), per_lane(|row| row as f32 * 8.0));
        assert_eq!(rows.map(greatest), per_lane(|row| row as f32 * 8.0 + 7.0));
    }

    #[test]
    fn fourth_bytes_are_dropped() {
        let words = u32x8::new(per_lane(|lane| u32::from_le_bytes([0, 1, 2, 99].map(|byte| 3 * lane as u8 + byte))));
        assert_eq!(three_bytes_each(words), std::array::from_fn(|at| at as u8));
    }

    #[test]
    fn bits_reverse() {
        let values = [0, 1, 2, 0x8000_0000, 0x1234_5678, u32::MAX, 0xf0, 0xdead_beef];
        assert_eq!(reverse_bits(u32x8::new(values)).to_array(), values.map(u32::reverse_bits));
    }

    #[test]
    fn any_float_makes_a_safe_index() {
        let index = to_index(f32x8::new([-1.0, 0.9, 3.5, 99.0, 1e30, -1e30, f32::INFINITY, f32::NAN]), 7).to_array();
        assert_eq!(index[..7], [0, 0, 3, 7, 7, 0, 7]);
        assert!(index[7] <= 7);
    }
}
