//! Arithmetic on paints, which makes a texture only where one of them has any.

use std::sync::Arc;

use crate::diagnostic::Result;
use crate::math::Vec3;
use crate::params::Element;
use crate::texture::{Grey, Mix, Paint, Texture};

/// A texture that is made of others, unless it is past their limit.
pub(super) fn compound(texture: impl Texture + Element) -> Result<Paint> {
    texture.check_rules().map(|()| Paint::textured(texture))
}

pub(super) fn is_constant(paint: &Paint, grey: f32) -> bool {
    paint.texture.is_none() && paint.color == Vec3::broadcast(grey)
}

pub(super) fn mix(first: Paint, second: Paint, amount: Paint) -> Result<Paint> {
    match [&first, &second, &amount].map(|own| own.texture.is_some()) {
        [false, false, false] => Ok((first.color + (second.color - first.color) * amount.color).into()),
        [false, true, false] | [false, false, true] if is_constant(&first, 0.0) => {
            Ok(Paint { color: second.color * amount.color, texture: second.texture.or(amount.texture) })
        }
        _ => compound(Mix { first, second, amount, clamp: false }),
    }
}

pub(super) fn product(one: Paint, other: Paint) -> Result<Paint> {
    mix(0.0.into(), one, other)
}

/// A weighted sum of the channels.
pub(super) fn grey(Paint { color, texture }: Paint, weights: Vec3) -> Result<Paint> {
    let is_grey = color == Vec3::broadcast(color.x);
    match texture {
        None => Ok(if is_grey { color.x } else { color.dot(weights) }.into()),
        Some(_) if is_grey => Ok(compound(Grey { texture, weights, alpha: false })?.scaled(color.x)),
        Some(_) => compound(Grey { texture, weights: weights * color, alpha: false }),
    }
}

/// Held within 0 and 1. A texture's own values are taken to be.
pub(super) fn share(paint: Paint) -> Paint {
    let color = paint.color.clamped(Vec3::zero(), Vec3::one());
    if paint.texture.is_none() || color == paint.color {
        return Paint { color, ..paint };
    }
    Paint {
        color: Vec3::one(),
        texture: Some(Arc::new(Mix { first: 0.0.into(), second: paint, amount: 1.0.into(), clamp: true })),
    }
}
