//! The environments that need no file, and keeping them and lamps in place around the camera.

use hecs::{Entity, World};

use super::framing::{on_orbit, upright};
use crate::light::{Daylight, EnvironmentMap, Sky, Studio};
use crate::math::{Transform, Vec3};
use crate::scene::Name;

crate::choice! {
    /// What `--env` can name in place of a file.
    pub(crate) enum BuiltIn {
        /// Soft boxes.
        Studio = "studio",
        /// Sun and sky.
        Daylight = "daylight",
        /// No environment.
        None = "none",
    }
}

/// Makes an entity's [`Transform`] that of the camera, turned by `rotation` degrees about `up`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Follower {
    pub up: Vec3,
    pub rotation: f32,
    /// Whether it takes only the camera's heading, so that a horizon stays where it is.
    pub stays_level: bool,
}

impl BuiltIn {
    /// Its key light will be above and to the left of the camera, before it is turned by `rotation`.
    pub fn spawn(self, world: &mut World, up: Vec3, rotation: f32) {
        let name = Name::from("environment");
        let follower = Follower { up, rotation, stays_level: self == Self::Daylight };
        match self {
            Self::Studio => _ = world.spawn((name, Transform::IDENTITY, follower, Studio::default())),
            Self::Daylight => _ = world.spawn((name, Transform::IDENTITY, follower, Daylight::default())),
            Self::None => {}
        }
    }
}

/// Puts what follows the camera in its place. Returns whether anything has moved.
pub(crate) fn follow_camera(world: &mut World, camera: &Transform) -> bool {
    let [right, above, back] = camera.linear.cols;
    let turn = Transform::looking_along(Vec3::zero(), -back, above).unwrap_or_default();
    let follow = |(transform, own): (&mut Transform, &Follower)| {
        let upright = upright(own.up);
        let right = upright.linear.transposed() * right;
        let turn =
            if own.stays_level { upright * on_orbit([f32::atan2(-right.z, right.x).to_degrees(), 0.0]) } else { turn };
        let placed = Transform { translation: camera.translation, ..Transform::rotation(own.up, own.rotation) * turn };
        std::mem::replace(transform, placed) != placed
    };
    world.query_mut::<(&mut Transform, &Follower)>().into_iter().map(follow).fold(false, |any, moved| any | moved)
}

/// Multiplies the light of every built-in type of environment, and returns their entities.
pub(crate) fn scale_environments(world: &mut World, factor: f32) -> Vec<Entity> {
    fn scale<E: hecs::Component>(world: &mut World, change: impl Fn(&mut E)) -> Vec<Entity> {
        world.query_mut::<(Entity, &mut E)>().into_iter().map(|(entity, own)| (change(own), entity).1).collect()
    }
    let mut all = [
        scale(world, |own: &mut Sky| (own.top, own.bottom) = (own.top * factor, own.bottom * factor)),
        scale(world, |own: &mut EnvironmentMap| own.scale *= factor),
        scale(world, |own: &mut Studio| own.strength *= factor),
        scale(world, |own: &mut Daylight| own.strength *= factor),
    ]
    .concat();
    all.sort_unstable_by_key(|entity| entity.id());
    all.dedup();
    all
}
