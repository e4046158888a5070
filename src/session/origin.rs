//! The part of a render's fingerprint that the renderer cannot know: the files, the camera and the frame.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Overrides, Request};
use crate::Scene;
use crate::diagnostic::Result;
use crate::flat::View;
use crate::math::Vec3;
use crate::params::Choice;
use crate::render::{Fingerprint, Renderer};

/// What a scene was made from. Where its files are plays no part.
pub(super) struct Origin {
    files: Fingerprint,
    /// Whether the files alone do not decide the picture.
    needs_probe: bool,
}

/// An origin at one frame.
pub(super) struct Moment<'a> {
    common: Fingerprint,
    request: &'a Request,
    /// How many cameras have each name.
    names: HashMap<&'a str, usize>,
    /// The digest of the flattened scene, if it is to be probed.
    tables: Option<u128>,
}

impl Origin {
    /// `is_edited` is whether the world may be other than its files say.
    pub fn new(scene: &Scene, path: &Path, request: &Request, is_edited: bool) -> Self {
        let (loaded, env, mut files) = (&scene.loaded, request.overrides.env_file(), Fingerprint::default());
        let mut seen: HashSet<_> = env.into_iter().chain([path]).collect();
        let mut assets: Vec<_> = loaded.inputs.iter().filter(|path| seen.insert(path)).collect();
        // The order of loading may change between releases.
        assets.sort_by_key(|path| path.file_name());
        let digest = |path: &Path| loaded.digest(path).map(|digest| format!("{digest:032x}"));
        let digests: Vec<_> = assets.into_iter().map(|path| digest(path)).collect();
        let gaps: Vec<_> = digests.iter().map(|digest| u8::from(digest.is_none())).collect();
        files.set_some("missing", gaps.contains(&1).then(|| Fingerprint::digest(&gaps)));
        let assets: String = digests.into_iter().flatten().collect();
        files.set_some("scene", digest(path));
        files.set_some("assets", (!assets.is_empty()).then(|| Fingerprint::digest(assets.as_bytes())));
        files.set_some("env", env.and_then(digest));
        files.set_some("env_name", request.overrides.built_in_env().map(Choice::name));
        loaded.revised.iter().for_each(|feature| files.set(&format!("revised.{feature}"), 1));
        // Frames of a model showed its default pose at first.
        files.set_some("revised.animations", loaded.frames.map(|_| 1));
        files.set_unless("edited", is_edited, false);
        files.set_some("revised.far_models", loaded.has_far_parts.then_some(1));
        Self { files, needs_probe: is_edited || scene.registry.is_extended() }
    }

    /// The scene's bytes already fix its cameras, so the overrides that change one are recorded, and not its matrix, whose
    /// last bits may differ between releases.
    pub fn at<'a>(&self, request: &'a Request, scene: &'a Scene, frame: u32) -> Moment<'a> {
        let mut print = self.files.clone();
        print.set_some("rules", request.rules.as_ref());
        print.set_some("defines", (!request.defines.is_empty()).then(|| serde_json::json!(request.defines)));
        print.set_unless("frame", frame, 0);
        print.set_some("turntable", request.turntable);
        print.set_some("views", request.views);
        print.set_some("variant", request.variant.as_ref());
        print.set_some("animation", request.animation.as_ref());
        print.set_some("fps", request.fps.filter(|_| scene.loaded.frames.is_some()));
        // Every override is named, so that a new one does not compile until it has been placed. Those ignored here are settings.
        let Overrides {
            scene_lens,
            noise_threshold: _,
            camera: _,
            eye,
            look_at,
            up,
            orbit,
            zoom,
            fov,
            aperture,
            focus,
            env: _,
            env_rotation,
            env_strength,
            ground,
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
            background: _,
        } = &request.overrides;
        print.set_unless("scene_lens", *scene_lens, false);
        let (list, origin) = (|point: Vec3| Fingerprint::list(point.as_slice()), scene.loaded.origin);
        for ([key, moved], point) in [(["eye", "moved.eye"], eye), (["look_at", "moved.look_at"], look_at)] {
            print.set_some(key, point.map(|point| list(point.map(|own| own as f32).into())));
            print.set_some(
                moved,
                point.filter(|_| origin != Vec3::zero()).map(|point| list(scene.loaded.to_world(point))),
            );
        }
        print.set_some("up", up.map(list));
        print.set_some("orbit", orbit.map(|angles| Fingerprint::list(&angles)));
        print.set_unless("ground", *ground, false);
        let lens = [("zoom", zoom), ("fov", fov), ("aperture", aperture), ("focus", focus)];
        for (key, number) in lens.into_iter().chain([("env_rotation", env_rotation), ("env_strength", env_strength)]) {
            print.set_some(key, *number);
        }
        let mut names = HashMap::new();
        scene.flat().views().iter().for_each(|view| *names.entry(view.name.as_str()).or_default() += 1);
        Moment { common: print, request, names, tables: self.needs_probe.then(|| scene.flat().digest()) }
    }
}

impl Moment<'_> {
    /// The whole fingerprint of an image of the camera at `index` among those that the overrides select.
    pub fn fingerprint(&self, renderer: &Renderer, (index, view): (usize, &View)) -> Result<Fingerprint> {
        let mut print = renderer.fingerprint(self.common.clone());
        print.set("camera", &view.name);
        if self.names.get(view.name.as_str()) > Some(&1) {
            let choice = self.request.overrides.camera.as_deref().unwrap_or_default();
            print.set("camera_choice", format!("{choice}#{}", index + 1));
        }
        if let Some(tables) = self.tables {
            print.set_probe(&renderer.probe(tables, &self.request.guided_options())?);
        }
        Ok(print)
    }
}
