//! The bytes that a glTF file's JSON refers to.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::buffer::View;
use gltf::json::{Buffer, Index};
use percent_encoding::percent_decode_str;

use super::document::Document;
use super::meshopt::{self, Packed};
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::registry::Loading;

/// A file may use its data many times over, but only up to this many values for each of its bytes.
const VALUES_PER_BYTE: usize = 64;
/// How many values any file may make, however small.
const FREE_VALUES: usize = 1 << 24;

/// A document with its buffers read.
pub(super) struct Buffers<'a> {
    pub document: &'a Document<'a>,
    data: Vec<Cow<'a, [u8]>>,
    /// What each compressed view holds, once it has been asked for.
    unpacked: Vec<OnceLock<Result<Vec<u8>>>>,
    spent: AtomicUsize,
    limit: usize,
}

impl<'a> Buffers<'a> {
    /// `binary` is a GLB file's own chunk.
    pub fn read(document: &'a Document, binary: Option<&'a [u8]>, loading: &mut Loading) -> Result<Self> {
        let read = |index| {
            document.buffers.with(index, |buffer| {
                if meshopt::is_fallback(buffer) {
                    return Ok(Cow::default());
                }
                let bytes: Cow<[u8]> = match &buffer.uri {
                    Some(uri) => fetch(document, (uri, document.buffers.span(index)), loading)?.into(),
                    None => binary.filter(|_| index.value() == 0).unwrap_or_default().into(),
                };
                let (expected, found) = (buffer.byte_length.0, bytes.len());
                if (found as u64) < expected {
                    let name = buffer.uri.as_deref().map_or("the binary chunk", shortened);
                    return Err(Error::new(format!("{name} is cut off: expected {expected} bytes, found {found}")));
                }
                Ok(bytes)
            })
        };
        let data: Vec<_> = document.buffers.indices().map(read).collect::<Result<_>>()?;
        let size = document.source.text.len() + data.iter().map(|bytes| bytes.len()).sum::<usize>();
        let unpacked = document.views.indices().map(|_| OnceLock::new()).collect();
        Ok(Self { document, data, unpacked, spent: AtomicUsize::new(0), limit: FREE_VALUES + size * VALUES_PER_BYTE })
    }

    /// A view's bytes, and its stride if it has one.
    pub fn view(&self, index: Index<View>) -> Result<(&[u8], Option<usize>)> {
        self.document.views.with(index, |view| {
            let bytes = match Packed::of(view)? {
                None => self.slice(view.buffer, view.byte_offset.unwrap_or_default().0, view.byte_length.0)?,
                Some(packed) => {
                    self.unpacked[index.value()].get_or_init(|| self.unpack(&packed)).as_ref().map_err(Error::clone)?
                }
            };
            Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
        })
    }

    fn slice(&self, index: Index<Buffer>, start: u64, length: u64) -> Result<&[u8]> {
        let buffer = self.document.buffers.get(index).map(|_| &self.data[index.value()])?;
        let bytes = buffer.get(start as usize..).and_then(|rest| rest.get(..length as usize));
        bytes.ok_or_else(|| Error::new(format!("it ends past its buffer's {} bytes", buffer.len())))
    }

    fn unpack(&self, packed: &Packed) -> Result<Vec<u8>> {
        self.spend(packed.count.saturating_mul(packed.byte_stride) / 4)?;
        packed.decode(self.slice(packed.buffer, packed.byte_offset, packed.byte_length)?)
    }

    /// The most values that may still be made.
    pub fn allowance(&self) -> usize {
        self.limit.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    /// Call this before making `count` values, so that a small file cannot ask for all the memory there is.
    pub fn spend(&self, count: usize) -> Result<()> {
        let count = count.min(self.limit + 1);
        if self.spent.fetch_add(count, Ordering::Relaxed) + count <= self.limit {
            return Ok(());
        }
        Err(Error::new(format!("the model is past the limit of {} values for a file of its size", self.limit)))
    }
}

/// The content of a data URI, or of the file that a relative one names.
pub(super) fn fetch(document: &Document, (uri, span): (&str, Span), loading: &mut Loading) -> Result<Vec<u8>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    if let Some((kind, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let data: Cow<[u8]> = percent_decode_str(data).into();
        if !kind.ends_with(";base64") {
            return Ok(data.into_owned());
        }
        return BASE64.decode(data).map_err(|cause| Error::new(format!("the base64 data is damaged: {cause}")));
    }
    let name = file_name(document, uri, loading)?;
    let path = loading.find_asset(document.source, &name, span);
    loading.read(&path)
}

/// The path that a URI stands for.
pub(super) fn file_name<'a>(document: &Document, uri: &'a str, loading: &Loading) -> Result<Cow<'a, str>> {
    let literal = uri.strip_prefix("file://").unwrap_or(uri);
    if literal.contains("://") {
        let error = Error::new(format!("`{}` is not a local file", shortened(uri)));
        return Err(error.help("download it, and give its path relative to the model"));
    }
    // Some programs do not escape a `%` in a file's name.
    let decoded = percent_decode_str(literal).decode_utf8_lossy();
    let exists = |name: &str| loading.finder.nearest(document.source.path, name).path.exists();
    Ok(if decoded != literal && !exists(&decoded) && exists(literal) { literal.into() } else { decoded })
}
