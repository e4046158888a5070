//! Altered and cut-off files are refused, and never cause a panic.

use std::path::Path;

use raypack::prelude::*;
use raypack::render::ShardFile;
use twox_hash::XxHash3_128;

use super::{render_shards, studio};
use crate::support::Random;

/// Every other one is cut off; the rest have one bit flipped, half of them near the start.
fn spoil(bytes: &[u8], round: usize, random: &mut Random) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    let at = random.below(if round % 4 == 1 { bytes.len().min(1200) } else { bytes.len() });
    if round.is_multiple_of(2) {
        bytes.truncate(at);
    } else {
        bytes[at] ^= 1 << random.below(8);
    }
    bytes
}

#[test]
fn checkpoints() {
    let mut scene = Scene::new();
    scene.world.spawn((Perspective::default(), RenderSettings::path([40, 12], 2)));
    scene.world.spawn((Sky::default(),));
    let flat = scene.update().unwrap();
    let renderer = Renderer::new(flat, &flat.views()[0], RenderOptions::default()).unwrap();
    let (mut film, mut sound, mut random) = (renderer.film(), Vec::new(), Random::new(1));
    renderer.expose(&mut film, 2, &Progress::default());
    film.write_checkpoint(&renderer.fingerprint(), &mut sound).unwrap();
    let resume = |bytes: &[u8]| renderer.resume(renderer.film(), bytes, &renderer.fingerprint());
    let sealed = |content: &[u8]| [content, &XxHash3_128::oneshot(content).to_be_bytes()].concat();
    assert!(resume(&sound).unwrap() == film);

    let content = &sound[..sound.len() - 16];
    for round in 0..2000 {
        assert!(resume(&spoil(&sound, round, &mut random)).is_err());
        // With a checksum to match, a change may pass, but only as a film of the right size.
        let forged = resume(&sealed(&spoil(content, round, &mut random)));
        assert!(forged.is_err() || forged.unwrap().picture().size == [40, 12]);
    }
    let later = [b"raypack checkpoint 2", &content[20..]].concat();
    assert!(resume(&sealed(&later)).unwrap_err().message().contains("not version 2"));
}

#[test]
fn shards() {
    let (folder, mut random) = (studio(), Random::new(2));
    render_shards(&folder, "--size 24x12 --spp 1", 1);
    let join = |bytes: &[u8]| ShardFile::decode(Path::new("1.exr"), bytes).and_then(|file| ShardFile::join(&[file]));
    let (sound, mut refused) = (folder.read("1.exr"), 0);
    let whole = join(&sound).unwrap();
    for round in 0..1000 {
        // Some bits of an EXR file bear on nothing.
        match join(&spoil(&sound, round, &mut random)) {
            Ok(joined) => assert!(joined == whole),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 800, "{refused}");
}
