//! Geometry shared by every layer: vectors, boxes, transforms and ray packets.

mod aabb;
mod functions;
mod ray;
mod surface;
mod transform;
mod vector;

pub use aabb::Aabb;
pub(crate) use functions::polynomial;
pub use functions::{exp, exp2, log2, mix, pow, sin_cos_turns};
pub use ray::{Hit8, Ray8};
pub use surface::{Arrival8, Surface8};
pub use transform::{Transform, Transform8};
pub use ultraviolet::{Vec2, Vec3, Vec4};
pub(crate) use vector::relative;
pub use vector::{
    Frame8, any_positive, cross, dot, gather2, gather3, lane3, length, luminance, map3, max_component, normalize,
    reflect, splat3, to_axes, unit_or,
};
