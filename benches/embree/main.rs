//! Races raypack against Embree 4: `EMBREE_DIR=… cargo bench --bench embree -- [--threads=N] MESH...`
//!
//! Both trace the same rays on one thread, a batch at a time from a warm buffer, and both return distance, primitive
//! and barycentrics. Embree gets its best call width, coherence flag, build quality and shadow direction for each kind
//! of ray. Runs alternate, and the best of each counts. `--threads` applies to the builds.

mod api;

use std::path::{Path, PathBuf};
use std::time::Instant;

use api::{Call, Embree, Quality, Rays};
use raypack::math::{Hit8, Ray8};
use raypack::params::Choice;
use raypack::prelude::*;
use raypack::query::{Trace, TriangleBvh};
use raypack::simd::{Lanes, Mask8};
use raypack::workload::{self, BATCH, Lamp, RayKind};

const KINDS: [RayKind; 4] = [RayKind::Camera, RayKind::PointShadow, RayKind::Diffuse, RayKind::AreaShadow];
const SIDE: u32 = 1024;
const RUNS: usize = 5;
/// The share of rays that may disagree. Embree's fastest mode is not watertight, and both round differently.
const TOLERATED: f64 = 2e-3;

/// For interiors: part of the file's name, the eye, its target, the angle of view, and the lamp's centre and side.
type KnownView = (&'static str, [f32; 3], [f32; 3], f32, [f32; 3], f32);
const KNOWN_VIEWS: [KnownView; 3] = [
    ("kitchen", [3.0, 1.5, 1.4], [-3.9, 1.5, -1.7], 60.0, [0.5, 2.4, 0.0], 0.8),
    ("sponza", [-1100.0, 200.0, -30.0], [0.0, 300.0, -30.0], 60.0, [-200.0, 800.0, -30.0], 200.0),
    ("crowd", [5.0, 3.5, 5.5], [0.0, 0.5, 0.0], 53.0, [0.0, 4.99, 0.0], 2.4),
];

fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn all_rays(path: &Path, mesh: &Mesh) -> [Vec<Ray8>; 4] {
    let (name, bounds) = (path.file_name().unwrap_or_default().to_string_lossy(), mesh.bounds());
    let known = KNOWN_VIEWS.iter().find(|known| name.contains(known.0));
    let outside = bounds.center() + Vec3::new(0.3, 0.3, 1.0).normalized() * bounds.size().mag();
    let (eye, target, fov) =
        known.map_or((outside, bounds.center(), 40.0), |known| (known.1.into(), known.2.into(), known.3));
    let mut scene = Scene::new();
    scene.world.spawn((mesh.clone().faceted(),));
    scene.world.spawn((Perspective::new(fov), Transform::looking_at(eye, target)));
    let flat = scene.update().unwrap();
    let view = &flat.views()[0];
    let lamp = known.map_or_else(|| Lamp::for_view(flat, view), |known| Lamp { center: known.4.into(), side: known.5 });
    KINDS.map(|kind| workload::rays(kind, flat, view, lamp, SIDE))
}

/// Our results for one batch.
struct Ours {
    rays: Vec<Ray8>,
    hits: Vec<Hit8>,
    blocked: Vec<Mask8>,
}

impl Ours {
    fn trace(&mut self, tree: &TriangleBvh, kind: RayKind, batch: &[Ray8]) -> f64 {
        batch.clone_into(&mut self.rays);
        seconds(|| match kind.is_shadow() {
            true => tree.any_hits(&self.rays, &mut self.blocked[..batch.len()], kind.schedule(), &mut ()),
            false => tree.closest_hits(&self.rays, &mut self.hits[..batch.len()], kind.schedule(), &mut ()),
        })
    }

    fn agrees(&self, kind: RayKind, theirs: &Rays, packet: usize, lane: usize) -> bool {
        if kind.is_shadow() {
            return (self.blocked[packet].bits() >> lane & 1 == 1) == theirs.blocked(8 * packet + lane);
        }
        let hits = &self.hits[packet];
        let ([t, u, v], primitive) =
            ([hits.t, hits.u, hits.v].map(|field| field.to_array()[lane]), hits.primitive.to_array()[lane]);
        theirs.hit(8 * packet + lane).map_or(primitive == Hit8::NOTHING, |(other, [other_t, other_u, other_v])| {
            // Coincident triangles may go either way.
            (t - other_t).abs() <= 1e-3 * t
                && (other != primitive || (u - other_u).abs().max((v - other_v).abs()) < 1e-2)
        })
    }
}

/// One way for Embree to trace a set of rays.
struct Entry<'a> {
    label: String,
    scene: &'a api::Scene<'a>,
    call: Call,
    rays: &'a [Ray8],
}

impl Entry<'_> {
    /// Traces every `step`th batch.
    fn time(&self, step: usize) -> f64 {
        let (trace, mut buffer) = (self.scene.tracer(self.call), Rays::default());
        let time_batch = |batch| {
            buffer.fill(batch, self.call.width);
            seconds(|| trace(&mut buffer))
        };
        self.rays.chunks(BATCH).step_by(step).map(time_batch).sum::<f64>() * self.rays.len() as f64
            / self.rays.chunks(BATCH).step_by(step).map(<[Ray8]>::len).sum::<usize>() as f64
    }
}

