//! A table in which most rows are all zero.

use crate::simd::{Lanes, Table, f32x8, u32x8};

/// It takes no memory until a row is set.
pub(crate) struct Sparse<W>(Table<W>);

impl<W: Lanes> Default for Sparse<W> {
    fn default() -> Self {
        Self(Table::default())
    }
}

impl<W: Lanes> Sparse<W> {
    /// Rows must be set in rising order. A zero row always comes last, and stands for all later ones.
    pub fn set(&mut self, row: u32, wide: W) {
        while self.0.len() < row as usize + 2 {
            self.0.push(&W::ZERO);
        }
        self.0.set(row, &wide);
    }

    pub fn blocks(&self) -> &[f32x8] {
        self.0.blocks()
    }

    #[inline(always)]
    pub fn is_used(&self) -> bool {
        !self.0.is_empty()
    }

    /// The table must be in use.
    #[inline(always)]
    pub fn gather(&self, rows: u32x8) -> W {
        self.0.gather(rows.min(u32x8::splat(self.0.len() as u32 - 1)))
    }
}
