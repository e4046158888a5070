//! What every mesh and shape has, whatever its type.

use crate::math::{Transform, Transform8, Vec3, splat3};
use crate::simd::{Compare, Table, Vec3x8, f32x8, per_lane, splat, u32x8};

/// The `emitter` of an object that emits no light.
pub(crate) const NO_EMITTER: u32 = u32::MAX;

/// The kinds of ray, as bits.
pub(crate) struct RayBits;

impl RayBits {
    pub const CAMERA: u32 = 1;
    pub const SHADOW: u32 = 2;
    pub const BOUNCE: u32 = 4;
    /// Camera rays that meet a triangle from behind.
    pub const CAMERA_BEHIND: u32 = 8;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Object {
    pub entity: u64,
    pub material: u32,
    pub emitter: u32,
    /// A row of [`Objects::placements`]; 0 for an object that is described in world coordinates.
    pub placement: u32,
    /// The [`RayBits`] of the rays that pass through it.
    pub hidden_from: u32,
}

crate::lanes! {
    pub(crate) struct Placement8 {
        pub to_world: Transform8,
        pub motion: Vec3x8,
        /// -1 where the transform mirrors, and so reverses the winding.
        pub handedness: f32x8,
    }
}

impl Placement8 {
    #[inline]
    pub fn new(transform: &Transform, motion: Vec3) -> Self {
        Self {
            to_world: transform.wide(),
            motion: splat3(motion),
            handedness: splat(if transform.mirrors() { -1.0 } else { 1.0 }),
        }
    }
}

/// Merged meshes come first, then instances, then each type of shape.
pub(crate) struct Objects {
    pub list: Vec<Object>,
    pub placements: Table<Placement8>,
    /// Whether any has motion blur.
    pub moving: bool,
    /// The kinds of ray that any is hidden from.
    pub hidden_from: u32,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            moving: false,
            hidden_from: 0,
            placements: [Placement8::new(&Transform::IDENTITY, Vec3::zero())].into_iter().collect(),
        }
    }
}

impl Objects {
    /// One field of eight objects.
    #[inline(always)]
    pub fn field(&self, objects: u32x8, field: impl Fn(&Object) -> u32) -> u32x8 {
        let first = objects.as_array_ref()[0];
        if objects.equals(u32x8::splat(first)).all() {
            return u32x8::splat(field(&self.list[first as usize]));
        }
        u32x8::new(per_lane(
            #[inline(always)]
            |lane| field(&self.list[objects.as_array_ref()[lane] as usize]),
        ))
    }

    /// The ids of eight objects' entities, which are the low halves of their bits.
    #[inline(always)]
    pub fn entities(&self, objects: u32x8) -> u32x8 {
        self.field(objects, |object| object.entity as u32)
    }

    /// The rows in `placements` of eight objects; `None` if they are all in world coordinates.
    #[inline(always)]
    pub fn placed(&self, objects: u32x8) -> Option<u32x8> {
        if self.placements.len() == 1 {
            return None;
        }
        Some(self.field(objects, |object| object.placement)).filter(|rows| !rows.equals(u32x8::splat(0)).all())
    }
}
