//! A box in one vector register, for the builder.

use bytemuck::cast;
use wide::f32x4;

use crate::math::{Aabb, Vec3};
use crate::simd::{Mask8, Vec3x8, f32x8, per_lane, permute, splat, u32x8};

/// Stands for infinity. Finite, so that slab tests on empty boxes never make NaN.
const HUGE: f32 = 1e30;
/// Makes an id a normal float, which no CPU is slow on.
const ID_TAG: u32 = 1 << 30;

/// The lanes are `min.xyz, id, -max.xyz, id`, so that a union is one `min`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds(pub f32x8);

impl Bounds {
    pub const EMPTY: Self = Self(f32x8::new([HUGE; 8]));

    /// Eight boxes with their primitives' numbers. Lanes outside `valid` become empty boxes.
    #[inline(always)]
    pub fn from_lanes(min: Vec3x8, max: Vec3x8, ids: u32x8, valid: Mask8) -> [Self; 8] {
        let id = cast(ids | u32x8::splat(ID_TAG));
        let [min, max] = valid.select([min, -max], [Vec3x8::broadcast(splat(HUGE)); 2]);
        let rows = f32x8::transpose([min.x, min.y, min.z, id, max.x, max.y, max.z, id]);
        per_lane(|lane| Self(rows[lane]))
    }

    #[inline]
    pub fn new(bounds: Aabb, id: u32) -> Self {
        let (Aabb { min, max }, id) = (bounds, f32::from_bits(id | ID_TAG));
        let sound = !bounds.is_empty() && (max - min).component_max() < HUGE;
        let [min, max] = if sound { [min, -max] } else { [Vec3::broadcast(HUGE); 2] };
        Self(f32x8::new([min.x, min.y, min.z, id, max.x, max.y, max.z, id]))
    }

    #[inline(always)]
    pub fn id(&self) -> u32 {
        self.0.as_array_ref()[3].to_bits() & !ID_TAG
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.as_array_ref()[0] >= HUGE
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self(self.0.fast_min(other.0))
    }

    #[inline(always)]
    fn swapped(self) -> f32x8 {
        permute(self.0, u32x8::new([4, 5, 6, 7, 0, 1, 2, 3]))
    }

    /// The point at twice the centre, as a box.
    #[inline(always)]
    pub fn doubled_center(self) -> Self {
        Self(self.0 - self.swapped())
    }

    /// The length of each side, negated, so that a union finds the longest.
    #[inline(always)]
    pub fn negated_size(self) -> Self {
        Self(self.0 + self.swapped())
    }

    #[inline(always)]
    pub fn halves(self) -> [f32x4; 2] {
        cast(self.0)
    }

    #[inline(always)]
    pub fn size(self) -> [f32; 3] {
        let [x, y, z, ..] = (-self.negated_size().0).fast_max(splat(0.0)).to_array();
        [x, y, z]
    }

    #[inline(always)]
    pub fn half_area(self) -> f32 {
        let [x, y, z] = self.size();
        x * y + y * z + z * x
    }

    /// Grown by the rounding error of the slab and primitive tests, which scales with position and with size.
    #[inline(always)]
    pub fn padded(self) -> Self {
        let [x, y, z] = self.size();
        Self(self.0 - (self.0.abs() + splat(x + y + z)) * (2.0 * f32::EPSILON))
    }
}

impl From<Bounds> for Aabb {
    fn from(bounds: Bounds) -> Self {
        let lanes = bounds.0.to_array();
        let corner = |first: usize| Vec3::new(lanes[first], lanes[first + 1], lanes[first + 2]);
        if lanes[0] > -lanes[4] { Self::EMPTY } else { Self { min: corner(0), max: -corner(4) } }
    }
}
