//! A shape: its bounds, a ray test and its normal, all on eight lanes.

use raypack::math::{Aabb, Ray8, Vec3, length};
use raypack::params::rule::positive;
use raypack::shape::{Patch8, Shape};
use raypack::simd::{Compare, Vec3x8, f32x8, splat};

raypack::element! {
    /// A ring around the y axis.
    #[derive(PartialEq)]
    pub struct Torus {
        /// From the axis to the middle of the tube.
        pub major: f32 = 1.0 => positive,
        /// The tube's radius.
        pub minor: f32 = 0.25 => positive,
    }
}

impl Shape for Torus {
    type Wide = [f32x8; 2];

    fn wide(&self) -> Self::Wide {
        [splat(self.major), splat(self.minor)]
    }

    fn bounds(&self) -> Option<Aabb> {
        Some(Aabb::around(Vec3::zero(), Vec3::new(self.major, 0.0, self.major) + Vec3::broadcast(self.minor)))
    }

    /// Steps along each ray by its distance to the surface, which can never overshoot.
    fn intersect(&[major, minor]: &Self::Wide, rays: &Ray8) -> f32x8 {
        let pace = splat(1.0) / length(rays.direction);
        let middle = -rays.origin.dot(rays.direction) * pace * pace;
        let half = ((major + minor) * (major + minor) * 1.01 - rays.at(middle).mag_sq()).sqrt() * pace;
        let (mut t, end) = ((middle - half).max(splat(0.0)), middle + half);
        let gap_at = |t| (length(off_ring(major, rays.at(t))) - minor).abs();
        for _ in 0..2000 {
            let gap = gap_at(t);
            let marching = rays.live & t.lt(end) & gap.gt(minor * 2e-4);
            if marching.none() {
                break;
            }
            t += marching.keep(gap * pace);
        }
        (t.lt(end) & gap_at(t).lt(minor * 1e-3)).keep(t)
    }

    fn patch(&[major, minor]: &Self::Wide, points: Vec3x8) -> Patch8 {
        let offset = off_ring(major, points);
        let normal = offset.normalized();
        Patch8 { position: points - offset + normal * minor, normal, error: minor * 1e-3 }
    }
}

/// From the nearest point of the circle in the middle of the tube. The nudge picks one for points on the axis.
fn off_ring(major: f32x8, points: Vec3x8) -> Vec3x8 {
    let level = Vec3x8::new(points.x + 1e-12, splat(0.0), points.z);
    points - level * (major / length(level))
}
