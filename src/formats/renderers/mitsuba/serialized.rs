//! Mitsuba's own mesh files: one or more compressed meshes, and then a table of where each starts.

use crate::diagnostic::{Error, Result};
use crate::formats::renderers::texts::inflate;
use crate::math::{Vec2, Vec3};
use crate::shape::Mesh;

const HAS_NORMALS: u32 = 0x1;
const HAS_UVS: u32 = 0x2;
const HAS_COLORS: u32 = 0x8;
const IS_DOUBLE: u32 = 0x2000;

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: u64, size: usize) -> Result<&'a [u8]> {
        let length = usize::try_from(count).ok().and_then(|count| count.checked_mul(size));
        length.and_then(|length| self.0.split_off(..length)).ok_or_else(|| Error::new("the file is cut off"))
    }

    fn whole(&mut self, size: usize) -> Result<u64> {
        Ok(self.take(1, size)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    fn vectors<const N: usize, T: From<[f32; N]>>(&mut self, count: u64, is_double: bool) -> Result<Vec<T>> {
        let numbers: Vec<_> = match is_double {
            true => {
                self.take(count, 8 * N)?.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes) as f32).collect()
            }
            false => self.take(count, 4 * N)?.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        };
        match numbers.iter().position(|number| !number.is_finite()) {
            Some(at) => Err(Error::new(format!("vertex {} of {count}: expected finite numbers", at / N + 1))),
            None => Ok(numbers.as_chunks().0.iter().map(|&vector| vector.into()).collect()),
        }
    }

    /// The version, after the signature.
    fn header(&mut self) -> Result<u64> {
        match (self.whole(2)?, self.whole(2)?) {
            (0x041c, version @ (3 | 4)) => Ok(version),
            _ => Err(Error::new("this is not a serialized mesh of version 3 or 4")),
        }
    }
}

/// The bytes from where a mesh starts.
fn find(file: &[u8], index: u32) -> Result<&[u8]> {
    if index == 0 {
        return Ok(file);
    }
    let size = if Cursor(file).header()? == 4 { 8 } else { 4 };
    let from_end = |back: u64| Cursor(file.get((file.len() as u64).wrapping_sub(back) as usize..).unwrap_or_default());
    let count = from_end(4).whole(4)?;
    let later = count.checked_sub(index.into()).filter(|&later| later > 0);
    let later =
        later.ok_or_else(|| Error::new(format!("there is no shape {index}, counting from 0, but only {count}")))?;
    Ok(file.get(from_end(4 + later * size as u64).whole(size)? as usize..).unwrap_or_default())
}

pub(super) fn read(file: &[u8], index: u32) -> Result<Mesh> {
    let mut cursor = Cursor(find(file, index)?);
    let (version, bytes) = (cursor.header()?, inflate(flate2::bufread::ZlibDecoder::new(cursor.0))?);
    let mut cursor = Cursor(&bytes);
    let flags = cursor.whole(4)? as u32;
    // The mesh's name.
    while version == 4 && cursor.whole(1)? != 0 {}
    let (vertices, triangles, is_double) = (cursor.whole(8)?, cursor.whole(8)?, flags & IS_DOUBLE != 0);
    let count = |flag: u32| if flags & flag == 0 { 0 } else { vertices };
    let positions: Vec<Vec3> = cursor.vectors(vertices, is_double)?;
    let normals: Vec<Vec3> = cursor.vectors(count(HAS_NORMALS), is_double)?;
    let uvs: Vec<Vec2> = cursor.vectors(count(HAS_UVS), is_double)?;
    let colors: Vec<Vec3> = cursor.vectors(count(HAS_COLORS), is_double)?;
    let indices: Vec<_> =
        cursor.take(triangles, 12)?.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    let mesh = Mesh::new(positions, indices.as_chunks().0.to_vec())?;
    mesh.with_any(normals, Mesh::with_normals)?.with_any(uvs, Mesh::with_uvs)?.with_any(colors, Mesh::with_colors)
}
