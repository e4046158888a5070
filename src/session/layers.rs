//! Saving a picture's extra layers, for formats that cannot hold them, as images of their own.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::files::tagged;
use crate::image::{Display, FileFormat, Picture};
use crate::math::Vec3;
use crate::params::Choice;
use crate::render::{Aov, AovKind};

fn separate<'a>(file: &Path, aovs: &'a [String]) -> &'a [String] {
    if FileFormat::of(file) == Some(FileFormat::Exr) { &[] } else { aovs }
}

/// A file, and those that its layers go to.
pub(super) fn with_layer_files(file: PathBuf, aovs: &[String]) -> Vec<PathBuf> {
    separate(&file, aovs).iter().map(|aov| tagged(&file, aov)).chain([file.clone()]).collect()
}

/// The layers that `file` cannot hold, as pictures with files of their own.
pub(super) fn apart(picture: &Picture, file: &Path, aovs: &[String]) -> impl Iterator<Item = (PathBuf, Picture)> {
    let raw = FileFormat::of(file).is_some_and(FileFormat::is_linear);
    separate(file, aovs).iter().map(move |aov| (tagged(file, aov), layer(picture, aov, raw)))
}

/// Black through purple, red and yellow to white, for 0 to 1.
pub(crate) fn heat(share: f32) -> Vec3 {
    const STOPS: [[f32; 3]; 5] =
        [[0.0, 0.0, 0.0], [0.3, 0.05, 0.55], [0.85, 0.2, 0.25], [1.0, 0.75, 0.1], [1.0, 1.0, 1.0]];
    let place = share.clamp(0.0, 1.0) * 4.0;
    let stop = (place as usize).min(3);
    Vec3::from(STOPS[stop]) + (Vec3::from(STOPS[stop + 1]) - Vec3::from(STOPS[stop])) * (place - stop as f32)
}

/// A picture whose colours are shown as they are.
pub(crate) fn from_colors(size: [u32; 2], colors: impl IndexedParallelIterator<Item = Vec3>) -> Picture {
    let (red, (green, blue)) = colors.map(|color| (color.x, (color.y, color.z))).collect();
    Picture::from_planes(size, [red, green, blue], Display { gamma: Some(1.0), ..Display::default() })
}

/// One layer: `raw`, or in colours for the eye.
fn layer(picture: &Picture, name: &str, raw: bool) -> Picture {
    let planes_of =
        |kind: AovKind| kind.channels(name).iter().map(|own| picture.channel(own)).collect::<Option<Vec<_>>>();
    let mut kinds = [AovKind::Color, AovKind::Vector, AovKind::Number].into_iter();
    let (kind, own) = kinds
        .find_map(|kind| Some((kind, planes_of(kind)?)))
        .unwrap_or((AovKind::Color, vec![&picture.channels[0].values]));
    let planes = [0, 1, 2].map(|plane| own[plane % own.len()]);
    if raw || kind == AovKind::Color {
        return Picture::from_planes(picture.size, planes.map(<[f32]>::to_vec), Display::default());
    }
    let (aov, most) = (Aov::named(name), planes[0].iter().copied().fold(f32::MIN_POSITIVE, f32::max));
    let nearest = planes[0].iter().copied().filter(|&depth| depth > 0.0).fold(f32::MAX, f32::min);
    let colors =
        (0..planes[0].len()).into_par_iter().map(|pixel| match (aov, Vec3::from(planes.map(|plane| plane[pixel]))) {
            (_, value) if value == Vec3::zero() => value,
            (Some(Aov::Depth), depth) => Vec3::broadcast(nearest / depth.x),
            (Some(Aov::Entity), id) => Vec3::new(0.819, 0.671, 0.55)
                .map(|step| 0.15 + 0.85 * (f64::from(id.x) * f64::from(step)).fract() as f32),
            (_, number) if kind == AovKind::Number => heat(number.x / most),
            (_, vector) => vector * 0.5 + Vec3::broadcast(0.5),
        });
    from_colors(picture.size, colors)
}
