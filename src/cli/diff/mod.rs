//! The `diff` command.

mod cause;
mod comparison;

use std::path::{Path, PathBuf};

use super::terminal::{Outcome, print, usage};
use super::values::{not_negative, number, positive};
use crate::diagnostic::{Error, Result, shown};
use crate::files::identity;
use crate::image::{Display, FileFormat, Image, Picture};
use crate::math::to_axes;
use crate::simd::{LANE_NUMBERS, f32x8, large_zeroed, u32x8};
use cause::Pair;
use comparison::{Comparison, PEAK};
use rayon::prelude::*;

/// Pictures that round and that truncate differ by this much.
const DEFAULT_WITHIN: f32 = 1.0;

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A PNG, PPM, JPEG, HDR, PFM or EXR image
    a: PathBuf,
    /// Another of the same size
    b: PathBuf,
    /// Pixels agree if no channel is more than this many levels of 255 off [default: 1]. Sets the exit status
    #[arg(long, value_name = "N", value_parser = not_negative)]
    within: Option<f32>,
    /// Exit with status 1 unless this share of the pixels agree [default with --within: 100]
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_agree: Option<f32>,
    /// Write a heat map, in which pixels that agree are black
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// For EXR, PFM and HDR images: the radiance that counts as level 255 [default: 1]
    #[arg(long, value_name = "RADIANCE", value_parser = positive)]
    white: Option<f32>,
}

fn percentage(text: &str) -> Result<f32, String> {
    let share = number(text.trim_end_matches('%'))?;
    if (0.0..=100.0).contains(&share) { Ok(share) } else { Err("expected a percentage from 0 to 100".to_owned()) }
}

/// An image's numbers as they are stored: radiance, or levels from 0 to 255.
struct Stored {
    picture: Picture,
    is_radiance: bool,
}

impl Stored {
    fn decode(bytes: &[u8]) -> Result<Self> {
        // Reading it as a texture would hide NaN, which is what someone hunting a bug most wants to see.
        if let Some(picture) = Picture::read_linear(bytes) {
            return Ok(Self { picture: picture?, is_radiance: true });
        }
        let image = Image::decode(bytes)?;
        let ([width, height], is_radiance) = (image.size(), image.is_radiance());
        // Snapping to 16-bit steps makes the levels of 8-bit files whole numbers again.
        let stored = |value: f32x8| if is_radiance { value } else { (value * 65_535.0).round() / 257.0 };
        let mut planes = [(); 3].map(|()| large_zeroed(width as usize * height as usize));
        let rows = planes.each_mut().map(|plane| plane.par_chunks_mut(width as usize));
        <(_, _, _)>::from(rows).into_par_iter().enumerate().for_each(|(y, rows)| {
            let mut rows: [&mut [f32]; 3] = rows.into();
            for x in (0..width).step_by(8) {
                let columns = (LANE_NUMBERS + u32x8::splat(x)).min(u32x8::splat(width - 1));
                let (colors, _) = image.texels(columns, u32x8::splat(y as u32), false);
                for (row, values) in rows.iter_mut().zip(to_axes(colors)) {
                    row[x as usize..].iter_mut().zip(stored(values).to_array()).for_each(|(own, value)| *own = value);
                }
            }
        });
        Ok(Self { picture: Picture::from_planes(image.size(), planes, Display::default()), is_radiance })
    }
}

fn check_output(output: &Path, inputs: [&Path; 2]) -> Outcome {
    FileFormat::required_of(output).map_err(Error::into_usage)?;
    if inputs.map(identity).contains(&identity(output)) {
        return Err(Error::new("the heat map would replace an image that is being compared").in_file(output).into());
    }
    Ok(())
}

pub(super) fn run(args: &DiffArgs) -> Outcome {
    args.output.as_deref().map_or(Ok(()), |output| check_output(output, [&args.a, &args.b]))?;
    let read = |path: &Path| Stored::decode(&crate::files::read(path)?).map_err(|error| error.in_file(path));
    let (a, b) = rayon::join(|| read(&args.a), || read(&args.b));
    let (a, b, names) = (a?, b?, [shown(&args.a), shown(&args.b)]);
    let (size, other_size) = (a.picture.size, b.picture.size);
    if size != other_size {
        let [first, second] = [size, other_size].map(|[width, height]| format!("{width}x{height}"));
        return Err(
            Error::new(format!("the sizes differ: {} is {first} and {} is {second}", names[0], names[1])).into()
        );
    }
    if a.is_radiance != b.is_radiance {
        let [linear, levels] = [b.is_radiance, a.is_radiance].map(|second| &names[usize::from(second)]);
        let error = Error::new(format!("{linear} holds radiance, but {levels} holds display levels"));
        return Err(error.help("render both in the same kind of format").into());
    }
    if args.white.is_some() && !a.is_radiance {
        return Err(usage("--white applies only to EXR, PFM and HDR images"));
    }

    let scale = if a.is_radiance { PEAK / args.white.unwrap_or(1.0) } else { 1.0 };
    let (comparison, within) = (Comparison::new(&a.picture, &b.picture, scale), args.within.unwrap_or(DEFAULT_WITHIN));
    print(comparison.report([&a.picture, &b.picture], within))?;
    if comparison.percent_within(within) < 100.0 {
        Pair::new([&a.picture, &b.picture], scale, a.is_radiance).likely_cause().map_or(Ok(()), print)?;
    }
    args.output.as_ref().map_or(Ok(()), |output| comparison.heat_map(size, within).save(output))?;
    let (agreed, wanted) = (comparison.percent_within(within), args.min_agree.or(args.within.map(|_| 100.0)));
    match wanted.filter(|&wanted| (agreed as f32) < wanted) {
        Some(wanted) => Err(Error::new(format!("{agreed}% of the pixels are within {within}, not {wanted}%")).into()),
        None => Ok(()),
    }
}
