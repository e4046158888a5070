//! The files that a scene names: images, PLY meshes and packed number lists.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::ids::Ids;
use super::tree::{Node, Tree};
use crate::diagnostic::{Error, Result};
use crate::formats::models::named_files;
use crate::image::Image;
use crate::registry::Loading;

/// What the files with each name hold.
pub type Files<'t, T> = HashMap<&'t str, T>;

pub struct Assets<'a, 'l> {
    scene: &'a Path,
    loading: &'a mut Loading<'l>,
}

/// The images that a scene uses.
pub struct Images<'t> {
    names: Ids<'t, Node<'t>>,
    files: Files<'t, Arc<Image>>,
}

impl Images<'_> {
    /// The image that an `ImageId` refers to, or that an older file's element names outright.
    pub fn named_by(&self, reference: Node) -> Result<Arc<Image>> {
        let name = if reference.is("ImageId") { *self.names.named_by(reference)? } else { reference };
        self.files.get(name.text()).cloned().ok_or_else(|| name.expected("the name of an image file"))
    }
}

impl<'a, 'l> Assets<'a, 'l> {
    pub fn new(scene: &'a Path, loading: &'a mut Loading<'l>) -> Self {
        Self { scene, loading }
    }

    /// Reads the files that `names` hold the paths of, each once, and decodes them on all threads.
    pub fn decode_all<'t, T: Send>(
        &mut self,
        names: impl Iterator<Item = Node<'t>>,
        decode: impl Fn(&Path, &[u8]) -> Result<T> + Sync,
    ) -> Result<Files<'t, T>> {
        let mut seen = HashSet::new();
        let names: Vec<_> = names.filter(|name| seen.insert(name.text())).collect();
        let read = |name: &Node| {
            let path = find(name, self.scene, self.loading);
            let bytes = self.loading.read(&path)?;
            if name.is("plyFile") {
                self.loading.loaded.named.extend(named_files(&path, &bytes, &self.loading.finder));
            }
            Ok((path, bytes))
        };
        let decode = |file: Result<(PathBuf, Vec<u8>)>| {
            file.and_then(|(path, bytes)| decode(&path, &bytes).map_err(|error| error.in_file(&path)))
        };
        let decoded: Vec<_> = names.iter().map(read).collect::<Vec<_>>().into_par_iter().map(decode).collect();
        let label = |(name, file): (Node<'t>, Result<T>)| {
            file.map(|file| (name.text(), file)).map_err(|error| error.or_at(name.content()))
        };
        names.into_iter().zip(decoded).map(label).collect()
    }

    /// Decodes every image that a texture or a light refers to.
    pub fn images<'t>(&mut self, tree: &'t Tree) -> Result<Images<'t>> {
        let textures = || tree.root().section("Textures");
        let lists = || textures().filter(|node| node.is("Images"));
        lists().try_for_each(|list| list.only("Image"))?;
        let names =
            Ids::read("Image", lists().flat_map(|list| list.all("Image")), |name| name.only("id").map(|()| name))?;
        lists()
            .flat_map(|list| list.all("Image"))
            .chain(tree.named("BackgroundTexture"))
            .for_each(|name| self.loading.mention(self.scene, name.text()));
        let by_id = tree.named("ImageId").filter_map(|id| names.get(id.text()).copied());
        let by_name = textures().filter_map(|texture| texture.get("ImageName"));
        let used = by_id.chain(by_name.filter(|name| !matches!(name.text(), "perlin" | "checkerboard")));
        let mut seen = HashSet::new();
        let used = used.chain(tree.named("EnvMapName")).filter(|name| seen.insert(name.text()));
        let used: Vec<_> = used.map(|name| (name, find(&name, self.scene, self.loading))).collect();
        let decoded = self.loading.images(&used, |loading, (_, path)| loading.read(path));
        let label = |((name, path), image): (&(Node<'t>, PathBuf), Result<_>)| {
            image.map(|image| (name.text(), image)).map_err(|error| error.in_file(path).or_at(name.content()))
        };
        let files = used.iter().zip(decoded).map(label).collect::<Result<_>>()?;
        Ok(Images { names, files })
    }
}

fn find(name: &Node, scene: &Path, loading: &Loading) -> PathBuf {
    let found = loading.finder.nearest(scene, name.text());
    found.doubt.inspect(|doubt| name.warn(|| doubt.message().to_owned()));
    found.path
}

/// The numbers of a `binaryFile`: a count, then that many records of `width` little-endian four-byte numbers.
pub fn packed(bytes: &[u8], width: usize) -> Result<&[[u8; 4]]> {
    let cut_off = || Error::new("the file is too short to hold its count");
    let (count, records) = bytes.split_first_chunk().ok_or_else(cut_off)?;
    let (count, found) = (u32::from_le_bytes(*count), records.len());
    let needed = u64::from(count) * 4 * width as u64;
    if needed != found as u64 {
        return Err(Error::new(format!("expected {needed} bytes for the {count} records declared, found {found}")));
    }
    Ok(records.as_chunks().0)
}
