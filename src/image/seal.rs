//! A note with a checksum, by which an image file is known as one that raypack wrote and that nothing has changed since.
//! PNG and EXR files hold it, and the others have it beside them. `docs/file-formats.md` describes it.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use png::text_metadata::{EncodableTextChunk, TEXtChunk};
use twox_hash::XxHash3_128;

use super::FileFormat;
use crate::files::companion;

const START: &str = "raypack image 1\n";
const CHECKSUM: &str = "\nchecksum ";
/// The name of the PNG chunk and of the EXR attribute.
pub(crate) const KEY: &str = "raypack";
/// A PNG chunk's length and type, and the key with its terminator.
const BEFORE_TEXT: u64 = 8 + KEY.len() as u64 + 1;
const PNG_END: usize = 12;
/// How near the seal is to an end of its file.
const REACH: u64 = 1 << 14;

fn sealed(note: &str, checksum: u128) -> String {
    format!("{START}{note}{CHECKSUM}{checksum:032x}\n")
}

/// What an EXR file is written with, for [`apply`] to complete.
pub(crate) fn blank(note: &str) -> String {
    sealed(note, 0)
}

fn checksum(note: &str, mut file: &File, covered: Range<u64>) -> io::Result<u128> {
    let (mut hasher, mut buffer) = (XxHash3_128::new(), [0; 1 << 15]);
    hasher.write(note.as_bytes());
    file.seek(SeekFrom::Start(covered.start))?;
    let mut rest = file.take(covered.end - covered.start);
    loop {
        match rest.read(&mut buffer)? {
            0 => return Ok(hasher.finish_128()),
            count => hasher.write(&buffer[..count]),
        }
    }
}

/// The note and the checksum of the first seal after `from`, and where it lies.
fn find(mut file: &File, from: u64) -> Option<(String, u128, Range<u64>)> {
    let mut bytes = Vec::with_capacity(REACH as usize);
    file.seek(SeekFrom::Start(from)).and_then(|_| file.take(REACH).read_to_end(&mut bytes)).ok()?;
    let start = memchr::memmem::find(&bytes, START.as_bytes())?;
    let (note, rest) = bytes[start + START.len()..].utf8_chunks().next()?.valid().split_once(CHECKSUM)?;
    let (checksum, start) = (u128::from_str_radix(rest.get(..32)?, 16).ok()?, from + start as u64);
    Some((note.to_owned(), checksum, start..start + blank(note).len() as u64))
}

/// Seals a file that has just been written. Returns what to put in its [`sidecar`], if its format needs one.
pub(crate) fn apply(mut file: &File, format: FileFormat, note: &str) -> io::Result<Option<String>> {
    let length = file.metadata()?.len();
    match format {
        FileFormat::Exr => {
            let Some((_, _, place)) = find(file, 0) else { return Ok(None) };
            let text = sealed(note, checksum(note, file, place.end..length)?);
            file.seek(SeekFrom::Start(place.start))?;
            file.write_all(text.as_bytes())?;
        }
        FileFormat::Png => {
            let (body, mut end, mut tail) = (length.saturating_sub(PNG_END as u64), [0; PNG_END], Vec::new());
            TEXtChunk::new(KEY, sealed(note, checksum(note, file, 0..body)?)).encode(&mut tail)?;
            file.read_exact(&mut end)?;
            file.seek(SeekFrom::Start(body))?;
            file.write_all(&[&tail[..], &end].concat())?;
        }
        _ => return Ok(Some(sealed(note, checksum(note, file, 0..length)?))),
    }
    Ok(None)
}

/// Where the seal of any other file goes.
pub(crate) fn sidecar(path: &Path) -> PathBuf {
    companion(path, KEY)
}

/// Opening a pipe would wait for its writer.
fn open(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path).ok())?
}

/// The note of a seal by itself, such as a sidecar's.
pub(crate) fn note_in(text: &str) -> Option<&str> {
    Some(text.strip_prefix(START)?.split_once(CHECKSUM)?.0)
}

/// Whether there is an image's [`sidecar`] at `path`.
pub(crate) fn is_sidecar(path: &Path) -> bool {
    open(path).and_then(|file| find(&file, 0)).is_some()
}

/// The note of an image whose seal is unbroken.
pub(crate) fn note_of(path: &Path) -> Option<String> {
    let (format, file) = (FileFormat::of(path)?, open(path)?);
    let length = file.metadata().ok()?.len();
    let (note, stated, place) = match format {
        FileFormat::Exr => find(&file, 0)?,
        FileFormat::Png => find(&file, length.saturating_sub(REACH))?,
        _ => find(&open(&sidecar(path))?, 0)?,
    };
    let covered = match format {
        FileFormat::Exr => place.end..length.max(place.end),
        // The chunk's own checksum and the last chunk must follow.
        FileFormat::Png => {
            (place.end + 4 + PNG_END as u64 == length).then_some(0..place.start.checked_sub(BEFORE_TEXT)?)?
        }
        _ => 0..length,
    };
    (checksum(&note, &file, covered).ok()? == stated).then_some(note)
}
