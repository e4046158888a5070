//! Spheres, ellipsoids and cylinders.

use super::keyword::ShapeWord;
use super::statement::Statement;
use crate::diagnostic::Result;
use crate::math::{Transform, Vec3};
use crate::params::rule::{not_negative, positive};
use crate::shape::{Cylinder, Sphere};

/// A shape as a line describes it.
pub(super) enum Solid {
    Sphere(Sphere),
    /// What the unit sphere goes through.
    Ellipsoid(Transform),
    Cylinder(Cylinder),
}

impl Solid {
    #[inline]
    pub fn read(word: ShapeWord, statement: &Statement) -> Result<Self> {
        Ok(match word {
            ShapeWord::Sphere => Self::Sphere(Sphere::new(statement.vector(0), statement.numbers[3])),
            ShapeWord::Ellipsoid => {
                let stretch = Transform::scaling(statement.checked_vector(3, positive)?);
                Self::Ellipsoid(Transform { translation: statement.vector(0), ..stretch })
            }
            ShapeWord::Cylinder => Self::Cylinder(Cylinder {
                base: statement.vector(0),
                axis: statement.direction(3)?,
                radius: statement.numbers[6],
                length: statement.checked(7, not_negative)?,
                endless: false,
            }),
            ShapeWord::AxisCylinder(axis) => Self::Cylinder(along_axis(axis.into(), statement.numbers)),
        })
    }

    /// Whether its radius is 0 or less.
    #[inline]
    pub fn is_invisible(&self) -> bool {
        matches!(self, Self::Sphere(Sphere { radius, .. }) | Self::Cylinder(Cylinder { radius, .. }) if *radius <= 0.0)
    }
}

/// From the other two coordinates of the axis, the radius and perhaps the two ends.
fn along_axis(index: usize, numbers: &[f32]) -> Cylinder {
    let ends = numbers[3..].first_chunk().map(|&[one, other]| (f32::min(one, other), (one - other).abs()));
    let (start, length) = ends.unwrap_or((0.0, 1.0));
    let base = match index {
        0 => Vec3::new(start, numbers[0], numbers[1]),
        1 => Vec3::new(numbers[0], start, numbers[1]),
        _ => Vec3::new(numbers[0], numbers[1], start),
    };
    Cylinder { base, axis: Transform::IDENTITY.linear.cols[index], radius: numbers[2], length, endless: ends.is_none() }
}
