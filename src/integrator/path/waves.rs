//! Taking all the paths of a batch on, one depth at a time.

use super::bounce::Bounce;
use super::resampling::candidates;
use super::state::{Chunk, Extras8, Path8, Wave};
use crate::flat::FlatScene;
use crate::integrator::conventions::Conventions;
use crate::integrator::{Context, Integrate};
use crate::math::{Hit8, to_axes};
use crate::medium::Interior8;
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Stream, Vec3x8, f32x8, splat, u32x8};
use crate::transport::{CameraRays, FIRST_FREE_DIMENSION, Media, RayKind, Shadows};

/// Packets that are traced and shaded together: enough to keep many rays in flight, and few enough to stay in cache.
const CHUNK: usize = 256;

/// How many panes a path may go through besides its scattering events.
const MOST_PANES: u32 = 64;

pub(crate) struct PathTracer;

#[derive(Default)]
pub(crate) struct Buffers {
    waves: [Wave; 2],
    hits: Vec<Hit8>,
    unmatched: Vec<f32x8>,
    media: Media,
    interiors: Vec<Interior8>,
    shadows: Shadows,
    /// The lanes of each packet that had a path before this bounce.
    arrived: Vec<Mask8>,
    /// A chunk, regrouped by type of material.
    sorted: (Wave, Stream<Hit8>),
    materials: Vec<u32x8>,
}

impl Integrate for PathTracer {
    type Buffers = Buffers;
    const BATCH_SAMPLES: u32 = 4;

    fn integrate(&self, context: &mut Context, buffers: &mut Buffers, camera: &CameraRays, radiance: &mut [Vec3x8]) {
        let (scene, settings) = (context.tracer.scene, context.settings);
        let conventions = Some(Conventions::new(scene, settings)).filter(Conventions::change_paths);
        let bounce = Bounce { scene, settings, lights: context.lights(), candidates: candidates(scene), conventions };
        let [mut wave, mut next] = std::mem::take(&mut buffers.waves);
        buffers.media.start(&context.tracer, &camera.rays, &mut buffers.interiors);
        start(&mut wave, camera, &buffers.interiors, bounce.needs_extras());
        for depth in 0..=settings.max_depth + MOST_PANES {
            next.clear();
            let (count, camera) = (wave.rays.rays().len(), (depth == 0).then_some(camera));
            // Even chunks leave no short one at the end.
            let size = count.div_ceil(count.div_ceil(CHUNK).max(1)).next_multiple_of(8).max(8);
            for first in (0..count).step_by(size) {
                let chunk = wave.chunk(first..count.min(first + size), depth, camera);
                buffers.advance(context, &bounce, chunk, &mut next, radiance);
            }
            context.tracer.counts.bounce += next.rays.len() as u64;
            std::mem::swap(&mut wave, &mut next);
            if wave.rays.is_empty() {
                break;
            }
        }
        buffers.waves = [wave, next];
    }
}

/// Makes the first wave from the camera's rays.
fn start(wave: &mut Wave, camera: &CameraRays, interiors: &[Interior8], extras: bool) {
    wave.clear();
    for (packet, (rays, &sampler)) in (0..).zip(camera.rays.iter().zip(&camera.samplers)) {
        let paths = Path8 {
            throughput: Vec3x8::one(),
            sampler,
            roulette: sampler.single(FIRST_FREE_DIMENSION).fast_max(splat(f32::EPSILON / 4.0)),
            origin: LANE_NUMBERS + u32x8::splat(8 * packet),
            ..Lanes::ZERO
        };
        wave.rays.push_whole(rays);
        wave.paths.push_whole(&paths);
        if extras {
            wave.extras.push_whole(&Extras8 { sees_background: Mask8::ALL, ..Lanes::ZERO });
        }
    }
    interiors.iter().for_each(|interior| wave.interiors.push_whole(interior));
}

