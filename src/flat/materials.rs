//! One table of materials per type.

use super::Finishes;
use super::shading::{MaterialGroup, MaterialTable};
use crate::material::Material;
use crate::simd::{Compare, Mask8, Table, u32x8};

/// Materials are numbered through the types in turn.
#[derive(Default)]
pub(crate) struct Materials {
    /// Each type's table, and the number just past its last material.
    pub(super) groups: Vec<(Box<dyn MaterialGroup>, u32)>,
    /// How many of the types some object uses.
    pub used_types: usize,
    /// Whether any is of a type that [has a surplus](Material::HAS_SURPLUS).
    pub has_surplus: bool,
    pub finishes: Finishes,
}

impl Materials {
    pub fn count(&self) -> usize {
        self.groups.last().map_or(0, |group| group.1 as usize)
    }

    pub fn add<M: Material>(&mut self, table: Table<M::Wide>) {
        let end = (self.count() + table.len()) as u32;
        self.has_surplus |= M::HAS_SURPLUS;
        self.groups.push((Box::new(MaterialTable::<M>(table)), end));
    }

    /// For each type in turn: the number of its first material, and the lanes of `live` that have it.
    #[inline(always)]
    pub fn by_type(&self, materials: u32x8, mut live: Mask8) -> impl Iterator<Item = (u32, Mask8)> {
        let mut first = 0;
        self.groups.iter().map(move |&(_, end)| {
            let lanes = live & materials.lt(u32x8::splat(end));
            live &= !lanes;
            (std::mem::replace(&mut first, end), lanes)
        })
    }

    /// For each type, the number just past its last material.
    pub fn type_ends(&self) -> impl ExactSizeIterator<Item = u32> {
        self.groups.iter().map(|group| group.1)
    }
}
