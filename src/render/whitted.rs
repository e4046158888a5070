//! Whitted's integrator: every light at every hit, and up to two rays on from it.
//!
//! Each bounce is a stream. Its children are traced, a chunk at a time, before its own colours are finished, so memory
//! grows with the depth and not with the number of rays.

use super::gathering::Gathering;
use super::media::Media8;
use super::primary::{FIRST_FREE_DIMENSION, Primary};
use super::shadows::Shadows;
use super::tracer::Tracer;
use crate::flat::Source;
use crate::light::Incident8;
use crate::math::{Hit8, Ray8, any_positive, dot, map3, max_component, splat3};
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Stream, Vec2x8, Vec3x8, clamp, f32x8, splat, u32x8};

/// Packets that are shaded together.
const CHUNK: usize = 128;
/// Lights whose shadow rays are held at once.
const LIGHTS: usize = 8;

/// A ray is dropped when less than this share of it would reach the pixel. Deep rays need more, which bounds their
/// number however they split: a thousandth is a quarter of a level of white.
fn least_share(depth: u32) -> f32 {
    if depth < 12 { 1e-5 } else { 1e-3 }
}

fn light_dimension(source: usize) -> u32 {
    FIRST_FREE_DIMENSION + 1 + source as u32
}

crate::lanes! {
    /// What goes along with a ray.
    struct State8 {
        sampler: Sampler8,
        /// The shares of all the rays of a pixel at one depth add up to at most 1.
        share: f32x8,
        sees_background: Mask8,
        /// 1 for a camera ray; doubled for a reflection, and doubled plus 1 for a transmission.
        lineage: u32x8,
    }
}

#[derive(Clone, Copy)]
struct Batch<'a> {
    depth: u32,
    rays: &'a [Ray8],
    states: &'a [State8],
    /// Empty if the scene has no media.
    media: &'a [Media8],
    /// Empty except for camera rays.
    film: &'a [Vec2x8],
}

/// Ties the lanes of one packet to a run of rays in the next level's stream.
struct Link {
    packet: usize,
    first: usize,
    live: Mask8,
    weight: Vec3x8,
}

/// The buffers of one depth.
#[derive(Default)]
struct Level {
    hits: Vec<Hit8>,
    rays: Stream<Ray8>,
    states: Stream<State8>,
    media: Stream<Media8>,
    links: Vec<Link>,
    radiance: Vec<Vec3x8>,
}

struct Child {
    packet: usize,
    weight: Vec3x8,
    rays: Ray8,
    state: State8,
    media: Option<Media8>,
}

impl Level {
    #[inline(always)]
    fn push(&mut self, Child { packet, weight, rays, state, media }: &Child) {
        self.links.push(Link { packet: *packet, first: self.rays.len(), live: rays.live, weight: *weight });
        self.rays.push(rays.live, rays);
        self.states.push(rays.live, state);
        if let Some(media) = media {
            self.media.push(rays.live, media);
        }
    }
}

#[derive(Default)]
pub(super) struct Whitted {
    states: Vec<State8>,
    media: Vec<Media8>,
    levels: Vec<Level>,
    shadows: Shadows,
    gathering: Gathering,
    /// Transmitted rays wait until all reflected ones are in the stream, so that neighbours there run alike.
    waiting: Vec<Child>,
}

impl Whitted {
    pub fn integrate(&mut self, tracer: &mut Tracer, primary: &Primary, radiance: &mut [Vec3x8]) {
        let (mut states, mut media) = (std::mem::take(&mut self.states), std::mem::take(&mut self.media));
        let start =
            |&sampler| State8 { sampler, share: splat(1.0), sees_background: Mask8::ALL, lineage: u32x8::splat(1) };
        states.clear();
        states.extend(primary.samplers.iter().map(start));
        media.resize(if tracer.scene.materials.finishes.media.is_used() { states.len() } else { 0 }, Media8::ZERO);
        tracer.counts.camera += Ray8::count_live(&primary.rays);
        self.follow(
            tracer,
            Batch { depth: 0, rays: &primary.rays, states: &states, media: &media, film: &primary.film },
            radiance,
        );
        (self.states, self.media) = (states, media);
    }

    fn follow(&mut self, tracer: &mut Tracer, batch: Batch, radiance: &mut [Vec3x8]) {
        let mut level = self.levels.pop().unwrap_or_default();
        self.shade(tracer, batch, &mut level, radiance);
        let Level { rays, states, media, radiance: gathered, .. } = &mut level;
        tracer.counts.bounce += rays.len() as u64;
        gathered.resize(rays.packets().len(), Vec3x8::ZERO);
        let mut media = media.packets().chunks(CHUNK);
        for ((rays, states), gathered) in
            rays.rays().chunks(CHUNK).zip(states.packets().chunks(CHUNK)).zip(gathered.chunks_mut(CHUNK))
        {
            let media = media.next().unwrap_or_default();
            self.follow(tracer, Batch { depth: batch.depth + 1, rays, states, media, film: &[] }, gathered);
        }
        finish(tracer, batch, &level, radiance);
        self.levels.push(level);
    }

