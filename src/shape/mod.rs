//! Geometry: triangle meshes, and analytic shapes behind one trait.

mod attribute;
mod cylinder;
mod disk;
mod dome;
mod globe;
mod mesh;
mod plane;
mod reshaping;
mod revolved;
mod solids;
mod sphere;
mod subdivision;
mod tube;

pub(crate) use attribute::check_indices;
pub use attribute::{Attribute, VertexValues};
pub use cylinder::Cylinder;
pub use disk::Disk;
pub use dome::Dome;
pub use mesh::Mesh;
pub use plane::Plane;
pub use sphere::Sphere;
pub use tube::Tube;

use crate::math::{Aabb, Ray8, Transform, Vec3};
use crate::params::Element;
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8, f32x8};

/// An analytic shape, described in its own space. The renderer adds transforms, trees and light sampling.
///
/// All tests are lane by lane, so the same code serves eight rays against one shape and one ray against eight.
pub trait Shape: Element + PartialEq {
    /// Eight of these shapes, field by field.
    type Wide: Lanes;

    /// Whether it is open, with a front and a back. It then emits as a mesh does, from its front, and is sampled by
    /// [`spread_point`](Self::spread_point).
    const IS_SHEET: bool = false;

    /// This shape in all eight lanes.
    fn wide(&self) -> Self::Wide;

    /// A box around the shape, or `None` if it is endless.
    fn bounds(&self) -> Option<Aabb>;

    /// The least `t` above 0 at which each ray meets its shape. NaN, infinity or anything below 0 is a miss.
    fn intersect(shapes: &Self::Wide, rays: &Ray8) -> f32x8;

    /// Rules out rays that surely miss, if that is much cheaper than [`intersect`](Self::intersect).
    #[inline(always)]
    fn may_hit(shapes: &Self::Wide, rays: &Ray8) -> Mask8 {
        let _ = shapes;
        rays.live
    }

    /// Describes the surface where rays hit it.
    fn patch(shapes: &Self::Wide, points: Vec3x8) -> Patch8;

    /// Texture coordinates of a patch, and how its position changes with each of them.
    #[inline(always)]
    fn mapping(shapes: &Self::Wide, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        let _ = shapes;
        globe::latitude_longitude(patch.normal, crate::simd::splat(1.0))
    }

    /// The shape after `transform`, if that is again such a shape. It is then traced with no transform.
    fn transformed(&self, transform: &Transform) -> Option<Self> {
        let _ = transform;
        None
    }

    /// Its volume, by default that of the ellipsoid in its box. Where transparent solids overlap, the smaller holds.
    fn volume(&self) -> f32 {
        let size = self.bounds().map_or(Vec3::broadcast(f32::INFINITY), |bounds| bounds.size());
        size.x * size.y * size.z * std::f32::consts::FRAC_PI_6
    }

    /// For a sheet: points that are spread evenly over it, and its area.
    fn spread_point(shapes: &Self::Wide, random: Vec2x8) -> Option<(Vec3x8, f32x8)> {
        let _ = (shapes, random);
        None
    }

    /// The centre and radius of a ball around the shape. An emitting shape is sampled through it.
    fn bounding_ball(&self) -> Option<(Vec3, f32)> {
        self.bounds().map(|bounds| (bounds.center(), bounds.size().mag() * 0.5))
    }
}

/// Eight points of a shape.
#[derive(Clone, Copy, Debug)]
pub struct Patch8 {
    /// The point, moved onto the surface if rounding left it beside it.
    pub position: Vec3x8,
    /// The outward normal, of length 1.
    pub normal: Vec3x8,
    /// How far off the surface a ray must start for [`Shape::intersect`] to be sure of its side.
    /// The rounding of the position itself is added to this.
    pub error: f32x8,
}
