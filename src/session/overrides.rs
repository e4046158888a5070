//! Changes to a scene's cameras and their settings.

use std::path::PathBuf;
use std::sync::Arc;

use crate::Scene;
use crate::camera::Perspective;
use crate::diagnostic::{Error, Result};
use crate::flat::View;
use crate::image::ToneMap;
use crate::light::{EnvironmentMap, Sky};
use crate::math::{Transform, Vec3};
use crate::params::rule::{not_negative, opening_angle, positive, require};
use crate::registry::{LoadOptions, Loading};
use crate::scene::Entity;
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
    /// A latitude-longitude image in place of the scene's environment.
    pub env: Option<PathBuf>,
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
}

impl Overrides {
    /// Holds values from code to the limits that flags have.
    pub(super) fn check(&self) -> Result<()> {
        let verdicts = [
            ("fov", opening_angle(&self.fov)),
            ("aperture", not_negative(&self.aperture)),
            ("focus", positive(&self.focus)),
            ("clamp", positive(&self.clamp)),
            ("noise_threshold", positive(&self.noise_threshold)),
            ("exposure", require(self.exposure.is_none_or(f32::is_finite), "a finite number")),
        ];
        verdicts.into_iter().try_for_each(|(name, verdict)| {
            verdict.map_err(|wanted| Error::usage(format!("{name}: expected {wanted}")))
        })
    }

    pub(super) fn replace_environment(&self, scene: &mut Scene, options: &LoadOptions) -> Result<()> {
        let Some(path) = &self.env else { return Ok(()) };
        let image = Loading::new(&mut scene.world, &scene.registry, options, &mut scene.loaded).image(path)?;
        let lit = scene.world.query_mut::<Entity>().with::<hecs::Or<&Sky, &EnvironmentMap>>();
        for entity in lit.into_iter().collect::<Vec<_>>() {
            _ = (scene.world.remove_one::<Sky>(entity), scene.world.remove_one::<EnvironmentMap>(entity));
        }
        // An image's 1 is white, whatever radiance the scene calls white.
        let white = scene.world.query_mut::<&RenderSettings>().into_iter().next().map_or(1.0, |own| own.display.white);
        scene.world.spawn((EnvironmentMap { scale: Vec3::broadcast(white), ..EnvironmentMap::new(image) },));
        Ok(())
    }

    pub(super) fn apply(&self, mut view: View, scene: &Scene) -> Result<View> {
        self.place(&mut view, scene)?;
        let blurs = self.set_lens(&mut view, scene)?;
        self.change_settings(&mut view.settings, blurs).map(|()| view)
    }

    fn place(&self, view: &mut View, scene: &Scene) -> Result<()> {
        let [eye, look_at] = [self.eye, self.look_at].map(|point| point.map(|point| scene.loaded.to_world(point)));
        if eye.or(look_at).or(self.up).is_some() {
            let (eye, target) =
                (eye.unwrap_or(view.transform.translation), look_at.unwrap_or_else(|| view.subject(scene.flat())));
            view.target = Some(target);
            let upright = (eye != target && self.up.is_none()).then(|| Transform::looking_at(eye, target));
            let placed = upright.or_else(|| Transform::looking_along(eye, target - eye, self.up?));
            let handedness = Transform::scaling([if view.transform.mirrors() { -1.0 } else { 1.0 }, 1.0, 1.0]);
            view.transform = placed.ok_or_else(|| {
                Error::usage("--look-at must differ from --eye, and --up must not lie along the view")
            })? * handedness;
        }
        if let Some(fov) = self.fov {
            view.camera = Arc::new(Perspective::new(fov));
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
        settings.filter = self.filter.unwrap_or(settings.filter);
        settings.clamp_indirect = self.clamp.or(settings.clamp_indirect);
        settings.display.exposure = self.exposure.unwrap_or(settings.display.exposure);
        settings.display.tonemap = self.tonemap.unwrap_or(settings.display.tonemap);
        if self.env.is_some() {
            settings.background = 0.0.into();
        }
        settings.soft_shadows |= self.soft_shadows;
        settings.transparent |= self.transparent;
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
