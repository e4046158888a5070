//! Which frames a session renders, and which files each image involves.

use std::path::{Path, PathBuf};

use super::outputs::{self, Destination, harmless, numbered};
use super::pinhole::Pinhole;
use super::store::{Store, is_piped, unfinished_name};
use super::{Request, layers};
use crate::Scene;
use crate::diagnostic::{Error, Result, shown};
use crate::files::{tagged, with_suffix};
use crate::flat::View;
use crate::image::FileFormat;
use crate::registry::Loaded;
use crate::render::{Finish, Progress, Shard};

/// The files of one camera at one frame.
pub(super) struct Target {
    /// Where the image goes, or the shard.
    pub files: Vec<PathBuf>,
    pub checkpoint: Option<PathBuf>,
}

pub(super) struct Plan {
    pub request: Request,
    /// The scene's file.
    pub scene: PathBuf,
    pub finish: Finish,
    /// The share of each image to render. Where there are several frames, those are shared out instead.
    pub shard: Option<Shard>,
    pub store: Store,
    destination: Destination,
}

/// The name that `--shard-prefix` gives to a shard of the camera at `index`.
pub(crate) fn prefixed(prefix: &Path, index: usize, shard: impl std::fmt::Display) -> PathBuf {
    with_suffix(prefix, &format!("-{}-{shard}", index + 1))
}

impl Plan {
    pub fn new(request: &Request, scene: &Path, loaded: &Loaded) -> Result<Self> {
        let destination = match &request.output {
            Some(path) if request.is_in_batch => Destination::Exactly(path.clone()),
            output => Destination::new(output.as_deref(), loaded)?,
        };
        let shard = request.shard.filter(|_| !request.has_several_frames());
        if let (Destination::File(path), Some(_), None) = (&destination, shard, &request.shard_prefix)
            && FileFormat::of(path) != Some(FileFormat::Exr)
        {
            let name = shown(path);
            return Err(Error::usage(format!(
                "a shard is an EXR file, so `{name}` must end in .exr; `merge` makes the image"
            )));
        }
        let skips = request.skip_existing || request.shard.is_some() && shard.is_none();
        let named = if let Destination::File(path) = &destination { Some(path) } else { None };
        let is_plain = !(skips || request.is_sequence() || request.shard.is_some()) && request.options.aovs.is_empty();
        if named.is_some_and(|path| is_piped(path)) && !is_plain {
            return Err(Error::usage(
                "-o - writes one PNG, so it cannot go with frames, shards, --aov or --skip-existing",
            ));
        }
        let has_extras = request.shard.is_some() || request.checkpoint.is_some() || request.poses.is_some();
        if request.movie().is_some() && (has_extras || !request.options.aovs.is_empty()) {
            let error = Error::usage("an animated GIF is made in one go, with no shards, checkpoint, poses or layers");
            return Err(error.help("for a file to each frame, put #### in the name"));
        }
        if request.poses.is_some() && (shard.is_some() || named.is_some_and(|path| is_piped(path))) {
            return Err(Error::usage(
                "--poses names each image's file, so it cannot go with -o - or with shards of one image",
            ));
        }
        let chosen = named.into_iter().chain(&request.checkpoint).chain(&request.poses).cloned().collect();
        let store = Store { chosen, conventional: loaded.default_output.clone(), skips };
        Ok(Self {
            request: request.clone(),
            scene: scene.to_owned(),
            finish: request.finish(),
            shard,
            store,
            destination,
        })
    }

    pub fn frames(&self) -> impl Iterator<Item = u32> + use<> {
        let share = self.request.shard.filter(|_| self.shard.is_none());
        let (number, count) = share.map_or((1, 1), |shard| (shard.number(), shard.count()));
        self.request.frame_numbers().skip(number as usize - 1).step_by(count as usize)
    }

    /// The files for each of one frame's `views`.
    pub fn targets(&self, scene: &Scene, views: &[View], frame: u32) -> Result<Vec<Target>> {
        let (request, one_file) = (&self.request, matches!(self.destination, Destination::File(_)));
        if views.len() > 1 && one_file {
            return Err(Error::usage(format!(
                "the scene has {} cameras, but the output is one file; pick one with --camera, or name a folder",
                views.len()
            )));
        }
        let sequence = request.is_sequence();
        let target = |(index, view): (usize, &View)| {
            let several = scene.flat().views().len() > 1;
            let images = self.destination.files((&self.scene, &scene.loaded), (view, several), (frame, sequence));
            let files = match (self.shard, &request.shard_prefix) {
                (Some(shard), Some(prefix)) => vec![prefixed(prefix, index, format!("{}.exr", shard.number()))],
                (Some(shard), None) if !one_file => {
                    let tag = format!("shard-{}-of-{}", shard.number(), shard.count());
                    vec![tagged(&images[0].with_extension("exr"), &tag)]
                }
                _ => images,
            };
            let own = |path: &PathBuf| if views.len() > 1 { tagged(path, &harmless(&view.name)) } else { path.clone() };
            Target {
                checkpoint: request.checkpoint.as_ref().map(|path| own(&numbered(path.clone(), frame, sequence))),
                files,
            }
        };
        Ok(views.iter().enumerate().map(target).collect())
    }

    /// The files that a finished image consists of.
    pub fn results(&self, target: &Target) -> Vec<PathBuf> {
        target.files.iter().flat_map(|file| layers::with_layer_files(file.clone(), &self.finish.layers)).collect()
    }

    /// Whether even a free name is kept from an unfinished image, as programs that pick up frames need.
    pub fn sets_unfinished_aside(&self) -> bool {
        self.store.skips || self.request.is_sequence() && self.shard.is_none()
    }

    /// Makes sure that every file of every frame may and can be written. The folder is made only if it `may_create` it.
    pub fn check(&self, (scene, views): (&Scene, &[View]), may_create: bool, progress: &Progress) -> Result<()> {
        let folder =
            self.destination.folder(self.request.is_sequence()).filter(|own| !Path::new(".").join(own).is_dir());
        folder.filter(|_| may_create).map_or(Ok(()), outputs::create_folder)?;
        let (mut all, mut spare) = (Vec::from_iter(self.request.poses.clone()), Vec::new());
        views.iter().filter(|_| self.request.poses.is_some()).try_for_each(|view| Pinhole::of(view).map(drop))?;
        for frame in self.frames() {
            for target in self.targets(scene, views, frame)? {
                spare.push(unfinished_name(&target.files[0]));
                all.extend(self.results(&target).into_iter().chain(target.checkpoint));
            }
        }
        outputs::check_names(all.iter().chain(&spare).take_while(|_| !progress.is_cancelled()), &scene.loaded)?;
        let testable = all.iter().take_while(|_| !progress.is_cancelled() && (may_create || folder.is_none()));
        testable.into_iter().try_for_each(|file| outputs::check_writable(file, &self.store))
    }
}
