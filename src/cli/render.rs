//! The `render` command.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::args::{SceneArgs, ViewArgs};
use super::long::LongArgs;
use super::meter::Meter;
use super::stats::{Stats, StatsFormat};
use super::terminal::{self, Outcome, print, show, usage};
use super::values::{self, choice, open_choice};
use super::{signals, watch};
use crate::query::Schedule;
use crate::registry::Registry;
use crate::render::{Aov, Progress, Rect, RenderOptions};
use crate::session::{Event, Request, Session, is_piped};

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
    /// A file (.png, .jpg, .webp, .gif, .ppm, .exr, .pfm) or a folder. #### is the frame number, frames without it make one animated .gif, and - is a PNG on standard output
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
    /// AOVs, or extra layers: inside an EXR file, and otherwise beside the image as NAME-LAYER
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = open_choice::<Aov>(), help_heading = "Output")]
    aov: Vec<String>,
    /// The frames to render, both included
    #[arg(long, value_name = "A..B", value_parser = values::frames, help_heading = "Animation")]
    pub frames: Option<RangeInclusive<u32>>,
    /// Take the camera once around the scene in N frames, numbered from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(values::MAX_FRAMES)), help_heading = "Animation")]
    pub turntable: Option<u32>,
    /// Play a glTF animation, by name or number: all of it, unless --frames or a still image's name says otherwise
    #[arg(long, value_name = "NAME", help_heading = "Animation")]
    animation: Option<String>,
    /// Frames to a second, of that animation and of an animated GIF [default: 24]
    #[arg(long, value_name = "N", value_parser = values::positive, help_heading = "Animation")]
    fps: Option<f32>,
    /// Take N pictures from all over the upper hemisphere under the same light, numbered from 0
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(values::MAX_FRAMES)), help_heading = "Animation")]
    views: Option<u32>,
    /// Write every camera to this file, in the transforms.json layout of NeRF and splatting tools
    #[arg(long, value_name = "FILE.json", help_heading = "Animation")]
    poses: Option<PathBuf>,
    /// Render again whenever the scene or one of its assets changes
    #[arg(long, help_heading = "Animation")]
    pub watch: bool,
    #[command(flatten)]
    pub long: LongArgs,
}

pub(super) fn run(args: &RenderArgs, registry: Registry) -> Outcome {
    signals::listen();
    let mut session = args.session(registry)?;
    if session.request.output.as_deref().is_some_and(is_piped) && (args.watch || args.stats.is_some()) {
        return Err(usage("-o - keeps standard output for one PNG, so it cannot go with --watch or --stats"));
    }
    let outcome = match args.watch {
        true => watch::run(&mut session, args.quiet, |session, stats, progress| args.render(session, stats, progress)),
        false => {
            let stats = Stats::start();
            terminal::load(&mut session).and_then(|()| args.render(&mut session, stats, &Arc::new(signals::progress())))
        }
    };
    // The process is about to end, which frees a large scene faster than dropping it does.
    std::mem::forget(session);
    outcome
}

impl RenderArgs {
    /// The session that the flags describe, with nothing loaded yet.
    pub fn session(&self, registry: Registry) -> Outcome<Session> {
        let mut overrides = self.view.overrides(&registry)?;
        overrides.soft_shadows |= self.short_soft == Some(true);
        (overrides.scene_lens, overrides.noise_threshold) = (self.short_lens == Some(true), self.long.noise_threshold);
        let aovs = self.aov.iter().map(|name| registry.aov_named(name)).collect::<Result<_, _>>();
        let LongArgs { time_limit, checkpoint, save_every, shard, shard_prefix, skip_existing, denoise, .. } =
            self.long.clone();
        let request = Request {
            output: self.output.clone().or(self.short_output.clone()),
            overrides,
            options: RenderOptions {
                crop: self.crop,
                schedule: self.traversal,
                aovs: aovs.map_err(crate::Error::into_usage)?,
            },
            frames: self.frames.clone(),
            turntable: self.turntable,
            views: self.views,
            poses: self.poses.clone(),
            animation: self.animation.clone(),
            fps: self.fps,
            time_limit,
            checkpoint,
            save_every,
            shard,
            shard_prefix,
            skip_existing,
            denoise,
            ..Request::default()
        };
        Ok(self.scene.session(registry, request))
    }

    fn render(&self, session: &mut Session, mut stats: Stats, progress: &Arc<Progress>) -> Outcome {
        let mut meter = None;
        let outcome = session.render(progress, |event| {
            signals::follow(event);
            stats.follow(event);
            match event {
                Event::ImageBegan { file, .. } if !self.quiet => {
                    meter = Some(Meter::start(progress.clone(), file, self.long.time_limit));
                }
                Event::ImageEnded(_) => drop(meter.take()),
                _ => show(event, self.quiet),
            }
        });
        signals::conclude(outcome)?;
        self.stats.map_or(Ok(()), |format| print(stats.report(session.scene.flat(), progress.rays(), format)))
    }
}
