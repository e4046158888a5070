//! Which solids a ray is inside.

use crate::simd::{Compare, Mask8, u32x8};

/// How many nested solids are remembered. Past that, the outermost is forgotten.
const DEPTH: usize = 8;

crate::lanes! {
    /// For eight rays, the solids that they have entered and not left. All zeros is the open air.
    pub struct Interior8 {
        /// The one whose medium the ray is in comes first.
        stack: [u32x8; DEPTH],
    }
}

impl Interior8 {
    /// The solid whose medium each ray is in.
    #[inline(always)]
    pub(crate) fn top(&self) -> u32x8 {
        self.stack[0]
    }

    /// The near and the far side of surfaces that bound `solids`, as courses teach it: a ray is in what it entered last,
    /// and any way out leaves that.
    #[inline]
    pub(crate) fn sides_by_order(&self, solids: u32x8, outside: Mask8) -> [Self; 2] {
        let (bounds, mut near) = (!solids.equals(u32x8::splat(0)), *self);
        let pushed = std::array::from_fn(|level| if level == 0 { solids } else { self.stack[level - 1] });
        let popped = std::array::from_fn(|level| self.stack.get(level + 1).copied().unwrap_or(u32x8::splat(0)));
        // A reflection off the inside shows where the ray is, even if it was never seen to enter.
        near.stack[0] = (bounds & !outside).select(solids, near.stack[0]);
        [near, Self { stack: bounds.select(outside.select(pushed, popped), self.stack) }]
    }
}
