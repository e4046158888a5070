//! The `diff` command.

use std::path::{Path, PathBuf};

use super::layers::{from_colors, heat};
use super::outputs::identity;
use super::values::{not_negative, number, positive};
use super::{Outcome, print, shown, usage};
use crate::Registry;
use crate::diagnostic::{Error, Result};
use crate::image::{Display, FileFormat, Image, Picture};
use crate::math::Vec3;
use crate::registry::{LoadOptions, Loaded, Loading};
use crate::scene::World;
use crate::simd::{LANE_NUMBERS, u32x8};

/// The level of white.
const PEAK: f32 = 255.0;
/// The tolerances that are always reported.
const USUAL_LEVELS: [f32; 4] = [0.0, 1.0, 2.0, 8.0];
/// Pictures that round and that truncate differ by this much.
const DEFAULT_WITHIN: f32 = 1.0;

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A PNG, PPM, JPEG, HDR or EXR image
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
    /// For EXR and HDR images: the radiance that counts as level 255 [default: 1]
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
        if bytes.starts_with(&exr::meta::magic_number::BYTES) {
            return Picture::read_exr(bytes).map(|(picture, _)| Self { picture, is_radiance: true });
        }
        let image = Image::decode(bytes)?;
        let ([width, height], is_radiance) = (image.size(), image.is_radiance());
        // Snapping to 16-bit steps makes the levels of 8-bit files whole numbers again.
        let stored = |value: f32| if is_radiance { value } else { (value * 65_535.0).round() / 257.0 };
        let mut planes = [Vec::new(), Vec::new(), Vec::new()];
        for (x, y) in (0..height).flat_map(|y| (0..width).step_by(8).map(move |x| (x, y))) {
            let columns = (LANE_NUMBERS + u32x8::splat(x)).min(u32x8::splat(width - 1));
            let (colors, _) = image.texels(columns, u32x8::splat(y), false);
            for (plane, values) in planes.iter_mut().zip([colors.x, colors.y, colors.z]) {
                plane.extend(values.to_array().into_iter().take((width - x) as usize).map(stored));
            }
        }
        Ok(Self { picture: Picture::from_planes(image.size(), planes, Display::default()), is_radiance })
    }
}

/// How two pictures differ, in levels.
struct Comparison {
    /// Each pixel's largest difference in any channel; infinite where either picture is not finite.
    gaps: Vec<f32>,
    /// The mean of B - A over finite pixels, and of its square.
    bias: [f64; 3],
    squared: f64,
}

impl Comparison {
    fn new(a: &Picture, b: &Picture, scale: f32) -> Self {
        let (mut bias, mut squared, mut finite) = ([0.0; 3], 0.0, 0_u64);
        let gap = |pixel: usize| {
            let steps = [0, 1, 2].map(|at| (b.channels[at].values[pixel] - a.channels[at].values[pixel]) * scale);
            if !steps.iter().all(|step| step.is_finite()) {
                return f32::INFINITY;
            }
            for (bias, step) in bias.iter_mut().zip(steps.map(f64::from)) {
                (*bias, squared) = (*bias + step, squared + step * step);
            }
            finite += 1;
            Vec3::from(steps).abs().component_max()
        };
        let gaps = (0..a.channels[0].values.len()).map(gap).collect();
        let count = finite.max(1) as f64;
        Self { gaps, bias: bias.map(|sum| sum / count), squared: squared / (3.0 * count) }
    }

    fn beyond(&self, levels: f32) -> usize {
        self.gaps.iter().filter(|&&gap| gap > levels).count()
    }

    /// Rounded down to the decimals that are shown, so that 100% means every pixel.
    fn percent_within(&self, levels: f32) -> f64 {
        let count = self.gaps.len() as u64;
        ((count - self.beyond(levels) as u64) * 100_000 / count) as f64 / 1000.0
    }

    /// The first of the pixels that differ most.
    fn worst(&self) -> (usize, f32) {
        self.gaps.iter().copied().enumerate().fold((0, 0.0), |worst, next| if next.1 > worst.1 { next } else { worst })
    }

    fn report(&self, [a, b]: [&Picture; 2], within: f32) -> String {
        let ([width, height], rmse, [red, green, blue]) = (a.size, self.squared.sqrt(), self.bias);
        let mut levels = [&USUAL_LEVELS[..], &[within]].concat();
        levels.sort_by(f32::total_cmp);
        levels.dedup();
        let mut lines = vec![format!("size         {width}x{height}")];
        lines.extend(levels.into_iter().map(|levels| {
            format!("within {levels:<5} {:.3}% ({} off by more)", self.percent_within(levels), self.beyond(levels))
        }));
        lines.push(format!("RMSE         {rmse:.4} levels"));
        lines.push(format!("PSNR         {:.2} dB", 20.0 * (f64::from(PEAK) / rmse).log10()));
        lines.push(format!("mean B - A   {red:+.4} {green:+.4} {blue:+.4}"));
        let (pixel, gap) = self.worst();
        if gap > 0.0 {
            let (x, y) = (pixel as u32 % width, pixel as u32 / width);
            let [first, second] = [a, b].map(|picture| picture.pixel(x, y)).map(|c| format!("{} {} {}", c.x, c.y, c.z));
            lines.push(format!("worst pixel  {x} {y}: A has {first}, B has {second}"));
        }
        if gap.is_infinite() {
            lines.push(format!("not finite   {} pixels, which the means leave out", self.beyond(f32::MAX)));
        }
        lines.join("\n")
    }

    /// The scale is logarithmic and fixed, so that small errors show and maps can be compared.
    fn heat_map(&self, size: [u32; 2], within: f32) -> Picture {
        let share = |gap: f32| if gap > within { 0.2 + 0.8 * gap.ln_1p() / PEAK.ln_1p() } else { 0.0 };
        from_colors(size, self.gaps.iter().map(|&gap| heat(share(gap))))
    }
}

fn check_output(output: &Path, inputs: [&Path; 2]) -> Outcome {
    if FileFormat::of(output).is_none() {
        return Err(usage(format!("the heat map `{}` must end in .png, .ppm, .exr or .pfm", shown(output))));
    }
    if inputs.map(identity).contains(&identity(output)) {
        return Err(Error::new("the heat map would replace an image that is being compared").in_file(output).into());
    }
    Ok(())
}

pub(super) fn run(args: &DiffArgs, registry: &Registry) -> Outcome {
    args.output.as_deref().map_or(Ok(()), |output| check_output(output, [&args.a, &args.b]))?;
    let read = |path: &Path| {
        let bytes =
            Loading::new(&mut World::new(), registry, &LoadOptions::default(), &mut Loaded::default()).read(path)?;
        Stored::decode(&bytes).map_err(|error| error.in_file(path))
    };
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
        return Err(usage("--white applies only to EXR and HDR images"));
    }

    let scale = if a.is_radiance { PEAK / args.white.unwrap_or(1.0) } else { 1.0 };
    let (comparison, within) = (Comparison::new(&a.picture, &b.picture, scale), args.within.unwrap_or(DEFAULT_WITHIN));
    print(comparison.report([&a.picture, &b.picture], within))?;
    args.output.as_ref().map_or(Ok(()), |output| comparison.heat_map(size, within).save(output))?;
    let (agreed, wanted) = (comparison.percent_within(within), args.min_agree.or(args.within.map(|_| 100.0)));
    match wanted.filter(|&wanted| (agreed as f32) < wanted) {
        Some(wanted) => Err(Error::new(format!("{agreed}% of the pixels are within {within}, not {wanted}%")).into()),
        None => Ok(()),
    }
}
