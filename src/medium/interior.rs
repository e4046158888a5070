//! Which solids a ray is inside.

use super::Solids;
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

    /// Within these solids alone.
    pub(crate) fn of(solids: u32x8) -> Self {
        Self { stack: std::array::from_fn(|level| if level == 0 { solids } else { u32x8::splat(0) }) }
    }

    /// Goes through the surfaces of `solids`: in where `entering`, and out elsewhere. Lanes with no solid stay as they are.
    #[inline]
    pub(crate) fn cross(&mut self, solids: u32x8, entering: Mask8, all: &Solids) {
        let mut sinking = entering.keep(solids);
        for own in &mut self.stack {
            (*own, sinking) = ((*own).max(sinking), (*own).min(sinking));
        }
        let leaving = !entering & !solids.equals(u32x8::splat(0));
        let strays = self.remove(leaving, |own| own.equals(solids)) & !self.top().equals(u32x8::splat(0));
        if strays.any() {
            // A solid may be made of several objects, so that a ray leaves by another than it entered by.
            let medium = all.get(solids).medium;
            self.remove(strays, |own| all.get(own).medium.equals(medium));
        }
    }

    /// Takes the first solid that `matches` out of some lanes, and returns those that had none.
    #[inline(always)]
    fn remove(&mut self, lanes: Mask8, matches: impl Fn(u32x8) -> Mask8) -> Mask8 {
        let mut found = Mask8::NONE;
        for level in 0..DEPTH {
            found |= lanes & matches(self.stack[level]);
            self.stack[level] =
                found.select(self.stack.get(level + 1).copied().unwrap_or(u32x8::splat(0)), self.stack[level]);
        }
        lanes & !found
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
