//! Rules about the project itself: its layers, and that its own scenes render.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use raypack::prelude::*;

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The layers are the paragraphs of module declarations in `lib.rs`.
#[test]
fn modules_use_only_earlier_layers() {
    let root = std::fs::read_to_string(in_project("src/lib.rs")).unwrap().replace("\r\n", "\n");
    let declared =
        |line: &str| Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned());
    let paragraphs = root.split("\n\n").enumerate();
    let layers: HashMap<_, _> =
        paragraphs.flat_map(|(layer, text)| text.lines().filter_map(declared).map(move |name| (name, layer))).collect();
    assert!(layers.len() > 15);
    for (module, layer) in &layers {
        let folder = in_project("src").join(module);
        for file in files_under(&if folder.is_dir() { folder } else { folder.with_extension("rs") }) {
            let text = std::fs::read_to_string(&file).unwrap();
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                let words = line
                    .split_once("crate::")
                    .into_iter()
                    .flat_map(|(_, rest)| rest.split("::").next())
                    .flat_map(|names| names.split(['{', ',', ' ']));
                for (used, other) in words.filter_map(|word| layers.get_key_value(word.trim_end_matches([';', '}']))) {
                    assert!(used == module || other < layer, "{} uses `{used}`", file.display());
                }
                assert!(
                    !(line.contains("hecs") && (*layer < layers["scene"] || module == "render")),
                    "{} uses hecs",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn every_scene_of_ours_renders_without_a_warning() {
    for file in files_under(&in_project("scenes")) {
        let mut scene = Scene::load(&file).unwrap();
        scene
            .world
            .query_mut::<&mut RenderSettings>()
            .into_iter()
            .for_each(|settings| (settings.size, settings.samples) = ([32, 24], 2));
        assert!(scene.render().unwrap().mean().x > 0.0 && scene.loaded.warnings.is_empty(), "{}", file.display());
    }
}
