//! The tree of rays.
//!
//! Each bounce is a stream. Its children are traced, a chunk at a time, before its own colours are finished, so memory
//! grows with the depth and not with the number of rays.

use super::direct::Lighting;
use super::gathering::Gathering;
use crate::integrator::conventions::Conventions;
use crate::integrator::{Context, Integrate, Recorder};
use crate::math::{Arrival8, Hit8, Ray8, map3, max_component, splat3};
use crate::medium::Interior8;
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Stream, Vec3x8, clamp, f32x8, splat, u32x8};
use crate::transport::{
    CameraRays, FIRST_FREE_DIMENSION, Interaction8, Media, RayKind, Shadows, Transport, background,
};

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
    /// Where the rays come from, at depth 0.
    camera: Option<&'a CameraRays>,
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
    interiors: Stream<Interior8>,
    links: Vec<Link>,
    radiance: Vec<Vec3x8>,
}

struct Child {
    packet: usize,
    weight: Vec3x8,
    rays: Ray8,
    state: State8,
    interiors: Option<Interior8>,
}

impl Level {
    #[inline(always)]
    fn push(&mut self, Child { packet, weight, rays, state, interiors }: &Child) {
        self.links.push(Link { packet: *packet, first: self.rays.len(), live: rays.live, weight: *weight });
        self.rays.push(rays.live, rays);
        self.states.push(rays.live, state);
        if let Some(interiors) = interiors {
            self.interiors.push(rays.live, interiors);
        }
    }
}

#[derive(Default)]
pub(crate) struct Buffers {
    states: Vec<State8>,
    interiors: Vec<Interior8>,
    levels: Vec<Level>,
    media: Media,
    shadows: Shadows,
    gathering: Gathering,
    /// Transmitted rays wait until all reflected ones are in the stream, so that neighbours there run alike.
    waiting: Vec<Child>,
}

pub(crate) struct Whitted;

impl Integrate for Whitted {
    type Buffers = Buffers;

    fn integrate(&self, context: &mut Context, buffers: &mut Buffers, camera: &CameraRays, radiance: &mut [Vec3x8]) {
        let (mut states, mut interiors) = (std::mem::take(&mut buffers.states), std::mem::take(&mut buffers.interiors));
        let start =
            |&sampler| State8 { sampler, share: splat(1.0), sees_background: Mask8::ALL, lineage: u32x8::splat(1) };
        states.clear();
        states.extend(camera.samplers.iter().map(start));
        buffers.media.start(&context.tracer, &camera.rays, &mut interiors);
        let batch = Batch { depth: 0, rays: &camera.rays, states: &states, camera: Some(camera) };
        buffers.follow(context, batch, &mut interiors, radiance);
        (buffers.states, buffers.interiors) = (states, interiors);
    }
}

impl Buffers {
    /// `interiors` is empty if the scene has no solids.
    fn follow(&mut self, context: &mut Context, batch: Batch, interiors: &mut [Interior8], radiance: &mut [Vec3x8]) {
        let mut level = self.levels.pop().unwrap_or_default();
        self.shade(context, batch, interiors, &mut level, radiance);
        let Level { rays, states, interiors: inner, radiance: gathered, .. } = &mut level;
        context.tracer.counts.bounce += rays.len() as u64;
        gathered.resize(rays.packets().len(), Vec3x8::ZERO);
        let mut inner = inner.packets_mut().chunks_mut(CHUNK);
        for ((rays, states), gathered) in
            rays.rays().chunks(CHUNK).zip(states.packets().chunks(CHUNK)).zip(gathered.chunks_mut(CHUNK))
        {
            self.follow(
                context,
                Batch { depth: batch.depth + 1, rays, states, camera: None },
                inner.next().unwrap_or_default(),
                gathered,
            );
        }
        finish(context, batch, interiors, &level, radiance);
        self.levels.push(level);
    }

    /// Traces a batch, writes its own light to `radiance`, and fills `level` with its children.
    #[inline(never)]
    fn shade(
        &mut self,
        context: &mut Context,
        batch: Batch,
        interiors: &mut [Interior8],
        level: &mut Level,
        radiance: &mut [Vec3x8],
    ) {
        let (scene, settings) = (context.tracer.scene, context.settings);
        let lighting = Lighting { scene, settings, conventions: Conventions::new(scene, settings) };
        let kind = if batch.depth == 0 { RayKind::Camera } else { RayKind::Specular };
        match batch.camera {
            Some(camera) => context.tracer.trace_camera(camera, &mut level.hits),
            None => context.tracer.trace(kind, batch.rays, &mut level.hits),
        }
        self.media.resolve(&mut context.tracer, kind, batch.rays, interiors, &mut level.hits);
        level.links.clear();
        level.rays.clear();
        level.states.clear();
        level.interiors.clear();
        let (sources, last) = (&scene.lights.sources, batch.depth >= settings.max_depth);
        if scene.lights.any_gathered {
            let random = |packet: usize| batch.states[packet].sampler.pair(light_dimension(sources.len()));
            let packets = batch.rays.iter().zip(&level.hits).enumerate();
            let packets = packets
                .map(|(packet, (rays, hits))| (rays, hits, self.media.within(interiors, packet), random(packet)));
            self.gathering.run(context, &lighting, packets, last);
        }
        // Each light's rays start on a whole tile of packets, to keep them in step with the camera's.
        let stride = batch.rays.len().next_power_of_two().max(8);
        for first in (0..sources.len().max(1)).step_by(LIGHTS) {
            let sources = &sources[first..sources.len().min(first + LIGHTS)];
            self.shadows.reset(sources.len() * stride);
            for (packet, (rays, radiance)) in batch.rays.iter().zip(radiance.iter_mut()).enumerate() {
                let hits = level.hits[packet];
                if first == 0 {
                    *radiance = escaped(&lighting, batch, packet, rays.live & !hits.found());
                }
                if hits.found().none() {
                    continue;
                }
                let (within, state) = (self.media.within(interiors, packet), &batch.states[packet]);
                let arrival = || Arrival8 { footprint: context.cone.footprint(rays, &hits, splat(0.0)), ..Lanes::ZERO };
                let hit = context.shader.interact_after(arrival, (rays, &hits), within, Mask8::splat(last));
                for (index, source) in sources.iter().enumerate() {
                    let random = (&state.sampler, light_dimension(first + index));
                    lighting.aim_at(source, hit, random, (&mut self.shadows, index * stride + packet));
                }
                if first == 0 {
                    let mut own = hit.bsdf(Transport::Radiance).unlit(&splat3(scene.lights.ambient));
                    own += hit.emission().unwrap_or(Vec3x8::ZERO);
                    own += self.gathering.light.get(packet).copied().unwrap_or(Vec3x8::ZERO);
                    *radiance = hits.found().select(own, *radiance);
                    context.recorder.hits(batch.depth, state.lineage, (scene, &hit.surface, &hits), own);
                    if !last {
                        self.branch((&lighting, &mut context.recorder), hit, (batch, packet), level);
                    }
                }
            }
            self.shadows.trace_with(&mut context.tracer, false, true);
            for (index, light) in self.shadows.delivered() {
                let (source, packet) = (index >> stride.ilog2(), index & (stride - 1));
                radiance[packet] += light;
                if context.recorder.is_on() {
                    let (lineage, entity) = (batch.states[packet].lineage, Some(sources[source].entity));
                    context.recorder.light(batch.depth, lineage, entity, &self.shadows, (index, light));
                }
            }
        }
        self.waiting.drain(..).for_each(|child| level.push(&child));
    }

