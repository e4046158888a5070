//! Taking rays from the world into an object's own space.

use crate::math::{Aabb, Ray8, Transform, Transform8, Vec3, splat3};
use crate::simd::{Lanes, Vec3x8, f32x8};

crate::lanes! {
    /// Takes rays from the world into the spaces of eight objects.
    pub(crate) struct Entry8 {
        pub to_local: Transform8,
        pub motion: Vec3x8,
    }
}

impl Entry8 {
    /// An object's entry and its box in the world, which is empty if the transform cannot be undone.
    #[inline]
    pub fn place(local: Aabb, transform: &Transform, motion: Vec3) -> (Self, Aabb) {
        let Some(inverse) = transform.inverse() else { return (Self::ZERO, Aabb::EMPTY) };
        let start = local.transformed(transform);
        // Rays are rounded on their way in, by an amount that grows with the translation.
        let error = Vec3::broadcast(transform.translation.abs().component_max() * 4.0 * f32::EPSILON);
        let swept = Aabb {
            min: start.min + motion.min_by_component(Vec3::zero()) - error,
            max: start.max + motion.max_by_component(Vec3::zero()) + error,
        };
        (Self { to_local: inverse.wide(), motion: splat3(motion) }, swept)
    }

    #[inline(always)]
    pub fn enter(&self, rays: &Ray8, moving: bool) -> Ray8 {
        let origin = if moving { rays.origin - self.motion * rays.time } else { rays.origin };
        self.to_local.ray(&Ray8 { origin, ..*rays })
    }
}

/// The row of a ray that stays in world space: origin, direction and time.
#[inline(always)]
pub(super) fn describe_plainly(rays: &Ray8) -> [f32x8; 7] {
    let Ray8 { origin, direction, time, .. } = *rays;
    [origin.x, origin.y, origin.z, direction.x, direction.y, direction.z, time]
}

/// Undoes [`describe_plainly`].
#[inline(always)]
pub(super) fn plain_rays(row: [f32x8; 8]) -> Ray8 {
    Ray8 { time: row[6], ..Ray8::new(Vec3x8::new(row[0], row[1], row[2]), Vec3x8::new(row[3], row[4], row[5])) }
}