impl Buffers {
    /// Takes a chunk one bounce on. Paths that go on join `next`, and the others hand in their radiance.
    fn advance<'a>(
        &'a mut self,
        context: &mut Context,
        bounce: &Bounce,
        mut chunk: Chunk<'a>,
        next: &mut Wave,
        radiance: &mut [Vec3x8],
    ) {
        let (scene, depth) = (bounce.scene, chunk.depth);
        let kind = if depth == 0 { RayKind::Camera } else { RayKind::Scattered };
        context.tracer.trace_noting(kind, (chunk.rays, chunk.samplers), &mut self.hits, &mut self.unmatched);
        for ((paths, hits), nearest) in chunk.paths.iter_mut().zip(&self.hits).zip(&self.unmatched) {
            // Light that sampling finds to be in shadow must not arrive this way, so MIS is to give it no weight.
            paths.pdf = nearest.le(hits.t).select(paths.pdf.fast_min(splat(1e-30)), paths.pdf);
        }
        let mut hits = &mut self.hits[..];
        // The last hits only give off light, which needs no BSDF.
        if depth > 0 && depth != bounce.settings.max_depth && scene.materials.used_types > 1 {
            regroup(scene, &chunk, hits, &mut self.materials, &mut self.sorted);
            let (wave, sorted_hits) = &mut self.sorted;
            let count = wave.rays.rays().len();
            (chunk, hits) = (wave.chunk(0..count, depth, None), sorted_hits.packets_mut());
            // Stale lanes at the end must not look like hits.
            if let Some((last, rays)) = hits.last_mut().zip(chunk.rays.last()) {
                *last = rays.live.select(*last, Hit8::none(rays));
            }
        }
        self.media.resolve(&mut context.tracer, kind, chunk.rays, chunk.interiors, hits);
        self.shadows.reset(hits.len());
        self.arrived.clear();
        self.arrived.extend(chunk.rays.iter().map(|rays| rays.live));
        bounce.run(context, &mut chunk, hits, (&self.media, &mut self.shadows));
        self.shadows.trace(&mut context.tracer, depth > 0 || scene.lights.powers.len() > 1);

        for (packet, light) in self.shadows.delivered() {
            chunk.paths[packet].radiance += light;
            context.recorder.light(depth, u32x8::splat(1), None, &self.shadows, (packet, light));
        }
        for (packet, (rays, paths)) in chunk.rays.iter().zip(chunk.paths.iter()).enumerate() {
            if rays.live.any() {
                next.push(rays.live, &chunk, packet);
            }
            if depth == 0 {
                // Camera rays are still in their own packets. Those that go on overwrite this later.
                radiance[paths.origin.as_array_ref()[0] as usize / 8] = paths.radiance;
                continue;
            }
            let channels = to_axes(paths.radiance);
            for lane in (self.arrived[packet] & !rays.live).lanes() {
                let origin = paths.origin.as_array_ref()[lane] as usize;
                let Vec3x8 { x, y, z } = &mut radiance[origin / 8];
                for (output, channel) in [x, y, z].into_iter().zip(&channels) {
                    output.as_array_mut()[origin % 8] = channel.as_array_ref()[lane];
                }
            }
        }
    }
}

/// Copies a chunk so that misses come first and hits follow type by type, which leaves few mixed packets.
fn regroup(
    scene: &FlatScene,
    chunk: &Chunk,
    hits: &[Hit8],
    materials: &mut Vec<u32x8>,
    (wave, sorted_hits): &mut (Wave, Stream<Hit8>),
) {
    let geometry = &scene.geometry;
    let material =
        |hits: &Hit8| geometry.objects.field(geometry.objects_hit(hits, hits.found()), |object| object.material);
    materials.clear();
    // The miss key is 0, so the materials' numbers move up by one.
    materials.extend(hits.iter().map(|hits| {
        if hits.found().any() { hits.found().keep(material(hits) + u32x8::splat(1)) } else { u32x8::ZERO }
    }));
    wave.clear();
    sorted_hits.clear();
    let mut start = 0;
    for end in std::iter::once(0).chain(scene.materials.type_ends()).map(|end| end + 1) {
        for (packet, (keys, rays)) in materials.iter().zip(chunk.rays.iter()).enumerate() {
            let lanes = rays.live & (*keys - u32x8::splat(start)).lt(u32x8::splat(end - start));
            if lanes.any() {
                wave.push(lanes, chunk, packet);
                sorted_hits.push(lanes, &hits[packet]);
            }
        }
        start = end;
    }
}
