//! The world: the components that give entities names, places, materials and movement.
//!
//! Shapes, materials, lights and cameras are components too, and live in their own modules.

mod animation;
mod attributes;
mod deformation;
mod generated;
mod hierarchy;
mod names;
mod stand_ins;

pub use animation::{Animation, Ease, Keyframes, Time, Tween, animate};
pub use attributes::Attributes;
pub use deformation::{Deformable, Influences, Joint, MorphTarget, MorphWeights, deform};
pub use generated::{Generated, Persistent};
pub use hecs::{Entity, World};
pub use hierarchy::{GlobalTransform, MAX_NESTING, Parent, propagate_transforms};
pub use names::{Name, PartNames, label};
pub use stand_ins::{BackFace, Blend};

pub(crate) use animation::{animate_one, check_frames};
pub(crate) use generated::{Known, clear_generated};
pub(crate) use hierarchy::give_global_transforms;

pub use crate::math::Transform;
use crate::math::Vec3;

/// Uses the material of another entity. An object with neither this nor a material of its own is matte grey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialRef(pub Entity);

/// Where the world's origin is in the file's coordinates, on the entity that moves everything there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MovedOrigin(pub Vec3);

/// Marks a material that a format has checked by rules of its own, which allow what native scenes do not.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vetted;

/// Draws an instance of another entity's [`Mesh`](crate::shape::Mesh).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshRef(pub Entity);

/// The point that a camera is about, in its own space. A turntable goes around it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subject(pub Vec3);

/// Leaves an entity and its descendants out of the picture. Others may still use its mesh or material.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden;

/// Promises that an entity will move, so that its mesh and its descendants' keep trees of their own.
/// Without it they are merged with all else that stands still, and moving them costs more. [`Animation`] implies it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dynamic;

crate::element! {
    /// Moves an entity and its descendants while the shutter is open, which blurs them.
    #[derive(Copy, PartialEq)]
    pub struct Motion {
        /// How far it goes, in world space.
        pub shift: Vec3 = Vec3::zero(),
    }
}

crate::element! {
    /// Which rays see an entity and its descendants. The others pass through it.
    #[derive(Copy, PartialEq)]
    pub struct Visibility {
        /// Whether camera rays do.
        pub camera: bool = true,
        /// Whether shadow rays do, so that it blocks the lights that are sampled.
        pub shadow: bool = true,
        /// Whether reflected, refracted and scattered rays do. An emitter that they miss still gives its light.
        pub bounce: bool = true,
    }
}

crate::element! {
    /// An endless ground that shows only the shadows and the light that fall on it from the scene, over whatever the
    /// camera sees beyond. It changes no light on the objects.
    #[derive(Copy, PartialEq)]
    pub struct ShadowCatcher {
        /// A point of it.
        pub point: Vec3 = Vec3::zero(),
        /// Which way is up from it.
        pub normal: Vec3 = Vec3::unit_y() => crate::params::rule::direction,
    }
}

impl Visibility {
    /// To every ray.
    pub const ALL: Self = Self { camera: true, shadow: true, bounce: true };

    /// To the rays that see both.
    fn and(self, other: Self) -> Self {
        Self {
            camera: self.camera && other.camera,
            shadow: self.shadow && other.shadow,
            bounce: self.bounce && other.bounce,
        }
    }
}
