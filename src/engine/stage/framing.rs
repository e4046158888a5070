//! Choosing where to look at a model from, in a space in which it stands along y and faces +z.

use super::survey::Survey;
use crate::camera::Perspective;
use crate::math::{Transform, Vec3};

/// Angles of view in degrees, across the picture's shorter side.
const OUTSIDE_FOV: f32 = 35.0;
const INSIDE_FOV: f32 = 60.0;
/// The share of the picture's width or height that the model fills.
const FILL: f32 = 0.9;

/// Where else the camera will go, with the model still to be whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sweep {
    Still,
    Turntable,
    Hemisphere,
}

/// What the user has said of the picture.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shot {
    pub up: Vec3,
    pub size: Option<[u32; 2]>,
    /// The vertical angle of view.
    pub fov: Option<f32>,
    /// Degrees of azimuth and elevation.
    pub orbit: Option<[f32; 2]>,
    pub sweep: Sweep,
    /// Whether a model's own cameras are passed over.
    pub replaces_cameras: bool,
}

impl Shot {
    pub fn new(up: Vec3) -> Self {
        Self { up, size: None, fov: None, orbit: None, sweep: Sweep::Still, replaces_cameras: false }
    }

    pub(super) fn lens(&self, [width, height]: [u32; 2], is_inside: bool) -> Perspective {
        let usual = if is_inside { INSIDE_FOV } else { OUTSIDE_FOV };
        match self.fov {
            None if width < height => Perspective::horizontal(usual, [width, height]),
            fov => Perspective::new(fov.unwrap_or(usual)),
        }
    }
}

/// The least turn that takes +y to `up`. For +z, it takes the front to -y.
pub(crate) fn upright(up: Vec3) -> Transform {
    let y = up.normalized();
    if y.y < -0.999_999 {
        return Transform::scaling([-1.0, -1.0, 1.0]);
    }
    let turned = |axis: Vec3| axis - (y + Vec3::unit_y()) * (axis.dot(y) / (1.0 + y.y));
    Transform::from_axes([turned(Vec3::unit_x()), y, turned(Vec3::unit_z())], Vec3::zero())
}

/// How a camera is turned that looks at the origin from an azimuth and an elevation, even from straight above.
pub(crate) fn on_orbit([azimuth, elevation]: [f32; 2]) -> Transform {
    Transform::rotation(Vec3::unit_y(), azimuth) * Transform::rotation(Vec3::unit_x(), -elevation)
}

/// How to turn the camera, or `None` to stand in the model. `lit_within` says that it has a light inside its own box.
pub(super) fn aim(survey: &Survey, shot: &Shot, lit_within: bool) -> Option<Transform> {
    let walls = [0, 2].map(|axis| survey.walls(axis));
    // Along x and z, 1 or -1 towards a side with no wall.
    let [x, z] = walls.map(|sides| if sides == [false, true] { -1.0 } else { 1.0 });
    let towards_eye = match (survey.flat_side(), walls) {
        (None, [[true, true], [true, true]]) if lit_within => return None,
        (None, _) if survey.is_closed() && survey.is_furnished() => return None,
        _ if let Some(orbit) = shot.orbit => return Some(on_orbit(orbit)),
        (Some(normal), _) => normal,
        (_, [[true, true], [low, high]]) if lit_within && low != high => Vec3::unit_z() * z,
        (_, [[low, high], [true, true]]) if lit_within && low != high => Vec3::unit_x() * x,
        _ => Vec3::new(0.55 * x, 0.42, 0.85 * z),
    };
    Some(Transform::looking_at(Vec3::zero(), -towards_eye))
}

/// The nearest place for a camera with this `turn` from which all `points` show, and how far ahead the middle then is.
pub(super) fn stand_back(
    points: &[Vec3],
    center: Vec3,
    turn: Transform,
    sweep: Sweep,
    slopes: [f32; 2],
) -> (Transform, f32) {
    let level = |vector: Vec3| vector.x.hypot(vector.z);
    let reach = |direction: Vec3| {
        let (sideways, length) = (level(direction), direction.mag());
        let along = |own: Vec3| match sweep {
            Sweep::Still => own.dot(direction),
            Sweep::Turntable => (own.x * own.x + own.z * own.z).sqrt() * sideways + own.y * direction.y,
            Sweep::Hemisphere => own.mag() * length,
        };
        points.iter().map(|&point| along(point - center)).fold(f32::MIN, f32::max)
    };
    // Two opposite sides of the view, each pushed in until it touches the model, meet at the eye.
    let [(right, first), (up, second)] = [0, 1].map(|axis| {
        let slope = slopes[axis] * FILL;
        let (side, back) = (turn.linear.cols[axis], turn.linear.cols[2] * slope);
        let (high, low) = (reach(back + side), reach(back - side));
        ((high - low) / 2.0, (high + low) / (2.0 * slope))
    });
    // A needle that points at the camera would otherwise have it on its tip.
    let distance = first.max(second).max(reach(turn.linear.cols[2]) * 1.05);
    let (offset, back) = (turn.vector(Vec3::new(right, up, distance)), turn.linear.cols[2]);
    // A turntable goes around the point at which the view's axis meets the model's.
    let ahead = if sweep == Sweep::Turntable && level(back) > 1e-3 { level(offset) / level(back) } else { distance };
    (Transform { translation: center + offset, ..turn }, ahead)
}
