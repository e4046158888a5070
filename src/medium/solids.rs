//! The transparent objects of a scene.

use crate::math::{Aabb, Vec3, exp, map3, splat3};
use crate::simd::{Compare, Lanes, Mask8, Table, Vec3x8, f32x8, per_lane, splat, u32x8};

/// The inside of a transparent object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Medium {
    /// Its refractive index, which objects within it see as [`outer_ior`](crate::math::Surface8::outer_ior).
    pub ior: f32,
    /// Light fades by `exp(-absorption * distance)`.
    pub absorption: Vec3,
}

impl Medium {
    /// Equal for equal media, and in the order of their indices.
    pub(crate) fn key(&self) -> [u32; 4] {
        [self.ior, self.absorption.x, self.absorption.y, self.absorption.z].map(|number| (number + 0.0).to_bits())
    }
}

/// An object that a medium fills.
pub(crate) struct Solid {
    pub object: u32,
    pub medium: Medium,
    /// False for the courses' materials, across which radiance stays as it is.
    pub is_physical: bool,
    pub volume: f32,
    /// A ray that starts outside this box does not start in the solid.
    pub reach: Aabb,
}

crate::lanes! {
    /// What fills eight solids.
    pub(crate) struct Solid8 {
        /// 0 for no solid.
        pub ior: f32x8,
        pub absorption: Vec3x8,
        /// The same number for solids with equal media.
        pub medium: u32x8,
        pub is_physical: Mask8,
    }
}

/// Solids are numbered from 1, from the largest to the smallest, and 0 stands for none. Where solids overlap, the
/// highest number holds: that is Schmidt and Budge's priority ("Simple Nested Dielectrics in Ray Traced Images", 2002),
/// taken from the size, since what lies within another is always the smaller.
#[derive(Default)]
pub(crate) struct Solids {
    table: Table<Solid8>,
    /// For each object, the solid that it bounds. Empty if there are none.
    of_objects: Vec<u32>,
    /// Each solid's [`Solid::reach`].
    pub reaches: Vec<Aabb>,
    /// Whether any is physical. If none is, the courses' rules hold.
    pub are_physical: bool,
    /// Whether they have more than one medium, so that one can hide another's surface.
    pub differ: bool,
}

impl Solids {
    pub fn new(mut solids: Vec<Solid>, objects: usize) -> Self {
        if solids.is_empty() {
            return Self::default();
        }
        // The medium settles a tie, so that the order of the entities plays no part.
        solids.sort_by(|a, b| b.volume.total_cmp(&a.volume).then_with(|| a.medium.key().cmp(&b.medium.key())));
        let mut media: Vec<_> = solids.iter().map(|solid| solid.medium.key()).collect();
        media.sort_unstable();
        media.dedup();
        let (mut table, mut of_objects) = ([Solid8::ZERO].into_iter().collect::<Table<_>>(), vec![0; objects]);
        for Solid { object, medium, is_physical, .. } in &solids {
            of_objects[*object as usize] = table.push(&Solid8 {
                ior: splat(medium.ior),
                absorption: splat3(medium.absorption),
                medium: u32x8::splat(media.partition_point(|other| *other <= medium.key()) as u32),
                is_physical: Mask8::splat(*is_physical),
            });
        }
        let reaches = std::iter::once(Aabb::EMPTY).chain(solids.iter().map(|solid| solid.reach)).collect();
        Self {
            table,
            of_objects,
            reaches,
            are_physical: solids.iter().any(|own| own.is_physical),
            differ: media.len() > 1,
        }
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

    /// The refractive index within `solids`, or `ambient` within none.
    #[inline(always)]
    pub fn ior(&self, solids: u32x8, ambient: f32) -> f32x8 {
        solids.equals(u32x8::ZERO).select(splat(ambient), self.get(solids).ior)
    }

    /// Where the surface of `solids` is no surface to rays that are `within` others, which take precedence.
    #[inline(always)]
    pub fn are_hidden(&self, solids: u32x8, within: u32x8) -> Mask8 {
        let outranked = !solids.equals(u32x8::ZERO) & solids.lt(within);
        if outranked.none() { outranked } else { outranked & !self.get(solids).medium.equals(self.get(within).medium) }
    }

    /// The share of light that survives `distance` within `solids`; `None` if no lane of `live` is in one.
    #[inline]
    pub fn transmittance(&self, solids: u32x8, live: Mask8, distance: f32x8) -> Option<Vec3x8> {
        let (inside, distance) = (live & !solids.equals(u32x8::ZERO), distance.fast_min(splat(1e30)));
        inside.any().then(|| map3(self.get(inside.keep(solids)).absorption, |rate| exp(inside.keep(-rate * distance))))
    }
}
