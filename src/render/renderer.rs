//! One view of a scene, checked and ready to render.

use std::sync::{Arc, OnceLock};

use super::aov::{Layer, Plane};
use super::{Aov, Film, Rect};
use crate::diagnostic::{Error, Result};
use crate::flat::{FlatScene, View};
use crate::integrator::{AnyIntegrator, PathTracer, Whitted};
use crate::math::Vec3;
use crate::params::Choice;
use crate::query::Schedule;
use crate::sampling::Distribution;
use crate::settings::Integrator;

/// Choices about one render that are not part of the scene.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderOptions {
    /// The part of the picture to render.
    pub crop: Option<Rect>,
    /// How rays go through the trees.
    pub schedule: Schedule,
    /// AOVs: extra layers.
    pub aovs: Vec<Aov>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self { crop: None, schedule: Schedule::Auto, aovs: Vec::new() }
    }
}

/// Renders one view of a flattened scene on rayon's threads.
pub struct Renderer<'a> {
    pub(super) scene: &'a FlatScene,
    pub(super) view: &'a View,
    pub(super) integrator: &'a dyn AnyIntegrator,
    pub(super) layers: Vec<Layer<'a>>,
    /// What the film has for each pixel.
    pub(super) planes: Vec<Plane>,
    pub(super) schedule: Schedule,
    pub(super) crop: Rect,
    pub(super) light_shares: OnceLock<Distribution>,
}

impl<'a> Renderer<'a> {
    /// # Errors
    /// If a setting is past its limit, the crop is not within the picture, or an integrator or an AOV is not registered.
    pub fn new(scene: &'a FlatScene, view: &'a View, options: RenderOptions) -> Result<Self> {
        view.settings.check()?;
        if !view.transform.is_invertible() {
            return Err(Error::new(format!("the transform of camera `{}` flattens space", view.name)));
        }
        let [width, height] = view.settings.size;
        let crop = options.crop.unwrap_or(Rect { x: 0, y: 0, width, height });
        let fits =
            |start: u32, length: u32, side: u32| length > 0 && start.checked_add(length).is_some_and(|end| end <= side);
        if !fits(crop.x, crop.width, width) || !fits(crop.y, crop.height, height) {
            return Err(Error::new(format!("the crop {crop} is not within the picture of {width} x {height}")));
        }
        let integrator: &dyn AnyIntegrator = match view.settings.integrator {
            Integrator::Whitted => &Whitted,
            Integrator::Path => &PathTracer,
            Integrator::Named(name) => &**view.attachment::<Arc<dyn AnyIntegrator>>("integrator", name)?,
        };
        let layers: Vec<_> = options.aovs.iter().map(|&aov| Layer::new(aov, view)).collect::<Result<_>>()?;
        let (planes, schedule) = (Plane::all(view.settings.transparent, &layers), options.schedule);
        Ok(Self { scene, view, integrator, layers, planes, schedule, crop, light_shares: OnceLock::new() })
    }

    /// Whether surfaces need their mapping. There is no telling what an outside integrator or AOV reads.
    pub(super) fn maps(&self) -> bool {
        let is_outside = |layer: &Layer| Aov::named(layer.name).is_none();
        self.scene.is_mapped || !self.view.settings.integrator.is_built_in() || self.layers.iter().any(is_outside)
    }

    /// Whether anything moves while the shutter is open.
    pub(super) fn is_timed(&self) -> bool {
        self.scene.is_moving() || self.view.motion != Vec3::zero()
    }

    /// The width and height of the result.
    pub fn size(&self) -> [u32; 2] {
        [self.crop.width, self.crop.height]
    }

    /// Refuses a render whose [`film`](Self::film) and picture would not fit in memory.
    /// [`stream`](Self::stream) needs neither.
    pub fn check_memory(&self) -> Result<()> {
        // The sums, their means, and a copy for the encoder.
        let bytes = 3 * size_of::<f32>() * self.planes.len() * self.crop.width as usize * self.crop.height as usize;
        crate::diagnostic::check_memory(bytes, &format!("a picture of {} x {}", self.crop.width, self.crop.height))
    }

    /// A film for this view with no samples on it.
    pub fn film(&self) -> Film {
        Film::new(self.crop, self.planes.clone(), self.view.settings.display)
    }
}
