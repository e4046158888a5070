//! The path integrator: one light sample and one ray on from every hit, joined by multiple importance sampling.

mod bounce;
mod light_choice;

pub(super) use light_choice::light_choice;

use super::media::Media8;
use super::primary::{FIRST_FREE_DIMENSION, Primary};
use super::shadows::Shadows;
use super::tracer::Tracer;
use crate::math::{Hit8, Ray8, to_axes};
use crate::sampling::Sampler8;
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Stream, Vec2x8, Vec3x8, f32x8, splat, u32x8};

/// Packets that are traced and shaded together: enough to keep many rays in flight, and few enough to stay in cache.
const CHUNK: usize = 256;

crate::lanes! {
    /// What goes along with a path's current ray.
    struct Path8 {
        throughput: Vec3x8,
        radiance: Vec3x8,
        sampler: Sampler8,
        /// The density with which the ray's direction was picked; 0 if sampling lights could not have found it.
        density: f32x8,
        /// One number in `0..1` decides all of a path's roulette, so that a pixel's path lengths are stratified.
        luck: f32x8,
        sees_background: Mask8,
        /// Which camera ray it began as.
        origin: u32x8,
    }
}

/// Paths at one depth.
#[derive(Default)]
struct Wave {
    rays: Stream<Ray8>,
    paths: Stream<Path8>,
    /// Empty if the scene has no media.
    media: Stream<Media8>,
}

impl Wave {
    fn clear(&mut self) {
        self.rays.clear();
        self.paths.clear();
        self.media.clear();
    }

    #[inline(always)]
    fn push(&mut self, live: Mask8, rays: &Ray8, paths: &Path8, media: Option<&Media8>) {
        self.rays.push(live, rays);
        self.paths.push(live, paths);
        if let Some(media) = media {
            self.media.push(live, media);
        }
    }
}

#[derive(Default)]
pub(super) struct Paths {
    waves: [Wave; 2],
    hits: Vec<Hit8>,
    shadows: Shadows,
    /// The lanes of each packet that had a path before this bounce.
    arrived: Vec<Mask8>,
    /// A chunk, regrouped by type of material.
    sorted: (Wave, Stream<Hit8>),
    materials: Vec<u32x8>,
}

impl Paths {
    pub fn integrate(&mut self, tracer: &mut Tracer, primary: &Primary, radiance: &mut [Vec3x8]) {
        let [mut wave, mut next] = std::mem::take(&mut self.waves);
        let media = tracer.scene.materials.finishes.media.is_used().then_some(&Media8::ZERO);
        wave.clear();
        for (packet, (rays, &sampler)) in (0..).zip(primary.rays.iter().zip(&primary.samplers)) {
            let origin = LANE_NUMBERS + u32x8::splat(8 * packet);
            let paths = Path8 {
                throughput: Vec3x8::one(),
                sampler,
                luck: sampler.single(FIRST_FREE_DIMENSION).fast_max(splat(f32::EPSILON / 4.0)),
                sees_background: Mask8::ALL,
                origin,
                ..Lanes::ZERO
            };
            wave.push(Mask8::ALL, rays, &paths, media);
        }
        tracer.counts.camera += Ray8::count_live(&primary.rays);
        for depth in 0..=tracer.settings.max_depth {
            next.clear();
            let count = wave.rays.rays().len();
            // Even chunks leave no short one at the end.
            let size = count.div_ceil(count.div_ceil(CHUNK).max(1)).next_multiple_of(8).max(8);
            for start in (0..count).step_by(size) {
                let range = start..count.min(start + size);
                let media = wave.media.packets_mut().get_mut(range.clone()).unwrap_or_default();
                let film = if depth == 0 { &primary.film[range.clone()] } else { &[] };
                let chunk = Chunk {
                    depth,
                    rays: &mut wave.rays.packets_mut()[range.clone()],
                    paths: &mut wave.paths.packets_mut()[range],
                    media,
                    film,
                };
                self.advance(tracer, chunk, &mut next, radiance);
            }
            tracer.counts.bounce += next.rays.len() as u64;
            std::mem::swap(&mut wave, &mut next);
            if wave.rays.is_empty() {
                break;
            }
        }
        self.waves = [wave, next];
    }

    /// Takes a chunk one bounce on. Paths that go on join `next`, and the others hand in their radiance.
    fn advance<'a>(&'a mut self, tracer: &mut Tracer, mut chunk: Chunk<'a>, next: &mut Wave, radiance: &mut [Vec3x8]) {
        tracer.trace(chunk.rays, &mut self.hits, chunk.depth > 0);
        let mut hits = &self.hits[..];
        if chunk.depth > 0 && tracer.scene.materials.used_types > 1 {
            regroup(tracer, &chunk, hits, &mut self.materials, &mut self.sorted);
            let (Wave { rays, paths, media }, sorted_hits) = &mut self.sorted;
            rays.rays();
            chunk = Chunk { rays: rays.packets_mut(), paths: paths.packets_mut(), media: media.packets_mut(), ..chunk };
            // Stale lanes at the end must not look like hits.
            if let Some((last, rays)) = sorted_hits.packets_mut().last_mut().zip(chunk.rays.last()) {
                *last = rays.live.select(*last, Hit8::none(rays));
            }
            hits = sorted_hits.packets();
        }
        self.shadows.reset(hits.len());
        self.arrived.clear();
        self.arrived.extend(chunk.rays.iter().map(|rays| rays.live));
        for (packet, hits) in hits.iter().enumerate() {
            chunk.bounce(tracer, packet, hits, &mut self.shadows);
        }
        self.shadows.trace(tracer, chunk.depth > 0 || tracer.scene.lights.next_number() > 1, false);

        for (packet, light) in self.shadows.delivered() {
            chunk.paths[packet].radiance += light;
            tracer.record_light(chunk.depth, u32x8::splat(1), None, &self.shadows, (packet, light));
        }
        for (packet, (rays, paths)) in chunk.rays.iter().zip(chunk.paths.iter()).enumerate() {
            next.push(rays.live, rays, paths, chunk.media.get(packet));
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
    tracer: &Tracer,
    chunk: &Chunk,
    hits: &[Hit8],
    materials: &mut Vec<u32x8>,
    (wave, sorted_hits): &mut (Wave, Stream<Hit8>),
) {
    let geometry = &tracer.scene.geometry;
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
    for end in std::iter::once(0).chain(tracer.scene.materials.type_ends()).map(|end| end + 1) {
        for (packet, (keys, rays)) in materials.iter().zip(chunk.rays.iter()).enumerate() {
            let lanes = rays.live & (*keys - u32x8::splat(start)).lt(u32x8::splat(end - start));
            if lanes.any() {
                wave.push(lanes, rays, &chunk.paths[packet], chunk.media.get(packet));
                sorted_hits.push(lanes, &hits[packet]);
            }
        }
        start = end;
    }
}

/// Part of a wave. A bounce replaces its rays and paths in place.
struct Chunk<'a> {
    depth: u32,
    rays: &'a mut [Ray8],
    paths: &'a mut [Path8],
    media: &'a mut [Media8],
    /// Empty except for camera rays.
    film: &'a [Vec2x8],
}
