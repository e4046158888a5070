//! From the rectangle that a film sees to a camera's components.

use hecs::EntityBuilder;

use crate::camera::{Orthographic, Perspective, Spherical, Window};
use crate::diagnostic::{Error, Result};
use crate::math::Vec2;
use crate::params::Element;
use crate::settings::{PixelFilter, RenderSettings};

#[derive(Clone, Copy)]
pub(super) enum Projection {
    /// The film is measured at a distance of 1.
    Perspective,
    Orthographic,
    /// The film is measured in halves of the whole picture's height.
    Spherical(Spherical),
}

pub(super) struct Film {
    pub center: Vec2,
    /// From there to its right and its top edge.
    pub reach: Vec2,
    pub size: [u32; 2],
}

impl Film {
    /// The pixels from `start`, counted from the top left, up to `end`.
    pub fn cropped(self, start: [u32; 2], end: [u32; 2]) -> Result<Self> {
        if (0..2).any(|axis| start[axis] >= end[axis] || end[axis] > self.size[axis]) {
            return Err(Error::new(format!(
                "expected a crop with some of the film's {} x {} pixels",
                self.size[0], self.size[1]
            )));
        }
        let [low, high] =
            [start, end].map(|corner| Vec2::from([0, 1].map(|axis| corner[axis] as f32 / self.size[axis] as f32)));
        let center = self.center + (low + high - Vec2::one()) * self.reach * Vec2::new(1.0, -1.0);
        Ok(Self { center, reach: self.reach * (high - low), size: [end[0] - start[0], end[1] - start[1]] })
    }

    /// Adds the projection, the settings with this film's size, and a window if one is needed.
    pub fn add(&self, projection: Projection, settings: RenderSettings, entity: &mut EntityBuilder) -> Result<()> {
        fn checked(entity: &mut EntityBuilder, component: impl Element) -> Result<()> {
            component.check_rules().map(|()| _ = entity.add(component))
        }
        checked(entity, RenderSettings { size: self.size, ..settings })?;
        let mut unit = self.reach.y.abs();
        match projection {
            Projection::Perspective => checked(entity, Perspective::of_half_height(unit.into()))?,
            Projection::Orthographic => checked(entity, Orthographic { height: 2.0 * unit })?,
            Projection::Spherical(camera) => (unit, _) = (1.0, entity.add(camera)),
        }
        let whole = Vec2::new(self.size[0] as f32 / self.size[1] as f32, 1.0) * unit;
        let window = Window { center: self.center / unit, scale: self.reach / whole };
        let is_plain = window.center.mag() + (window.scale - Vec2::one()).mag() < 1e-5;
        if is_plain { Ok(()) } else { checked(entity, window) }
    }
}

/// The standard deviation of [`PixelFilter::Gaussian`].
pub(super) const GAUSSIAN_WIDTH: f32 = 0.4;

/// What stands in for a filter with negative lobes, which cannot be sampled as a pdf, and the warning about it.
pub(super) fn sharp_filter(name: &str) -> ((PixelFilter, f32), String) {
    ((PixelFilter::Gaussian, 0.8), format!("a narrow Gaussian stands in for the `{name}` filter"))
}
