//! Reading a file into a scene.

use std::path::Path;

use hecs::World;

use super::Scene;
use super::stage::{self, Lighting, Shot};
use crate::diagnostic::{Error, Result};
use crate::registry::{LoadOptions, Loaded, Loading};

impl Scene {
    /// Reads a scene or a model in any built-in format. A bare model gets a camera and light.
    ///
    /// # Errors
    /// If a file cannot be read or is not valid. The error names the file and the line.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let mut scene = Self::new();
        scene.open(path, &LoadOptions::default()).map(|()| scene)
    }

    /// As [`load`](Self::load), from memory. `path` tells the format, and where assets are.
    pub fn from_bytes(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let mut scene = Self::new();
        let (path, options) = (path.as_ref(), LoadOptions::default());
        let load = |loading: &mut Loading| loading.load_bytes(path, bytes.as_ref());
        scene.replace_world(path, &options, load, |scene| scene.stage_by_default(&options)).map(|()| scene)
    }

    /// Replaces the world by a file's. Trees of meshes that come out the same are kept.
    ///
    /// # Errors
    /// As [`load`](Self::load). The world then stays as it was, and [`loaded`](Self::loaded) lists the files tried.
    pub fn open(&mut self, path: impl AsRef<Path>, options: &LoadOptions) -> Result<()> {
        let path = path.as_ref();
        self.replace_world(path, options, |loading| loading.load(path), |scene| scene.stage_by_default(options))
    }

    /// Runs `load` on a new world, and then `stage`. If either fails, the old world is put back.
    pub(crate) fn replace_world(
        &mut self,
        path: &Path,
        options: &LoadOptions,
        load: impl FnOnce(&mut Loading) -> Result<()>,
        stage: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (old, time) = (std::mem::replace(&mut self.world, World::new()), self.time);
        self.loaded = Loaded::default();
        let outcome = load(&mut Loading::new(&mut self.world, &self.registry, options, &mut self.loaded))
            .and_then(|()| check_names(options, &self.loaded))
            .and_then(|()| stage(self));
        self.time = time;
        outcome.map_err(|error| error.in_file(path)).inspect_err(|_| self.world = old)
    }

    fn stage_by_default(&mut self, options: &LoadOptions) -> Result<()> {
        let Some(up) = self.loaded.model_up else { return Ok(()) };
        stage::frame(self, &Shot { size: options.size, ..Shot::new(up) })?;
        if options.lit {
            return Ok(());
        }
        let views = |scene: &mut Self, frame: u32| {
            scene.time.frame = frame as f32;
            Ok(scene.update()?.views().to_vec())
        };
        stage::light(self, Lighting::Automatic { up }, self.loaded.frames.unwrap_or(1), &views)
    }
}

/// Refuses a parameter, a variant or an animation that the scene does not have.
fn check_names(options: &LoadOptions, loaded: &Loaded) -> Result<()> {
    let variant = options.variant.as_ref().filter(|name| !loaded.variants.contains(name));
    let animation =
        options.playback.as_ref().and_then(|own| own.animation.as_ref()).filter(|_| loaded.frames.is_none());
    let (define, defines) =
        (options.defines.keys().find(|name| !loaded.defines.contains(*name)), Vec::from_iter(loaded.defines.clone()));
    let unknown = [
        ("parameter", define, &defines),
        ("variant", variant, &loaded.variants),
        ("animation", animation, &loaded.animations),
    ];
    unknown.into_iter().try_for_each(|(what, name, known)| match name {
        Some(_) if known.is_empty() => Err(Error::usage(format!("the file has no {what}s"))),
        Some(name) => Err(Error::unknown_name(what, name, known.iter().map(String::as_str)).into_usage()),
        None => Ok(()),
    })
}
