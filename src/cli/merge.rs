//! The `merge` command: from shards to the image that one machine would have made.

use std::path::PathBuf;

use clap::Args;

use super::signals;
use super::terminal::{Outcome, show};
use super::values::{choice, number};
use crate::image::ToneMap;
use crate::session::Merge;

#[derive(Args, Clone, Debug)]
pub(super) struct MergeArgs {
    /// The files that `render --shard` wrote, in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The image (.png, .ppm, .exr, .pfm), or - for a PNG on standard output. Repeat it for several
    #[arg(short, long, value_name = "FILE", required = true)]
    output: Vec<PathBuf>,
    /// Brighten PNG and PPM output; each stop doubles [default: the render's]
    #[arg(long, value_name = "STOPS", value_parser = number, allow_hyphen_values = true)]
    exposure: Option<f32>,
    /// How PNG and PPM output show radiance above white [default: the render's]
    #[arg(long, value_name = "NAME", value_parser = choice::<ToneMap>())]
    tonemap: Option<ToneMap>,
    /// Denoise shards that were rendered with --aov albedo,normal. Those rendered with --denoise need no flag
    #[arg(long)]
    denoise: bool,
    /// Leave the noise in shards that were rendered with --denoise
    #[arg(long, conflicts_with = "denoise")]
    no_denoise: bool,
    /// Accept shards that were stopped before they had all their samples
    #[arg(long)]
    partial: bool,
    /// Accept shards that --time-limit ended, but none that was stopped in another way
    #[arg(long)]
    time_limited: bool,
    /// For `slurm`: accept only shards whose record has this digest
    #[arg(long, value_name = "DIGEST", hide = true)]
    expect: Option<String>,
    /// For `slurm`: the user has not chosen the outputs' names, so other programs' files there are kept
    #[arg(long, hide = true, overrides_with = "unchosen")]
    unchosen: bool,
    /// Show no summary. Warnings and errors still appear
    #[arg(short, long)]
    quiet: bool,
}

pub(super) fn run(args: &MergeArgs) -> Outcome {
    signals::listen();
    signals::heed_a_second();
    let merge = Merge {
        shards: args.shards.clone(),
        outputs: args.output.clone(),
        exposure: args.exposure,
        tonemap: args.tonemap,
        denoise: (args.denoise || args.no_denoise).then_some(args.denoise),
        partial: args.partial,
        time_limited: args.time_limited,
        expected: args.expect.clone(),
        is_unchosen: args.unchosen,
    };
    signals::conclude(merge.run(&signals::progress(), |event| {
        signals::follow(event);
        show(event, args.quiet);
    }))
}
