//! The numbers after a PLY header, as text or in either byte order.

use std::ops::Range;

use super::header::Type;
use crate::diagnostic::{Error, Result};
use crate::formats::models::numbers::finite;
use crate::formats::words::Words;
use crate::math::Vec3;

/// A cursor over a file's data.
pub(super) trait Values: Clone {
    /// The next value, which must be finite.
    fn number(&mut self, kind: Type) -> Result<f32>;

    /// The same in double precision, for a value that has been read before.
    fn precise(&mut self, kind: Type) -> Result<f64>;

    /// The next value, which must be whole and within `range`. `what` names it in an error.
    fn integer(&mut self, kind: Type, range: Range<i64>, what: &str) -> Result<i64>;

    /// Steps over a value that is not used, whatever it is.
    fn skip(&mut self, kind: Type) -> Result<()>;

    /// The next value, or `default` if it is not a finite number.
    #[inline(always)]
    fn number_or(&mut self, kind: Type, default: f32) -> Result<f32> {
        let before = self.clone();
        self.number(kind).or_else(|_| {
            *self = before;
            self.skip(kind).map(|()| default)
        })
    }

    /// The most records made of these types that the rest of the file could hold.
    fn room(&self, record: impl Iterator<Item = Type>) -> usize;

    /// Fails if there is data that the header did not announce.
    fn finish(&mut self) -> Result<()>;

    /// A short cut through records of three floats. It reads up to `count`, stops before any that is wrong, and returns
    /// how many it has read.
    fn plain_vertices(&mut self, _count: usize, _positions: &mut Vec<Vec3>) -> usize {
        0
    }

    /// The same for records of the byte 3 and three 32-bit indices below `vertices`.
    fn plain_triangles(&mut self, _count: usize, _vertices: u32, _triangles: &mut Vec<[u32; 3]>) -> usize {
        0
    }
}

#[cold]
fn out_of_range(found: impl std::fmt::Display, range: Range<i64>, what: &str) -> Error {
    if range.is_empty() {
        return Error::new(format!("found {what}, but the header declares nothing for it to refer to"));
    }
    Error::new(format!("expected {what} from {} to {}, found {found}", range.start, range.end - 1))
}

impl Values for Words<'_> {
    #[inline(always)]
    fn number(&mut self, _: Type) -> Result<f32> {
        Words::number(self)
    }

    fn precise(&mut self, _: Type) -> Result<f64> {
        self.word().and_then(|(word, _)| fast_float2::parse(word).ok()).ok_or_else(|| self.expected("a number"))
    }

    #[inline(always)]
    fn integer(&mut self, kind: Type, range: Range<i64>, what: &str) -> Result<i64> {
        self.more();
        let start = self.position();
        let value =
            if matches!(kind, Type::F32 | Type::F64) { Words::number(self)? as i64 } else { Words::integer(self)? };
        if range.contains(&value) {
            Ok(value)
        } else {
            Err(out_of_range(value, range, what).or_at(start..self.position()))
        }
    }

    #[inline(always)]
    fn skip(&mut self, _: Type) -> Result<()> {
        self.word().map(drop).ok_or_else(|| self.expected("a number"))
    }

    fn room(&self, record: impl Iterator<Item = Type>) -> usize {
        self.rest().len() / (2 * record.count())
    }

    fn finish(&mut self) -> Result<()> {
        if self.more() {
            Err(self.expected("the end of the file after the records that the header declares"))
        } else {
            Ok(())
        }
    }
}

/// Binary data that has not been read.
#[derive(Clone)]
pub(super) struct Binary<'a, const BIG_ENDIAN: bool>(pub &'a [u8]);

