//! Records stored one after another and read eight at a time.

use super::{Compare, Lanes, Mask8, f32x8, per_lane, permute, splat, u32x8};

/// A list of single records whose wide form is `W`.
///
/// Rows are padded to whole vectors, so a gather is eight loads and a transpose for every eight fields.
#[derive(Clone, Debug)]
pub struct Table<W> {
    blocks: Vec<f32x8>,
    /// The first eight rows again, one in each lane. Gathering from those takes one permute a field.
    first_eight: W,
}

impl<W: Lanes> Default for Table<W> {
    fn default() -> Self {
        Self { blocks: Vec::new(), first_eight: W::ZERO }
    }
}

impl<W: Lanes> Table<W> {
    const BLOCKS: usize = W::FIELDS.div_ceil(8);

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.blocks.len() / Self::BLOCKS
    }

    /// All the values, row by row.
    pub(crate) fn blocks(&self) -> &[f32x8] {
        &self.blocks
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    /// Memory held by the rows.
    pub fn bytes(&self) -> usize {
        size_of_val(self.blocks.as_slice())
    }

    /// Appends the record in the first lane of `wide`, and returns its row number.
    #[inline]
    pub fn push(&mut self, wide: &W) -> u32 {
        let row = self.len();
        self.blocks.resize((row + 1) * Self::BLOCKS, splat(0.0));
        self.set(row as u32, wide);
        row as u32
    }

    /// Replaces a row with the record in the first lane of `wide`.
    #[inline]
    pub fn set(&mut self, row: u32, wide: &W) {
        if row < 8 {
            self.first_eight.assign_where(Mask8::from_bits(1 << row), &wide.broadcast(0));
        }
        let fields: &mut [f32] =
            bytemuck::cast_slice_mut(&mut self.blocks[row as usize * Self::BLOCKS..][..Self::BLOCKS]);
        let mut next = 0;
        wide.map_fields(
            #[inline(always)]
            |field| {
                fields[next] = field.as_array_ref()[0];
                next += 1;
                field
            },
        );
    }

    #[inline(always)]
    fn row(&self, row: u32) -> &[f32x8] {
        &self.blocks[row as usize * Self::BLOCKS..][..Self::BLOCKS]
    }

    /// One row in all eight lanes.
    #[inline(always)]
    pub fn splat(&self, row: u32) -> W {
        let (fields, mut next): (&[f32], _) = (bytemuck::cast_slice(self.row(row)), 0);
        W::ZERO.map_fields(
            #[inline(always)]
            |_| {
                next += 1;
                splat(fields[next - 1])
            },
        )
    }

    /// Each lane's own row. All eight must exist: see [`Mask8::fill`](super::Mask8::fill).
    #[inline(always)]
    pub fn gather(&self, rows: u32x8) -> W {
        if self.blocks.len() <= 8 * Self::BLOCKS {
            return self.first_eight.map_fields(
                #[inline(always)]
                |field| permute(field, rows),
            );
        }
        let first = rows.as_array_ref()[0];
        if rows.equals(u32x8::splat(first)).all() {
            return self.splat(first);
        }
        let rows = per_lane(
            #[inline(always)]
            |lane| self.row(rows.as_array_ref()[lane]),
        );
        let (mut block, mut next) = ([splat(0.0); 8], 0);
        W::ZERO.map_fields(
            #[inline(always)]
            |_| {
                if next % 8 == 0 {
                    block = f32x8::transpose(per_lane(
                        #[inline(always)]
                        |lane| rows[lane][next / 8],
                    ));
                }
                next += 1;
                block[(next - 1) % 8]
            },
        )
    }
}

impl<W: Lanes> FromIterator<W> for Table<W> {
    fn from_iter<I: IntoIterator<Item = W>>(rows: I) -> Self {
        let rows = rows.into_iter();
        let mut table = Self { blocks: super::large_vec(rows.size_hint().0 * Self::BLOCKS), first_eight: W::ZERO };
        rows.for_each(|row| _ = table.push(&row));
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gathers_rows_wider_than_a_vector() {
        let table: Table<[f32x8; 11]> =
            (0..12).map(|row| std::array::from_fn(|field| splat((row * 100 + field) as f32))).collect();
        let rows = [4, 0, 11, 2, 1, 9, 4, 0];
        for (field, values) in table.gather(u32x8::new(rows)).iter().enumerate() {
            assert_eq!(values.to_array(), rows.map(|row| (row * 100) as f32 + field as f32));
        }
        assert_eq!(table.gather(u32x8::splat(3))[10], splat(310.0));
        let short: Table<f32x8> = (0..8).map(|row| splat(row as f32)).collect();
        assert_eq!(
            short.gather(u32x8::new([7, 0, 3, 3, 1, 2, 6, 5])).to_array(),
            [7.0, 0.0, 3.0, 3.0, 1.0, 2.0, 6.0, 5.0]
        );
    }
}
