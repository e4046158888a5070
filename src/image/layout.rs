//! The ways in which all directions are laid out on a rectangle.

use std::f32::consts::{FRAC_1_PI, FRAC_2_PI, PI};

use crate::math::sin_cos_turns;
use crate::simd::{Compare, Vec2x8, Vec3x8, f32x8, splat};

crate::choice! {
    /// How directions are laid out in a picture. Its middle is seen along -z, with +x to the right and +y above.
    pub enum Layout {
        /// Longitude runs across, and latitude down.
        LatitudeLongitude = "latitude_longitude",
        /// An unfolded octahedron, on which equal areas stand for equal solid angles (Clarberg 2008).
        EqualArea = "equal_area",
    }
}

impl Layout {
    /// The direction at a point, whose coordinates run from 0 at the top left to 1.
    #[inline(always)]
    pub fn direction(self, uv: Vec2x8) -> Vec3x8 {
        if self == Self::LatitudeLongitude {
            let ((east, south), (ring, height)) = (sin_cos_turns(uv.x), sin_cos_turns(uv.y * 0.5));
            return Vec3x8::new(-east * ring, height, south * ring);
        }
        let (one, right, up) = (splat(1.0), uv.x * 2.0 - 1.0, splat(1.0) - uv.y * 2.0);
        let ahead = one - right.abs() - up.abs();
        let radius = one - ahead.abs();
        let (sin, cos) = sin_cos_turns(((up.abs() - right.abs()) / radius.fast_max(splat(1e-20)) + 1.0) * 0.125);
        let ring = radius * (splat(2.0) - radius * radius).sqrt();
        Vec3x8::new((cos * ring).copysign(right), (sin * ring).copysign(up), -(one - radius * radius).copysign(ahead))
    }

    /// The point of a direction, and the solid angle that the whole picture would have if it were all as it is there.
    #[inline(always)]
    pub fn coordinates(self, direction: Vec3x8) -> (Vec2x8, f32x8) {
        let Vec3x8 { x, y, z } = direction;
        if self == Self::LatitudeLongitude {
            let ring = x.mul_add(x, z * z).sqrt().fast_max(splat(1e-10));
            return (
                Vec2x8::new(x.atan2(-z) * (0.5 * FRAC_1_PI) + 0.5, ring.atan2(y) * FRAC_1_PI),
                ring * (2.0 * PI * PI),
            );
        }
        let radius = (x.mul_add(x, y * y) / (z.abs() + 1.0)).sqrt();
        let up = y.abs().atan2(x.abs().fast_max(splat(1e-20))) * FRAC_2_PI * radius;
        let (right, up) = z.gt(0.0).select((splat(1.0) - up, up - radius + 1.0), (radius - up, up));
        (Vec2x8::new(right.copysign(x) * 0.5 + 0.5, splat(0.5) - up.copysign(y) * 0.5), splat(4.0 * PI))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Vec3, lane3};

    #[test]
    fn points_and_directions_undo_each_other() {
        let steps = f32x8::new([0.03, 0.2, 0.37, 0.5, 0.55, 0.71, 0.86, 0.98]);
        for layout in [Layout::LatitudeLongitude, Layout::EqualArea] {
            assert!((lane3(&layout.direction(Vec2x8::broadcast(splat(0.5))), 0) + Vec3::unit_z()).mag() < 1e-6);
            for uv in steps.to_array().map(|v| Vec2x8::new(steps, splat(v))) {
                let direction = layout.direction(uv);
                assert!((direction.mag() - 1.0).abs().lt(1e-5).all());
                assert!((layout.coordinates(direction).0 - uv).mag().lt(1e-5).all());
            }
        }
    }
}
