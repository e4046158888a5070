//! A plain data component, and the system that acts on it.

use raypack::prelude::*;

raypack::element! {
    /// Turns an entity about an axis through its origin. It replaces the rotation and scale of its transform.
    pub struct Spin {
        /// What it turns about.
        pub axis: Vec3 = Vec3::unit_y() => raypack::params::rule::direction,
        /// Degrees at frame 0.
        pub start: f32 = 0.0,
        /// Degrees per frame.
        pub speed: f32 = 5.0,
    }
}

/// Sets the angle from the frame's number, so that frames can be rendered in any order.
pub fn spin(world: &mut World, time: Time) {
    for (spin, transform) in world.query_mut::<(&Spin, &mut Transform)>() {
        transform.linear = Transform::rotation(spin.axis, spin.start + spin.speed * time.frame).linear;
    }
}
