//! A camera in its place.

use std::any::Any;
use std::sync::Arc;

use crate::camera::{Camera, Clipping, Lens};
use crate::diagnostic::{Error, Result};
use crate::math::{Ray8, Transform, Vec3, normalize};
use crate::settings::RenderSettings;
use crate::simd::{Lanes, Vec2x8};

/// A camera's parameters for a registered integrator or AOV, whose traits belong to later layers.
pub(crate) type Attachment = Arc<dyn Any + Send + Sync>;

/// One camera with everything that decides its picture.
#[derive(Clone)]
#[non_exhaustive]
pub struct View {
    /// The entity's name, or its number among the cameras, from 1.
    pub name: String,
    /// The projection.
    pub camera: Arc<dyn Camera>,
    /// From the camera's space to the world.
    pub transform: Transform,
    /// How far it moves while the shutter is open.
    pub motion: Vec3,
    /// The point that the scene aims it at, if the scene names one.
    pub target: Option<Vec3>,
    /// Depth of field, in the camera's space.
    pub lens: Lens,
    /// What it does not see, in the same space.
    pub clipping: Option<Clipping>,
    /// Size, samples and the rest.
    pub settings: RenderSettings,
    pub(crate) attachments: Vec<(&'static str, Attachment)>,
}

impl View {
    pub(crate) fn attachment<T: Any>(&self, what: &str, name: &str) -> Result<&T> {
        let found = self.attachments.iter().filter(|own| own.0 == name).find_map(|own| own.1.downcast_ref());
        found.ok_or_else(|| Error::new(format!("no {what} is registered as `{name}`")))
    }

    /// Rays of length 1 through points of the picture, as [`Camera::rays`] takes them, with no lens or motion.
    pub fn rays_through(&self, film: Vec2x8) -> Ray8 {
        let (mut rays, to_world) = ([Ray8::ZERO], self.transform.wide());
        self.camera.rays(&[film], &mut rays);
        let [rays] = rays;
        Ray8 { origin: to_world.point(rays.origin), direction: normalize(to_world.vector(rays.direction)), ..rays }
    }

    /// One unit of the camera's space along the view.
    pub fn forward(&self) -> Vec3 {
        self.transform.vector(-Vec3::unit_z())
    }
}
