//! Changes to a scene's cameras and their settings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::orbit::{handedness, orbiting};
use crate::Scene;
use crate::camera::{Perspective, Window};
use crate::diagnostic::{Error, Result};
use crate::engine::stage::{BuiltIn, upright};
use crate::flat::View;
use crate::image::ToneMap;
use crate::math::{Transform, Vec2, Vec3};
use crate::params::Choice;
use crate::params::rule::{direction, fraction, not_negative, opening_angle, positive, require};
use crate::registry::Loaded;
use crate::settings::{Integrator, PixelFilter, RenderSettings};

/// Samples per pixel when an override brings randomness to a scene that asks for one.
const SAMPLES_FOR_EFFECTS: u32 = 64;

/// What is left out stays as the scene has it. Each field does what the flag with its name does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Overrides {
    /// One camera, by id, name or image name, in place of all.
    pub camera: Option<String>,
    /// The picture's size. A new aspect ratio keeps the vertical field of view.
    pub size: Option<[u32; 2]>,
    /// Where the camera stands, in the file's own coordinates.
    pub eye: Option<[f64; 3]>,
    /// What it faces.
    pub look_at: Option<[f64; 3]>,
    /// Which way is up.
    pub up: Option<Vec3>,
    /// Degrees around the up axis from the front, and above the horizon.
    pub orbit: Option<[f32; 2]>,
    /// Shows the middle of the picture this many times as large.
    pub zoom: Option<f32>,
    /// The vertical angle of view, in degrees.
    pub fov: Option<f32>,
    /// The lens's diameter.
    pub aperture: Option<f32>,
    /// The distance that is sharp.
    pub focus: Option<f32>,
    /// Turns on the depth of field that the scene describes.
    pub scene_lens: bool,
    /// How light is followed.
    pub integrator: Option<Integrator>,
    /// The most bounces.
    pub max_depth: Option<u32>,
    /// Gives point and directional lights a size.
    pub soft_shadows: bool,
    /// In place of the scene's environment: a latitude-longitude image, `studio`, `daylight` or `none`.
    pub env: Option<PathBuf>,
    /// Turns the environment about the up axis, in degrees.
    pub env_rotation: Option<f32>,
    /// Multiplies its light.
    pub env_strength: Option<f32>,
    /// Adds a shadow catcher under the scene.
    pub ground: bool,
    /// Holds each indirect contribution to a path to this radiance.
    pub clamp: Option<f32>,
    /// Samples per pixel.
    pub spp: Option<u32>,
    /// Stops sampling where noise falls below this share of white.
    pub noise_threshold: Option<f32>,
    /// Picks other random numbers.
    pub seed: Option<u32>,
    /// How samples spread around a pixel.
    pub filter: Option<PixelFilter>,
    /// Brightens 8-bit output, in stops.
    pub exposure: Option<f32>,
    /// How 8-bit output shows radiance above white.
    pub tonemap: Option<ToneMap>,
    /// Makes pixels that show no object transparent.
    pub transparent: bool,
    /// The linear colour of those pixels.
    pub background: Option<Vec3>,
}

impl Overrides {
    /// Holds values from code to the limits that flags have.
    pub(super) fn check(&self) -> Result<()> {
        let finite = |number: &Option<f32>| require(number.is_none_or(f32::is_finite), "a finite number");
        let verdicts = [
            ("fov", opening_angle(&self.fov)),
            ("aperture", not_negative(&self.aperture)),
            ("focus", positive(&self.focus)),
            ("clamp", positive(&self.clamp)),
            ("noise_threshold", positive(&self.noise_threshold)),
            ("zoom", positive(&self.zoom)),
            ("env_strength", not_negative(&self.env_strength)),
            ("background", fraction(&self.background)),
            ("up", self.up.as_ref().map_or(Ok(()), direction)),
            ("exposure", finite(&self.exposure)),
            ("env_rotation", finite(&self.env_rotation)),
            ("orbit", finite(&self.orbit.map(|[azimuth, elevation]| azimuth + elevation))),
        ];
        if self.orbit.is_some() && self.eye.is_some() {
            return Err(Error::usage("--orbit and --eye both say where the camera stands"));
        }
        if self.transparent && self.background.is_some() {
            return Err(Error::usage("--background fills what --transparent leaves clear"));
        }
        verdicts.into_iter().try_for_each(|(name, verdict)| {
            verdict.map_err(|wanted| Error::usage(format!("{name}: expected {wanted}")))
        })
    }

    /// Whether it changes how 8-bit files show radiance.
    pub(crate) fn changes_display(&self) -> bool {
        self.exposure.is_some() || self.tonemap.is_some()
    }

    /// The environment that `env` names, if it is no file.
    pub(super) fn built_in_env(&self) -> Option<BuiltIn> {
        BuiltIn::named(self.env.as_deref()?.to_str()?)
    }

    pub(crate) fn env_file(&self) -> Option<&Path> {
        self.env.as_deref().filter(|_| self.built_in_env().is_none())
    }

    /// The direction that is up, if the user or a model's format says.
    pub(super) fn vertical(&self, loaded: &Loaded) -> Option<Vec3> {
        self.up.or(loaded.model_up)
    }

