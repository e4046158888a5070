//! The `bench` command: packet throughput for each kind of ray under each schedule.

mod measure;
mod report;

use std::path::PathBuf;

use super::terminal::{Outcome, load, print};
use crate::diagnostic::Error;
use crate::session::{Request, Session};
use crate::workload::SCENES;
use crate::{Registry, Scene};

#[derive(clap::Args)]
pub(super) struct BenchArgs {
    /// A scene or a model, seen through its first camera [default: procedural scenes]
    scene: Option<PathBuf>,
    /// The side of the square picture whose rays are traced, rounded up to a multiple of 32
    #[arg(long, value_name = "PIXELS", default_value_t = 512, value_parser = clap::value_parser!(u32).range(1..=4096))]
    side: u32,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &BenchArgs, registry: &Registry) -> Outcome {
    if !args.json {
        print(report::machine())?;
    }
    let mut results = Vec::new();
    let mut measure = |name: &str, mut scene: Scene| -> Outcome {
        results.push(measure::scene(name, &mut scene, args.side.next_multiple_of(32))?);
        results.last().filter(|_| !args.json).map_or(Ok(()), |result| print(report::table(result)))
    };
    if let Some(path) = &args.scene {
        let mut session = Session::new(Scene::with_registry(registry.clone()), path, Request::default());
        load(&mut session)?;
        session.update(0)?;
        let scene = session.scene;
        if scene.flat().views().is_empty() {
            return Err(Error::new("the scene has no camera").in_file(path).into());
        }
        measure(&path.to_string_lossy(), scene)?;
    }
    for (name, build) in SCENES.into_iter().filter(|_| args.scene.is_none()) {
        let mut scene = Scene::with_registry(registry.clone());
        build(&mut scene.world);
        measure(name, scene)?;
    }
    if args.json { print(report::json(&results)) } else { print(report::LEGEND) }
}
