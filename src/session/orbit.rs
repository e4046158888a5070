//! Taking a camera around its subject.

use crate::engine::stage::{on_orbit, upright};
use crate::flat::View;
use crate::math::{Transform, Vec3};

/// Which way is up for a camera, if nothing says. Its right is level, so that is the axis most like its own up.
pub(super) fn vertical_of(camera: &Transform) -> Vec3 {
    let level = |axis: &Vec3| {
        camera.vector(Vec3::unit_x()).dot(*axis).abs() < 1e-3 && camera.vector(Vec3::unit_y()).dot(*axis) > 0.5
    };
    [Vec3::unit_z(), Vec3::unit_y()].into_iter().rfind(level).unwrap_or(Vec3::unit_y())
}

/// A camera that is as far from `pivot` as `view` is, and faces it from an azimuth and an elevation.
pub(super) fn orbiting(view: &View, pivot: Vec3, vertical: Option<Vec3>, angles: [f32; 2]) -> Transform {
    let turn = upright(vertical.unwrap_or_else(|| vertical_of(&view.transform))) * on_orbit(angles);
    Transform { translation: pivot + turn.linear.cols[2] * (view.transform.translation - pivot).mag(), ..turn }
}

/// Where `view` is at `frame` of a turntable of `count` frames.
pub(super) fn turned(view: &View, pivot: Vec3, vertical: Option<Vec3>, [frame, count]: [u32; 2]) -> Transform {
    let turn = Transform::rotation(
        vertical.unwrap_or_else(|| vertical_of(&view.transform)),
        360.0 * (frame % count) as f32 / count as f32,
    );
    Transform::translation(pivot) * turn * Transform::translation(-pivot) * view.transform
}

/// The azimuth and elevation of one of `count` places that each have an equal share of the upper hemisphere, along
/// a spiral that turns by the golden angle.
pub(super) fn on_hemisphere([number, count]: [u32; 2]) -> [f32; 2] {
    let number = f64::from(number % count);
    [(30.0 + number * 137.507_764_05) % 360.0, ((number + 0.5) / f64::from(count)).asin().to_degrees()]
        .map(|angle| angle as f32)
}

/// What keeps a camera that mirrors its picture doing so in a new place.
pub(super) fn handedness(view: &View) -> Transform {
    Transform::scaling([if view.transform.mirrors() { -1.0 } else { 1.0 }, 1.0, 1.0])
}