    pub(super) fn apply(&self, mut view: View, scene: &Scene) -> Result<View> {
        self.place(&mut view, scene)?;
        let blurs = self.set_lens(&mut view, scene)?;
        self.change_settings(&mut view.settings, blurs).map(|()| view)
    }

    fn place(&self, view: &mut View, scene: &Scene) -> Result<()> {
        let [eye, look_at] = [self.eye, self.look_at].map(|point| point.map(|point| scene.loaded.to_world(point)));
        // Framing has heeded `up` and `orbit` already.
        let turns = !scene.loaded.is_framed && (self.up.is_some() || self.orbit.is_some());
        if eye.or(look_at).is_some() || turns {
            let (eye, target) =
                (eye.unwrap_or(view.transform.translation), look_at.unwrap_or_else(|| view.subject(scene.flat())));
            view.target = Some(target);
            let vertical = self.vertical(&scene.loaded);
            let placed = match (self.orbit, self.up) {
                (Some(orbit), _) => Some(orbiting(view, target, vertical, orbit)),
                (None, Some(up)) => Transform::looking_along(eye, target - eye, up),
                (None, None) => (eye != target).then(|| {
                    let upright = upright(vertical.unwrap_or(Vec3::unit_y()));
                    let level = Transform::looking_at(Vec3::zero(), upright.linear.transposed() * (target - eye));
                    Transform { translation: eye, ..upright * level }
                }),
            };
            view.transform = placed.ok_or_else(|| {
                Error::usage("--look-at must differ from --eye, and --up must not lie along the view")
            })? * handedness(view);
        }
        if let Some(fov) = self.fov {
            view.camera = Arc::new(Perspective::new(fov));
        }
        if let Some(factor) = self.zoom {
            view.camera =
                Window { scale: Vec2::broadcast(1.0 / factor), ..Window::default() }.onto(view.camera.clone());
        }
        Ok(())
    }

    /// Returns whether that brought depth of field.
    fn set_lens(&self, view: &mut View, scene: &Scene) -> Result<bool> {
        let mut given = [self.aperture, self.focus];
        if self.scene_lens {
            let mut lenses = scene.flat().views().iter().map(|view| view.lens);
            let lens = scene.loaded.default_lens.or(lenses.find(|lens| lens.aperture > 0.0));
            given = [given[0].or(lens.map(|lens| lens.aperture)), given[1].or(lens.map(|lens| lens.focus))];
            given[0].ok_or_else(|| Error::usage("this scene has no lens to turn on; give one with --aperture"))?;
        }
        if given == [None; 2] {
            return Ok(false);
        }
        let own = Some(view.lens).filter(|lens| lens.aperture > 0.0);
        let lens = own.or(scene.loaded.default_lens);
        // The overrides are in the scene's units, and a lens is in its camera's.
        let [aperture, focus] = given.map(|length| Some(length? / view.forward().mag()));
        let aperture = aperture.or(lens.map(|lens| lens.aperture));
        view.lens.aperture =
            aperture.ok_or_else(|| Error::usage("--focus needs --aperture, since this camera has no lens"))?;
        view.lens.focus = focus.or(lens.map(|lens| lens.focus)).unwrap_or_else(|| view.autofocus(scene.flat()));
        Ok(view.lens.aperture > 0.0)
    }

    fn change_settings(&self, settings: &mut RenderSettings, blurs: bool) -> Result<()> {
        let becomes_path = self.integrator == Some(Integrator::Path) && settings.integrator != Integrator::Path;
        if becomes_path {
            settings.max_depth = settings.max_depth.max(RenderSettings::default().max_depth);
        }
        let turns_random = becomes_path
            || self.soft_shadows
            || self.env.is_some()
            || self.ground
            || blurs
            || self.integrator.is_some_and(|own| !own.is_built_in());
        settings.samples = self.spp.unwrap_or(if turns_random && settings.samples == 1 {
            SAMPLES_FOR_EFFECTS
        } else {
            settings.samples
        });
        settings.size = self.size.unwrap_or(settings.size);
        settings.integrator = self.integrator.unwrap_or(settings.integrator);
        settings.max_depth = self.max_depth.unwrap_or(settings.max_depth);
        settings.seed = self.seed.unwrap_or(settings.seed);
        (settings.filter, settings.filter_scale) =
            self.filter.map_or((settings.filter, settings.filter_scale), |own| (own, 1.0));
        settings.clamp_indirect = self.clamp.or(settings.clamp_indirect);
        settings.display.exposure = self.exposure.unwrap_or(settings.display.exposure);
        settings.display.tonemap = self.tonemap.unwrap_or(settings.display.tonemap);
        if self.env.is_some() {
            settings.background = 0.0.into();
        }
        settings.soft_shadows |= self.soft_shadows;
        settings.display.backdrop = self.background.or(settings.display.backdrop.filter(|_| !self.transparent));
        settings.transparent |= self.transparent || self.background.is_some();
        if self.clamp.is_some() && settings.integrator != Integrator::Path {
            return Err(Error::usage("--clamp applies only to path tracing; add --integrator path"));
        }
        settings.noise_threshold = self.noise_threshold.or(settings.noise_threshold);
        if self.noise_threshold.is_some() && settings.samples == 1 {
            return Err(Error::usage("--noise-threshold needs --spp, the most samples that a pixel may get"));
        }
        Ok(())
    }
}