    /// Queues the rays that go on from a packet.
    #[inline(always)]
    fn branch(
        &mut self,
        (lighting, recorder): (&Lighting, &mut Recorder),
        hit: &Interaction8,
        (batch, packet): (Batch, usize),
        level: &mut Level,
    ) {
        let state = &batch.states[packet];
        let Some(branches) = &hit.bsdf(Transport::Radiance).followed(&state.sampler, FIRST_FREE_DIMENSION) else {
            return;
        };
        let strengths = [max_component(branches[0].weight.abs()), max_component(branches[1].weight.abs())];
        let per_strength = state.share / (strengths[0] + strengths[1]).fast_max(splat(1.0));
        for (which, branch) in branches.iter().enumerate() {
            let share = strengths[which] * per_strength;
            let live = hit.surface.live & share.gt(least_share(batch.depth));
            if live.none() {
                continue;
            }
            let lineage = state.lineage + state.lineage + u32x8::splat(which as u32);
            let sees_background = lighting.conventions.sees_background(hit, branch.direction);
            let child = Child {
                packet,
                weight: branch.weight,
                rays: lighting.conventions.spawn_rays(hit, branch.direction, live),
                state: State8 { sampler: state.sampler.fork(which as u32), share, sees_background, lineage },
                interiors: (!lighting.scene.solids.is_empty()).then(|| hit.interior_towards(branch.direction)),
            };
            recorder.rays(batch.depth + 1, lineage, &child.rays, branch.weight);
            if which == 0 { level.push(&child) } else { self.waiting.push(child) }
        }
    }
}

/// What the `missed` rays of a packet see.
#[inline(always)]
fn escaped(Lighting { scene, settings, .. }: &Lighting, batch: Batch, packet: usize, missed: Mask8) -> Vec3x8 {
    if missed.none() || batch.depth == 0 && settings.transparent {
        return Vec3x8::ZERO;
    }
    let rays = &batch.rays[packet];
    let film = batch.camera.and_then(|camera| camera.film.get(packet));
    let background = batch.states[packet].sees_background.keep(background(settings, rays, film));
    let seen = scene.lights.environments.iter().map(|own| match batch.depth {
        0 => own.backdrop(rays.direction),
        _ => own.radiance(rays.direction),
    });
    missed.keep(seen.fold(background, |sum, own| sum + own))
}

/// Adds the children's light to their parents', and applies what acts on a ray's whole colour.
#[inline(never)]
fn finish(context: &mut Context, batch: Batch, interiors: &[Interior8], level: &Level, radiance: &mut [Vec3x8]) {
    for &Link { packet, first, live, weight } in &level.links {
        radiance[packet] += live.keep(weight * Stream::expand(&level.radiance, first, live));
    }
    let (settings, haze) = (context.settings, context.settings.depth_cue.filter(|_| batch.depth == 0));
    if !settings.clamp_bounces && haze.is_none() && interiors.is_empty() && !context.recorder.is_on() {
        return;
    }
    for (packet, (radiance, hits)) in radiance.iter_mut().zip(&level.hits).enumerate() {
        if settings.clamp_bounces {
            *radiance = map3(*radiance, |channel| clamp(channel, 0.0, 1.0));
        }
        if let Some(share) = interiors
            .get(packet)
            .and_then(|own| Media::transmittance(context.tracer.scene, own, &batch.rays[packet], hits))
        {
            *radiance *= share;
        }
        if let Some(haze) = haze {
            let way = clamp((hits.t - haze.near) / (haze.far - haze.near).max(1e-20), 0.0, 1.0);
            let kept = way * (haze.far_share - haze.near_share) + haze.near_share;
            *radiance = hits.found().select(*radiance * kept + splat3(haze.color) * (splat(1.0) - kept), *radiance);
        }
        context.recorder.radiance(batch.depth, batch.states[packet].lineage, batch.rays[packet].live, *radiance);
    }
}
