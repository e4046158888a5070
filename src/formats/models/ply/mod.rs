//! PLY, the Stanford polygon format.

mod body;
mod header;
mod values;

use std::path::Path;

use self::body::Body;
use self::header::{Encoding, Header};
use self::values::Binary;
use crate::diagnostic::{Result, Source};
use crate::formats::words::Words;
use crate::shape::Mesh;

/// The header, and what follows its last line. A file in UTF-16 is not split.
fn split(bytes: &[u8]) -> (&[u8], &[u8]) {
    const END: &[u8] = b"end_header";
    let starts_line = |&at: &usize| {
        bytes[..at].iter().rfind(|byte| !matches!(byte, b' ' | b'\t')).is_some_and(|byte| matches!(byte, b'\n' | b'\r'))
    };
    let Some(at) = memchr::memmem::find_iter(bytes, END).find(starts_line) else { return (bytes, &[]) };
    let (header, rest) = bytes.split_at(at + END.len());
    // Exactly one line break goes: the data itself may start with a byte that looks like one.
    match &rest[rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..] {
        [b'\r', b'\n', data @ ..] if header.contains(&b'\n') => (header, data),
        [_, data @ ..] | data => (header, data),
    }
}

fn read<'a>(path: &'a Path, bytes: &'a [u8]) -> Result<(Source<'a>, Header, Body)> {
    let (head, data) = split(bytes);
    let mut source = Source::decode(path, head);
    let header = Header::read(&source).map_err(|error| source.locate(error))?;
    let body = match header.encoding {
        Encoding::LittleEndian => Body::read(&header, Binary::<false>(data)),
        Encoding::BigEndian => Body::read(&header, Binary::<true>(data)),
        Encoding::Text => {
            source = Source::decode(path, bytes);
            Body::read(&header, Words::new(source.text.as_bytes(), header.end..source.text.len()))
        }
    };
    let body = body.map_err(|error| source.locate(error))?;
    Ok((source, header, body))
}

pub(super) fn read_mesh(path: &Path, bytes: &[u8]) -> Result<Mesh> {
    read(path, bytes)?.2.into_mesh().map_err(|error| error.in_file(path))
}
