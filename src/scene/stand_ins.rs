//! Surfaces whose material differs from hit to hit.

use hecs::Entity;

use crate::material::Material;
use crate::math::Surface8;
use crate::params::rule::fraction;
use crate::simd::{Lanes, Vec3x8, f32x8};
use crate::texture::{Paint, Textures};

crate::element! {
    /// A mixture of two other entities' materials. Each hit takes one of them at random, with its normal and bump maps.
    /// Their cutouts and emission are not used, and light passes them only by bouncing.
    pub struct Blend {
        /// The material where the weight is 0. Without one, that part is black.
        pub first: Option<Entity> = None,
        /// The material where it is 1.
        pub second: Option<Entity> = None,
        /// The share of the second. A texture's red channel is used.
        pub weight: Paint = 0.5.into() => fraction,
    }
}

/// Hits are handed on before they are shaded, so none of this is asked.
impl Material for Blend {
    type Wide = f32x8;

    fn wide(&self, _: &mut Textures) -> f32x8 {
        Lanes::ZERO
    }

    fn albedo(_: &f32x8, _: &Surface8) -> Vec3x8 {
        Lanes::ZERO
    }

    fn spread(_: &f32x8, _: &Surface8, _: Vec3x8) -> Vec3x8 {
        Lanes::ZERO
    }
}

crate::element! {
    /// Gives the back of a surface another material. It goes on the entity of the front's.
    #[derive(Copy, PartialEq)]
    pub struct BackFace {
        /// The entity with that material. Without one, the back is black.
        pub material: Option<Entity> = None,
    }
}
