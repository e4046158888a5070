//! Binary STL: a header, a count, and for each facet a normal, three corners and two spare bytes.

use crate::diagnostic::{Error, Result, Source};
use crate::formats::models::faces::{Faces, colored};
use crate::formats::models::numbers::{NEUTRAL_LEVEL, check_count};
use crate::math::Vec3;
use crate::registry::SceneFile;
use crate::shape::Mesh;

const HEADER: usize = 80;
const FACET: usize = 50;
/// The bit of the spare bytes that says whether the other fifteen are a colour.
const FLAG: u16 = 1 << 15;

/// The header, the number of facets that it declares, and their bytes.
fn split(bytes: &[u8]) -> Option<(&[u8], usize, &[u8])> {
    let (header, rest) = bytes.split_at_checked(HEADER)?;
    let (count, data) = rest.split_first_chunk()?;
    Some((header, u32::from_le_bytes(*count) as usize, data))
}

/// Either kind may start with "solid". A binary file has the length that it declares, or at least a byte of 0.
pub(super) fn is_binary(file: SceneFile) -> bool {
    let head = Source::decode(file.path, &file.bytes[..file.bytes.len().min(HEADER + 4 + FACET)]);
    split(file.bytes).is_some_and(|(_, count, data)| data.len() == count * FACET) || head.text.contains('\0')
}

/// The mesh, and perhaps a warning.
pub(super) fn read(bytes: &[u8]) -> Result<(Mesh, Option<Error>)> {
    let (header, declared, data) = split(bytes).ok_or_else(|| Error::new("the file is cut off in its header"))?;
    let (room, rest) = data.as_chunks::<FACET>();
    // Programs that write to a pipe cannot go back for the count.
    let count = if declared == 0 && rest.is_empty() { room.len() } else { declared };
    check_count(count, room.len(), "facets")?;
    let (facets, extra) = (&room[..count], &data[count * FACET..]);
    let corner = |index: usize| {
        let numbers = &facets[index / 3].as_chunks().0[3 + index % 3 * 3..];
        [0, 1, 2].map(|axis| f32::from_le_bytes(numbers[axis]).into())
    };
    let mut faces = Faces::default();
    faces.triangles = (0..count as u32).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect();
    let mesh = colored(faces.take_mesh(3 * count, corner)?, Vec::new(), colors(header, facets))?;
    let warning = || Error::new(format!("{} bytes after the {count} declared facets are left out", extra.len()));
    Ok((mesh, (extra.len() >= FACET).then(warning)))
}

/// Each facet's sRGB colour, or nothing.
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Vec<Vec3> {
    let spare = || facets.iter().map(|facet| u16::from_le_bytes([facet[FACET - 2], facet[FACET - 1]]));
    let unpack = |bits: u16, shifts: [u16; 3]| Vec3::from(shifts.map(|shift| f32::from(bits >> shift & 31) / 31.0));
    let stated = memchr::memmem::find(header, b"COLOR=").and_then(|at| header[at + "COLOR=".len()..].first_chunk());
    match stated.map(|color: &[u8; 3]| Vec3::from(color.map(f32::from)) / 255.0) {
        // Materialise: the flag picks the header's colour. Facets that are all 0 were never given one, and MeshLab
        // sets the flag on colours of their own.
        Some(overall) => {
            let first = spare().next();
            let is_meshlabs = spare().all(|bits| bits & FLAG != 0) && spare().any(|bits| Some(bits) != first);
            let is_painted = spare().any(|bits| bits != 0);
            let is_own = |bits: u16| is_meshlabs || is_painted && bits & FLAG == 0;
            spare().map(|bits| if is_own(bits) { unpack(bits, [0, 5, 10]) } else { overall }).collect()
        }
        // VisCAM and SolidView: the flag marks a colour, and blue comes first.
        None if spare().any(|bits| bits & FLAG != 0) => {
            let neutral = Vec3::broadcast(NEUTRAL_LEVEL);
            spare().map(|bits| if bits & FLAG == 0 { neutral } else { unpack(bits, [10, 5, 0]) }).collect()
        }
        None => Vec::new(),
    }
}
