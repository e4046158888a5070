//! The steps that need a whole picture, which rendering and merging share.

use std::path::PathBuf;

use super::event::Listener;
use super::layers;
use super::store::Store;
use crate::denoise::Denoiser;
use crate::diagnostic::Result;
use crate::image::Picture;
use crate::params::Choice;
use crate::render::{Aov, Finish, Progress, Record};

/// The layers that guide the denoiser.
pub(super) const GUIDES: [Aov; 2] = [Aov::Albedo, Aov::Normal];

/// Denoises if that is wanted. Once `progress` is cancelled, the picture stays noisy.
pub(super) fn denoise(picture: &mut Picture, finish: &Finish, progress: &Progress) -> Result<()> {
    if !finish.denoise || progress.is_cancelled() {
        return Ok(());
    }
    let outcome = Denoiser::load()?.denoise(picture, &|| progress.is_cancelled());
    if progress.is_cancelled() { Ok(()) } else { outcome }
}

/// Drops the guides, unless they were asked for.
pub(super) fn without_guides(mut picture: Picture, finish: &Finish) -> Picture {
    for guide in GUIDES.into_iter().filter(|guide| finish.layers.iter().all(|kept| kept != guide.name())) {
        picture.channels.retain(|channel| channel.layer() != Some(guide.name()));
    }
    picture
}

/// Writes a picture and its layers.
pub(super) fn save(
    picture: Picture,
    (finish, record): (&Finish, &Record),
    (store, files): (&Store, &[PathBuf]),
    tell: Listener,
) -> Result<()> {
    let picture = without_guides(picture, finish);
    for file in files {
        store.save(&picture, (file, record), tell)?;
        layers::apart(&picture, file, &finish.layers)
            .try_for_each(|(file, layer)| store.save(&layer, (&file, record), tell))?;
    }
    Ok(())
}
