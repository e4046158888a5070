//! Rules about the project itself: its layers, and that its own scenes render.

mod imports;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use imports::{Imports, circular, code_of, files_under, imports_within, paths_in};
use raypack::prelude::*;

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
            let code = code_of(&file);
            for path in paths_in(&code).iter().filter(|path| path[0] == "crate") {
                let allowed = layers.get(&path[1]).is_none_or(|other| path[1] == *module || other < layer);
                assert!(allowed, "{} uses `{}`", file.display(), path[1]);
            }
            let knows_the_world = *layer >= layers["scene"] && module != "render";
            assert!(knows_the_world || !code.contains("hecs"), "{} uses hecs", file.display());
        }
    }
}

#[test]
fn no_folder_has_files_that_import_each_other_in_a_circle() {
    let source = in_project("src");
    for root in files_under(&source).iter().filter(|file| file.ends_with("mod.rs")) {
        assert_eq!(circular(imports_within(root.parent().unwrap(), &source)), Imports::new(), "in {}", root.display());
    }
}

#[test]
fn a_circle_is_found_through_braces_and_names_that_are_passed_on() {
    let folder = crate::support::Folder::with(&[
        ("own/mod.rs", "mod a; mod b; mod c; mod d; pub use a::A; pub use d::D; pub fn root() { c::run() }"),
        ("own/a.rs", "use super::{D, b::{One, Two}};"),
        ("own/b.rs", "fn make() -> crate::own::A {}"),
        ("own/c.rs", "use super::root;"),
        ("own/d.rs", "// use super::A;"),
    ]);
    let found = circular(imports_within(&folder.path("own"), &folder.path("")));
    assert_eq!(found.keys().collect::<Vec<_>>(), ["a", "b", "c", "mod"]);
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
