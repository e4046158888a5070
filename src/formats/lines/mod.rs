//! The line-based `eye / viewdir / mtlcolor` scenes.
//!
//! A file is read in two steps. `parse` turns pieces of it into vertices, runs of faces and statements, on all threads.
//! `build` then goes through the statements in order, because materials and textures are state.

mod assets;
mod build;
mod faces;
mod keyword;
mod lights;
mod materials;
mod parse;
mod parsed;
mod recognize;
mod rules;
mod shapes;
mod statement;
mod view;

use crate::diagnostic::Result;
use crate::registry::{Format, Loading, Registry, SceneFile};

struct TextScene;

impl Format for TextScene {
    fn name(&self) -> &'static str {
        "text scene (eye, viewdir, mtlcolor)"
    }

    fn extensions(&self) -> &[&str] {
        &[]
    }

    fn recognizes(&self, head: &str) -> bool {
        recognize::is_scene(head.as_bytes())
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let source = file.source();
        let parsed = parse::parse(source.text.as_bytes());
        build::build(parsed, &source, file.is_root, loading).map_err(|error| source.locate(error))
    }
}

pub(super) fn register(registry: Registry) -> Registry {
    registry.format(TextScene)
}
