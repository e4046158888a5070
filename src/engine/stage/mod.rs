//! What a bare model lacks to make a picture: a camera, some light and an exposure.

mod camera;
mod environment;
mod framing;
mod lighting;
mod meter;
mod room;
mod survey;

pub(crate) use camera::{frame, lowest_level};
pub(crate) use environment::{BuiltIn, follow_camera, scale_environments};
pub(crate) use framing::{Shot, Sweep, on_orbit, upright};
pub(crate) use lighting::{Lighting, light};
