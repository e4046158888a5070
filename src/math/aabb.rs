//! Axis-aligned boxes.

use super::{Transform, Vec3};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the lowest coordinates.
    pub min: Vec3,
    /// The corner with the highest coordinates.
    pub max: Vec3,
}

impl Aabb {
    /// The box that contains nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: Vec3::broadcast(f32::MAX), max: Vec3::broadcast(f32::MIN) };

    /// The box that contains every point.
    pub const EVERYTHING: Self = Self { min: Self::EMPTY.max, max: Self::EMPTY.min };

    /// The box that reaches `half_size` each way from `center`.
    #[inline]
    pub fn around(center: Vec3, half_size: Vec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    /// The smallest box around some points.
    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min_by_component(other.min), max: self.max.max_by_component(other.max) }
    }

    /// Whether the box contains no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !(self.min.x <= self.max.x && self.min.y <= self.max.y && self.min.z <= self.max.z)
    }

    /// Whether the two have a point in common.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        !Self { min: self.min.max_by_component(other.min), max: self.max.min_by_component(other.max) }.is_empty()
    }

    /// Whether a point is in the box or on it.
    #[inline]
    pub fn contains(&self, point: Vec3) -> bool {
        self.overlaps(&Self { min: point, max: point })
    }

    /// Its middle, if that is so far from the origin for its size that rounding would show.
    pub(crate) fn far_center(&self) -> Option<Vec3> {
        self.is_small_beside(self.center().abs().component_max()).then(|| self.center())
    }

    /// Whether rounding a number as large as `distance` would show in what it holds.
    pub(crate) fn is_small_beside(&self, distance: f32) -> bool {
        const FAR: f32 = 32.0;
        !self.is_empty() && distance.is_finite() && distance > FAR * self.size().component_max()
    }

    /// The middle.
    #[inline]
    pub fn center(&self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The length of each side; zero if empty.
    #[inline]
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::zero() } else { self.max - self.min }
    }

    /// The smallest box around this one after `transform`.
    #[inline]
    pub fn transformed(&self, transform: &Transform) -> Self {
        if self.is_empty() {
            return *self;
        }
        let (half, [x, y, z]) = (self.size() * 0.5, transform.linear.cols);
        Self::around(transform.point(self.center()), x.abs() * half.x + y.abs() * half.y + z.abs() * half.z)
    }
}
