//! Loading a scene, and rendering it frame by frame and camera by camera.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::event::{Listener, unsaved};
use super::job::{Job, MISSING};
use super::origin::Origin;
use super::plan::Plan;
use super::tally::Tally;
use super::{Event, Request, cameras, finish, passes};
use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::flat::View;
use crate::image::Picture;
use crate::math::Vec3;
use crate::registry::{LoadOptions, Registry};
use crate::render::{Progress, Renderer};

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
    /// The job. Changes to `rules` and `overrides.env` take a new [`load`](Self::load).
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
        let Request { rules, overrides, .. } = &self.request;
        let options = LoadOptions { rules: rules.clone(), lit: overrides.env.is_some(), size: overrides.size };
        self.scene.open(&self.path, &options)?;
        self.is_edited = false;
        if rules.is_some() && !self.scene.loaded.used_rules {
            return Err(Error::usage("--rules applies only to scenes in the line-based text format"));
        }
        overrides.replace_environment(&mut self.scene, &options)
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
        self.update(frame)?;
        let mut views = cameras::select(&self.scene, &self.path, &self.request.overrides)?;
        for (view, count) in views.iter_mut().filter_map(|view| Some((view, self.request.turntable?))) {
            cameras::turn(view, self.scene.flat(), self.request.overrides.up, [frame, count]);
        }
        Ok(views)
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
        let (view, finish) = (self.views(frame)?.swap_remove(0), self.request.finish());
        let renderer = Renderer::new(self.scene.flat(), &view, self.request.guided_options())?;
        let mut film = renderer.check_memory().map(|()| renderer.film())?;
        passes::run(&renderer, (&mut film, view.settings.samples), &self.request, progress, |_| {});
        let mut picture = film.picture();
        finish::denoise(&mut picture, &finish, progress).map(|()| finish::without_guides(picture, &finish))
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
        for (index, frame) in plan.frames().enumerate().take_while(|_| !progress.is_cancelled()) {
            let views = self.views(frame)?;
            tell(Event::StageEnded("flatten"));
            let jobs = Job::all(&plan, &self.scene, (&views, frame), &origin)?;
            if index == 0 {
                unsaved(tell, |_| plan.check((&self.scene, &views), true, progress))?;
                self.darkness_warning(&views).inspect(|warning| tell(Event::Warning(warning)));
            }
            for job in jobs.iter().take_while(|_| !progress.is_cancelled()) {
                if !(plan.store.skips && is_up_to_date(job, &mut tally, tell)) {
                    job.run(progress, tell)?;
                }
            }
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

fn is_up_to_date(job: &Job, tally: &mut Tally, tell: Listener) -> bool {
    let (file, reason) = (&job.target.files[0], job.staleness());
    match reason.as_deref() {
        None => tell(Event::Note(file, "skipped, since it is up to date")),
        Some(MISSING) => {}
        Some(reason) => tell(Event::Note(file, &format!("rendering it again, since {reason}"))),
    }
    let is_up_to_date = reason.is_none();
    tally.add(reason);
    is_up_to_date
}
