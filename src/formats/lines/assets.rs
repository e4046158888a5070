//! The files that a scene names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hecs::World;

use super::statement::Statement;
use crate::diagnostic::{Error, Result, Source, Span};
use crate::image::Image;
use crate::registry::Loading;
use crate::shape::Mesh;

/// A file, and the words that name it.
pub(super) struct Asset {
    /// `None` unless the name leads straight to a file.
    path: Option<PathBuf>,
    scene: PathBuf,
    name: String,
    span: Span,
}

impl Asset {
    /// The file that a statement names, if it names one.
    ///
    /// Programs for this format open it from wherever they are run, which is often a folder above the scene. So it is
    /// looked for from the scene's folder, then from the working folder, then from the folders above the scene.
    pub fn named_by(statement: &Statement, scene: &Path) -> Option<Self> {
        let (name, span) = statement.text()?;
        let name = name.trim_matches('"').replace('\\', "/");
        let whole = std::path::absolute(scene).unwrap_or_default();
        let folders = scene.parent().into_iter().chain([Path::new("")]).chain(whole.ancestors().skip(2));
        let found = folders.map(|folder| folder.join(&name)).find(|path| path.is_file());
        Some(Self { path: found, scene: scene.to_owned(), name, span })
    }

    /// As [`named_by`](Self::named_by), for a statement that has to name one.
    pub fn required_by(statement: &Statement, scene: &Path) -> Result<Self> {
        Self::named_by(statement, scene).ok_or_else(|| statement.words_from(1).expected("a file name"))
    }

    pub fn image(self, loading: &mut Loading) -> Result<Arc<Image>> {
        let path = self.find(loading);
        loading.image(&path).map_err(self.blame())
    }

    /// Adds all that a model file holds to the world.
    pub fn include(self, loading: &mut Loading) -> Result<()> {
        let path = self.find(loading);
        loading.load(&path).map_err(self.blame())
    }

    /// The meshes of a model file, without its materials.
    pub fn meshes(self, loading: &mut Loading) -> Result<Vec<Mesh>> {
        let scene = std::mem::replace(loading.world, World::new());
        let outcome = self.include(loading);
        let mut model = std::mem::replace(loading.world, scene);
        outcome.map(|()| model.query_mut::<&Mesh>().into_iter().cloned().collect())
    }

    fn find(&self, loading: &mut Loading) -> PathBuf {
        self.path.clone().unwrap_or_else(|| {
            let found = loading.finder.nearest(&self.scene, &self.name);
            found.doubt.into_iter().for_each(|doubt| loading.warn(&Source::decode(&self.scene, b""), doubt));
            found.path
        })
    }

    fn blame(&self) -> impl FnOnce(Error) -> Error {
        |error| error.or_at(self.span.clone())
    }
}
