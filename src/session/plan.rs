//! Which frames a session renders, and which files each image involves.

use std::path::{Path, PathBuf};

use super::outputs::{self, Destination, harmless, numbered, tagged, with_suffix};
use super::{Request, layers};
use crate::Scene;
use crate::diagnostic::{Error, Result, shown};
use crate::flat::View;
use crate::image::FileFormat;
use crate::registry::Loaded;
use crate::render::{Finish, Progress, Shard};

/// The files of one camera at one frame.
pub(super) struct Target {
    /// Where the image goes, or the shard.
    pub files: Vec<PathBuf>,
    /// Where the image so far goes in place of `files`, if their being there must mean that it is finished.
    pub unfinished: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
}

pub(super) struct Plan {
    pub request: Request,
    /// The scene's file.
    pub scene: PathBuf,
    pub finish: Finish,
    /// The share of each image to render. Where there are several frames, those are shared out instead.
    pub shard: Option<Shard>,
    /// Whether images whose files exist are left out.
    pub skips: bool,
    destination: Destination,
}

/// The name that `--shard-prefix` gives to a shard of the camera at `index`.
pub(crate) fn prefixed(prefix: &Path, index: usize, shard: impl std::fmt::Display) -> PathBuf {
    with_suffix(prefix, &format!("-{}-{shard}", index + 1))
}

impl Plan {
    pub fn new(request: &Request, scene: &Path, loaded: &Loaded) -> Result<Self> {
        let destination = Destination::new(request.output.as_deref(), loaded)?;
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
        Ok(Self {
            request: request.clone(),
            scene: scene.to_owned(),
            finish: request.finish(),
            shard,
            skips,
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
            // A shard says itself whether it is finished, but only once it has been read.
            let set_aside = self.skips || sequence && self.shard.is_none();
            let own = |path: &PathBuf| if views.len() > 1 { tagged(path, &harmless(&view.name)) } else { path.clone() };
            Target {
                unfinished: set_aside.then(|| tagged(&files[0], "unfinished")),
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

    /// Makes sure that every file of every frame may and can be written.
    pub fn check(&self, scene: &Scene, views: &[View], progress: &Progress) -> Result<()> {
        self.destination.prepare(self.request.is_sequence())?;
        let mut all = Vec::new();
        for frame in self.frames() {
            for target in self.targets(scene, views, frame)? {
                all.extend(self.results(&target).into_iter().chain(target.unfinished).chain(target.checkpoint));
            }
        }
        outputs::check(all.iter().take_while(|_| !progress.is_cancelled()), &scene.loaded)
    }
}
