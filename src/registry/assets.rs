//! Reading the files that a scene names: each is recorded as an input, and each image is decoded once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;
use twox_hash::XxHash3_128;

use super::finder::{Finder, Found};
use super::interface::Reading;
use super::{Loaded, Loading};
use crate::diagnostic::{Error, Result, Source, Span, printable, shown};
use crate::files;
use crate::image::Image;
use crate::params::DataFile;

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

impl Reading {
    fn take(path: &Path) -> (Self, Result<Vec<u8>>) {
        let (stamp, bytes) = (stamp(path), files::read(path));
        (Self { stamp, digest: bytes.as_deref().ok().map(XxHash3_128::oneshot) }, bytes)
    }
}

impl Loaded {
    /// Whether an input has been saved since it was read.
    pub fn has_changed(&self) -> bool {
        self.readings.iter().any(|(path, reading)| stamp(path) != reading.stamp)
    }

    /// The hash of the bytes that were loaded from an input. One that a format has read by itself is read again.
    pub(crate) fn digest(&self, path: &Path) -> Option<u128> {
        let again = || self.inputs.iter().find(|input| *input == path).and_then(|path| files::read(path).ok());
        self.readings
            .get(path)
            .map_or_else(|| again().map(|bytes| XxHash3_128::oneshot(&bytes)), |reading| reading.digest)
    }
}

impl Loading<'_> {
    /// Reads a file and records it as an input, which output never replaces, `--watch` watches and fingerprints cover.
    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>> {
        let (reading, bytes) = Reading::take(path);
        self.record(path, reading).and(bytes)
    }

    fn record(&mut self, path: &Path, reading: Reading) -> Result<()> {
        self.loaded.inputs.push(path.to_owned());
        let digest = reading.digest;
        if self.loaded.readings.entry(path.to_owned()).or_insert(reading).digest != digest {
            return Err(Error::new("the file was saved while the scene was loading").help("try again").in_file(path));
        }
        Ok(())
    }

    /// As [`read`](Self::read) for several files, on all threads. Each one's bytes are kept only while `work` runs.
    pub(crate) fn read_each<J: Sync, T: Send>(
        &mut self,
        files: &[(PathBuf, J)],
        work: impl Fn(&J, &[u8]) -> T + Sync,
    ) -> Vec<Result<T>> {
        let one = |(path, job): &(PathBuf, J)| {
            let (reading, bytes) = Reading::take(path);
            (reading, bytes.map(|bytes| work(job, &bytes)))
        };
        let done: Vec<_> = files.par_iter().with_max_len(1).map(one).collect();
        files.iter().zip(done).map(|((path, _), (reading, outcome))| self.record(path, reading).and(outcome)).collect()
    }

    /// Decodes images on all threads, so that [`image`](Self::image) has them at hand. It reports any errors.
    pub(crate) fn preload_images(&mut self, mut paths: Vec<PathBuf>) {
        paths.sort_unstable();
        paths.dedup();
        self.images(&paths, |loading, path| loading.read(path));
    }

    /// Records that `scene` names an asset, which may never be read.
    pub fn mention(&mut self, scene: &Path, name: &str) {
        self.loaded.named.push(self.finder.nearest(scene, name).path);
    }

    /// Reads an image file, and decodes it once, by however many paths it is named.
    pub fn image(&mut self, path: &Path) -> Result<Arc<Image>> {
        if let Some(known) = self.loaded.readings.get(path).and_then(|reading| self.images.get(&reading.digest?)) {
            return Ok(known.clone());
        }
        self.images([path], |loading, path| loading.read(path)).remove(0).map_err(|error| error.in_file(path))
    }

    /// Decodes on all threads what `read` gives for each of `sources`, and equal bytes only once.
    pub(crate) fn images<S>(
        &mut self,
        sources: impl IntoIterator<Item = S>,
        mut read: impl FnMut(&mut Self, S) -> Result<Vec<u8>>,
    ) -> Vec<Result<Arc<Image>>> {
        let mut new = HashMap::new();
        let note = |source| {
            let bytes = read(self, source)?;
            let digest = XxHash3_128::oneshot(&bytes);
            new.extend((!self.images.contains_key(&digest)).then_some((digest, bytes)));
            Ok(digest)
        };
        let digests: Vec<Result<u128>> = sources.into_iter().map(note).collect();
        // One image takes one thread, so the largest must not start last.
        let mut new: Vec<_> = new.into_iter().collect();
        new.sort_unstable_by_key(|(_, bytes)| std::cmp::Reverse(bytes.len()));
        let decoded: HashMap<_, _> =
            new.into_iter().par_bridge().map(|(digest, bytes)| (digest, Image::decode(&bytes).map(Arc::new))).collect();
        let is_premultiplied = |image: &Arc<Image>| image.is_radiance() && image.has_alpha();
        self.loaded.revised.extend(decoded.values().flatten().any(is_premultiplied).then_some("exr_alpha"));
        self.images.extend(decoded.iter().filter_map(|(&digest, image)| Some((digest, image.clone().ok()?))));
        let image = |digest| decoded.get(&digest).cloned().unwrap_or_else(|| Ok(self.images[&digest].clone()));
        digests.into_iter().map(|digest| digest.and_then(image)).collect()
    }

    /// Reads any other file, once however often it is named.
    pub fn data_file(&mut self, path: &Path) -> Result<DataFile> {
        if let Some(file) = self.data_files.get(path) {
            return Ok(file.clone());
        }
        let file = DataFile::new(path, self.read(path)?);
        self.data_files.insert(path.to_owned(), file.clone());
        Ok(file)
    }

    /// Where the asset that `scene` calls `name` is. A path that differs only in slashes or letter case is the same path.
    pub fn asset_path(scene: &Path, name: &str) -> PathBuf {
        Finder::default().same(scene, name)
    }

    /// As [`asset_path`](Self::asset_path), for formats whose files travel between machines. An absolute path is matched
    /// by its longest tail. So is any other that leads nowhere, with a warning at `span`.
    pub fn find_asset(&mut self, source: &Source, name: &str, span: Span) -> PathBuf {
        let Found { path, doubt } = self.finder.nearest(source.path, name);
        if let Some(doubt) = doubt {
            // The file that was meant may yet appear.
            _ = self.read(&self.finder.same(source.path, name));
            self.warn(source, doubt.or_at(span));
        }
        path
    }

    /// As [`find_asset`](Self::find_asset), for a texture that a model can be shown without, after a warning.
    pub(crate) fn find_texture(&mut self, source: &Source, name: &str, span: Span) -> Option<PathBuf> {
        let path = self.find_asset(source, name, span.clone());
        if path.exists() {
            return Some(path);
        }
        _ = self.read(&path);
        let message =
            format!("the texture `{}` is left out, since there is no `{}`", printable(name.trim()), shown(&path));
        self.warn(source, Error::at(span, message));
        None
    }
}
