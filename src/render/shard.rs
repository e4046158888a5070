//! Dealing a picture's blocks of 8 × 8 pixels out to several machines.

use std::ops::Range;

use super::Rect;
use crate::diagnostic::{Error, Result};

/// One of several equal shares of a render. It is written `I/N`, counting from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u32,
    count: u32,
}

impl Shard {
    /// The most shards of one render.
    pub const MAX_COUNT: u32 = 10_000;

    /// # Errors
    /// Unless 1 ≤ `number` ≤ `count` ≤ [`MAX_COUNT`](Self::MAX_COUNT).
    pub fn new(number: u32, count: u32) -> Result<Self> {
        let valid = (1..=count).contains(&number) && count <= Self::MAX_COUNT;
        valid.then_some(Self { number, count }).ok_or_else(Self::expected)
    }

    fn expected() -> Error {
        Error::new(format!(
            "expected I/N, such as 3/8, with I from 1 to N and N within the limit of {}",
            Self::MAX_COUNT
        ))
    }

    /// Which one it is, from 1.
    pub fn number(self) -> u32 {
        self.number
    }

    /// How many there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Whether the block at a column and a row is this shard's. Each row is dealt in turn, from a start that moves on by
    /// the golden ratio, so that any region or stripe is shared evenly. Shard files rely on this rule.
    pub(super) fn owns(self, [column, row]: [u32; 2]) -> bool {
        let start = (u64::from(row.wrapping_mul(0x9e37_79b9)) * u64::from(self.count)) >> 32;
        (column + start as u32) % self.count == self.number - 1
    }

    /// The width of a picture that has room for this shard's pixels of each row of `area`.
    pub(super) fn packed_width(self, area: Rect) -> u32 {
        let columns = (area.x + area.width).div_ceil(8) - area.x / 8;
        area.width.min(8 * columns.div_ceil(self.count))
    }

    /// Each run of this shard's pixels: where it is in a picture of `area`, and where it starts in the packed picture.
    pub(super) fn runs(self, area: Rect) -> impl Iterator<Item = (Range<usize>, usize)> {
        let (end, packed_width) = (area.x + area.width, self.packed_width(area) as usize);
        (0..area.height).flat_map(move |y| {
            let mut columns = area.x / 8..end.div_ceil(8);
            let first = columns.clone().find(|&column| self.owns([column, (area.y + y) / 8]));
            columns.start = first.unwrap_or(columns.end);
            let index = move |x: u32| y as usize * area.width as usize + (x.clamp(area.x, end) - area.x) as usize;
            columns.step_by(self.count as usize).scan(y as usize * packed_width, move |packed, column| {
                let run = index(8 * column)..index(8 * column + 8);
                *packed += run.len();
                Some((run.clone(), *packed - run.len()))
            })
        })
    }
}

impl std::str::FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers = text.split_once('/').and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
        numbers.ok_or_else(Self::expected).and_then(|(number, count)| Self::new(number, count))
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(count: u32) -> impl Iterator<Item = Shard> {
        (1..=count).map(move |number| Shard { number, count })
    }

    #[test]
    fn every_pixel_has_one_owner() {
        let area = Rect { x: 5, y: 3, width: 70, height: 21 };
        for count in [1, 2, 7, 16, 100] {
            let mut pixels: Vec<_> = all(count).flat_map(|shard| shard.runs(area)).flat_map(|(run, _)| run).collect();
            pixels.sort_unstable();
            assert_eq!(pixels, (0..70 * 21).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_small_square_is_shared_evenly() {
        for shard in all(16) {
            let owned = (0..400).filter(|at| shard.owns([37 + at % 20, 11 + at / 20])).count();
            assert!((24..=26).contains(&owned), "shard {shard} has {owned} of 400 blocks");
        }
    }
}
