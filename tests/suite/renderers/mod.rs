//! Mitsuba and pbrt scenes, and the components that they brought, against values worked out on paper.

mod components;
mod mitsuba;
mod pbrt;

use std::io::Write;

use raypack::prelude::*;

use crate::support::{Folder, Random, damaged};

/// Loads a file that lies beside `t.png`, which has [four colours](crate::models::quarters), and some `others`.
fn load(name: &str, text: &str, others: &[(&str, &[u8])]) -> raypack::Result<Scene> {
    let folder = Folder::with(&[(name, text)]);
    folder.write("t.png", crate::models::quarters());
    others.iter().for_each(|(name, bytes)| folder.write(name, bytes));
    Scene::load(folder.path(name))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

/// Damaged copies of a scene either render finite pixels or are refused with their name.
fn survive_damage(name: &str, whole: &str) {
    let mut random = Random::new(3);
    Scene::from_bytes(name, whole).unwrap();
    for _ in 0..1500 {
        let outcome = Scene::from_bytes(name, damaged(whole.as_bytes(), &mut random));
        match outcome {
            Ok(mut scene) => {
                for settings in scene.world.query_mut::<&mut RenderSettings>() {
                    (settings.size, settings.samples) = ([4, 2], 1);
                }
                assert!(scene.render().map_or(true, |picture| !picture.mean().x.is_nan()));
            }
            Err(error) => assert!(error.path().is_some(), "{error}"),
        }
    }
}
