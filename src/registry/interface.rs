//! The registry, its formats and a load in progress, each of which holds or is handed another.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use hecs::World;

use super::finder::Finder;
use super::{Stage, Type};
use crate::diagnostic::{Error, Result, Source};
use crate::flatten::Systems;
use crate::image::Image;
use crate::math::Vec3;
use crate::params::DataFile;
use crate::scene::Time;

pub(crate) type System = Arc<dyn Fn(&mut World, Time) -> Result<()> + Send + Sync>;

/// What a system returns: nothing, or a [`Result`] whose error ends the update.
pub trait SystemResult {
    /// The error, if there is one.
    fn into_result(self) -> Result<()>;
}

impl SystemResult for () {
    fn into_result(self) -> Result<()> {
        Ok(())
    }
}

impl SystemResult for Result<()> {
    fn into_result(self) -> Result<()> {
        self
    }
}

/// The types, systems and formats that scenes can use. [`Registry::default`] has all the built-in ones.
///
/// Each method panics if its name is already taken by a type of the same use, which is a mistake in the program.
#[derive(Clone)]
pub struct Registry {
    pub(super) types: Vec<Type>,
    pub(super) systems: Vec<(Stage, System)>,
    pub(super) formats: Vec<Arc<dyn Format>>,
    pub(crate) flatteners: Systems,
    /// How many of the types, systems and formats are built in.
    pub(super) built_in: usize,
}

/// A file to load.
#[derive(Clone, Copy, Debug)]
pub struct SceneFile<'a> {
    /// Where it is. Its assets are looked for beside it.
    pub path: &'a Path,
    /// What it holds.
    pub bytes: &'a [u8],
    /// Whether it is the scene itself, and not a part of another. Only then should it supply what it lacks, such as a
    /// camera or a light.
    pub is_root: bool,
}

impl<'a> SceneFile<'a> {
    /// The content as text.
    pub fn source(&self) -> Source<'a> {
        Source::decode(self.path, self.bytes)
    }
}

/// A kind of scene file. All that a format does is spawn entities.
pub trait Format: Send + Sync + 'static {
    /// What messages call it.
    fn name(&self) -> &'static str;

    /// The extensions that settle a file as this format, in lower case and without the dot.
    fn extensions(&self) -> &[&str];

    /// Whether a file with another extension looks like this format, from the text at its start.
    fn recognizes(&self, head: &str) -> bool {
        let _ = head;
        false
    }

    /// Whether a file with one of its extensions belongs to another format that has the same.
    fn declines(&self, path: &Path, bytes: &[u8]) -> bool {
        let _ = (path, bytes);
        false
    }

    /// Whether its files are models, which `raypack batch` pictures when it finds them in a folder. A format whose
    /// extension other files have too should say no.
    fn holds_models(&self) -> bool {
        true
    }

    /// Spawns the file's entities into `loading.world`.
    ///
    /// # Errors
    /// Should say what was expected, and be passed through [`Source::locate`] to get a line and a column.
    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()>;
}

/// Choices that change how a file is read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    /// For formats with several sets of conventions: the set to use, in place of the one that the file suggests.
    pub rules: Option<String>,
    /// Values for a scene's parameters, such as Mitsuba's `$name`.
    pub defines: BTreeMap<String, String>,
    /// The caller will add light of its own, so a bare model gets none, and no exposure.
    pub lit: bool,
    /// The picture's size, if the caller will override it, so that an automatic camera can frame for it.
    pub size: Option<[u32; 2]>,
    /// The variant of a model's materials to use.
    pub variant: Option<String>,
    /// How to play a model's animations. Without it, models stand still in their default pose.
    pub playback: Option<Playback>,
}

/// Which of a model's animations to play, and how fast.
#[derive(Clone, Debug, PartialEq)]
pub struct Playback {
    /// A name, or a number from 0. By default it is the first, with any later ones that move only other things.
    pub animation: Option<String>,
    /// Frames to a second.
    pub fps: f32,
    /// Whether models that are parts of a scene play too.
    pub in_parts: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self { animation: None, fps: 24.0, in_parts: true }
    }
}

/// What loading found out, besides the entities.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Loaded {
    /// Every file that was read or looked for, the scene first.
    pub inputs: Vec<PathBuf>,
    /// Files that the scene names, whether or not it has a use for them. Output replaces neither these nor the inputs.
    pub named: Vec<PathBuf>,
    /// Oddities that did not stop the load.
    pub warnings: Vec<Error>,
    /// Where the format's own convention puts the image, if it has one. Such a format also gives this extension to an
    /// output name that has none.
    pub default_output: Option<PathBuf>,
    /// The lens to use when depth of field is asked for without numbers.
    pub default_lens: Option<crate::camera::Lens>,
    /// Whether the format heeded [`LoadOptions::rules`].
    pub used_rules: bool,
    /// The names of the parameters that the scene reads: see [`LoadOptions::defines`].
    pub defines: BTreeSet<String>,
    /// Whether only its first camera is rendered, unless another is asked for.
    pub has_main_camera: bool,
    /// Where the world's origin is in the file's own coordinates. It is moved to a scene that is far from zero for its
    /// size: see [`to_world`](Self::to_world) and [`to_file`](Self::to_file).
    pub origin: Vec3,
    /// If the file is a bare model: the direction that it stands along.
    pub model_up: Option<Vec3>,
    /// The names of its models' material variants.
    pub variants: Vec<String>,
    /// The names of their animations. One without a name has its number.
    pub animations: Vec<String>,
    /// How many frames the animations last, if any is playing.
    pub frames: Option<u32>,
    /// Whether it has walls around its lamps or its furniture.
    pub(crate) is_room: bool,
    /// Whether its camera was placed to frame it.
    pub(crate) is_framed: bool,
    /// What this release reads differently from the first, for fingerprints.
    pub(crate) revised: BTreeSet<&'static str>,
    /// Whether any model has been read around an origin of its own.
    pub(crate) has_far_parts: bool,
    pub(super) readings: HashMap<PathBuf, Reading>,
}

/// An input as it was when it was read. One that could not be read has no digest.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// Its length and its time of modification.
    pub stamp: Option<(u64, SystemTime)>,
    pub digest: Option<u128>,
}

/// A load in progress.
pub struct Loading<'a> {
    /// Where entities go.
    pub world: &'a mut World,
    /// What type names mean.
    pub registry: &'a Registry,
    /// The caller's choices.
    pub options: &'a LoadOptions,
    /// What the caller gets back.
    pub loaded: &'a mut Loaded,
    /// The radiance that the file just loaded means by white. A format with units of its own sets it, and one that
    /// includes other files divides their light by it.
    pub white: f32,
    pub(crate) finder: Finder,
    /// By the hash of their files.
    pub(super) images: HashMap<u128, Arc<Image>>,
    pub(super) data_files: HashMap<PathBuf, DataFile>,
    pub(super) depth: usize,
    pub(super) includes: usize,
    pub(super) copied: usize,
}
