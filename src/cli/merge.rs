//! The `merge` command: from shards to the image that one machine would have made.

use std::path::PathBuf;

use clap::Args;
use rayon::prelude::*;

use super::finish::{self, GUIDES};
use super::outputs::{self, identity};
use super::values::{choice, number};
use super::{Failure, Outcome, layers, shown, signals, tell, usage};
use crate::diagnostic::{Error, Result};
use crate::files;
use crate::image::{FileFormat, ToneMap};
use crate::render::ShardFile;

#[derive(Args, Clone, Debug)]
pub(super) struct MergeArgs {
    /// The files that `render --shard` wrote, in any order
    #[arg(value_name = "SHARD", required = true)]
    shards: Vec<PathBuf>,
    /// The image (.png, .ppm, .exr, .pfm). Repeat it for several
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
    /// Show no summary. Warnings and errors still appear
    #[arg(short, long)]
    quiet: bool,
}

pub(super) fn run(args: &MergeArgs) -> Outcome {
    signals::listen();
    signals::heed_a_second();
    args.output.iter().try_for_each(|file| FileFormat::required_of(file).map(drop)).map_err(Failure::Usage)?;
    outputs::check_formats(&args.output, false, args.exposure.is_some() || args.tonemap.is_some())?;
    let read = args.shards.par_iter().map(|path| ShardFile::decode(path, &files::read(path)?)).collect::<Vec<_>>();
    // Every shard that cannot be read is reported, so that all can be redone at once.
    let shards: Vec<_> = read.into_iter().filter_map(|shard| shard.map_err(tell).ok()).collect();
    if shards.len() < args.shards.len() {
        return Err(Failure::Status(1));
    }
    let (mut picture, mut finish) = ShardFile::join(&shards)?;
    args.check_finished(&shards)?;
    drop(shards);
    outputs::check_formats(&args.output, picture.channel("A").is_some(), false)?;

    picture.display.exposure = args.exposure.unwrap_or(picture.display.exposure);
    picture.display.tonemap = args.tonemap.unwrap_or(picture.display.tonemap);
    finish.denoise = args.denoise || finish.denoise && !args.no_denoise;
    if finish.denoise && GUIDES.iter().any(|guide| picture.channel(guide.channels()[0]).is_none()) {
        return Err(usage("these shards lack the denoiser's guides; render them with --denoise"));
    }
    let files: Vec<_> =
        args.output.iter().flat_map(|file| layers::with_layer_files(file.clone(), &finish.layers)).collect();
    let inputs: Vec<_> = args.shards.iter().map(|shard| identity(shard)).collect();
    if let Some(file) = files.iter().find(|file| inputs.contains(&identity(file))) {
        return Err(Error::new("the output would replace this shard")
            .help("name another output with -o")
            .in_file(file)
            .into());
    }
    signals::deferring(|progress| {
        outputs::check(&files, &Default::default())?;
        finish::denoise(&mut picture, &finish, progress)?;
        if !progress.is_cancelled() {
            finish::save(picture, &finish, &args.output)?;
        }
        Ok(())
    })?;
    if !args.quiet {
        tell(format!("{}: joined from {} shards", shown(&args.output[0]), args.shards.len()));
    }
    Ok(())
}

impl MergeArgs {
    fn check_finished(&self, shards: &[ShardFile]) -> Result<()> {
        let short =
            |shard: &ShardFile| Some(format!("`{}` stopped at {} samples", shown(&shard.path), shard.short_at?));
        let short: Vec<_> = shards.iter().filter_map(short).collect();
        let error = Error::new(format!("not every shard is finished: {}", short.join("; ")));
        match (short.is_empty(), self.partial) {
            (true, _) => {}
            (false, true) => tell(error.as_warning()),
            (false, false) => return Err(error.help("render them again, or accept them with --partial")),
        }
        Ok(())
    }
}
