//! A world together with all that is needed to render it, frame after frame.

use std::path::Path;

use hecs::World;

use crate::diagnostic::{Error, Result};
use crate::flat::FlatScene;
use crate::flatten::{Work, flatten};
use crate::image::Picture;
use crate::registry::{LoadOptions, Loaded, Loading, Registry, Stage};
use crate::render::{Progress, RenderOptions, Renderer};
use crate::scene::{Time, animate, propagate_transforms};

/// A scene to edit and render. Each [`update`](Self::update) redoes only what has changed since the last.
#[derive(Default)]
pub struct Scene {
    /// The entities. Edit them freely.
    pub world: World,
    /// The types and systems in use. Components of other types are ignored.
    pub registry: Registry,
    /// The moment to render.
    pub time: Time,
    /// The inputs and warnings of the last load.
    pub loaded: Loaded,
    flat: FlatScene,
    work: Work,
}

impl Scene {
    /// An empty scene with the built-in types.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty scene with the types of `registry`.
    pub fn with_registry(registry: Registry) -> Self {
        let (world, time, loaded, flat, work) = Default::default();
        Self { world, registry, time, loaded, flat, work }
    }

    /// Reads a scene or a model in any built-in format.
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
        scene
            .replace_world(&LoadOptions::default(), |loading| loading.load_bytes(path.as_ref(), bytes.as_ref()))
            .map(|()| scene)
    }

    /// Replaces the world by a file's. Trees of meshes that come out the same are kept.
    ///
    /// # Errors
    /// As [`load`](Self::load). The world then stays as it was, and [`loaded`](Self::loaded) lists the files tried.
    pub fn open(&mut self, path: impl AsRef<Path>, options: &LoadOptions) -> Result<()> {
        self.replace_world(options, |loading| loading.load(path.as_ref()))
    }

    fn replace_world(&mut self, options: &LoadOptions, load: impl FnOnce(&mut Loading) -> Result<()>) -> Result<()> {
        let mut world = World::new();
        self.loaded = Loaded::default();
        load(&mut Loading::new(&mut world, &self.registry, options, &mut self.loaded)).map(|()| self.world = world)
    }

    /// Runs the systems for [`time`](Self::time), and flattens the world.
    ///
    /// # Errors
    /// If parents form a cycle, a reference leads nowhere, a limit is passed, or a shape or a camera has a value that
    /// scene files may not, such as a negative radius.
    pub fn update(&mut self) -> Result<&FlatScene> {
        animate(&mut self.world, self.time)?;
        self.registry.run(Stage::Animate, &mut self.world, self.time);
        propagate_transforms(&mut self.world)?;
        self.registry.run(Stage::Placed, &mut self.world, self.time);
        self.work = flatten(&self.world, &self.registry.flatteners, &mut self.flat)?;
        Ok(&self.flat)
    }

    /// As [`update`](Self::update), keeping nothing of the last one. Refitted trees get their full speed back.
    pub fn rebuild(&mut self) -> Result<&FlatScene> {
        self.flat = FlatScene::default();
        self.update()
    }

    /// The result of the last update.
    pub fn flat(&self) -> &FlatScene {
        &self.flat
    }

    /// What the last update had to build and refit.
    pub fn work(&self) -> Work {
        self.work
    }

    /// Updates, and renders the first camera. [`Renderer`] offers the other cameras, crops and extra layers.
    ///
    /// # Errors
    /// As [`update`](Self::update), or if there is no camera.
    pub fn render(&mut self) -> Result<Picture> {
        self.render_with(&Progress::default())
    }

    /// As [`render`](Self::render), while another thread follows or cancels it.
    ///
    /// ```
    /// use raypack::prelude::*;
    ///
    /// let mut scene = Scene::new();
    /// scene.world.spawn((Perspective::default(), RenderSettings::path([512, 512], 100_000)));
    /// let progress = Progress::default();
    /// let partial = std::thread::scope(|threads| {
    ///     let render = threads.spawn(|| scene.render_with(&progress));
    ///     while progress.fraction() == 0.0 {
    ///         std::thread::yield_now();
    ///     }
    ///     progress.cancel();
    ///     render.join().unwrap()
    /// })?;
    /// assert!(progress.fraction() < 1.0 && partial.size == [512, 512]);
    /// # Ok::<(), raypack::Error>(())
    /// ```
    pub fn render_with(&mut self, progress: &Progress) -> Result<Picture> {
        let flat = self.update()?;
        let view = flat.views().first().ok_or_else(|| Error::new("the scene has no camera"))?;
        let renderer = Renderer::new(flat, view, RenderOptions::default())?;
        renderer.check_memory().map(|()| renderer.render(progress))
    }
}
