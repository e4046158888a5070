//! The flags that several commands share.

use std::path::PathBuf;

use clap::Args;

use super::values::{choice, color, not_negative, number, open_choice, orbit, point, positive, size, vector};
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::image::ToneMap;
use crate::math::Vec3;
use crate::registry::Registry;
use crate::session::{Overrides, Request, Session};
use crate::settings::{Integrator, MAX_DEPTH, MAX_SAMPLES, PixelFilter};

// Which scene, and how to read it. A doc comment would become the first line of a command's help.
#[derive(Args, Clone, Debug)]
pub(super) struct SceneArgs {
    /// A scene or a model: native TOML, Mitsuba XML, pbrt-v4, course XML or JSON, the line-based text format, glTF, OBJ, PLY, STL, 3MF, OFF or FBX
    pub scene: PathBuf,
    /// For a text scene: the conventions to follow (vfov, fovv or course), in place of those that it suggests
    #[arg(long, value_name = "NAME")]
    pub rules: Option<String>,
    /// For a Mitsuba scene: the value of its parameter $NAME. May be repeated
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = super::values::definition)]
    pub defines: Vec<(String, String)>,
    /// The variant of a glTF model's materials. `raypack check` lists them
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
}

impl SceneArgs {
    /// A session with nothing loaded yet.
    pub fn session(&self, registry: Registry, request: Request) -> Session {
        let defines = self.defines.iter().cloned().collect();
        let request = Request { rules: self.rules.clone(), defines, variant: self.variant.clone(), ..request };
        Session::new(Scene::with_registry(registry), &self.scene, request)
    }
}

// Changes to the scene's cameras and settings.
#[derive(Args, Clone, Debug)]
pub(super) struct ViewArgs {
    /// One camera, by id, name or image name [default: all]
    #[arg(long, value_name = "NAME", help_heading = "Camera")]
    pub camera: Option<String>,
    /// The picture's size. A new aspect ratio keeps the vertical field of view
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = "Camera")]
    pub size: Option<[u32; 2]>,
    /// Where the camera stands
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub eye: Option<[f64; 3]>,
    /// What it faces
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub look_at: Option<[f64; 3]>,
    /// Which way is up [default: that of a model's format, or 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true, help_heading = "Camera")]
    pub up: Option<Vec3>,
    /// Degrees around the up axis from the front, and above the horizon. A model stays framed
    #[arg(long, value_name = "AZIMUTH,ELEVATION", value_parser = orbit, allow_hyphen_values = true, help_heading = "Camera")]
    pub orbit: Option<[f32; 2]>,
    /// Show the middle of the picture this many times as large
    #[arg(long, value_name = "FACTOR", value_parser = positive, help_heading = "Camera")]
    pub zoom: Option<f32>,
    /// The vertical angle of view
    #[arg(long, value_name = "DEGREES", value_parser = super::values::angle, help_heading = "Camera")]
    pub fov: Option<f32>,
    /// The lens's diameter
    #[arg(long, value_name = "D", value_parser = not_negative, help_heading = "Camera")]
    pub aperture: Option<f32>,
    /// The distance that is sharp [default: the scene's, or that of what the middle of the picture shows]
    #[arg(long, value_name = "DISTANCE", value_parser = positive, help_heading = "Camera")]
    pub focus: Option<f32>,

    /// How light is followed. `raypack types integrator` lists any others
    #[arg(long, value_name = "NAME", value_parser = open_choice::<Integrator>(), help_heading = "Light")]
    pub integrator: Option<String>,
    /// For Whitted, bounces after the camera ray. For paths, scattering events: 1 is direct light
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_DEPTH)), help_heading = "Light")]
    pub max_depth: Option<u32>,
    /// Give point and directional lights a size
    #[arg(long, help_heading = "Light")]
    pub soft_shadows: bool,
    /// Light the scene with a latitude-longitude image or a built-in environment, in place of its own
    #[arg(long, value_name = "FILE|studio|daylight|none", help_heading = "Light")]
    pub env: Option<PathBuf>,
    /// Turn the environment about the up axis
    #[arg(long, value_name = "DEGREES", value_parser = number, allow_hyphen_values = true, help_heading = "Light")]
    pub env_rotation: Option<f32>,
    /// Multiply the environment's light
    #[arg(long, value_name = "FACTOR", value_parser = not_negative, allow_negative_numbers = true, help_heading = "Light")]
    pub env_strength: Option<f32>,
    /// Stand the scene on a shadow catcher, which shows only its shadow and its bounced light
    #[arg(long, help_heading = "Light")]
    pub ground: bool,
    /// Hold each indirect contribution to a path to this radiance, to remove fireflies
    #[arg(long, value_name = "RADIANCE", value_parser = positive, help_heading = "Light")]
    pub clamp: Option<f32>,

    /// Samples per pixel
    #[arg(long, alias = "samples", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)), help_heading = "Sampling")]
    pub spp: Option<u32>,
    /// Pick other random numbers
    #[arg(long, value_name = "N", help_heading = "Sampling")]
    pub seed: Option<u32>,
    /// How samples spread around a pixel
    #[arg(long, value_name = "NAME", value_parser = choice::<PixelFilter>(), help_heading = "Sampling")]
    pub filter: Option<PixelFilter>,

    /// Brighten 8-bit output; each stop doubles [default for a model: measured from the view]
    #[arg(long, value_name = "STOPS", value_parser = number, allow_hyphen_values = true, help_heading = "Output")]
    pub exposure: Option<f32>,
    /// How 8-bit output shows radiance above white
    #[arg(long, value_name = "NAME", value_parser = choice::<ToneMap>(), help_heading = "Output")]
    pub tonemap: Option<ToneMap>,
    /// Make pixels that show no object transparent (PNG, WebP, GIF and EXR)
    #[arg(long, help_heading = "Output")]
    pub transparent: bool,
    /// Give those pixels exactly this colour, as #rrggbb or a CSS name. It changes no light
    #[arg(long, value_name = "COLOR", value_parser = color, help_heading = "Output")]
    pub background: Option<Vec3>,
}

impl ViewArgs {
    pub fn overrides(&self, registry: &Registry) -> Result<Overrides> {
        let integrator = self.integrator.as_deref().map(|name| registry.integrator_named(name)).transpose();
        Ok(Overrides {
            camera: self.camera.clone(),
            env: self.env.clone(),
            integrator: integrator.map_err(Error::into_usage)?,
            size: self.size,
            eye: self.eye,
            look_at: self.look_at,
            up: self.up,
            orbit: self.orbit,
            zoom: self.zoom,
            env_rotation: self.env_rotation,
            env_strength: self.env_strength,
            ground: self.ground,
            background: self.background,
            fov: self.fov,
            aperture: self.aperture,
            focus: self.focus,
            max_depth: self.max_depth,
            soft_shadows: self.soft_shadows,
            clamp: self.clamp,
            spp: self.spp,
            seed: self.seed,
            filter: self.filter,
            exposure: self.exposure,
            tonemap: self.tonemap,
            transparent: self.transparent,
            ..Overrides::default()
        })
    }
}