/// Returns our speed as a multiple of Embree's best.
fn race(kind: RayKind, rays: &[Ray8], tree: &TriangleBvh, scenes: &[(Quality, api::Scene)]) -> f64 {
    let count = Ray8::count_live(rays) as f64;
    let mut ours = Ours { rays: Vec::new(), hits: vec![Hit8::ZERO; BATCH], blocked: vec![Mask8::NONE; BATCH] };
    let any_hit = kind.is_shadow();
    let (check, mut buffer, mut disagreements) =
        (scenes[0].1.tracer(Call { width: 1, coherent: false, any_hit }), Rays::default(), 0.0);
    for batch in rays.chunks(BATCH) {
        ours.trace(tree, kind, batch);
        buffer.fill(batch, 1);
        check(&mut buffer);
        let lanes =
            batch.iter().enumerate().flat_map(|(packet, rays)| rays.live.lanes().map(move |lane| (packet, lane)));
        disagreements += lanes.filter(|&(packet, lane)| !ours.agrees(kind, &buffer, packet, lane)).count() as f64;
    }
    assert!(disagreements <= TOLERATED * count, "{disagreements} of {count} {} rays disagree with Embree", kind.name());

    let forwards = workload::packed(rays);
    let reverse = |rays: &Ray8| Ray8 { origin: rays.origin + rays.direction, direction: -rays.direction, ..*rays };
    let backwards: Vec<_> = forwards.iter().filter(|_| any_hit).map(reverse).collect();
    let mut entries = Vec::new();
    for (layout, rays) in [("", rays), (", packed", &forwards), (", reversed", &backwards)] {
        let new = !rays.is_empty() && (layout != ", packed" || kind == RayKind::PointShadow);
        for (quality, scene) in scenes.iter().filter(|_| new) {
            for (width, coherent) in [(1, false), (4, false), (8, false), (16, false), (8, true), (16, true)] {
                let label = format!("{width} wide{}, {quality:?}{layout}", if coherent { ", coherent" } else { "" });
                let entry = Entry { label, scene, call: Call { width, coherent, any_hit }, rays };
                entries.push((entry.time(7).min(entry.time(7)), entry));
            }
        }
    }
    // The heats ran on a seventh of the rays. The three fastest go on to the final.
    entries.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut our_best, mut their_best) = (f64::MAX, (f64::MAX, ""));
    for _ in 0..RUNS {
        our_best = our_best.min(rays.chunks(BATCH).map(|batch| ours.trace(tree, kind, batch)).sum());
        for (time, label) in entries.iter().take(3).map(|(_, entry)| (entry.time(1), entry.label.as_str())) {
            their_best = if time < their_best.0 { (time, label) } else { their_best };
        }
    }
    let ([our_rate, their_rate], lead) =
        ([our_best, their_best.0].map(|time| count / time / 1e6), their_best.0 / our_best);
    println!(
        "  {:<8}{our_rate:>7.1} against {their_rate:>6.1} Mrays/s {lead:>5.2}x  ({}; {disagreements} of {count} differ)",
        kind.name(),
        their_best.1
    );
    lead
}

fn race_mesh(path: &Path, embree: &Embree) -> raypack::Result<Vec<Option<f64>>> {
    let bytes = std::fs::read(path).map_err(|cause| raypack::Error::new(cause.to_string()).in_file(path))?;
    let mesh = raypack::formats::models::read_mesh(path, &bytes)?;
    let (vertices, triangles) = (&mesh.positions().values[..], &mesh.positions().indices[..]);
    let tree = TriangleBvh::new(vertices, triangles)?;
    println!(
        "{}: {} triangles, {:.1} bytes each",
        path.display(),
        triangles.len(),
        tree.bytes() as f64 / triangles.len() as f64
    );

    let scenes = [Quality::Medium, Quality::High].map(|quality| (quality, embree.scene(vertices, triangles, quality)));
    scenes.iter().for_each(|(_, scene)| scene.commit());
    let sets = KINDS.into_iter().zip(all_rays(path, &mesh));
    let mut leads: Vec<_> =
        sets.map(|(kind, rays)| (!rays.is_empty()).then(|| race(kind, &rays, &tree, &scenes))).collect();

    let (mut ours, mut theirs, mut built) = (f64::MAX, f64::MAX, None);
    for _ in 0..RUNS {
        let scene = embree.scene(vertices, triangles, Quality::Medium);
        theirs = theirs.min(seconds(|| scene.commit()));
        drop((scene, built.take()));
        ours = ours.min(seconds(|| built = Some(TriangleBvh::new(vertices, triangles))));
    }
    let [our_rate, their_rate] = [ours, theirs].map(|time| triangles.len() as f64 / time / 1e6);
    println!("  build   {our_rate:>7.1} against {their_rate:>6.1} Mtris/s {:>5.2}x  (Medium)", theirs / ours);
    leads.push(Some(theirs / ours));
    Ok(leads)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let threads = std::env::args().find_map(|word| word.strip_prefix("--threads=")?.parse().ok()).unwrap_or(1);
    let meshes: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(PathBuf::from).collect();
    if meshes.is_empty() {
        println!("Name OBJ or PLY files to race Embree on: EMBREE_DIR=… cargo bench --bench embree -- MESH...");
        return Ok(());
    }
    let folder = std::env::var_os("EMBREE_DIR").ok_or("set EMBREE_DIR to the folder that holds lib/libembree4.so")?;
    let embree = Embree::open(folder.as_ref(), threads)?;
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    let leads = meshes.iter().map(|mesh| race_mesh(mesh, &embree)).collect::<Result<Vec<_>, _>>()?;
    let means = KINDS.map(Choice::name).into_iter().chain(["build"]).enumerate().map(|(column, name)| {
        let logs: Vec<_> = leads.iter().filter_map(|row| row[column].map(f64::ln)).collect();
        format!("{name}={:.2}", (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    });
    println!("{}", means.collect::<Vec<_>>().join(" "));
    Ok(())
}
