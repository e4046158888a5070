//! What is to be rendered, and where it goes.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Overrides;
use super::finish::GUIDES;
use super::store::is_piped;
use crate::denoise::Denoiser;
use crate::diagnostic::{Error, Result};
use crate::image::FileFormat;
use crate::params::Choice;
use crate::registry::{LoadOptions, Playback};
use crate::render::{Aov, Finish, RenderOptions, Shard};

/// A job. Each field does what the flag of `raypack render` with its name does, and messages name those flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// A file or a folder. `####` is the frame's number, and `-` is a PNG on standard output.
    pub output: Option<PathBuf>,
    /// For a text scene: the conventions to follow.
    pub rules: Option<String>,
    /// Values for a Mitsuba scene's `$` parameters.
    pub defines: BTreeMap<String, String>,
    /// Changes to the cameras and their settings.
    pub overrides: Overrides,
    /// The crop, the AOVs and the schedule.
    pub options: RenderOptions,
    /// The frames; by default frame 0, or all of a turntable's, the views' or an animation's.
    pub frames: Option<RangeInclusive<u32>>,
    /// Takes the camera once around the scene in this many frames.
    pub turntable: Option<u32>,
    /// Takes this many pictures of one moment from all over the upper hemisphere, numbered as frames are.
    pub views: Option<u32>,
    /// Writes the cameras to this file, in the `transforms.json` layout.
    pub poses: Option<PathBuf>,
    /// The variant of a model's materials.
    pub variant: Option<String>,
    /// A model's animation, by name or number. Unless `frames` or the output say otherwise, all of it is rendered.
    pub animation: Option<String>,
    /// Frames to a second, of a model's animation and of a GIF file.
    pub fps: Option<f32>,
    /// How many frames that animation has turned out to have.
    pub(crate) animation_frames: Option<u32>,
    /// Whether it is one picture of many: of one camera, under a name that the user has not chosen.
    pub(crate) is_in_batch: bool,
    /// Ends each image after this long, even if samples are missing.
    pub time_limit: Option<Duration>,
    /// Keeps the samples in this file, and goes on from it if it exists.
    pub checkpoint: Option<PathBuf>,
    /// How often to save the image so far and the checkpoint.
    pub save_every: Option<Duration>,
    /// Renders only a share: of one image's pixels, or of several frames.
    pub shard: Option<Shard>,
    /// Writes shards to `PREFIX-CAMERA-I.exr`, whatever the output is.
    pub(crate) shard_prefix: Option<PathBuf>,
    /// Leaves out images whose files are finished and up to date.
    pub skip_existing: bool,
    /// Removes noise with Open Image Denoise.
    pub denoise: bool,
}

/// Whether a file's name has a place for the frame's number.
fn has_marks(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().contains('#'))
}

impl Request {
    pub(crate) fn is_sequence(&self) -> bool {
        self.frames.is_some() || self.frame_count().is_some()
    }

    fn frame_count(&self) -> Option<u32> {
        let is_still = |path: &Path| {
            is_piped(path) || FileFormat::of(path).is_some_and(|own| own != FileFormat::Gif) && !has_marks(path)
        };
        let animation =
            self.animation_frames.filter(|_| self.animation.is_some() && !self.output.as_deref().is_some_and(is_still));
        self.turntable.or(self.views).or(animation)
    }

    /// The one GIF file that all frames go into, if they do.
    pub(crate) fn movie(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| self.is_sequence() && FileFormat::of(path) == Some(FileFormat::Gif) && !has_marks(path))
    }

    /// `frames` plays a model's first animation, unless they only pick from a turntable or from views.
    pub(super) fn load_options(&self) -> LoadOptions {
        let (is_named, default) = (self.animation.is_some(), Playback::default());
        let plays = is_named || self.frames.is_some() && self.turntable.or(self.views).is_none();
        let playback =
            Playback { animation: self.animation.clone(), fps: self.fps.unwrap_or(default.fps), in_parts: is_named };
        LoadOptions {
            rules: self.rules.clone(),
            defines: self.defines.clone(),
            variant: self.variant.clone(),
            playback: plays.then_some(playback),
            ..LoadOptions::default()
        }
    }

    pub(super) fn frame_numbers(&self) -> RangeInclusive<u32> {
        self.frames.clone().unwrap_or(0..=self.frame_count().map_or(0, |count| count.saturating_sub(1)))
    }

    pub(crate) fn has_several_frames(&self) -> bool {
        self.frame_numbers().nth(1).is_some()
    }

    /// The AOVs that were asked for, and `more`: each once, in an order that the spelling of the flag does not change.
    fn layers(&self, more: &[Aov]) -> Vec<Aov> {
        let mut all = [&self.options.aovs, more].concat();
        all.sort_by_key(|aov| (Aov::ALL.iter().take_while(|known| known.0 != *aov).count(), aov.name()));
        all.dedup();
        all
    }

    /// The options with the denoiser's guides.
    pub(super) fn guided_options(&self) -> RenderOptions {
        RenderOptions { aovs: self.layers(if self.denoise { &GUIDES } else { &[] }), ..self.options.clone() }
    }

    pub(super) fn finish(&self) -> Finish {
        Finish { layers: self.layers(&[]).iter().map(|aov| aov.name().to_owned()).collect(), denoise: self.denoise }
    }

    /// Refuses what is wrong whatever the scene is. A shard needs no denoiser, since it is denoised when it is merged.
    pub(crate) fn check(&self) -> Result<()> {
        if self.frame_count() == Some(0) || self.frame_numbers().is_empty() {
            return Err(Error::usage("there must be at least one frame"));
        }
        let Overrides { eye, orbit, .. } = &self.overrides;
        if self.views.is_some()
            && (self.turntable.is_some() || self.animation.is_some() || eye.is_some() || orbit.is_some())
        {
            return Err(Error::usage(
                "--views places its own cameras at one moment, so it cannot go with --turntable, --animation, --eye or --orbit",
            ));
        }
        if let Some(count) = self.views.filter(|count| self.frame_numbers().end() >= count) {
            return Err(Error::usage(format!(
                "--frames goes past the last of the {count} views, which is {}",
                count - 1
            )));
        }
        if self
            .poses
            .as_deref()
            .is_some_and(|path| !path.extension().is_some_and(|own| own.eq_ignore_ascii_case("json")))
        {
            return Err(Error::usage("the file of --poses must end in .json"));
        }
        let Overrides { ground, transparent, .. } = self.overrides;
        if ground && transparent && self.output.as_deref().and_then(FileFormat::of) == Some(FileFormat::Gif) {
            let error =
                Error::usage("a GIF's pixels are either clear or opaque, so it cannot hold the shadow of --ground");
            return Err(error.help("use --background in place of --transparent"));
        }
        if self.fps.is_some_and(|fps| !(0.01..=1000.0).contains(&fps)) {
            return Err(Error::usage("--fps must be from 0.01 to 1000"));
        }
        if self.denoise && (self.shard.is_none() || self.has_several_frames()) {
            Denoiser::load()?;
        }
        self.overrides.check()
    }
}
