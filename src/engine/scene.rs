//! A world together with all that is needed to render it, frame after frame.

use hecs::{Entity, World};

use crate::diagnostic::{Error, Result};
use crate::flat::FlatScene;
use crate::flatten::{Work, flatten};
use crate::image::Picture;
use crate::math::Hit8;
use crate::registry::{Loaded, Registry, Stage};
use crate::render::{Progress, RenderOptions, Renderer};
use crate::scene::{
    self, Generated, Known, MeshRef, Name, Parent, PartNames, Time, animate, deform, propagate_transforms,
};

/// What a ray has hit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// The entity with the mesh or the shape.
    pub entity: Entity,
    /// The name of that part of its mesh, such as an OBJ file's `o`; or else its own, or its nearest named ancestor's.
    pub name: Option<String>,
    /// The triangle's number in the entity's own mesh.
    pub triangle: Option<u32>,
}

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

    /// Runs the systems for [`time`](Self::time), and flattens the world.
    ///
    /// # Errors
    /// If a system fails, parents form a cycle, a reference leads nowhere, a limit is passed, or a shape or a camera has a value that
    /// scene files may not, such as a negative radius.
    pub fn update(&mut self) -> Result<&FlatScene> {
        self.run_systems()?;
        self.work = flatten(&self.world, &self.registry.flatteners, &mut self.flat)?;
        Ok(&self.flat)
    }

    pub(super) fn run_systems(&mut self) -> Result<()> {
        let (world, time) = (&mut self.world, self.time);
        if !self.registry.has_systems() {
            return animate(world, time).and_then(|()| propagate_transforms(world)).and_then(|()| deform(world));
        }
        scene::clear_generated(world);
        // Systems must find the entities in one order, whether or not this is the first update.
        scene::give_global_transforms(world);
        animate(world, time)?;
        let mut known = Known::of(world);
        for stage in [Stage::Animate, Stage::Placed] {
            for system in self.registry.systems(stage) {
                let (outcome, new) = (system(world, time), known.newcomers(world));
                new.iter().for_each(|&entity| _ = world.insert_one(entity, Generated));
                outcome.map_err(|error| error.context(format!("at frame {}", time.frame)))?;
                new.iter().try_for_each(|&entity| scene::animate_one(world, entity, time))?;
                if stage == Stage::Placed && !new.is_empty() {
                    propagate_transforms(world)?;
                }
            }
            if stage == Stage::Animate {
                propagate_transforms(world)?;
                deform(world)?;
            }
        }
        Ok(())
    }

    /// What one lane of `hits` has hit, where [`FlatScene::closest_hits`] has traced the last update.
    pub fn identify(&self, hits: &Hit8, lane: usize) -> Option<Identity> {
        let (object, triangle) = self.flat.locate(hits, lane)?;
        let (world, entity) = (&self.world, Entity::from_bits(self.flat.entity_bits(object)?)?);
        let owner = world.get::<&MeshRef>(entity).map_or(entity, |shared| shared.0);
        let part = world.get::<&PartNames>(owner).ok().and_then(|names| Some(names.of(triangle?)?.to_owned()));
        let line = std::iter::successors(Some(entity), |&own| Some(world.get::<&Parent>(own).ok()?.0));
        let name = part
            .or_else(|| line.take(scene::MAX_NESTING).find_map(|own| Some(world.get::<&Name>(own).ok()?.0.clone())));
        Some(Identity { entity, name, triangle })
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
