//! The path integrator: one light sample and one ray on from every hit, joined by multiple importance sampling.

use super::media::Media8;
use super::primary::{FIRST_FREE_DIMENSION, Primary};
use super::shadows::Shadows;
use super::tracer::Tracer;
use crate::math::{Hit8, Ray8, any_positive, dot, luminance, max_component, splat3, to_axes};
use crate::sampling::Sampler8;
use crate::settings::Strategy;
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Stream, Vec2x8, Vec3x8, f32x8, inlined, splat, u32x8};

/// Packets that are traced and shaded together: enough to keep many rays in flight, and few enough to stay in cache.
const CHUNK: usize = 256;
/// Paths whose throughput is below this play roulette.
const ROULETTE_BELOW: f32 = 0.35;
/// From this bounce on, even bright paths may end, so that none goes on for ever between mirrors.
const ROULETTE_ALWAYS: u32 = 16;

/// The sample dimensions of one bounce.
#[derive(Clone, Copy)]
enum Use {
    Light,
    LightDetail,
    Softness,
    Direction,
    Lobe,
}

fn dimension(depth: u32, purpose: Use) -> u32 {
    FIRST_FREE_DIMENSION + 1 + depth * (Use::Lobe as u32 + 1) + purpose as u32
}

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

/// The power heuristic: the weight of a sample with density `own`, when another strategy finds it with `other`.
#[inline(always)]
fn balance(own: f32x8, other: f32x8) -> f32x8 {
    let ratio = (other / own).fast_min(splat(1e18));
    (own.gt(0.0) & other.gt(0.0)).select(splat(1.0) / ratio.mul_add(ratio, splat(1.0)), splat(1.0))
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

        for (packet, (rays, paths)) in chunk.rays.iter().zip(chunk.paths.iter_mut()).enumerate() {
            paths.radiance += self.shadows.delivered(packet);
            tracer.record_light(chunk.depth, u32x8::splat(1), None, &self.shadows, packet);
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

impl Chunk<'_> {
    #[inline(always)]
    fn bounce(&mut self, tracer: &mut Tracer, packet: usize, hits: &Hit8, shadows: &mut Shadows) {
        let (depth, rays, paths, settings) =
            (self.depth, &mut self.rays[packet], &mut self.paths[packet], tracer.settings);
        let (missed, lineage) = (rays.live & !hits.found(), u32x8::splat(1));
        // Light that a ray finds was scattered `depth` times, and a light sample from its hit once more.
        let limit = |light: Vec3x8, scatterings: u32| match settings.clamp_indirect.filter(|_| scatterings > 1) {
            Some(most) => light * (splat(most) / max_component(light).fast_max(splat(most))),
            None => light,
        };
        let found_by_ray = |radiance: Vec3x8, own: f32x8, as_light: f32x8| match settings.strategy {
            Strategy::Both => radiance * balance(own, as_light),
            Strategy::Lights => (!(own.gt(0.0) & as_light.gt(0.0))).keep(radiance),
            Strategy::Materials => radiance,
        };
        if missed.any() && !(depth == 0 && settings.transparent) {
            let mut seen = paths.sees_background.keep(tracer.background(rays, self.film.get(packet)));
            for (radiance, density) in tracer.scene.lights.escaped(rays.direction) {
                seen += found_by_ray(radiance, paths.density, density);
            }
            paths.radiance += missed.keep(limit(paths.throughput * seen, depth));
            tracer.record_radiance(depth, lineage, missed, seen);
        }
        if hits.found().none() {
            rays.live = Mask8::NONE;
            return;
        }

        let last = depth == settings.max_depth;
        tracer.arrive(rays, hits, self.media.get(packet), last);
        if let Some(share) =
            self.media.get(packet).and_then(|media| media.transmittance(tracer.scene, hits.found(), hits.t))
        {
            paths.throughput *= share;
        }
        let glow = tracer.scene.emission(&tracer.surface, rays, hits.t);
        let mut own = glow.map_or(Vec3x8::ZERO, |(glow, density)| found_by_ray(glow, paths.density, density));
        if tracer.scene.lights.ambient != crate::math::Vec3::zero() && !last {
            own += tracer.shading.unlit(&tracer.surface, &splat3(tracer.scene.lights.ambient));
        }
        paths.radiance += hits.found().keep(limit(paths.throughput * own, depth));
        tracer.record_hits(depth, lineage, hits, own);
        if last {
            rays.live = Mask8::NONE;
            return;
        }

        let (direction, weight, density, spread_chance) = scatter(tracer, &paths.sampler, depth);
        if let Some((shadow_rays, light)) = sample_light(tracer, &paths.sampler, depth, spread_chance, rays.time) {
            (shadows.rays[packet], shadows.light[packet]) = (shadow_rays, limit(paths.throughput * light, depth + 1));
        }
        (paths.throughput, paths.density) = (paths.throughput * weight, density);
        let strength = max_component(paths.throughput);
        let mut live = hits.found() & strength.gt(0.0) & dot(direction, direction).gt(0.5);
        if settings.roulette && depth > 0 {
            let chance =
                (strength * (1.0 / ROULETTE_BELOW)).fast_min(splat(if depth < ROULETTE_ALWAYS { 1.0 } else { 0.95 }));
            live &= paths.luck.lt(chance);
            paths.throughput *= splat(1.0) / chance;
            paths.luck /= chance;
        }
        paths.sees_background = tracer.sees_background(direction);
        if let Some(media) = self.media.get_mut(packet) {
            *media = media.after(tracer.scene, &tracer.surface, tracer.materials, direction);
        }
        rays.assign(&tracer.onward(rays, direction, live));
        tracer.record_rays(depth + 1, lineage, rays, weight);
    }
}

/// Picks the way on from the current packet. Returns the direction, its weight, its density (0 for a branch), and
/// the chance that the spread part was picked.
#[inline(always)]
fn scatter(tracer: &Tracer, sampler: &Sampler8, depth: u32) -> (Vec3x8, Vec3x8, f32x8, f32x8) {
    let (shading, surface, one) = (&tracer.shading, &tracer.surface, splat(1.0));
    let spread = inlined(
        #[inline(always)]
        |chance: f32x8| {
            let mut response = shading.scatter(surface, &sampler.pair(dimension(depth, Use::Direction)));
            response.density *= chance;
            (response.direction, (response.weight(), response.density))
        },
    );
    let Some(branches) = shading.branches(surface, (sampler, dimension(depth, Use::Direction)), false) else {
        let (direction, (weight, density)) = spread(one);
        return (direction, weight, density, one);
    };
    let [first, second] = [luminance(branches[0].weight.abs()), luminance(branches[1].weight.abs())];
    let own = luminance(shading.albedo(surface).abs());
    // A lane without branches must get exactly what it would in a packet without any.
    let (total, random) = (own + first + second, sampler.single(dimension(depth, Use::Lobe)));
    let spread_chance = (first + second).gt(0.0).select(own / total, one);
    let spreads = random.lt(spread_chance);
    let (branch, strength) = (random * total).lt(own + first).select((branches[0], first), (branches[1], second));
    let mut picked = (branch.direction, (strength.gt(0.0).keep(branch.weight * (total / strength)), splat(0.0)));
    if (spreads & surface.live).any() {
        picked = spreads.select(spread(spread_chance), picked);
    }
    (picked.0, picked.1.0, picked.1.1, spread_chance)
}

/// Samples one light from the current packet: the shadow rays, and the light that they would deliver.
#[inline(always)]
fn sample_light(
    tracer: &Tracer,
    sampler: &Sampler8,
    depth: u32,
    spread_chance: f32x8,
    time: f32x8,
) -> Option<(Ray8, Vec3x8)> {
    let (lights, surface) = (&tracer.scene.lights, &tracer.surface);
    let wanted = surface.live & spread_chance.gt(0.0);
    if lights.groups.is_empty() || wanted.none() {
        return None;
    }
    let random = sampler.pair(dimension(depth, Use::Light));
    let mut incident =
        lights.sample_any(&tracer.lit_points(), wanted, random, || sampler.single(dimension(depth, Use::LightDetail)));
    let response = tracer.shading.respond(surface, &incident.direction);
    let weight = match tracer.settings.strategy {
        Strategy::Both => balance(incident.density, response.density * spread_chance),
        Strategy::Lights => splat(1.0),
        Strategy::Materials => incident.density.le(0.0).keep(splat(1.0)),
    };
    let light = response.value * incident.light * weight;
    if tracer.settings.soft_shadows {
        let pointlike = incident.density.le(0.0);
        tracer.soften(&mut incident, pointlike, sampler, dimension(depth, Use::Softness));
    }
    Some((tracer.shadow_rays(&incident, wanted & any_positive(light.abs()), time, false), light))
}
