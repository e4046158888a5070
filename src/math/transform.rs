//! Affine transforms.

use std::ops::Mul;

use ultraviolet::Mat3;

use super::{Frame8, Ray8, Vec3, cross, dot, splat3};
use crate::simd::{Vec3x8, f32x8, splat};

/// An affine map. As a component it places an entity relative to its parent.
///
/// ```
/// use raypack::math::{Transform, Vec3};
///
/// let place = Transform::scaling([2.0; 3]).then(Transform::translation([1.0, 0.0, 0.0]));
/// assert_eq!(place.point(Vec3::one()), Vec3::new(3.0, 2.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// Rotation, scale and shear.
    pub linear: Mat3,
    /// Where the origin goes.
    pub translation: Vec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_axes(
        [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)],
        Vec3::broadcast(0.0),
    );

    /// The map that takes x, y and z to `axes` and the origin to `translation`.
    pub const fn from_axes([x, y, z]: [Vec3; 3], translation: Vec3) -> Self {
        Self { linear: Mat3::new(x, y, z), translation }
    }

    /// From the top three rows of a 4×4 matrix.
    pub fn from_rows(rows: [[f32; 4]; 3]) -> Self {
        let column = |index: usize| Vec3::from(rows.map(|row| row[index]));
        Self::from_axes([0, 1, 2].map(column), column(3))
    }

    /// Undoes [`from_rows`](Self::from_rows).
    pub fn rows(&self) -> [[f32; 4]; 3] {
        let [x, y, z] = self.linear.cols;
        [0, 1, 2].map(|row| [x[row], y[row], z[row], self.translation[row]])
    }

    /// A move by `offset`.
    pub fn translation(offset: impl Into<Vec3>) -> Self {
        Self { translation: offset.into(), ..Self::IDENTITY }
    }

    /// A stretch along each axis.
    pub fn scaling(factors: impl Into<Vec3>) -> Self {
        Self { linear: Mat3::from_nonuniform_scale(factors.into()), ..Self::IDENTITY }
    }

    /// A right-handed turn about `axis`, which may have any length but zero.
    pub fn rotation(axis: impl Into<Vec3>, degrees: f32) -> Self {
        let axis = axis.into().normalized();
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        // Snapping keeps quarter turns exact, so that walls stay axis-aligned.
        let [sin, cos] = [sin, cos].map(|value| if value.abs() < 1e-12 { 0.0 } else { value as f32 });
        let turn = |v: Vec3| v * cos + axis.cross(v) * sin + axis * (axis.dot(v) * (1.0 - cos));
        Self::from_axes(Self::IDENTITY.linear.cols.map(turn), Vec3::zero())
    }

    /// Stands at `eye` with -z along `forward` and +y as near `up` as it can be; `None` if those are parallel or zero.
    pub fn looking_along(eye: impl Into<Vec3>, forward: impl Into<Vec3>, up: impl Into<Vec3>) -> Option<Self> {
        let forward = forward.into().normalized();
        let right = forward.cross(up.into().normalized());
        (right.mag_sq() > 1e-12).then(|| {
            let right = right.normalized();
            Self::from_axes([right, right.cross(forward), -forward], eye.into())
        })
    }

    /// Stands at `eye` and faces `target`, upright unless the view is straight up or down.
    pub fn looking_at(eye: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        let (eye, target) = (eye.into(), target.into());
        let with_up = |up| Self::looking_along(eye, target - eye, up);
        with_up(Vec3::unit_y()).or_else(|| with_up(-Vec3::unit_z())).unwrap_or(Self::translation(eye))
    }

    /// This transform followed by `next`.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        next * self
    }

    /// Maps a point.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        self.linear * point + self.translation
    }

    /// Maps a direction.
    #[inline]
    pub fn vector(&self, vector: Vec3) -> Vec3 {
        self.linear * vector
    }

    /// Whether the transform turns right-handed frames into left-handed ones.
    #[inline]
    pub fn mirrors(&self) -> bool {
        self.linear.determinant() < 0.0
    }

    /// Whether the transform is finite and keeps all three dimensions.
    #[inline]
    pub fn is_invertible(&self) -> bool {
        let plainly = (1e-12..1e12).contains(&self.linear.determinant().abs()) && self.translation.mag_sq() < 1e30;
        plainly || self.inverse().is_some()
    }

    /// The opposite map; `None` if this one flattens space or is not finite.
    #[inline]
    pub fn inverse(&self) -> Option<Self> {
        // Doubles keep the determinant of very large and very small scales in range.
        let [x, y, z] = self.linear.cols.map(|column| [column.x, column.y, column.z].map(f64::from));
        let cross = |a: [f64; 3], b: [f64; 3]| {
            [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
        };
        let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
        let (scale, origin) = (1.0 / dot(x, cross(y, z)), <[f32; 3]>::from(self.translation).map(f64::from));
        let row = |row: [f64; 3]| [row[0], row[1], row[2], -dot(row, origin)].map(|value| (value * scale) as f32);
        let rows = [row(cross(y, z)), row(cross(z, x)), row(cross(x, y))];
        rows.as_flattened().iter().all(|value| value.is_finite()).then(|| Self::from_rows(rows))
    }

    /// The transform in all eight lanes.
    #[inline(always)]
    pub fn wide(&self) -> Transform8 {
        let [x, y, z] = self.linear.cols;
        Transform8 { x: splat3(x), y: splat3(y), z: splat3(z), translation: splat3(self.translation) }
    }
}

