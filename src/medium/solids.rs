//! The transparent objects of a scene.

use crate::math::{Vec3, exp, map3, splat3};
use crate::simd::{Compare, Lanes, Mask8, Table, Vec3x8, f32x8, per_lane, splat, u32x8};

/// The inside of a transparent object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Medium {
    /// Its refractive index, which objects within it see as [`outer_ior`](crate::math::Surface8::outer_ior).
    pub ior: f32,
    /// Light fades by `exp(-absorption * distance)`.
    pub absorption: Vec3,
}

crate::lanes! {
    /// What fills eight solids.
    pub(crate) struct Solid8 {
        /// 0 for no solid.
        pub ior: f32x8,
        pub absorption: Vec3x8,
    }
}

/// Solids are numbered from 1, and 0 stands for none.
#[derive(Default)]
pub(crate) struct Solids {
    table: Table<Solid8>,
    /// For each object, the solid that it bounds. Empty if there are none.
    of_objects: Vec<u32>,
}

impl Solids {
    /// From what fills each object.
    pub fn new(objects: impl Iterator<Item = Option<Medium>>) -> Self {
        let mut table: Table<_> = [Solid8::ZERO].into_iter().collect();
        let mut add =
            |Medium { ior, absorption }| table.push(&Solid8 { ior: splat(ior), absorption: splat3(absorption) });
        let of_objects = objects.map(|medium| medium.map_or(0, &mut add)).collect();
        if table.len() > 1 { Self { table, of_objects } } else { Self::default() }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.of_objects.is_empty()
    }

    /// The solids that eight objects bound.
    #[inline(always)]
    pub fn of(&self, objects: u32x8) -> u32x8 {
        u32x8::new(per_lane(|lane| self.of_objects[objects.as_array_ref()[lane] as usize]))
    }

    #[inline(always)]
    pub fn get(&self, solids: u32x8) -> Solid8 {
        self.table.gather(solids)
    }

    /// The share of light that survives `distance` within `solids`; `None` if no lane of `live` is in one.
    #[inline]
    pub fn transmittance(&self, solids: u32x8, live: Mask8, distance: f32x8) -> Option<Vec3x8> {
        let inside = live & !solids.equals(u32x8::ZERO);
        inside.any().then(|| map3(self.get(solids).absorption, |rate| exp(inside.keep(-rate * distance))))
    }
}
