//! A light meter: thumbnails of the views, reduced to numbers that change smoothly with the scene.

use crate::diagnostic::Result;
use crate::flat::{FlatScene, View};
use crate::image::Picture;
use crate::light::brightness;
use crate::math::Vec3;
use crate::render::{Aov, Progress, RenderOptions, Renderer};
use crate::settings::RenderSettings;

/// About how many pixels a thumbnail has, and their samples.
const PIXELS: f32 = 432.0;
const SAMPLES: u32 = 32;
/// A darker surface says too little about the light that falls on it.
const LEAST_ALBEDO: f32 = 0.01;

/// 0 up to `low`, 1 from `high` on, and smooth between.
pub(super) fn ramp(value: f32, low: f32, high: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// One value for each pixel that shows an object.
#[derive(Default)]
pub(super) struct Meter {
    /// The radiance that a white surface would have there. Dark ones are left out.
    received: Vec<f32>,
    emitted: Vec<f32>,
    depths: Vec<f32>,
    /// The mean of `received` in each view that has any.
    means: Vec<f32>,
}

/// The mean of the values between two quantiles.
fn band(values: &[f32], [low, high]: [f32; 2]) -> f32 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let own = &sorted[(low * sorted.len() as f32) as usize..(high * sorted.len() as f32).ceil() as usize];
    own.iter().sum::<f32>() / own.len().max(1) as f32
}

impl Meter {
    /// It sees the whole view, and heeds none of its settings but the shape.
    pub fn read(&mut self, scene: &FlatScene, view: &View) -> Result<()> {
        let size = view.settings.size.map(|side| side as f32);
        let size = size.map(|side| (side * (PIXELS / (size[0] * size[1])).sqrt()).ceil().min(PIXELS) as u32);
        let render = |max_depth, aovs: &[Aov]| -> Result<Picture> {
            let settings = RenderSettings { max_depth, transparent: true, ..RenderSettings::path(size, SAMPLES) };
            let options = RenderOptions { aovs: aovs.to_vec(), ..RenderOptions::default() };
            Ok(Renderer::new(scene, &View { settings, ..view.clone() }, options)?.render(&Progress::default()))
        };
        let glows = !scene.lights.emissions.is_empty() || scene.materials.any_glows;
        let (all, own) = (render(6, &[Aov::Albedo, Aov::Depth])?, glows.then(|| render(0, &[])).transpose()?);
        let color = |picture: &Picture, first: usize, at: usize| {
            brightness(Vec3::from([0, 1, 2].map(|channel| picture.channels[first + channel].values[at])))
        };
        let earlier = self.received.len();
        // The channels are R, G, B and A, then the albedo's three, then the depth.
        for (at, &alpha) in all.channels[3].values.iter().enumerate().filter(|(_, alpha)| **alpha > 0.0) {
            let (emitted, albedo) = (own.as_ref().map_or(0.0, |own| color(own, 0, at)), color(&all, 4, at));
            self.emitted.push(emitted / alpha);
            self.received
                .extend((albedo > LEAST_ALBEDO * alpha).then(|| (color(&all, 0, at) - emitted).max(0.0) / albedo));
            self.depths.extend(Some(all.channels[7].values[at]).filter(|&depth| depth > 0.0));
        }
        self.means.extend((self.received.len() > earlier).then(|| band(&self.received[earlier..], [0.0, 1.0])));
        Ok(())
    }

    /// Whether it has seen any surface that light could show on.
    pub fn has_surfaces(&self) -> bool {
        !self.received.is_empty()
    }

    /// The light on the well-lit surfaces, leaving out highlights.
    pub fn light(&self) -> f32 {
        band(&self.received, [0.75, 0.97])
    }

    /// The mean light on all surfaces. Unlike the rest, it holds however noisy the thumbnails are.
    pub fn mean_light(&self) -> f32 {
        band(&self.received, [0.0, 1.0])
    }

    /// That of the darkest view.
    pub fn least_mean_light(&self) -> f32 {
        self.means.iter().copied().reduce(f32::min).unwrap_or(0.0)
    }

    /// [`light`](Self::light), plus any glow that most of the surfaces have. Lamps are left to burn out.
    pub fn level(&self) -> f32 {
        self.light() + band(&self.emitted, [0.35, 0.6])
    }

    /// The share of the surfaces that get a fair part of that light, and more than about `least`.
    pub fn lit_share(&self, least: f32) -> f32 {
        let enough = least.max(0.02 * self.light());
        self.received.iter().map(|&own| ramp(own, 0.0, enough)).sum::<f32>() / self.received.len().max(1) as f32
    }

    /// How far away most things are.
    pub fn distance(&self) -> f32 {
        band(&self.depths, [0.3, 0.7])
    }
}
