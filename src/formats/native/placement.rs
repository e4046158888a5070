//! The `transform` table.

use crate::diagnostic::{Error, Result};
use crate::math::{Transform, Vec3};
use crate::params::rule::direction;

crate::element! {
    /// Where an entity is, relative to its parent. The parts apply in the order listed.
    pub(super) struct Placement {
        /// The top three rows of any affine matrix.
        matrix: Option<[[f32; 4]; 3]> = None,
        /// Stretches along x, y and z. A 0 hides the entity.
        scale: Vec3 = Vec3::one(),
        /// Turns about x, then y, then z, in degrees.
        rotate: Vec3 = Vec3::zero(),
        /// Turns about `axis`, in degrees.
        angle: f32 = 0.0,
        /// What `angle` turns about.
        axis: Vec3 = Vec3::unit_y() => direction,
        /// Turns -z towards this point.
        pub look_at: Option<Vec3> = None,
        /// With `look_at`: the way +y leans. By default it is up.
        up: Option<Vec3> = None,
        /// Moves.
        translate: Vec3 = Vec3::zero(),
    }
}

impl Placement {
    pub fn transform(&self) -> Result<Transform> {
        let placed = match (self.look_at, self.up) {
            (None, None) => Some(Transform::translation(self.translate)),
            (None, Some(_)) => return Err(Error::new("`up` needs a `look_at`")),
            (Some(target), None) => (target != self.translate).then(|| Transform::looking_at(self.translate, target)),
            (Some(target), Some(up)) => Transform::looking_along(self.translate, target - self.translate, up),
        };
        let placed = placed.ok_or_else(|| {
            Error::new("`look_at` must differ from `translate`, and `up` must not lie along the view")
        })?;
        let turns = [
            (Vec3::unit_x(), self.rotate.x),
            (Vec3::unit_y(), self.rotate.y),
            (Vec3::unit_z(), self.rotate.z),
            (self.axis, self.angle),
        ];
        let start = self.matrix.map_or(Transform::IDENTITY, Transform::from_rows).then(Transform::scaling(self.scale));
        Ok(turns
            .into_iter()
            .fold(start, |so_far, (axis, degrees)| so_far.then(Transform::rotation(axis, degrees)))
            .then(placed))
    }
}
