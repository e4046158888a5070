//! The `render` command: which images to make, frame by frame and camera by camera.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;

use super::args::{SceneArgs, ViewArgs};
use super::finish::GUIDES;
use super::job::Job;
use super::long::LongArgs;
use super::origin::Origin;
use super::outputs::check_formats;
use super::plan::Plan;
use super::stats::{Stats, StatsFormat};
use super::values::{self, choice};
use super::{Outcome, signals, usage, views};
use crate::denoise::Denoiser;
use crate::flat::View;
use crate::math::{Transform, Vec3};
use crate::params::Choice;
use crate::query::Schedule;
use crate::render::{Aov, Finish, Rect, RenderOptions};
use crate::{Registry, Scene};

#[derive(Args, Clone, Debug)]
pub(super) struct RenderArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// The same as -o
    #[arg(value_name = "OUTPUT", conflicts_with = "output")]
    short_output: Option<PathBuf>,
    /// 1 is the same as --soft-shadows
    #[arg(value_name = "SOFT", value_parser = values::switch, action = clap::ArgAction::Set)]
    short_soft: Option<bool>,
    /// 1 turns on depth of field, with the scene's own focus
    #[arg(value_name = "DOF", value_parser = values::switch, action = clap::ArgAction::Set)]
    short_lens: Option<bool>,
    /// A file (.png, .ppm, .exr, .pfm) or a folder. #### is the frame number
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Show no progress. Warnings and errors still appear
    #[arg(short, long)]
    pub quiet: bool,
    /// Print times, ray counts and memory to standard output
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    stats: Option<StatsFormat>,
    /// Force one way of taking rays through the trees. It changes the speed, never the picture
    #[arg(long, value_name = "NAME", value_parser = choice::<Schedule>(), default_value = "auto")]
    traversal: Schedule,
    #[command(flatten)]
    pub view: ViewArgs,
    /// Render only this part, in pixels from the top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::crop, help_heading = "Output")]
    crop: Option<Rect>,
    /// Extra layers: inside an EXR file, and otherwise beside the image as NAME-LAYER
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = choice::<Aov>(), help_heading = "Output")]
    aov: Vec<Aov>,
    /// The frames to render, both included
    #[arg(long, value_name = "A..B", value_parser = values::frames, help_heading = "Animation")]
    pub frames: Option<RangeInclusive<u32>>,
    /// Take the camera once around the scene in N frames, numbered from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(values::MAX_FRAMES)), help_heading = "Animation")]
    pub turntable: Option<u32>,
    /// Render again whenever the scene or one of its assets changes
    #[arg(long, help_heading = "Animation")]
    pub watch: bool,
    #[command(flatten)]
    pub long: LongArgs,
}

pub(super) fn run(args: &RenderArgs, registry: Registry) -> Outcome {
    signals::listen();
    args.check_denoiser()?;
    let mut scene = Scene::with_registry(registry);
    let outcome = if args.watch {
        super::watch::run(args, &mut scene)
    } else {
        load(args, &mut scene).and_then(|stats| render_all(args, &mut scene, stats))
    };
    // The process is about to end, which frees a large scene faster than dropping it does.
    std::mem::forget(scene);
    outcome
}

/// Reads the scene, and starts the clock.
pub(super) fn load(args: &RenderArgs, scene: &mut Scene) -> Outcome<Stats> {
    let mut stats = Stats::start();
    views::load(scene, &args.scene, Some(&args.view))?;
    stats.lap("load");
    Ok(stats)
}

/// Renders every frame and camera that was asked for.
pub(super) fn render_all(args: &RenderArgs, scene: &mut Scene, mut stats: Stats) -> Outcome {
    let plan = Plan::new(args, scene)?;
    let needs_origin = plan.shard.is_some() || args.long.checkpoint.is_some();
    let origin = needs_origin.then(|| Origin::read(args, &scene.loaded.inputs)).transpose()?;
    stats.lap("load");
    for (index, frame) in plan.frames().enumerate() {
        views::update(scene, &args.scene.scene, frame)?;
        stats.lap("flatten");
        let views = args.views(scene, frame)?;
        let jobs = jobs(&plan, scene, (&views, frame), origin.as_ref())?;
        if index == 0 {
            plan.check(scene, &views)?;
            views::warn_if_black(scene, &args.scene.scene, &views);
        }
        jobs.iter().try_for_each(|job| job.run(&mut stats))?;
    }
    args.stats.map_or(Ok(()), |format| super::print(stats.report(scene.flat(), format)))
}

