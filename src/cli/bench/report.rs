//! Benchmark results as tables and as JSON.

use serde_json::json;

use super::measure::{Measured, Traced};
use crate::cli::stats::system_figure;
use crate::diagnostic::printable;
use crate::params::Choice;
use crate::simd::INSTRUCTION_SET;

const BAR: f64 = 30.0;

pub(super) const LEGEND: &str = "
Rates are for one thread. Nodes and prims are eight-wide box and primitive tests per ray; lanes is how full they were.
single: one ray at a time    packet: eight rays at a time    tile: eight packets as one beam, where they agree
batch: many rays in branch-free rounds    auto: what the renderer uses
Up to eight shapes of one type get no tree, so all schedules test them alike.";

fn cpu() -> String {
    system_figure("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.to_owned())
}

pub(super) fn machine() -> String {
    format!("{}, {INSTRUCTION_SET}, {} threads", cpu(), rayon::current_num_threads())
}

impl Measured {
    fn primitives(&self) -> f64 {
        (self.census.stored_triangles + self.census.shapes as u64).max(1) as f64
    }
}

impl Traced {
    fn per_ray(&self) -> [f64; 2] {
        [self.tests.box_tests, self.tests.primitive_tests].map(|tests| tests as f64 / self.rays)
    }
}

pub(super) fn table(scene: &Measured) -> String {
    let (census, primitives) = (scene.census, scene.primitives());
    let mut lines = vec![
        format!(
            "\n{}: {} triangles ({} stored), {} other shapes",
            printable(&scene.name),
            census.triangles,
            census.stored_triangles,
            census.shapes
        ),
        format!(
            "built in {:.2} ms, {:.1} million primitives a second; {:.1} bytes each",
            scene.build_seconds * 1e3,
            primitives / scene.build_seconds / 1e6,
            census.bytes as f64 / primitives
        ),
        "rays     schedule  Mrays/s  nodes  prims  lanes".to_owned(),
    ];
    for group in scene.traces.chunk_by(|a, b| a.kind == b.kind) {
        let fastest = group.iter().map(|own| own.mrays_per_second).fold(0.0, f64::max);
        lines.extend(group.iter().enumerate().map(|(row, own)| {
            let (kind, rate, [nodes, prims]) =
                (if row == 0 { own.kind.name() } else { "" }, own.mrays_per_second, own.per_ray());
            let (lanes, bar) = (100.0 * own.tests.occupancy(), "█".repeat((BAR * rate / fastest).ceil() as usize));
            format!("{kind:<9}{:<9}{rate:>8.1}{nodes:>7.2}{prims:>7.2}{lanes:>6.0}%  {bar}", own.schedule.name())
        }));
    }
    let scaling = scene
        .scaling
        .iter()
        .map(|(threads, rate)| format!("{threads}: {rate:.1} Mrays/s ({:.2}x)", rate / scene.scaling[0].1));
    lines.extend(
        (!scene.scaling.is_empty())
            .then(|| format!("threads, on diffuse rays   {}", scaling.collect::<Vec<_>>().join("   "))),
    );
    lines.join("\n")
}

pub(super) fn json(scenes: &[Measured]) -> String {
    let trace = |own: &Traced| {
        json!({
            "rays": own.kind.name(),
            "schedule": own.schedule.name(),
            "mrays_per_second": own.mrays_per_second,
            "node_tests_per_ray": own.per_ray()[0],
            "primitive_tests_per_ray": own.per_ray()[1],
            "lane_occupancy": own.tests.occupancy(),
        })
    };
    let scene = |own: &Measured| {
        let scaling = own.scaling.iter().map(|(threads, rate)| json!({ "threads": threads, "mrays_per_second": rate }));
        json!({
            "name": own.name,
            "triangles": own.census.triangles,
            "stored_triangles": own.census.stored_triangles,
            "shapes": own.census.shapes,
            "build_seconds": own.build_seconds,
            "primitives_built_per_second": own.primitives() / own.build_seconds,
            "bytes_per_primitive": own.census.bytes as f64 / own.primitives(),
            "traces": own.traces.iter().map(trace).collect::<Vec<_>>(),
            "thread_scaling": scaling.collect::<Vec<_>>(),
        })
    };
    let scenes: Vec<_> = scenes.iter().map(scene).collect();
    json!({ "cpu": cpu(), "instruction_set": INSTRUCTION_SET, "threads": rayon::current_num_threads(), "scenes": scenes }).to_string()
}
