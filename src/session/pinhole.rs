//! A view as computer vision describes a camera.

use crate::diagnostic::{Error, Result, printable};
use crate::flat::View;
use crate::math::{Transform, Vec2, Vec3, lane3};
use crate::simd::{Vec2x8, f32x8};

pub(super) struct Pinhole {
    /// Rigid, and looking along -z with +y up.
    pub pose: Transform,
    /// In pixels.
    pub focal_lengths: Vec2,
    /// Where the axis meets the picture, in pixels from its top left corner.
    pub center: Vec2,
}

impl Pinhole {
    /// Measured from the view's rays, so that any projection that is a pinhole's will do.
    pub fn of(view: &View) -> Result<Self> {
        let [x, y] =
            [[0.0, 1.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, -1.0, 0.0, 0.0, 0.0, 0.0]].map(f32x8::new);
        let rays = view.rays_through(Vec2x8::new(x, y));
        let [eye, other_eye] = [0, 3].map(|lane| lane3(&rays.origin, lane));
        let pose =
            Transform::looking_along(eye, view.forward(), view.transform.vector(Vec3::unit_y())).unwrap_or_default();
        let local = [0, 1, 2, 3].map(|lane| pose.linear.transposed() * lane3(&rays.direction, lane));
        let [middle, right, top, corner] = local.map(|own| own.xy() / -own.z);
        let steps = Vec2::new((right - middle).x, (top - middle).y);
        if eye != other_eye || steps.component_min() <= 0.0 || (corner - (middle - steps)).mag() > 1e-3 * steps.mag() {
            let name = printable(&view.name);
            return Err(Error::usage(format!("--poses needs plain perspective cameras, and `{name}` is not one")));
        }
        let size = Vec2::from(view.settings.size.map(|side| side as f32));
        let focal_lengths = Vec2::broadcast(size.y / 2.0) / steps;
        Ok(Self { pose, focal_lengths, center: size / 2.0 + middle * focal_lengths * Vec2::new(-1.0, 1.0) })
    }
}
