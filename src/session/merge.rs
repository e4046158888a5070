//! From shards to the image that one machine would have made.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::Event;
use super::event::{Listener, unsaved};
use super::finish::{self, GUIDES};
use super::layers;
use super::outputs;
use super::store::{self, Store};
use crate::diagnostic::{Error, Result, shown};
use crate::files::{self, identity};
use crate::image::ToneMap;
use crate::params::Choice;
use crate::render::{Ending, Progress, ShardFile};

/// Joins the shards of a render, as `raypack merge` does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Merge {
    /// The shards, in any order.
    pub shards: Vec<PathBuf>,
    /// The images to write.
    pub outputs: Vec<PathBuf>,
    /// In place of the render's exposure.
    pub exposure: Option<f32>,
    /// In place of the render's tone map.
    pub tonemap: Option<ToneMap>,
    /// Whether to denoise; by default, as the render asked.
    pub denoise: Option<bool>,
    /// Accepts shards that were stopped before they had all their samples.
    pub partial: bool,
    /// Accepts shards that a time limit ended, but no others that lack samples.
    pub time_limited: bool,
    /// The digest of the render that the shards must be from.
    pub(crate) expected: Option<String>,
    /// Whether the outputs' names are a scene's, and not the user's.
    pub(crate) is_unchosen: bool,
}

impl Merge {
    /// Writes the images, unless `progress` is cancelled first.
    ///
    /// # Errors
    /// If a shard is missing, damaged, unfinished or from another render, or an output cannot be written.
    pub fn run(&self, progress: &Progress, mut tell: impl FnMut(Event)) -> Result<()> {
        self.outputs.iter().try_for_each(|file| store::format_of(file).map(drop)).map_err(Error::into_usage)?;
        outputs::check_formats(&self.outputs, false, self.exposure.is_some() || self.tonemap.is_some())?;
        let shards = self.read_shards()?;
        let (mut picture, mut finish, mut record) = ShardFile::join(&shards)?;
        if self.expected.as_ref().is_some_and(|expected| *expected != record.digest()) {
            let error = Error::new("these shards are not of the render that was submitted");
            return Err(error.help("its tasks have failed, or its files have changed since; submit it again"));
        }
        self.check_finished(&shards, &mut tell)?;
        let count = shards.len();
        drop(shards);
        outputs::check_formats(&self.outputs, picture.is_transparent(), false)?;
        outputs::check_size(&self.outputs, picture.size)?;

        picture.display.exposure = self.exposure.unwrap_or(picture.display.exposure);
        picture.display.tonemap = self.tonemap.unwrap_or(picture.display.tonemap);
        finish.denoise = self.denoise.unwrap_or(finish.denoise);
        if finish.denoise && !GUIDES.iter().all(|guide| picture.has_layer(guide.name())) {
            return Err(Error::usage("these shards lack the denoiser's guides; render them with --denoise"));
        }
        if self.outputs.iter().any(|file| store::is_piped(file)) && !finish.layers.is_empty() {
            return Err(Error::usage("-o - writes one PNG, but these shards have layers"));
        }
        record.render.set_look(picture.display, &finish);
        let files: Vec<_> =
            self.outputs.iter().flat_map(|file| layers::with_layer_files(file.clone(), &finish.layers)).collect();
        let inputs: Vec<_> = self.shards.iter().map(|shard| identity(shard)).collect();
        if let Some(file) = files.iter().find(|file| inputs.contains(&identity(file))) {
            let error = Error::new("the output would replace this shard");
            return Err(error.help("name another output with -o").in_file(file));
        }
        let store =
            Store { chosen: if self.is_unchosen { Vec::new() } else { self.outputs.clone() }, ..Store::default() };
        let goes_aside = record.ending == Ending::Unfinished && files.iter().any(|file| store::holds_more(file));
        let aside = |file: &PathBuf| {
            if goes_aside && !store::is_piped(file) { store::unfinished_name(file) } else { file.clone() }
        };
        let images: Vec<_> = self.outputs.iter().map(aside).collect();
        unsaved(&mut tell, |tell| {
            outputs::check_names(&files, &Default::default())?;
            files.iter().try_for_each(|file| outputs::check_writable(file, &store))?;
            finish::denoise(&mut picture, &finish, progress)?;
            if progress.is_cancelled() {
                return Ok(());
            }
            finish::save(picture, (&finish, &record), (&store, &images), tell)?;
            if record.ending != Ending::Unfinished {
                images.iter().for_each(|file| store::remove_unfinished(file));
            } else if goes_aside {
                let message = format!("this finished image stays; the unfinished one is `{}`", shown(&images[0]));
                tell(Event::Warning(&Error::new(message).in_file(&self.outputs[0])));
            }
            tell(Event::Note(&images[0], &format!("joined from {count} shards")));
            Ok(())
        })
    }

    /// Every shard that cannot be read is reported, so that all can be redone at once.
    fn read_shards(&self) -> Result<Vec<ShardFile>> {
        // A pattern such as `*.exr` also finds what a stopped second render has left beside a finished shard.
        let aside: HashSet<_> = self.shards.iter().map(|shard| store::unfinished_name(shard)).collect();
        let shards = self.shards.par_iter().filter(|shard| !aside.contains(*shard));
        let read = shards.map(|path| ShardFile::decode(path, &files::read(path)?)).collect::<Vec<_>>();
        let mut failures = Vec::new();
        let shards = read.into_iter().filter_map(|shard| shard.map_err(|error| failures.push(error)).ok()).collect();
        failures.into_iter().reduce(Error::and).map_or(Ok(shards), Err)
    }

    fn check_finished(&self, shards: &[ShardFile], tell: Listener) -> Result<()> {
        let short =
            |shard: &ShardFile| Some(format!("`{}` stopped at {} samples", shown(&shard.path), shard.short_at?));
        let is_accepted = |shard: &&ShardFile| self.time_limited && shard.ending == Ending::TimeLimit;
        let short: Vec<_> = shards.iter().filter(|shard| !is_accepted(shard)).filter_map(short).collect();
        let error = Error::new(format!("not every shard is finished: {}", short.join("; ")));
        match (short.is_empty(), self.partial) {
            (true, _) => {}
            (false, true) => tell(Event::Warning(&error)),
            (false, false) => return Err(error.help("render them again, or accept them with --partial")),
        }
        Ok(())
    }
}
