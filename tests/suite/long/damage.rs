//! Altered and cut-off files are refused, and never cause a panic.

use raypack::prelude::*;
use raypack::session::Merge;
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
    let (folder, mut request, mut random) = (studio(), Request::default(), Random::new(1));
    folder
        .write("sky.toml", "entity = [{ perspective = {}, render = { size = [40, 12], samples = 2 } }, { sky = {} }]");
    (request.checkpoint, request.output) = (Some(folder.path("sums")), Some(folder.path("out.pfm")));
    let mut session = Session::open(Registry::default(), folder.path("sky.toml"), request).unwrap();
    session.render(&Progress::default(), |_| {}).unwrap();
    let (sound, image) = (folder.read("sums"), folder.read("out.pfm"));
    let mut resume = |bytes: &[u8]| {
        folder.write("sums", bytes);
        session.render(&Progress::default(), |_| {}).map(|()| folder.read("out.pfm"))
    };
    let sealed = |content: &[u8]| [content, &XxHash3_128::oneshot(content).to_be_bytes()].concat();
    assert!(resume(&sound).unwrap() == image);

    let content = &sound[..sound.len() - 16];
    for round in 0..2000 {
        assert!(resume(&spoil(&sound, round, &mut random)).is_err());
        // With a checksum to match, a change may pass, but only as an image of the right size.
        let forged = resume(&sealed(&spoil(content, round, &mut random)));
        assert!(forged.is_err() || forged.unwrap().len() == image.len());
    }
    let later = [b"raypack checkpoint 2", &content[20..]].concat();
    assert!(resume(&sealed(&later)).unwrap_err().message().contains("not version 2"));
}

#[test]
fn shards() {
    let (folder, mut random) = (studio(), Random::new(2));
    render_shards(&folder, "--size 24x12 --spp 1", 1);
    let mut merge = Merge::default();
    (merge.shards, merge.outputs) = (vec![folder.path("1.exr")], vec![folder.path("out.pfm")]);
    let join = |bytes: &[u8]| {
        folder.write("1.exr", bytes);
        merge.run(&Progress::default(), |_| {}).map(|()| folder.read("out.pfm"))
    };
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
