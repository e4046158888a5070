//! Resolving the parameters that name files, for any format.

use std::any::{Any, TypeId};
use std::path::Path;
use std::sync::Arc;

use super::Loading;
use crate::diagnostic::Result;
use crate::image::Image;
use crate::params::{DataFile, Resolver, Value};

/// A [`Resolver`] for images and [`DataFile`]s, which are looked for beside `scene`.
pub struct FileResolver<'a, 'l> {
    /// The file that names them.
    pub scene: &'a Path,
    /// The load that they become inputs of.
    pub loading: &'a mut Loading<'l>,
}

impl Resolver for FileResolver<'_, '_> {
    fn resolve(&mut self, wanted: TypeId, value: &Value) -> Option<Result<Box<dyn Any>>> {
        let path = |loading: &Loading| value.text().map(|name| loading.finder.same(self.scene, name));
        if wanted == TypeId::of::<Arc<Image>>() {
            return Some(path(self.loading).and_then(|path| Ok(Box::new(self.loading.image(&path)?) as _)));
        }
        (wanted == TypeId::of::<DataFile>()).then(|| Ok(Box::new(self.loading.data_file(&path(self.loading)?)?) as _))
    }
}
