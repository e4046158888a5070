//! A short list of numbers that grows eight candidates at a time, without branching.

use std::ops::{Deref, DerefMut};

use super::{compaction, per_lane, permute, u32x8};

/// Up to 255 numbers. Its length is one byte, so no access needs a bounds check.
pub(crate) struct List {
    items: [u32; 256 + 8],
    len: u8,
}

impl Default for List {
    fn default() -> Self {
        Self { items: [0; 256 + 8], len: 0 }
    }
}

impl List {
    /// Appends the lanes of `values` that are set in `lanes`.
    #[inline(always)]
    pub fn push(&mut self, lanes: u8, values: u32x8) {
        self.items[usize::from(self.len)..][..8].copy_from_slice(permute(values, compaction(lanes)).as_array_ref());
        self.len += lanes.count_ones() as u8;
    }

    /// Removes one number for each lane set in `lanes`, and returns them in those lanes.
    #[inline(always)]
    pub fn pop(&mut self, lanes: u8) -> u32x8 {
        self.len -= lanes.count_ones() as u8;
        permute(self.eight(self.len.into()), super::expansion(lanes))
    }

    /// Empties the list and returns its length. The numbers can be read by [`eight`](Self::eight) until overwritten.
    #[inline(always)]
    pub fn take(&mut self) -> usize {
        std::mem::take(&mut self.len).into()
    }

    /// Eight numbers from `first` on. Those past the end are stale.
    #[inline(always)]
    pub fn eight(&self, first: usize) -> u32x8 {
        u32x8::new(per_lane(|lane| self.items[first % 256 + lane]))
    }
}

impl Deref for List {
    type Target = [u32];
    #[inline(always)]
    fn deref(&self) -> &[u32] {
        &self.items[..self.len.into()]
    }
}

impl DerefMut for List {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.items[..self.len.into()]
    }
}
