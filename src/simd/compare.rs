//! Comparisons that give masks.

use bytemuck::cast;
use wide::{CmpEq, CmpGt, CmpLe, CmpLt, f32x8, i32x8, u32x8};

use super::Mask8;

/// Lane-wise comparisons, with a vector or a single number. Any comparison with NaN is false.
pub trait Compare: Sized {
    /// Less than.
    fn lt(self, other: impl Into<Self>) -> Mask8;
    /// Less than or equal.
    fn le(self, other: impl Into<Self>) -> Mask8;
    /// Equal.
    fn equals(self, other: impl Into<Self>) -> Mask8;
    /// Greater than.
    #[inline(always)]
    fn gt(self, other: impl Into<Self>) -> Mask8 {
        other.into().lt(self)
    }
    /// Greater than or equal.
    #[inline(always)]
    fn ge(self, other: impl Into<Self>) -> Mask8 {
        other.into().le(self)
    }
}

impl Compare for f32x8 {
    #[inline(always)]
    fn lt(self, other: impl Into<Self>) -> Mask8 {
        Mask8(self.cmp_lt(other.into()))
    }
    #[inline(always)]
    fn le(self, other: impl Into<Self>) -> Mask8 {
        Mask8(self.cmp_le(other.into()))
    }
    #[inline(always)]
    fn equals(self, other: impl Into<Self>) -> Mask8 {
        Mask8(self.cmp_eq(other.into()))
    }
}

macro_rules! compare_integers {
    ($($vector:ty),*) => {$(
        impl Compare for $vector {
            #[inline(always)]
            fn lt(self, other: impl Into<Self>) -> Mask8 {
                cast(other.into().cmp_gt(self))
            }
            #[inline(always)]
            fn le(self, other: impl Into<Self>) -> Mask8 {
                !other.into().lt(self)
            }
            #[inline(always)]
            fn equals(self, other: impl Into<Self>) -> Mask8 {
                cast(self.cmp_eq(other.into()))
            }
        }
    )*};
}

compare_integers!(i32x8, u32x8);

impl Mask8 {
    /// Lane `i` is bit `i`.
    #[inline(always)]
    pub fn from_bits(bits: u8) -> Self {
        let own = u32x8::new([1, 2, 4, 8, 16, 32, 64, 128]);
        (u32x8::splat(bits.into()) & own).equals(own)
    }

    /// The first `count` lanes.
    #[inline(always)]
    pub fn first(count: usize) -> Self {
        cast::<_, i32x8>(super::LANE_NUMBERS).lt(i32x8::splat(count.min(8) as i32))
    }

    /// Splits the set lanes into groups with equal `keys`.
    #[inline(always)]
    pub fn groups(mut self, keys: u32x8) -> impl Iterator<Item = (u32, Mask8)> {
        std::iter::from_fn(move || {
            let key = keys.as_array_ref()[self.lanes().next()?];
            let group = self & keys.equals(u32x8::splat(key));
            self &= !group;
            Some((key, group))
        })
    }
}