    /// Traces a batch, writes its own light to `radiance`, and fills `level` with its children.
    #[inline(never)]
    fn shade(&mut self, tracer: &mut Tracer, batch: Batch, level: &mut Level, radiance: &mut [Vec3x8]) {
        tracer.trace(batch.rays, &mut level.hits, false);
        level.links.clear();
        level.rays.clear();
        level.states.clear();
        level.media.clear();
        let (sources, last) = (&tracer.scene.lights.sources, batch.depth >= tracer.settings.max_depth);
        if tracer.scene.lights.any_gathered {
            let random = |packet: usize| batch.states[packet].sampler.pair(light_dimension(sources.len()));
            let packets = batch.rays.iter().zip(&level.hits).enumerate();
            let packets = packets.map(|(packet, (rays, hits))| (rays, hits, batch.media.get(packet), random(packet)));
            self.gathering.run(tracer, packets, last);
        }
        // Each light's rays start on a whole tile of packets, to keep them in step with the camera's.
        let stride = batch.rays.len().next_power_of_two().max(8);
        for first in (0..sources.len().max(1)).step_by(LIGHTS) {
            let sources = &sources[first..sources.len().min(first + LIGHTS)];
            self.shadows.reset(sources.len() * stride);
            for (packet, (rays, radiance)) in batch.rays.iter().zip(radiance.iter_mut()).enumerate() {
                let hits = level.hits[packet];
                if first == 0 {
                    *radiance = escaped(tracer, batch, packet, rays.live & !hits.found());
                }
                if hits.found().none() {
                    continue;
                }
                tracer.arrive(rays, &hits, batch.media.get(packet), last);
                for (index, source) in sources.iter().enumerate() {
                    self.aim_at(
                        tracer,
                        source,
                        (&batch.states[packet].sampler, light_dimension(first + index)),
                        rays.time,
                        index * stride + packet,
                    );
                }
                if first == 0 {
                    let mut own = tracer.shading.unlit(&tracer.surface, &splat3(tracer.scene.lights.ambient));
                    own += tracer
                        .scene
                        .emission(&tracer.surface, (rays, &hits), tracer.choice)
                        .map_or(Vec3x8::ZERO, |(glow, _)| glow);
                    own += self.gathering.light.get(packet).copied().unwrap_or(Vec3x8::ZERO);
                    *radiance = hits.found().select(own, *radiance);
                    tracer.record_hits(batch.depth, batch.states[packet].lineage, &hits, own);
                    if !last {
                        self.branch(tracer, batch, packet, level);
                    }
                }
            }
            self.shadows.trace(tracer, false, true);
            for (index, light) in self.shadows.delivered() {
                let (source, packet) = (index >> stride.ilog2(), index & (stride - 1));
                radiance[packet] += light;
                if tracer.recording.is_some() {
                    let (lineage, entity) = (batch.states[packet].lineage, Some(sources[source].entity));
                    tracer.record_light(batch.depth, lineage, entity, &self.shadows, (index, light));
                }
            }
        }
        self.waiting.drain(..).for_each(|child| level.push(&child));
    }

    /// Samples one light from the current packet, and queues the shadow rays.
    #[inline(always)]
    fn aim_at(
        &mut self,
        tracer: &Tracer,
        source: &Source,
        (sampler, dimension): (&Sampler8, u32),
        time: f32x8,
        index: usize,
    ) {
        let (surface, settings) = (&tracer.surface, tracer.settings);
        let random = if source.extended { sampler.pair(dimension) } else { Vec2x8::ZERO };
        let (mut incident, light) = match source.group {
            Some(group) => {
                let mut incident = tracer.scene.sample_source(source, group, (&tracer.lit_points(), time), random);
                if source.extended && settings.local_solid_angles {
                    let (group, rows) = (&tracer.scene.lights.groups[group].0, u32x8::splat(source.first_row));
                    incident.light *= group.magnification(rows, &incident.direction);
                }
                let value = match source.extended && incident.density.gt(0.0).any() {
                    true => tracer.shading.unbranched(surface, &incident.direction),
                    false => tracer.shading.spread(surface, &incident.direction),
                };
                (incident, value * incident.light)
            }
            None => gather_environment(tracer, source.first_row as usize, &random),
        };
        let mut live = surface.live & any_positive(light.abs());
        if source.extended {
            live &= !(incident.density.gt(0.0) & tracer.finds_glows_by_itself());
        }
        if live.none() {
            return;
        }
        if !settings.self_shadows {
            let behind = live & surface.outside() & dot(surface.normal, incident.direction).lt(0.0);
            let on_shapes = behind & surface.object.ge(u32x8::splat(tracer.scene.geometry.meshes.parts.len() as u32));
            if on_shapes.any() {
                self.shadows.ignore(index, on_shapes, surface.object);
            }
        }
        if settings.soft_shadows && !source.extended {
            tracer.soften(&mut incident, live, sampler, dimension);
        }
        let from_light = !source.extended && !settings.soft_shadows;
        self.shadows.aim(index, &tracer.shadow_rays(&incident, live, time, from_light), light);
    }

