//! Times, ray counts and memory, for `--stats`.

use std::time::Instant;

use serde_json::json;

use crate::flat::FlatScene;
use crate::render::RayCounts;
use crate::session::Event;
use crate::simd::INSTRUCTION_SET;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum StatsFormat {
    Text,
    Json,
}

pub(super) struct Stats {
    last_lap: Instant,
    /// Each stage and its seconds, in the order in which they first ran.
    stages: Vec<(&'static str, f64)>,
    files: Vec<String>,
}

pub(super) fn megabytes(bytes: usize) -> String {
    format!("{:.2} MB", bytes as f64 / 1e6)
}

/// The value under `key` in one of the files in which Linux describes the machine and the process.
pub(super) fn system_figure(file: &str, key: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(key)?.split_once(':')?.1.trim().to_owned()))
}

/// The most memory that the process has held, where the system tells.
fn peak_bytes() -> Option<usize> {
    system_figure("/proc/self/status", "VmHWM")?
        .strip_suffix(" kB")?
        .parse()
        .ok()
        .map(|kibibytes: usize| kibibytes * 1024)
}

impl Stats {
    pub fn start() -> Self {
        Self { last_lap: Instant::now(), stages: Vec::new(), files: Vec::new() }
    }

    /// Charges the time since the last lap to a stage.
    fn lap(&mut self, stage: &'static str) {
        let seconds = std::mem::replace(&mut self.last_lap, Instant::now()).elapsed().as_secs_f64();
        match self.stages.iter_mut().find(|known| known.0 == stage) {
            Some(known) => known.1 += seconds,
            None => self.stages.push((stage, seconds)),
        }
    }

    pub fn follow(&mut self, event: Event) {
        match event {
            Event::StageEnded(stage) => self.lap(stage),
            Event::ImageEnded(files) => self.files.extend(files.iter().map(|file| file.to_string_lossy().into_owned())),
            _ => {}
        }
    }

    pub fn report(&self, scene: &FlatScene, rays: RayCounts, format: StatsFormat) -> String {
        let (census, threads) = (scene.census(), rayon::current_num_threads());
        let rendering = self.stages.iter().find(|stage| stage.0 == "render").map_or(0.0, |stage| stage.1);
        let (rate, total) =
            (rays.total() as f64 / rendering.max(1e-9) / 1e6, self.stages.iter().map(|stage| stage.1).sum());
        let stages = self.stages.iter().copied().chain([("total", total)]);
        if let StatsFormat::Json = format {
            return json!({
                "seconds": stages.map(|(name, seconds)| (name.to_owned(), seconds.into())).collect::<serde_json::Map<_, _>>(),
                "rays": { "camera": rays.camera, "shadow": rays.shadow, "bounce": rays.bounce, "total": rays.total() },
                "mrays_per_second": rate,
                "dropped_samples": rays.dropped_samples,
                "triangles": census.triangles,
                "shapes": census.shapes,
                "geometry_bytes": census.bytes,
                "peak_bytes": peak_bytes(),
                "instruction_set": INSTRUCTION_SET,
                "threads": threads,
                "files": self.files,
            })
            .to_string();
        }
        let mut lines: Vec<_> = stages.map(|(name, seconds)| format!("{name:<9}{:>10.2} ms", seconds * 1e3)).collect();
        lines.push(format!(
            "rays     {} camera, {} shadow, {} bounce: {rate:.1} Mrays/s",
            rays.camera, rays.shadow, rays.bounce
        ));
        lines.push(format!("samples  {} dropped", rays.dropped_samples));
        let peak = peak_bytes().map_or_else(String::new, |bytes| format!(", {} at the peak", megabytes(bytes)));
        lines.push(format!("memory   {} of geometry{peak}", megabytes(census.bytes)));
        lines.push(format!("cpu      {INSTRUCTION_SET}, {threads} threads"));
        lines.join("\n")
    }
}
