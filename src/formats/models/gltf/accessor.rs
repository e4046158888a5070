//! Typed arrays out of buffers.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::{Accessor, Index};

use super::buffers::Buffers;
use super::document::{finite, valid};
use crate::diagnostic::{Error, Result};

/// The type that components are read as.
pub(super) trait Component: Copy + Default {
    fn read(bytes: &[u8], kind: ComponentType, normalized: bool) -> Self;
}

#[inline(always)]
fn word<const N: usize>(bytes: &[u8]) -> [u8; N] {
    std::array::from_fn(|at| bytes[at])
}

/// The integer that stands for 1 in a normalized accessor.
#[inline(always)]
pub(super) fn highest(kind: ComponentType) -> f32 {
    match kind {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32767.0,
        ComponentType::U16 => 65535.0,
        ComponentType::U32 => u32::MAX as f32,
        ComponentType::F32 => 1.0,
    }
}

impl Component for f32 {
    #[inline(always)]
    fn read(bytes: &[u8], kind: ComponentType, normalized: bool) -> Self {
        let value = match kind {
            ComponentType::F32 => return Self::from_le_bytes(word(bytes)),
            ComponentType::I8 => i8::from_le_bytes(word(bytes)).into(),
            ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 => i16::from_le_bytes(word(bytes)).into(),
            ComponentType::U16 => u16::from_le_bytes(word(bytes)).into(),
            ComponentType::U32 => u32::from_le_bytes(word(bytes)) as Self,
        };
        if normalized { Self::max(value / highest(kind), -1.0) } else { value }
    }
}

impl Component for u32 {
    #[inline(always)]
    fn read(bytes: &[u8], kind: ComponentType, _: bool) -> Self {
        match kind {
            ComponentType::I8 | ComponentType::U8 => bytes[0].into(),
            ComponentType::I16 | ComponentType::U16 => u16::from_le_bytes(word(bytes)).into(),
            ComponentType::U32 => Self::from_le_bytes(word(bytes)),
            ComponentType::F32 => f32::from_le_bytes(word(bytes)) as Self,
        }
    }
}

/// How an array's elements are stored.
#[derive(Clone, Copy)]
struct Layout {
    kind: ComponentType,
    normalized: bool,
    count: usize,
}

impl Layout {
    fn read<T: Component, const N: usize>(self, view: (&[u8], Option<usize>), offset: u64) -> Result<Vec<[T; N]>> {
        let (size, bytes) = (self.kind.size(), view.0.get(offset as usize..).unwrap_or_default());
        let stride = view.1.unwrap_or(size * N);
        if stride < size * N {
            return Err(Error::new(format!("expected a stride of at least {} bytes, found {stride}", size * N)));
        }
        let room = bytes.len().checked_sub(size * N).map_or(0, |spare| spare / stride + 1);
        if self.count > room {
            return Err(Error::new(format!("it has {} elements, but its buffer view holds {room}", self.count)));
        }
        let element = |bytes: &[u8]| std::array::from_fn(|at| T::read(&bytes[at * size..], self.kind, self.normalized));
        Ok(bytes.chunks(stride).take(self.count).map(element).collect())
    }
}

impl Buffers<'_> {
    /// An accessor's elements, each of which must have `N` components.
    pub fn elements<T: Component, const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[T; N]>> {
        self.document.accessors.with(index, |accessor| {
            let (width, count) = (valid(&accessor.type_, "type")?.multiplicity(), accessor.count.0 as usize);
            if width != N {
                return Err(Error::new(format!("expected elements of {N} numbers, found elements of {width}")));
            }
            let kind = valid(&accessor.component_type, "componentType")?.0;
            let layout = Layout { kind, normalized: accessor.normalized, count };
            self.spend(count.saturating_mul(N))?;
            let mut elements = match accessor.buffer_view {
                Some(view) => layout.read(self.view(view)?, accessor.byte_offset.unwrap_or_default().0)?,
                None => vec![[T::default(); N]; count],
            };
            if let Some(sparse) = &accessor.sparse {
                self.patch(&mut elements, sparse, layout)?;
            }
            Ok(elements)
        })
    }

    /// As [`elements`](Self::elements), for finite numbers, converted to a vector type.
    pub fn vectors<V: From<[f32; N]>, const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<V>> {
        let elements = self.elements::<f32, N>(index)?;
        self.document.accessors.with(index, |_| finite(elements.as_flattened()))?;
        Ok(elements.into_iter().map(V::from).collect())
    }

    /// The numbers in each of an accessor's elements.
    pub fn width(&self, index: Index<Accessor>) -> Result<usize> {
        self.document.accessors.with(index, |accessor| Ok(valid(&accessor.type_, "type")?.multiplicity()))
    }

    /// All the finite numbers of an accessor of scalars or vectors.
    pub fn numbers(&self, index: Index<Accessor>) -> Result<Vec<f32>> {
        match self.width(index)? {
            1 => self.vectors::<[f32; 1], 1>(index).map(Vec::into_flattened),
            2 => self.vectors::<[f32; 2], 2>(index).map(Vec::into_flattened),
            3 => self.vectors::<[f32; 3], 3>(index).map(Vec::into_flattened),
            _ => self.vectors::<[f32; 4], 4>(index).map(Vec::into_flattened),
        }
    }

    fn patch<T: Component, const N: usize>(
        &self,
        elements: &mut [[T; N]],
        sparse: &Sparse,
        layout: Layout,
    ) -> Result<()> {
        let (Sparse { indices, values, .. }, count) = (sparse, sparse.count.0 as usize);
        self.spend(count.saturating_mul(N))?;
        let places = Layout { kind: valid(&indices.component_type, "componentType")?.0, normalized: false, count };
        let places = places.read::<u32, 1>(self.view(indices.buffer_view)?, indices.byte_offset.0)?;
        let values = Layout { count, ..layout }.read(self.view(values.buffer_view)?, values.byte_offset.0)?;
        for ([place], value) in places.into_iter().zip(values) {
            let outside = || Error::new(format!("expected a sparse index below {}, found {place}", layout.count));
            *elements.get_mut(place as usize).ok_or_else(outside)? = value;
        }
        Ok(())
    }
}
