//! How often paths pick each light. Power alone would let a vast emitter, or a lamp that nobody sees, take all the picks,
//! so up to half of them go by what the lights give to a few hundred points of the view.

use super::{RayKind, Shader, Shadows, Tracer, Transport, sample_source};
use crate::flat::{FlatScene, Source, View};
use crate::math::{Ray8, any_positive, luminance};
use crate::query::Schedule;
use crate::sampling::{Distribution, Sampler8};
use crate::simd::{Compare, LANE_NUMBERS, Mask8, Vec2x8, f32x8, splat, u32x8};

/// With more sources than this, so few points would say little about any of them.
const MOST_SOURCES: usize = 1024;
/// The first hits count, and the second too, for rooms that are lit from out of sight.
const BOUNCES: u32 = 2;

/// The probability of each light. It depends on the whole view and never on the crop, the seed or the threads.
pub(crate) fn light_shares(scene: &FlatScene, view: &View) -> Distribution {
    let (lights, mut weights) = (&scene.lights, scene.lights.powers.clone());
    favour_distant(&mut weights, &lights.distant);
    let sources: Vec<_> = lights.sources.iter().filter_map(|source| Some((source, source.group?))).collect();
    if (2..=MOST_SOURCES).contains(&sources.len()) {
        let votes = survey(scene, view, &sources);
        let (total_power, power_votes) = (sum(&weights), sum(&votes).max(sources.len() as f64));
        for (&(source, group), votes) in sources.iter().zip(votes) {
            let first = lights.first_light(source, group) as usize;
            let own = &mut weights[first..][..source.rows.as_ref().map_or(1, Distribution::len)];
            let (power, share) = (sum(own), f64::from(votes) / power_votes);
            if power > 0.0 {
                own.iter_mut().for_each(|own| *own = (f64::from(*own) * (1.0 / total_power + share / power)) as f32);
            }
        }
    }
    Distribution::new(&weights, weights.len())
}

/// Power counts all of a lamp's light, but only the part of a distant light that meets the scene's box, which leaves out
/// endless floors. So distant lights count as a quarter of all power, unless they are a hundred times too faint for that.
fn favour_distant(powers: &mut [f32], distant: &[usize]) {
    let own: f32 = distant.iter().map(|&light| powers[light]).sum();
    if own > 0.0 {
        let factor = ((sum(powers) as f32 - own) / (3.0 * own)).clamp(1.0, 100.0);
        distant.iter().for_each(|&light| powers[light] *= factor);
    }
}

fn sum(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// Each lit point has one vote, which it splits among the sources by the light that it reflects from each.
fn survey(scene: &FlatScene, view: &View, sources: &[(&Source, usize)]) -> Vec<f32> {
    let samplers: Vec<_> = (0..(2048 / sources.len() as u32).clamp(4, 32))
        .map(|packet| Sampler8::new(0, u32x8::ZERO, LANE_NUMBERS + u32x8::splat(8 * packet)))
        .collect();
    let mut rays = camera_rays(view, &samplers);
    let (mut tracer, mut shader) =
        (Tracer::new(scene, &view.settings, Schedule::Auto), Shader::new(scene, &view.settings));
    let (mut hits, mut shadows, mut votes) = (Vec::new(), Shadows::default(), vec![0.0; sources.len()]);
    for bounce in 0..BOUNCES {
        tracer.trace(if bounce == 0 { RayKind::Camera } else { RayKind::Scattered }, &rays, &mut hits);
        shadows.reset(rays.len() * sources.len());
        for (packet, ((rays, hits), sampler)) in rays.iter_mut().zip(&hits).zip(&samplers).enumerate() {
            if hits.found().none() {
                rays.live = Mask8::NONE;
                continue;
            }
            let hit = shader.interact(rays, hits, None, Mask8::NONE);
            let bsdf = hit.bsdf(Transport::Radiance);
            let (lit, random) = ((&hit.lit_points(), rays.time), sampler.pair(1 + 2 * bounce));
            for (index, &(source, group)) in sources.iter().enumerate() {
                let incident = sample_source(scene, source, group, lit, random);
                let light = bsdf.value(&incident.direction) * incident.light;
                let shadow_rays = hit.shadow_rays(&incident, hits.found() & any_positive(light));
                shadows.aim(packet * sources.len() + index, &shadow_rays, light);
            }
            let onward = bsdf.sample_smooth(&sampler.pair(2 + 2 * bounce));
            *rays = hit.spawn_rays(onward.direction, hits.found() & any_positive(onward.weight()));
        }
        shadows.trace(&mut tracer, true);
        let arrived: Vec<_> = shadows.delivered().map(|(_, light)| luminance(light.abs())).collect();
        for by_source in arrived.chunks(sources.len()) {
            let total = by_source.iter().fold(splat(0.0), |sum, &one| sum + one);
            let is_lit = total.gt(0.0) & total.lt(f32::MAX);
            votes
                .iter_mut()
                .zip(by_source)
                .for_each(|(votes, &one)| *votes += f32x8::reduce_add(is_lit.keep(one / total)));
        }
    }
    votes
}

/// Rays spread over the picture, with no lens or motion.
fn camera_rays(view: &View, samplers: &[Sampler8]) -> Vec<Ray8> {
    let [width, height] = view.settings.size.map(|side| side as f32);
    let on_film = |point: Vec2x8| Vec2x8::new((point.x * 2.0 - 1.0) * (width / height), point.y * 2.0 - 1.0);
    samplers.iter().map(|sampler| view.rays_through(on_film(sampler.pair(0)))).collect()
}
