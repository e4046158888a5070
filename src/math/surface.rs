//! What is known about the points that rays hit.

use super::dot;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};

crate::lanes! {
    /// Eight points on surfaces, in world space. Directions have length 1 and point away from the surface.
    pub struct Surface8 {
        /// The lanes that hold points.
        pub live: Mask8,
        /// The point.
        pub position: Vec3x8,
        /// The normal to shade with. It points outwards, whichever side the ray came from.
        pub normal: Vec3x8,
        /// The true normal, on the same side as `normal`.
        pub face_normal: Vec3x8,
        /// Back along the ray.
        pub to_viewer: Vec3x8,
        /// How far rounding may have put `position` off the surface.
        pub error: f32x8,
        /// From `position` up to the smooth surface that a mesh's vertex normals describe.
        pub bulge: Vec3x8,
        /// The refractive index on the side that `normal` points to.
        pub outer_ior: f32x8,
        /// Where the ray has no bounces left.
        pub last_bounce: Mask8,
        /// The object's number in the flattened scene.
        pub object: u32x8,
        /// Texture coordinates, with v = 0 at an image's top. This and the rest are set for all who read them: see
        /// [`READS_MAPPING`](crate::material::Material::READS_MAPPING).
        pub uv: Vec2x8,
        /// How the position changes with u and with v.
        pub tangents: [Vec3x8; 2],
        /// The point in the object's own space.
        pub local: Vec3x8,
        /// The vertex colour; white if there is none.
        pub color: Vec3x8,
        /// The id of the object's entity.
        pub entity: u32x8,
        /// The triangle's number in its own mesh; 0 on other shapes.
        pub triangle: u32x8,
        /// The weights of that triangle's second and third corner.
        pub weights: Vec2x8,
        /// Twice that triangle's area, in the world and in texture coordinates. On other shapes only their ratio counts.
        pub areas: [f32x8; 2],
        /// The shading normal before any normal or bump map.
        pub unmapped_normal: Vec3x8,
        /// What the path that got here is like.
        pub arrival: Arrival8,
    }
}

crate::lanes! {
    /// What textures and BSDFs may know of eight paths, to save time or noise. Zero is always a valid value.
    pub struct Arrival8 {
        /// The width of the ray's cone where it hits, which picks the level of a mipmap.
        pub footprint: f32x8,
        /// The path's throughput, so that dispersion need not follow colours that it no longer carries.
        pub throughput: Vec3x8,
    }
}

impl Surface8 {
    /// Where the ray arrived from outside.
    #[inline(always)]
    pub fn outside(&self) -> Mask8 {
        dot(self.normal, self.to_viewer).ge(0.0)
    }

    /// The shading normal, turned to the viewer's side.
    #[inline(always)]
    pub fn facing_normal(&self) -> Vec3x8 {
        self.outside().select(self.normal, -self.normal)
    }

    /// Where `direction` leads to the side that the viewer is not on.
    #[inline(always)]
    pub fn is_beyond(&self, direction: Vec3x8) -> Mask8 {
        self.outside() ^ dot(self.normal, direction).gt(0.0)
    }

    /// Where a ray towards `direction` can start without hitting this surface again, moved out by `margin` more.
    #[inline(always)]
    pub fn departure(&self, direction: Vec3x8, margin: f32x8) -> Vec3x8 {
        self.departure_by(self.normal, direction, margin)
    }

    /// As [`departure`](Self::departure), with a choice of which normal decides the side and is the way out.
    #[inline(always)]
    pub fn departure_by(&self, normal: Vec3x8, direction: Vec3x8, margin: f32x8) -> Vec3x8 {
        let side = splat(1.0).copysign(dot(normal, direction));
        let clear = self.face_normal.mul_add(Vec3x8::broadcast(self.error * side), self.position);
        normal.mul_add(Vec3x8::broadcast(margin * side), clear)
    }
}
