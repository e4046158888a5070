//! The part of a render's fingerprint that the renderer cannot know: the files, the camera and the frame.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;

use super::plan::Plan;
use super::{Overrides, Request};
use crate::diagnostic::Result;
use crate::files::read;
use crate::flat::{FlatScene, View};
use crate::render::Fingerprint;

/// Digests of what a scene was loaded from. Where the files are plays no part.
pub(super) struct Origin {
    scene: String,
    assets: Option<String>,
    env: Option<String>,
}

impl Origin {
    pub fn read(plan: &Plan, inputs: &[std::path::PathBuf]) -> Result<Self> {
        let digest = |path: &Path| read(path).map(|bytes| Fingerprint::digest(&bytes));
        let mut seen: HashSet<_> = plan.request.overrides.env.iter().chain([&plan.scene]).collect();
        let mut assets: Vec<_> = inputs.iter().filter(|path| seen.insert(path) && path.is_file()).collect();
        // The order of loading may change between releases.
        assets.sort_by_key(|path| path.file_name());
        let assets = assets.par_iter().map(|path| digest(path)).collect::<Result<String>>()?;
        Ok(Self {
            scene: digest(&plan.scene)?,
            assets: (!assets.is_empty()).then(|| Fingerprint::digest(assets.as_bytes())),
            env: plan.request.overrides.env.as_deref().map(digest).transpose()?,
        })
    }

    /// Adds the origin of one image, which shows the camera at `index` among those that the overrides select.
    ///
    /// The scene's bytes already fix its cameras, so the overrides that change one are recorded, and not its matrix, whose
    /// last bits may differ between releases.
    pub fn mark(
        &self,
        print: &mut Fingerprint,
        request: &Request,
        scene: &FlatScene,
        (index, view): (usize, &View),
        frame: u32,
    ) {
        print.set("scene", &self.scene);
        print.set_some("assets", self.assets.as_ref());
        print.set_some("env", self.env.as_ref());
        print.set_some("rules", request.rules.as_ref());
        print.set_unless("frame", frame, 0);
        print.set_some("turntable", request.turntable);
        print.set("camera", &view.name);
        // Every override is named, so that a new one does not compile until it has been placed. Those ignored here are settings.
        let Overrides {
            scene_lens,
            noise_threshold: _,
            camera,
            eye,
            look_at,
            up,
            fov,
            aperture,
            focus,
            env: _,
            size: _,
            integrator: _,
            max_depth: _,
            soft_shadows: _,
            clamp: _,
            spp: _,
            seed: _,
            filter: _,
            exposure: _,
            tonemap: _,
            transparent: _,
        } = &request.overrides;
        print.set_unless("scene_lens", *scene_lens, false);
        if scene.views().iter().filter(|other| other.name == view.name).count() > 1 {
            print.set("camera_choice", format!("{}#{}", camera.as_deref().unwrap_or_default(), index + 1));
        }
        for (key, point) in [("eye", eye), ("look_at", look_at), ("up", up)] {
            print.set_some(key, point.map(|point| Fingerprint::list(point.as_slice())));
        }
        for (key, number) in [("fov", fov), ("aperture", aperture), ("focus", focus)] {
            print.set_some(key, *number);
        }
    }
}
