//! Choosing where to look at a model from.

use super::survey::Survey;
use crate::camera::Perspective;
use crate::math::{Transform, Vec3};

/// Angles of view in degrees, across the picture's shorter side.
const OUTSIDE_FOV: f32 = 35.0;
const INSIDE_FOV: f32 = 60.0;
/// The share of the picture's width or height that the model fills.
const FILL: f32 = 0.9;

/// A camera for a picture of `size`. `lit_within` says that the model has a light inside its own box.
pub(super) fn frame(survey: &Survey, size: [u32; 2], lit_within: bool) -> (Transform, Perspective) {
    let lens = |fov| if size[0] < size[1] { Perspective::horizontal(fov, size) } else { Perspective::new(fov) };
    let walls = [0, 2].map(|axis| survey.walls(axis));
    // Along x and z, 1 or -1 towards a side with no wall.
    let [x, z] = walls.map(|sides| if sides == [false, true] { -1.0 } else { 1.0 });
    let towards_eye = match (survey.flat_side(), walls) {
        (Some(normal), _) => normal,
        (_, [[true, true], [true, true]]) if lit_within => return (inside(survey), lens(INSIDE_FOV)),
        (_, [[true, true], [low, high]]) if lit_within && low != high => Vec3::unit_z() * z,
        (_, [[low, high], [true, true]]) if lit_within && low != high => Vec3::unit_x() * x,
        _ => Vec3::new(0.55 * x, 0.42, 0.85 * z),
    };
    let camera = lens(OUTSIDE_FOV);
    let half_height = camera.half_height() * FILL;
    (outside(survey, towards_eye, [half_height * size[0] as f32 / size[1] as f32, half_height]), camera)
}

/// At one end of a closed room, looking down its length.
fn inside(survey: &Survey) -> Transform {
    let (center, size) = (survey.bounds.center(), survey.bounds.size());
    let length = size * if size.x > 1.1 * size.z { Vec3::unit_x() } else { Vec3::unit_z() };
    Transform::looking_at(center + length * 0.4, center)
}

/// The nearest place from which everything is within `slopes` of the view's axis, sideways and upwards.
fn outside(survey: &Survey, towards_eye: Vec3, slopes: [f32; 2]) -> Transform {
    let (turn, center) = (Transform::looking_at(Vec3::zero(), -towards_eye), survey.bounds.center());
    let reach = |direction: Vec3| {
        let boxes = survey.patches.iter().map(|patch| patch.bounds);
        let reaches = boxes.map(|own| (own.center() - center).dot(direction) + own.size().dot(direction.abs()) / 2.0);
        reaches.fold(f32::MIN, f32::max)
    };
    // Two opposite sides of the view, each pushed in until it touches the model, meet at the eye.
    let [(right, first), (up, second)] = [0, 1].map(|axis| {
        let (side, back) = (turn.linear.cols[axis], turn.linear.cols[2] * slopes[axis]);
        let (high, low) = (reach(back + side), reach(back - side));
        ((high - low) / 2.0, (high + low) / (2.0 * slopes[axis]))
    });
    Transform { translation: center + turn.vector(Vec3::new(right, up, first.max(second))), ..turn }
}
