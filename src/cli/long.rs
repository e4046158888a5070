//! The flags for renders that take long.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::values::positive;
use crate::render::Shard;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Long renders")]
pub(super) struct LongArgs {
    /// Stop each image after this long, as in 90s, 15m or 1h30m, even if samples are missing
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub time_limit: Option<Duration>,
    /// Keep the samples in this file, and go on from it if it exists. Several images get a file each
    #[arg(long, value_name = "FILE", conflicts_with = "watch")]
    pub checkpoint: Option<PathBuf>,
    /// How often to save the image so far and the checkpoint [default: after 2s, then less often, up to 1m]
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub save_every: Option<Duration>,
    /// Render share I of N: of one image as an EXR file for `merge`, or of several frames, skipping finished ones
    #[arg(long, value_name = "I/N", value_parser = shard, conflicts_with = "watch")]
    pub shard: Option<Shard>,
    /// For `slurm`: write shards to PREFIX-CAMERA-I.exr, whatever the output is
    #[arg(long, value_name = "PREFIX", requires = "shard", hide = true)]
    pub shard_prefix: Option<PathBuf>,
    /// Leave out images whose files are finished and up to date
    #[arg(long, conflicts_with = "watch")]
    pub skip_existing: bool,
    /// Stop sampling where noise falls below this share of white, such as 0.01. --spp is then the most
    #[arg(long, value_name = "SHARE", value_parser = positive)]
    pub noise_threshold: Option<f32>,
    /// Remove noise with Open Image Denoise, which is looked for in OIDN_DIR and then on the system's path
    #[arg(long)]
    pub denoise: bool,
}

pub(super) fn shard(text: &str) -> Result<Shard, String> {
    text.parse().map_err(|error: crate::Error| error.message().to_owned())
}

/// Seconds, or a sum of numbers with units.
pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    const UNITS: [(&str, f64); 6] =
        [("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("m", 60.0), ("h", 3600.0), ("d", 86400.0)];
    let with_units = || {
        let (mut rest, mut seconds) = (text, 0.0);
        while !rest.is_empty() {
            let (number, tail) = rest.split_at(rest.find(|next: char| !next.is_ascii_digit() && next != '.')?);
            let (tail, unit) = UNITS.iter().find_map(|&(name, unit)| Some((tail.strip_prefix(name)?, unit)))?;
            (rest, seconds) = (tail, seconds + number.parse::<f64>().ok()? * unit);
        }
        Some(seconds)
    };
    let seconds = text.parse().ok().or_else(with_units).filter(|&seconds| seconds > 0.0 && seconds <= 365.0 * 86400.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a time such as 90s, 15m or 1h30m, above 0 and within 365d")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations() {
        let seconds = |text| duration(text).ok().map(|time| time.as_secs_f64());
        assert_eq!(["30", "1.5s", "250ms", "2min", "1h30m"].map(seconds), [30.0, 1.5, 0.25, 120.0, 5400.0].map(Some));
        assert_eq!(["", "0", "-1s", "s", "1h30", "nan", "inf", "1e99", "5 s", "366d"].map(seconds), [None; 10]);
    }
}
