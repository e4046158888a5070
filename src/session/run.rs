//! Loading a scene, and rendering it frame by frame and camera by camera.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::event::{Listener, unsaved};
use super::job::Job;
use super::origin::Origin;
use super::plan::Plan;
use super::poses::Poses;
use super::tally::Tally;
use super::{Event, Request, cameras, movie, passes, staging};
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::flat::View;
use crate::image::Picture;
use crate::math::Vec3;
use crate::registry::Registry;
use crate::render::Progress;

/// A scene and a job to do with it.
///
/// ```no_run
/// use raypack::prelude::*;
///
/// let mut request = Request::default();
/// request.turntable = Some(36);
/// request.output = Some("frames/####.png".into());
/// request.checkpoint = Some("sums".into());
/// Session::open(Registry::default(), "model.glb", request)?.render(&Progress::default(), |_event| {})?;
/// # Ok::<(), raypack::Error>(())
/// ```
pub struct Session {
    pub(crate) scene: Scene,
    /// Whether the scene may be other than its files say.
    is_edited: bool,
    /// The job. Changes to what is read, to the environment and to what a bare model is framed and lit for take a new
    /// [`load`](Self::load).
    pub request: Request,
    path: PathBuf,
}

impl Session {
    /// For a scene that is built in code, or has yet to be [`load`](Self::load)ed from `path`. The path names outputs
    /// that the request does not.
    pub fn new(scene: Scene, path: impl Into<PathBuf>, request: Request) -> Self {
        Self { scene, is_edited: true, request, path: path.into() }
    }