#[cold]
fn cut_off() -> Error {
    Error::new("the file is cut off")
}

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    /// The next bytes, lowest first.
    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (&(mut bytes), rest) = self.0.split_first_chunk::<N>().ok_or_else(cut_off)?;
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// Reads records of `SIZE` bytes that end in three 32-bit words, for as long as `read` accepts them.
    #[inline(always)]
    fn run<T, const SIZE: usize>(
        &mut self,
        count: usize,
        list: &mut Vec<T>,
        read: impl Fn(u8, [u32; 3]) -> Option<T>,
    ) -> usize {
        let (records, before) = (self.0.as_chunks::<SIZE>().0, list.len());
        let read_record = |record: &[u8; SIZE]| {
            let word = |at: usize| {
                let word = u32::from_le_bytes(record[SIZE - 12..].as_chunks().0[at]);
                if BIG_ENDIAN { word.swap_bytes() } else { word }
            };
            read(record[0], [word(0), word(1), word(2)])
        };
        list.reserve(count.min(records.len()));
        list.extend(records.iter().take(count).map_while(read_record));
        self.0 = &self.0[(list.len() - before) * SIZE..];
        list.len() - before
    }

    #[inline(always)]
    fn whole(&mut self, kind: Type) -> Result<i64> {
        Ok(match kind {
            Type::I8 => i8::from_le_bytes(self.take()?).into(),
            Type::U8 => u8::from_le_bytes(self.take()?).into(),
            Type::I16 => i16::from_le_bytes(self.take()?).into(),
            Type::U16 => u16::from_le_bytes(self.take()?).into(),
            Type::I32 => i32::from_le_bytes(self.take()?).into(),
            Type::U32 => u32::from_le_bytes(self.take()?).into(),
            Type::I64 | Type::U64 => i64::from_le_bytes(self.take()?),
            Type::F32 => finite(f32::from_le_bytes(self.take()?))? as i64,
            Type::F64 => finite(f64::from_le_bytes(self.take()?) as f32)? as i64,
        })
    }
}

impl<const BIG_ENDIAN: bool> Values for Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
    fn number(&mut self, kind: Type) -> Result<f32> {
        match kind {
            Type::F32 => finite(f32::from_le_bytes(self.take()?)),
            Type::F64 => finite(f64::from_le_bytes(self.take()?) as f32),
            _ => Ok(self.whole(kind)? as f32),
        }
    }

    fn precise(&mut self, kind: Type) -> Result<f64> {
        match kind {
            Type::F32 => self.number(kind).map(f64::from),
            Type::F64 => self.take().map(f64::from_le_bytes),
            _ => Ok(self.whole(kind)? as f64),
        }
    }

    #[inline(always)]
    fn integer(&mut self, kind: Type, range: Range<i64>, what: &str) -> Result<i64> {
        // Nearly every index has this type, and a branch is cheaper than a jump table.
        let value = if kind == Type::I32 { i32::from_le_bytes(self.take()?).into() } else { self.whole(kind)? };
        if range.contains(&value) { Ok(value) } else { Err(out_of_range(value, range, what)) }
    }

    #[inline(always)]
    fn skip(&mut self, kind: Type) -> Result<()> {
        self.0 = self.0.get(kind.size()..).ok_or_else(cut_off)?;
        Ok(())
    }

    fn room(&self, record: impl Iterator<Item = Type>) -> usize {
        self.0.len() / record.map(Type::size).sum::<usize>()
    }

    fn plain_vertices(&mut self, count: usize, positions: &mut Vec<Vec3>) -> usize {
        self.run::<_, 12>(count, positions, |_, bits| {
            let [x, y, z]: [f32; 3] = bytemuck::cast(bits);
            (x.is_finite() && y.is_finite() && z.is_finite()).then(|| Vec3::new(x, y, z))
        })
    }

    fn plain_triangles(&mut self, count: usize, vertices: u32, triangles: &mut Vec<[u32; 3]>) -> usize {
        self.run::<_, 13>(count, triangles, |length, [a, b, c]| {
            (length == 3 && a.max(b).max(c) < vertices).then_some([a, b, c])
        })
    }

    /// Some programs pad the end, or add a line break.
    fn finish(&mut self) -> Result<()> {
        if self.0.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) {
            return Ok(());
        }
        Err(Error::new(format!("{} bytes follow the records that the header declares", self.0.len())))
    }
}
