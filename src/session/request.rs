//! What is to be rendered, and where it goes.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use super::Overrides;
use super::finish::GUIDES;
use crate::denoise::Denoiser;
use crate::diagnostic::{Error, Result};
use crate::params::Choice;
use crate::render::{Aov, Finish, RenderOptions, Shard};

/// A job. Each field does what the flag of `raypack render` with its name does, and messages name those flags.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// A file or a folder. `####` is the frame's number, and `-` is a PNG on standard output.
    pub output: Option<PathBuf>,
    /// For a text scene: the conventions to follow.
    pub rules: Option<String>,
    /// Changes to the cameras and their settings.
    pub overrides: Overrides,
    /// The crop, the AOVs and the schedule.
    pub options: RenderOptions,
    /// The frames; by default frame 0, or all of a turntable's.
    pub frames: Option<RangeInclusive<u32>>,
    /// Takes the camera once around the scene in this many frames.
    pub turntable: Option<u32>,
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

impl Request {
    pub(crate) fn is_sequence(&self) -> bool {
        self.frames.is_some() || self.turntable.is_some()
    }

    pub(super) fn frame_numbers(&self) -> RangeInclusive<u32> {
        self.frames.clone().unwrap_or(0..=self.turntable.map_or(0, |count| count.saturating_sub(1)))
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
    pub(super) fn check(&self) -> Result<()> {
        if self.turntable == Some(0) || self.frame_numbers().is_empty() {
            return Err(Error::usage("there must be at least one frame"));
        }
        if self.denoise && (self.shard.is_none() || self.has_several_frames()) {
            Denoiser::load()?;
        }
        self.overrides.check()
    }
}