/// One job for each of a frame's cameras. With an `origin`, they have fingerprints.
pub(super) fn jobs<'a>(
    plan: &'a Plan,
    scene: &'a Scene,
    (views, frame): (&'a [View], u32),
    origin: Option<&Origin>,
) -> Outcome<Vec<Job<'a>>> {
    let job = |((index, view), target)| {
        let mark =
            origin.map(|origin| move |print: &mut _| origin.mark(print, plan.args, scene.flat(), (index, view), frame));
        Job::new(scene.flat(), view, plan, target, mark)
    };
    views.iter().enumerate().zip(plan.targets(scene, views, frame)?).map(job).collect()
}

impl RenderArgs {
    pub fn output(&self) -> Option<&Path> {
        self.output.as_deref().or(self.short_output.as_deref())
    }

    pub fn is_sequence(&self) -> bool {
        self.frames.is_some() || self.turntable.is_some()
    }

    pub fn frame_numbers(&self) -> RangeInclusive<u32> {
        self.frames.clone().unwrap_or(0..=self.turntable.map_or(0, |count| count - 1))
    }

    pub fn has_several_frames(&self) -> bool {
        self.frame_numbers().nth(1).is_some()
    }

    pub fn wants_scene_lens(&self) -> bool {
        self.short_lens == Some(true)
    }

    /// The layers that were asked for, and `more`: each once, in an order that the spelling of the flag does not change.
    fn layers(&self, more: &[Aov]) -> Vec<Aov> {
        Aov::ALL.iter().map(|known| known.0).filter(|aov| self.aov.contains(aov) || more.contains(aov)).collect()
    }

    pub fn options(&self) -> RenderOptions {
        let aovs = self.layers(if self.long.denoise { &GUIDES } else { &[] });
        RenderOptions { crop: self.crop, schedule: self.traversal, aovs }
    }

    pub fn finish(&self) -> Finish {
        Finish { layers: self.layers(&[]), denoise: self.long.denoise }
    }

    /// Finds the denoiser if this command will need it. A shard is denoised when it is merged.
    pub fn check_denoiser(&self) -> Outcome {
        if self.long.denoise && (self.long.shard.is_none() || self.has_several_frames()) {
            Denoiser::load()?;
        }
        Ok(())
    }

    /// The cameras for one frame, with every flag applied.
    pub fn views(&self, scene: &Scene, frame: u32) -> Outcome<Vec<View>> {
        let mut flags =
            ViewArgs { soft_shadows: self.view.soft_shadows || self.short_soft == Some(true), ..self.view.clone() };
        if self.wants_scene_lens() {
            let lens = scene.loaded.default_lens.or(scene
                .flat()
                .views()
                .iter()
                .map(|view| view.lens)
                .find(|lens| lens.aperture > 0.0));
            let aperture = flags.aperture.or(lens.map(|lens| lens.aperture));
            flags.aperture =
                Some(aperture.ok_or_else(|| usage("this scene has no lens to turn on; give one with --aperture"))?);
            flags.focus = flags.focus.or(lens.map(|lens| lens.focus));
        }
        let mut views = views::select(scene, &self.scene.scene, &flags)?;
        for (view, count) in views.iter_mut().filter_map(|view| Some((view, self.turntable?))) {
            let pivot = view.subject(scene.flat());
            // The camera's right is level, so the scene's vertical is the axis most like its up.
            let (up, axes) = (view.transform.vector(Vec3::unit_y()), [Vec3::unit_z(), Vec3::unit_y()]);
            let level =
                |axis: &Vec3| view.transform.vector(Vec3::unit_x()).dot(*axis).abs() < 1e-3 && up.dot(*axis) > 0.5;
            let vertical = flags.up.or(axes.into_iter().rfind(level)).unwrap_or(Vec3::unit_y());
            let turn = Transform::rotation(vertical, 360.0 * (frame % count) as f32 / count as f32);
            view.transform = Transform::translation(pivot) * turn * Transform::translation(-pivot) * view.transform;
        }
        for view in views.iter_mut().filter(|_| self.long.noise_threshold.is_some()) {
            view.settings.noise_threshold = self.long.noise_threshold;
            if view.settings.samples == 1 {
                return Err(usage("--noise-threshold needs --spp, the most samples that a pixel may get"));
            }
        }
        Ok(views)
    }

    /// Refuses flags that would do nothing for any of these files.
    pub fn check_formats(&self, files: &[PathBuf]) -> Outcome {
        check_formats(files, self.view.transparent, self.view.exposure.is_some() || self.view.tonemap.is_some())
    }
}
