//! The traits for lights and environments.

use crate::diagnostic::Result;
use crate::math::{Transform, Vec3, length};
use crate::params::Element;
use crate::simd::{Lanes, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

/// A light that rays cannot hit.
pub trait Light: Element {
    /// Eight of these lights, field by field.
    type Wide: Lanes;

    /// Whether the light has a size. If not, it gets no random numbers, and its shadows are traced as beams.
    const EXTENDED: bool = false;

    /// Whether it is endlessly far away, and so lights all of space alike.
    const DISTANT: bool = false;

    /// This light, placed in the world, in all eight lanes.
    fn wide(&self, transform: &Transform) -> Self::Wide;

    /// Finishes [`wide`](Self::wide)'s work, where that needs textures or can fail.
    ///
    /// # Errors
    /// End the scene's update, with the entity's name in front of them.
    fn link(&self, wide: &mut Self::Wide, textures: &mut Textures) -> Result<()> {
        let _ = (wide, textures);
        Ok(())
    }

    /// The light that reaches eight points if nothing is in the way.
    fn illuminate(lights: &Self::Wide, points: Vec3x8, random: Vec2x8) -> Incident8;

    /// Applies textures to what [`illuminate`](Self::illuminate) has returned: see [`Paint8::at`](crate::texture::Paint8::at).
    #[inline(always)]
    fn paint(lights: &Self::Wide, incident: &mut Incident8, textures: &Textures) {
        let _ = (lights, incident, textures);
    }

    /// Roughly the power that it gives to a scene of this radius. Half of the picks of path tracing go by it.
    fn power(&self, scene_radius: f32) -> f32;
}

/// Light from infinitely far away, which rays that leave the scene see.
pub trait Environment: Send + Sync + 'static {
    /// What answers in its place during a render, if there is work to do once for all directions.
    fn prepared(&self) -> Option<std::sync::Arc<dyn Environment>> {
        None
    }

    /// The radiance seen along unit `directions`.
    fn radiance(&self, directions: Vec3x8) -> Vec3x8;

    /// What the camera itself sees along `directions`. It lights nothing.
    fn backdrop(&self, directions: Vec3x8) -> Vec3x8 {
        self.radiance(directions)
    }

    /// The mean brightness over all directions.
    fn mean(&self) -> f32;

    /// Picks directions to sample, the bright ones more often. `None` leaves finding the light to the materials.
    fn sample(&self, random: Vec2x8) -> Option<Vec3x8> {
        let _ = random;
        None
    }

    /// The pdf, per solid angle, with which [`sample`](Self::sample) picks `directions`.
    fn density(&self, directions: Vec3x8) -> f32x8 {
        let _ = directions;
        splat(0.0)
    }

    /// Both at once, which is how the renderer asks, so that the two can share their work.
    fn radiance_and_density(&self, directions: Vec3x8) -> (Vec3x8, f32x8) {
        (self.radiance(directions), self.density(directions))
    }
}

crate::lanes! {
    /// Light arriving at eight points.
    pub struct Incident8 {
        /// Towards the light, of length 1.
        pub direction: Vec3x8,
        /// How far away it is; may be infinite.
        pub distance: f32x8,
        /// Where it is, unless it is infinitely far.
        pub source: Vec3x8,
        /// The irradiance on a surface that faces it. For a sampled light: radiance divided by the pdf.
        pub light: Vec3x8,
        /// The pdf, per solid angle, of `direction`, if a ray could also hit this light. Otherwise 0.
        pub density: f32x8,
    }
}

impl Incident8 {
    /// The way from `points` to `source`, with no light yet.
    #[inline(always)]
    pub fn from_point(source: Vec3x8, points: Vec3x8) -> Self {
        let distance = length(source - points);
        Self { direction: (source - points) * (splat(1.0) / distance), distance, source, ..Self::ZERO }
    }

    /// Light from infinitely far along `direction`.
    #[inline(always)]
    pub fn from_afar(direction: Vec3x8, light: Vec3x8) -> Self {
        Self { direction, distance: splat(f32::INFINITY), light, ..Self::ZERO }
    }
}

/// The mean of a colour's channels, as a measure of power.
pub fn brightness(color: Vec3) -> f32 {
    color.abs().dot(Vec3::one()) / 3.0
}
