//! Telling a pbrt scene from other files, and the order in which one is read.

use std::path::Path;

use super::builder::Builder;
use super::outline::Outline;
use super::script::Script;
use crate::diagnostic::{Result, Source};
use crate::formats::renderers::texts::{Texts, unzipped};
use crate::registry::{Format, Loading, SceneFile};

pub(in crate::formats) struct Pbrt;

impl Format for Pbrt {
    fn name(&self) -> &'static str {
        "pbrt-v4"
    }

    fn extensions(&self) -> &[&str] {
        &["pbrt", "gz"]
    }

    fn holds_models(&self) -> bool {
        false
    }

    fn recognizes(&self, head: &str) -> bool {
        head.lines().any(|line| line.trim_start().starts_with("WorldBegin"))
    }

    fn declines(&self, path: &Path, _: &[u8]) -> bool {
        let name = path.to_string_lossy().to_lowercase();
        !name.ends_with(".pbrt") && !name.ends_with(".pbrt.gz")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let bytes = unzipped(file.bytes)?;
        let texts = Texts::default();
        let text = texts.add(file.path, Source::decode(file.path, &bytes).text);
        read(&texts, text, file, loading).map_err(|error| texts.locate(error))
    }
}

fn read<'a>(texts: &'a Texts, text: &'a str, file: SceneFile, loading: &mut Loading) -> Result<()> {
    let folder = [file.path.with_file_name("")];
    let script = Script::read(texts, text, &folder, loading)?;
    let outline = Outline::follow(&script, file.is_root)?;
    let mut builder = Builder::new(&outline, texts, &folder, loading);
    builder.load_images();
    builder.camera()?;
    outline.lights.iter().try_for_each(|light| builder.light(light))?;
    builder.objects()?;
    builder.assembly.spawn(loading)
}