    /// Loads a scene or a model. Its warnings are in [`Scene::loaded`].
    ///
    /// # Errors
    /// As [`load`](Self::load).
    pub fn open(registry: Registry, path: impl Into<PathBuf>, request: Request) -> Result<Self> {
        let mut session = Self::new(Scene::with_registry(registry), path, request);
        session.load().map(|()| session)
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to edit between renders. Its fingerprint then covers what is flattened, and not only its files.
    pub fn scene_mut(&mut self) -> &mut Scene {
        self.is_edited = true;
        &mut self.scene
    }

    /// The scene's file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Reads the scene's file, again if need be. Trees of meshes that come out the same are kept.
    ///
    /// # Errors
    /// If a file is not valid, or the request makes no sense for it.
    pub fn load(&mut self) -> Result<()> {
        self.request.check()?;
        let (request, path, options) = (&self.request, &self.path, self.request.load_options());
        self.scene.replace_world(
            path,
            &options,
            |loading| loading.load(path),
            |scene| staging::stage(scene, path, request),
        )?;
        (self.is_edited, self.request.animation_frames) = (false, self.scene.loaded.frames);
        if self.request.rules.is_some() && !self.scene.loaded.used_rules {
            return Err(Error::usage("--rules applies only to scenes in the line-based text format"));
        }
        if self.request.fps.is_some() && self.scene.loaded.frames.is_none() && self.request.movie().is_none() {
            return Err(Error::usage(
                "--fps needs a model's animation, with --animation or --frames, or an animated GIF",
            ));
        }
        Ok(())
    }

    /// Runs the systems for a frame, and flattens the scene.
    pub fn update(&mut self, frame: u32) -> Result<()> {
        self.scene.time.frame = frame as f32;
        self.scene.update().map(drop).map_err(|error| error.in_file(&self.path))
    }

    /// Refuses keyframes that blend into a value that is not allowed at any of `frames`.
    pub(crate) fn check_keyframes(&self, frames: &RangeInclusive<u32>) -> Result<()> {
        crate::scene::check_frames(&self.scene.world, frames).map_err(|error| error.in_file(&self.path))
    }

    /// Updates to a frame, and returns the cameras that the request selects, with its overrides and its turntable.
    pub fn views(&mut self, frame: u32) -> Result<Vec<View>> {
        cameras::at(&mut self.scene, &self.path, &self.request, frame)
    }

    /// A black picture is the right one for a scene without light, but seldom what was meant.
    pub(crate) fn darkness_warning(&self, views: &[View]) -> Option<Error> {
        let shows_nothing = |View { settings, .. }: &View| {
            settings.background.color == Vec3::zero()
                && settings.depth_cue.is_none()
                && settings.integrator.is_built_in()
        };
        (self.scene.flat().is_dark() && views.iter().any(shows_nothing)).then(|| {
            let warning = Error::new("nothing in the scene gives light, so the picture is black");
            warning.help("add a light, a sky or an emitter, or pass --env").in_file(&self.path)
        })
    }

    /// Renders a frame of the first selected camera into memory. It keeps to the time limit and denoises, but involves
    /// no file, checkpoint or shard.
    pub fn picture(&mut self, frame: u32, progress: &Progress) -> Result<Picture> {
        self.request.check()?;
        let view = self.views(frame)?.swap_remove(0);
        passes::picture(self.scene.flat(), &view, &self.request, progress)
    }

    /// Renders every frame and camera of the request to its files. If `progress` is cancelled, it saves what there is
    /// and returns.
    ///
    /// # Errors
    /// If the scene or the request is not valid, or a file cannot be written. Outputs are checked before rendering.
    pub fn render(&mut self, progress: &Progress, mut tell: impl FnMut(Event)) -> Result<()> {
        let tell: Listener = &mut tell;
        self.request.check()?;
        let plan = Plan::new(&self.request, &self.path, &self.scene.loaded)?;
        self.check_keyframes(&self.request.frame_numbers())?;
        let (origin, mut tally) = (self.origin(), Tally::default());
        tell(Event::StageEnded("load"));
        if let Some(file) = plan.request.movie() {
            return movie::render(&mut self.scene, (&plan, &origin), file, progress, tell);
        }
        for (index, frame) in plan.frames().enumerate().take_while(|_| !progress.is_cancelled()) {
            let views = self.views(frame)?;
            tell(Event::StageEnded("flatten"));
            if index == 0 {
                // Mistakes with any camera show before the first is rendered.
                (views.len() > 1).then(|| Job::all(&plan, &self.scene, (&views, frame), &origin)).transpose()?;
                self.darkness_warning(&views).inspect(|warning| tell(Event::Warning(warning)));
            }
            let targets = plan.targets(&self.scene, &views, frame)?.into_iter();
            for (camera, target) in targets.enumerate().take_while(|_| !progress.is_cancelled()) {
                if camera > 0 && self.request.views.is_none() {
                    cameras::light_for(&mut self.scene, &views[camera].transform)?;
                }
                let moment = origin.at(&plan.request, &self.scene, frame);
                let job = Job::new(&plan, &self.scene, (camera, &views[camera]), target, &moment)?;
                if (index, camera) == (0, 0) {
                    unsaved(tell, |_| plan.check((&self.scene, &views), true, progress))?;
                }
                if !(plan.store.skips && tally.skips(&job.target.files[0], job.staleness(), tell)) {
                    job.run(progress, tell)?;
                }
            }
        }
        if let Some(file) = plan.request.poses.as_deref().filter(|_| !progress.is_cancelled()) {
            let mut poses = Poses::default();
            for frame in plan.request.frame_numbers() {
                let views = self.views(frame)?;
                poses.add(&plan, &self.scene, &views, frame)?;
            }
            unsaved(tell, |_| poses.write(file))?;
        }
        if plan.store.skips {
            tell(Event::Summary(&tally.summary()));
        }
        Ok(())
    }

    fn origin(&self) -> Origin {
        Origin::new(&self.scene, &self.path, &self.request, self.is_edited)
    }

    /// Checks all that [`render`](Self::render) would before it starts, and creates nothing.
    #[cfg(feature = "cli")]
    pub(crate) fn rehearse(&mut self, progress: &Progress, tell: Listener) -> Result<Rehearsal> {
        self.check_keyframes(&self.request.frame_numbers())?;
        let frame = *self.request.frame_numbers().start();
        let (plan, views) = (Plan::new(&self.request, &self.path, &self.scene.loaded)?, self.views(frame)?);
        let jobs = Job::all(&plan, &self.scene, (&views, frame), &self.origin())?;
        unsaved(tell, |_| plan.check((&self.scene, &views), false, progress))?;
        let marked = |file: &PathBuf| (file.clone(), plan.store.is_expendable(file));
        let images =
            jobs.iter().map(|job| (job.target.files.iter().map(marked).collect(), job.record().digest())).collect();
        Ok(Rehearsal { images, sums: jobs[0].fingerprint.to_string() })
    }
}

/// What the first frame of a render would be.
#[cfg(feature = "cli")]
pub(crate) struct Rehearsal {
    /// For each camera: its files, each with whether it may replace anything, and the digest of its record.
    pub images: Vec<(Vec<(PathBuf, bool)>, String)>,
    /// The first camera's fingerprint.
    pub sums: String,
}
