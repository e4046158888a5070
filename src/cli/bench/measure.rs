//! Timing one scene.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::Scene;
use crate::diagnostic::{Error, Result};
use crate::flat::{Census, FlatScene};
use crate::math::{Hit8, Ray8};
use crate::params::Choice;
use crate::query::{Hooks, Schedule, Statistics};
use crate::simd::Mask8;
use crate::workload::{self, BATCH, Lamp, RayKind};

/// The schedules, from the plainest to the one that the renderer uses.
const SCHEDULES: [Schedule; 5] = [Schedule::Single, Schedule::Packet, Schedule::Tile, Schedule::Batch, Schedule::Auto];

pub(super) struct Measured {
    pub name: String,
    pub census: Census,
    pub build_seconds: f64,
    pub traces: Vec<Traced>,
    /// Numbers of threads, and their Mrays/s on diffuse rays.
    pub scaling: Vec<(usize, f64)>,
}

pub(super) struct Traced {
    pub kind: RayKind,
    pub schedule: Schedule,
    pub rays: f64,
    pub mrays_per_second: f64,
    pub tests: Statistics,
}

/// The least of at least two timings, and of as many more as fit a tenth of a second.
fn best_seconds(mut work: impl FnMut()) -> f64 {
    let (start, mut best) = (Instant::now(), f64::MAX);
    for _ in (0..1000).take_while(|&run| run < 2 || start.elapsed() < Duration::from_millis(100)) {
        let run = Instant::now();
        work();
        best = best.min(run.elapsed().as_secs_f64());
    }
    best.max(1e-9)
}

#[derive(Default)]
struct Buffers(Vec<Hit8>, Vec<Mask8>);

impl Buffers {
    fn trace(
        &mut self,
        scene: &FlatScene,
        batch: &[Ray8],
        (kind, schedule): (RayKind, Schedule),
        hooks: Option<&mut dyn Hooks>,
    ) {
        let schedule = if schedule == Schedule::Auto { kind.schedule() } else { schedule };
        if kind.is_shadow() {
            scene.any_hits(batch, &mut self.1, schedule, hooks)
        } else {
            scene.closest_hits(batch, &mut self.0, schedule, hooks)
        }
    }
}

/// The scene must have a camera.
pub(super) fn scene(name: &str, scene: &mut Scene, side: u32) -> Result<Measured> {
    scene.update()?;
    let build_seconds = best_seconds(|| _ = scene.rebuild());
    let (flat, mut traces, mut scaling) = (scene.flat(), Vec::new(), Vec::new());
    let (view, mut buffers) = (&flat.views()[0], Buffers::default());
    for &(kind, ..) in RayKind::ALL {
        let rays = workload::rays(kind, flat, view, Lamp::for_view(flat, view), side);
        for schedule in SCHEDULES.into_iter().filter(|_| !rays.is_empty()) {
            let seconds = best_seconds(|| {
                rays.chunks(BATCH).for_each(|batch| buffers.trace(flat, batch, (kind, schedule), None))
            });
            let mut tests = Statistics::default();
            rays.chunks(BATCH).for_each(|batch| buffers.trace(flat, batch, (kind, schedule), Some(&mut tests)));
            traces.push(Traced {
                kind,
                schedule,
                rays: Ray8::count_live(&rays) as f64,
                mrays_per_second: Ray8::count_live(&rays) as f64 / seconds / 1e6,
                tests,
            });
        }
        if kind == RayKind::Diffuse && !rays.is_empty() {
            scaling = thread_scaling(flat, &rays)?;
        }
    }
    Ok(Measured { name: name.to_owned(), census: flat.census(), build_seconds, traces, scaling })
}

fn thread_scaling(scene: &FlatScene, rays: &[Ray8]) -> Result<Vec<(usize, f64)>> {
    const PASSES: usize = 4;
    let most = rayon::current_num_threads();
    let counts = (0..).map(|power| 1 << power).take_while(|&count| count < most).chain([most]);
    let measure = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| Error::new(format!("cannot start the threads: {cause}")))?;
        let trace =
            |buffers: &mut Buffers, batch| buffers.trace(scene, batch, (RayKind::Diffuse, Schedule::Auto), None);
        let batches: Vec<_> = (0..PASSES).flat_map(|_| rays.chunks(BATCH)).collect();
        let seconds = pool.install(|| {
            best_seconds(|| batches.par_iter().copied().with_max_len(8).for_each_init(Buffers::default, trace))
        });
        Ok((threads, PASSES as f64 * Ray8::count_live(rays) as f64 / seconds / 1e6))
    };
    counts.map(measure).collect()
}
