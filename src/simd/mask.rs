//! Lane masks, as a type that cannot be mistaken for a number.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, Not};

use bytemuck::{Pod, Zeroable, cast};
use wide::{f32x8, i32x8};

/// Eight booleans, one per lane.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct Mask8(pub(super) f32x8);

impl Mask8 {
    /// Every lane set.
    pub const ALL: Self = Self(f32x8::new([f32::from_bits(u32::MAX); 8]));
    /// No lane set.
    pub const NONE: Self = Self(f32x8::new([0.0; 8]));

    /// The same answer in every lane.
    #[inline(always)]
    pub fn splat(set: bool) -> Self {
        cast(i32x8::splat(-i32::from(set)))
    }

    /// Bit `i` is lane `i`.
    #[inline(always)]
    pub fn bits(self) -> u8 {
        self.0.move_mask() as u8
    }

    /// Whether some lane is set.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.bits() != 0
    }

    /// Whether every lane is set.
    #[inline(always)]
    pub fn all(self) -> bool {
        self.bits() == u8::MAX
    }

    /// Whether no lane is set.
    #[inline(always)]
    pub fn none(self) -> bool {
        self.bits() == 0
    }

    /// How many lanes are set.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.bits().count_ones()
    }

    /// The numbers of the set lanes, rising.
    #[inline(always)]
    pub fn lanes(self) -> impl Iterator<Item = usize> {
        set_bits(self.bits().into()).map(|lane| lane % 8)
    }
}

/// The positions of the ones in `bits`, rising.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = std::num::NonZero::new(bits)?.trailing_zeros();
        bits &= bits - 1;
        Some(lowest as usize)
    })
}

impl std::fmt::Debug for Mask8 {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Mask8({:#010b})", self.bits())
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident $(, $assign_trait:ident $assign:ident)?;)*) => {$(
        impl $trait for Mask8 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
        $(impl $assign_trait for Mask8 {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    )*};
}

bitwise! {
    BitAnd bitand, BitAndAssign bitand_assign;
    BitOr bitor, BitOrAssign bitor_assign;
    BitXor bitxor;
}

impl Not for Mask8 {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}
