//! The flags of `batch`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use crate::cli::args::ViewArgs;
use crate::cli::long;
use crate::cli::terminal::Outcome;
use crate::cli::values::{choice, positive};
use crate::image::FileFormat;
use crate::registry::Registry;
use crate::render::Shard;
use crate::session::{Request, check_formats};

#[derive(Args, Clone, Debug)]
pub(in crate::cli) struct BatchArgs {
    /// Models or scenes, and folders to search for models
    #[arg(value_name = "FILE_OR_FOLDER", required = true)]
    pub inputs: Vec<PathBuf>,
    /// Where the pictures go, as STEM.png in the same subfolders
    #[arg(short, long, value_name = "FOLDER")]
    pub output: PathBuf,
    /// The pictures' format
    #[arg(long, value_name = "NAME", value_parser = choice::<FileFormat>(), default_value = "png")]
    pub format: FileFormat,
    /// Show no progress. Warnings and errors still appear
    #[arg(short, long)]
    pub quiet: bool,
    /// Render pictures again even if they are up to date
    #[arg(long)]
    force: bool,
    /// Picture only every Nth file, from the Ith on
    #[arg(long, value_name = "I/N", value_parser = long::shard)]
    pub shard: Option<Shard>,
    /// Stop each picture after this long, as in 90s or 15m, even if samples are missing
    #[arg(long, value_name = "TIME", value_parser = long::duration)]
    pub time_limit: Option<Duration>,
    /// Stop sampling where noise falls below this share of white, such as 0.01. --spp is then the most
    #[arg(long, value_name = "SHARE", value_parser = positive)]
    noise_threshold: Option<f32>,
    /// Remove noise with Open Image Denoise
    #[arg(long)]
    denoise: bool,
    /// For the batch itself: take the files from standard input, and report on standard output
    #[arg(long, hide = true)]
    pub worker: bool,
    #[command(flatten)]
    view: ViewArgs,
}

impl BatchArgs {
    /// What is asked of every file. Mistakes in it are refused here, and not once for each.
    pub fn request(&self, registry: &Registry) -> Outcome<Request> {
        let mut overrides = self.view.overrides(registry)?;
        overrides.noise_threshold = self.noise_threshold;
        let example = self.output.join(format!("example.{}", crate::params::Choice::name(self.format)));
        if self.output.as_os_str() == "-" {
            return Err(crate::Error::usage("a batch needs a folder for its pictures, not standard output").into());
        }
        check_formats(std::slice::from_ref(&example), overrides.transparent, overrides.changes_display())?;
        if let Some(image) = overrides.env_file() {
            std::fs::metadata(image)
                .map_err(|cause| crate::Error::new(format!("cannot read the file: {cause}")).in_file(image))?;
        }
        let request = Request {
            output: Some(example),
            overrides,
            time_limit: self.time_limit,
            denoise: self.denoise,
            skip_existing: !self.force,
            is_in_batch: true,
            ..Request::default()
        };
        Ok(request.check().map(|()| request)?)
    }
}