    /// Queues the rays that go on from the current packet.
    #[inline(always)]
    fn branch(&mut self, tracer: &mut Tracer, batch: Batch, packet: usize, level: &mut Level) {
        let state = &batch.states[packet];
        let Some(branches) = &tracer.shading.branches(&tracer.surface, (&state.sampler, FIRST_FREE_DIMENSION), true)
        else {
            return;
        };
        let strengths = [max_component(branches[0].weight.abs()), max_component(branches[1].weight.abs())];
        let per_strength = state.share / (strengths[0] + strengths[1]).fast_max(splat(1.0));
        for (which, branch) in branches.iter().enumerate() {
            let share = strengths[which] * per_strength;
            let live = tracer.surface.live & share.gt(least_share(batch.depth));
            if live.none() {
                continue;
            }
            let lineage = state.lineage + state.lineage + u32x8::splat(which as u32);
            let sees_background = tracer.sees_background(branch.direction);
            let child = Child {
                packet,
                weight: branch.weight,
                rays: tracer.onward(&batch.rays[packet], branch.direction, live),
                state: State8 { sampler: state.sampler.fork(which as u32), share, sees_background, lineage },
                media: batch
                    .media
                    .get(packet)
                    .map(|media| media.after(tracer.scene, &tracer.surface, tracer.materials, branch.direction)),
            };
            tracer.record_rays(batch.depth + 1, lineage, &child.rays, branch.weight);
            if which == 0 { level.push(&child) } else { self.waiting.push(child) }
        }
    }
}

/// Light from an environment, along directions that the current packet's materials pick.
fn gather_environment(tracer: &Tracer, environment: usize, random: &Vec2x8) -> (Incident8, Vec3x8) {
    let response = tracer.scatter_unbranched(random);
    let (radiance, _) =
        tracer.scene.lights.escaped(response.direction, tracer.choice).nth(environment).unwrap_or(Lanes::ZERO);
    (
        Incident8 { density: response.density, ..Incident8::from_afar(response.direction, radiance) },
        response.weight() * radiance,
    )
}

/// What the `missed` rays of a packet see.
#[inline(always)]
fn escaped(tracer: &Tracer, batch: Batch, packet: usize, missed: Mask8) -> Vec3x8 {
    if missed.none() || batch.depth == 0 && tracer.settings.transparent {
        return Vec3x8::ZERO;
    }
    let rays = &batch.rays[packet];
    let background = batch.states[packet].sees_background.keep(tracer.background(rays, batch.film.get(packet)));
    missed.keep(
        tracer
            .scene
            .lights
            .escaped(rays.direction, tracer.choice)
            .fold(background, |sum, (radiance, _)| sum + radiance),
    )
}

/// Adds the children's light to their parents', and applies what acts on a ray's whole colour.
#[inline(never)]
fn finish(tracer: &mut Tracer, batch: Batch, level: &Level, radiance: &mut [Vec3x8]) {
    for &Link { packet, first, live, weight } in &level.links {
        radiance[packet] += live.keep(weight * Stream::expand(&level.radiance, first, live));
    }
    let (settings, haze) = (tracer.settings, tracer.settings.depth_cue.filter(|_| batch.depth == 0));
    if !settings.clamp_bounces && haze.is_none() && batch.media.is_empty() && tracer.recording.is_none() {
        return;
    }
    for (packet, (radiance, hits)) in radiance.iter_mut().zip(&level.hits).enumerate() {
        if settings.clamp_bounces {
            *radiance = map3(*radiance, |channel| clamp(channel, 0.0, 1.0));
        }
        if let Some(share) =
            batch.media.get(packet).and_then(|media| media.transmittance(tracer.scene, hits.found(), hits.t))
        {
            *radiance *= share;
        }
        if let Some(haze) = haze {
            let way = clamp((hits.t - haze.near) / (haze.far - haze.near).max(1e-20), 0.0, 1.0);
            let kept = way * (haze.far_share - haze.near_share) + haze.near_share;
            *radiance = hits.found().select(*radiance * kept + splat3(haze.color) * (splat(1.0) - kept), *radiance);
        }
        tracer.record_radiance(batch.depth, batch.states[packet].lineage, batch.rays[packet].live, *radiance);
    }
}