/// `a * b` applies `b` first.
impl Mul for Transform {
    type Output = Self;
    #[inline]
    fn mul(self, first: Self) -> Self {
        Self { linear: self.linear * first.linear, translation: self.point(first.translation) }
    }
}

crate::lanes! {
    /// Eight affine maps.
    pub struct Transform8 {
        /// Where the x axis goes.
        pub x: Vec3x8,
        /// Where the y axis goes.
        pub y: Vec3x8,
        /// Where the z axis goes.
        pub z: Vec3x8,
        /// Where the origin goes.
        pub translation: Vec3x8,
    }
}

impl Transform8 {
    #[inline(always)]
    fn axes(&self) -> Frame8 {
        Frame8 { x: self.x, y: self.y, z: self.z }
    }

    /// Maps points.
    #[inline(always)]
    pub fn point(&self, point: Vec3x8) -> Vec3x8 {
        self.vector(point) + self.translation
    }

    /// Maps directions.
    #[inline(always)]
    pub fn vector(&self, vector: Vec3x8) -> Vec3x8 {
        self.axes().to_world(vector)
    }

    /// Multiplies by the transpose. A world-to-object map takes object normals to the world this way.
    #[inline(always)]
    pub fn transposed(&self, normal: Vec3x8) -> Vec3x8 {
        self.axes().to_local(normal)
    }

    /// The opposite maps, and the determinants of these.
    #[inline(always)]
    pub fn inverse(&self) -> (Self, f32x8) {
        let determinant = dot(self.x, cross(self.y, self.z));
        let scale = splat(1.0) / determinant;
        let (a, b, c) = (cross(self.y, self.z) * scale, cross(self.z, self.x) * scale, cross(self.x, self.y) * scale);
        let (x, y, z) = (Vec3x8::new(a.x, b.x, c.x), Vec3x8::new(a.y, b.y, c.y), Vec3x8::new(a.z, b.z, c.z));
        (Self { x, y, z, translation: -Frame8 { x, y, z }.to_world(self.translation) }, determinant)
    }

    /// Maps rays. Values of `t` keep their meaning.
    #[inline(always)]
    pub fn ray(&self, rays: &Ray8) -> Ray8 {
        Ray8 { origin: self.point(rays.origin), direction: self.vector(rays.direction), ..*rays }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quarter_turns_are_right_handed_and_exact() {
        assert_eq!(Transform::rotation([0.0, 0.0, 5.0], 90.0).point(Vec3::unit_x()), Vec3::unit_y());
    }

    #[test]
    fn inverse_undoes() {
        let transform = Transform::scaling([2.0, -1e-3, 40.0])
            .then(Transform::rotation([1.0, 2.0, 3.0], 50.0))
            .then(Transform::translation([0.5, 0.0, -1.0]));
        let point = Vec3::new(0.3, -200.0, 0.1);
        assert!((transform.inverse().unwrap().point(transform.point(point)) - point).mag() < 1e-2);
        assert!(transform.mirrors());
        assert_eq!(Transform::scaling([1.0, 0.0, 1.0]).inverse(), None);
    }
}
