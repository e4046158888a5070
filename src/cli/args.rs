//! The commands, and the flags that several of them share.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::values::{choice, not_negative, number, point, positive, size};
use super::{bench, check, diff, merge, pixel, render, slurm, types};
use crate::image::ToneMap;
use crate::math::Vec3;
use crate::settings::{Integrator, MAX_DEPTH, MAX_SAMPLES, PixelFilter};

const SHORT_FORM: &str = "`raypack SCENE [OUTPUT] [SOFT] [DOF]` is short for `raypack render`.";

fn version() -> &'static str {
    format!("{} ({})", env!("CARGO_PKG_VERSION"), crate::simd::INSTRUCTION_SET).leak()
}

/// A data-oriented CPU ray tracer
#[derive(Parser)]
#[command(name = "raypack", version = version(), after_help = SHORT_FORM, arg_required_else_help = true)]
pub(super) struct Cli {
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Command {
    /// Render a scene or a model
    Render(Box<render::RenderArgs>),
    /// Load a scene, and list what it holds
    Check(check::CheckArgs),
    /// Measure packet throughput on a scene, or on built-in ones
    Bench(bench::BenchArgs),
    /// Compare two images
    Diff(diff::DiffArgs),
    /// Show every ray behind one pixel of a scene
    Pixel(Box<pixel::PixelArgs>),
    /// Join the shards of a render into one image
    Merge(merge::MergeArgs),
    /// Submit a render to a Slurm cluster, as a job array and a job that merges its shards
    Slurm(slurm::SlurmArgs),
    /// List the types that scene files can name, with their parameters
    Types(types::TypesArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

impl Command {
    /// Listed, so that telling a command from a scene's name does not need the whole parser.
    pub const NAMES: [&str; 11] =
        ["render", "check", "bench", "diff", "pixel", "merge", "slurm", "types", "completions", "man", "help"];
}

/// The manual page in roff: the program, then each command's arguments.
pub(super) fn manual() -> String {
    let (mut program, mut page) = (Cli::command(), Vec::new());
    program.build();
    // Writing to memory cannot fail.
    _ = clap_mangen::Man::new(program.clone()).render(&mut page);
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for command in program.get_subcommands().filter(|command| command.get_name() != "help") {
        let mut options = Vec::new();
        _ = clap_mangen::Man::new(command.clone()).render_options_section(&mut options);
        page += &String::from_utf8_lossy(&options)
            .replace(".SH OPTIONS", &format!(".SH \"RAYPACK {}\"", command.get_name().to_uppercase()));
    }
    page
}

/// Which scene, and how to read it.
#[derive(Args, Clone, Debug)]
pub(super) struct SceneArgs {
    /// A scene or a model: native TOML, course XML or JSON, the line-based text format, OBJ, PLY, glTF or GLB
    pub scene: PathBuf,
    /// For a text scene: the conventions to follow (vfov, fovv or course), in place of those that it suggests
    #[arg(long, value_name = "NAME")]
    pub rules: Option<String>,
}

/// Changes to the scene's cameras and settings.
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
    pub eye: Option<Vec3>,
    /// What it faces
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub look_at: Option<Vec3>,
    /// Which way is up [default with --eye or --look-at: 0,1,0]
    #[arg(long, value_name = "X,Y,Z", value_parser = point, allow_hyphen_values = true, help_heading = "Camera")]
    pub up: Option<Vec3>,
    /// The vertical angle of view
    #[arg(long, value_name = "DEGREES", value_parser = super::values::angle, help_heading = "Camera")]
    pub fov: Option<f32>,
    /// The lens's diameter
    #[arg(long, value_name = "D", value_parser = not_negative, help_heading = "Camera")]
    pub aperture: Option<f32>,
    /// The distance that is sharp [default: the scene's, or that of what the middle of the picture shows]
    #[arg(long, value_name = "DISTANCE", value_parser = positive, help_heading = "Camera")]
    pub focus: Option<f32>,

    /// How light is followed
    #[arg(long, value_name = "NAME", value_parser = choice::<Integrator>(), help_heading = "Light")]
    pub integrator: Option<Integrator>,
    /// For Whitted, bounces after the camera ray. For paths, scattering events: 1 is direct light
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_DEPTH)), help_heading = "Light")]
    pub max_depth: Option<u32>,
    /// Give point and directional lights a size
    #[arg(long, help_heading = "Light")]
    pub soft_shadows: bool,
    /// Light the scene with this latitude-longitude image, in place of its own environment
    #[arg(long, value_name = "FILE", help_heading = "Light")]
    pub env: Option<PathBuf>,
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

    /// Brighten PNG and PPM output; each stop doubles
    #[arg(long, value_name = "STOPS", value_parser = number, allow_hyphen_values = true, help_heading = "Output")]
    pub exposure: Option<f32>,
    /// How PNG and PPM output show radiance above white
    #[arg(long, value_name = "NAME", value_parser = choice::<ToneMap>(), help_heading = "Output")]
    pub tonemap: Option<ToneMap>,
    /// Make pixels that show no object transparent (PNG and EXR)
    #[arg(long, help_heading = "Output")]
    pub transparent: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listed_names_are_the_commands() {
        let mut program = Cli::command();
        program.build();
        assert_eq!(program.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>(), Command::NAMES);
    }
}
