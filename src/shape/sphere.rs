//! Spheres. A transform makes one an ellipsoid.

use super::globe::latitude_longitude;
use super::{Patch8, Shape};
use crate::math::{Aabb, Ray8, Transform, Vec3, cross, dot, length, splat3};
use crate::params::rule::not_negative;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat};

crate::element! {
    /// A sphere. Texture u runs westwards from -x, and v from the top to the bottom.
    #[derive(Copy, PartialEq)]
    pub struct Sphere {
        /// Its middle.
        pub center: Vec3 = Vec3::zero(),
        /// Its radius.
        pub radius: f32 = 1.0 => not_negative,
    }
}

impl Sphere {
    /// A sphere of `radius` around `center`.
    pub fn new(center: impl Into<Vec3>, radius: f32) -> Self {
        Self { center: center.into(), radius }
    }
}

crate::lanes! {
    /// Eight spheres.
    pub struct Sphere8 {
        center: Vec3x8,
        radius: f32x8,
        /// The point of the surface nearest the origin. Heights are measured from there, so a huge ground sphere is
        /// as exact as the small things that stand on it.
        anchor: Vec3x8,
    }
}

impl Sphere8 {
    /// The squared distance from the centre, less the squared radius.
    #[inline(always)]
    fn power(&self, points: Vec3x8) -> f32x8 {
        dot(points - self.anchor, (points - self.center) + (self.anchor - self.center))
    }
}

impl Shape for Sphere {
    type Wide = Sphere8;

    #[inline(always)]
    fn wide(&self) -> Sphere8 {
        let distance = self.center.as_array().map(|part| f64::from(part).powi(2)).iter().sum::<f64>().sqrt();
        let share = (1.0 - f64::from(self.radius) / distance) as f32;
        let anchor = if share.abs() < 1e30 { self.center * share } else { Vec3::unit_y() * self.radius };
        Sphere8 { center: splat3(self.center), radius: splat(self.radius), anchor: splat3(anchor) }
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(if self.radius > 0.0 { Aabb::around(self.center, Vec3::broadcast(self.radius)) } else { Aabb::EMPTY })
    }

    /// After Haines et al., "Precision Improvements for Ray/Sphere Intersection" (Ray Tracing Gems, 2019).
    #[inline(always)]
    fn intersect(spheres: &Sphere8, rays: &Ray8) -> f32x8 {
        let (inward, squared_length) = (spheres.center - rays.origin, dot(rays.direction, rays.direction));
        let (along, passing) = (dot(inward, rays.direction), cross(inward, rays.direction));
        let (squared_radius, power) = (spheres.radius * spheres.radius, spheres.power(rays.origin));
        // Each form of the discriminant cancels badly where the other does not.
        let from_afar = squared_radius.mul_sub(squared_length, dot(passing, passing));
        let discriminant = power.lt(squared_radius).select(along.mul_sub(along, power * squared_length), from_afar);
        // The roots are `power / sum`, which is nearer to 0, and `sum / squared_length`.
        // The choice goes by the same sign as `sum` does, even that of a zero.
        let sum = along + discriminant.sqrt().copysign(along);
        let (above, below) = power.flip_signs(along).gt(0.0).select((power, sum), (sum, squared_length));
        above / below
    }

    #[inline(always)]
    fn may_hit(spheres: &Sphere8, rays: &Ray8) -> Mask8 {
        let passing = cross(spheres.center - rays.origin, rays.direction);
        rays.live
            & dot(passing, passing).le(spheres.radius * spheres.radius * 1.001 * dot(rays.direction, rays.direction))
    }

    #[inline(always)]
    fn patch(spheres: &Sphere8, points: Vec3x8) -> Patch8 {
        let distance = length(points - spheres.center);
        let normal = (points - spheres.center) * (splat(1.0) / distance);
        let position = points - normal * (spheres.power(points) / (distance + spheres.radius));
        let spread = crate::math::max_component((position - spheres.anchor).abs() + spheres.anchor.abs());
        Patch8 { position, normal, error: spread * (4.0 * f32::EPSILON) }
    }

    #[inline(always)]
    fn mapping(spheres: &Sphere8, patch: &Patch8) -> (Vec2x8, [Vec3x8; 2]) {
        latitude_longitude(patch.normal, spheres.radius)
    }

    fn transformed(&self, transform: &Transform) -> Option<Self> {
        let [x, y, z] = transform.linear.cols;
        let skews = [x.mag_sq() - y.mag_sq(), x.mag_sq() - z.mag_sq(), x.dot(y), y.dot(z), z.dot(x)];
        let even = skews.iter().all(|skew| skew.abs() <= 1e-6 * x.mag_sq());
        even.then(|| Self::new(transform.point(self.center), self.radius * x.mag()))
    }

    fn bounding_ball(&self) -> Option<(Vec3, f32)> {
        Some((self.center, self.radius))
    }
}
