//! One bounce of a packet of paths: what it finds, one light sample, and the way on.

use super::Chunk;
use crate::math::{Hit8, Ray8, any_positive, dot, luminance, max_component, splat3};
use crate::render::primary::FIRST_FREE_DIMENSION;
use crate::render::shadows::Shadows;
use crate::render::tracer::Tracer;
use crate::sampling::Sampler8;
use crate::settings::Strategy;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, inlined, splat, u32x8};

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

/// The power heuristic: the weight of a sample with density `own`, when another strategy finds it with `other`.
#[inline(always)]
fn balance(own: f32x8, other: f32x8) -> f32x8 {
    let ratio = (other / own).fast_min(splat(1e18));
    (own.gt(0.0) & other.gt(0.0)).select(splat(1.0) / ratio.mul_add(ratio, splat(1.0)), splat(1.0))
}

impl Chunk<'_> {
    #[inline(always)]
    pub(super) fn bounce(&mut self, tracer: &mut Tracer, packet: usize, hits: &Hit8, shadows: &mut Shadows) {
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
            for (radiance, density) in tracer.scene.lights.escaped(rays.direction, tracer.choice) {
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
        let glow = tracer.scene.emission(&tracer.surface, (rays, hits), tracer.choice);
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

        let (direction, mut weight, density, spread_chance) = scatter(tracer, &paths.sampler, depth);
        let restraint = if settings.conserve_energy { tracer.shading.restraint() } else { None };
        if let Some(restraint) = restraint {
            weight *= density.gt(0.0).select(restraint, splat(1.0));
        }
        if let Some((shadow_rays, light)) =
            sample_light(tracer, &paths.sampler, depth, (spread_chance, restraint), rays.time)
        {
            shadows.aim(packet, &shadow_rays, limit(paths.throughput * light, depth + 1));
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
    (spread_chance, restraint): (f32x8, Option<f32x8>),
    time: f32x8,
) -> Option<(Ray8, Vec3x8)> {
    let (lights, surface) = (&tracer.scene.lights, &tracer.surface);
    let wanted = surface.live & spread_chance.gt(0.0);
    if lights.groups.is_empty() || wanted.none() {
        return None;
    }
    let random = sampler.pair(dimension(depth, Use::Light));
    let mut incident = tracer.scene.sample_any(tracer.choice, (&tracer.lit_points(), time), wanted, random, || {
        sampler.single(dimension(depth, Use::LightDetail))
    });
    let response = tracer.shading.respond(surface, &incident.direction);
    let mut weight = match tracer.settings.strategy {
        Strategy::Both => balance(incident.density, response.density * spread_chance),
        Strategy::Lights => splat(1.0),
        Strategy::Materials => incident.density.le(0.0).keep(splat(1.0)),
    };
    if let Some(restraint) = restraint {
        weight *= incident.density.gt(0.0).select(restraint, splat(1.0));
    }
    let light = response.value * incident.light * weight;
    if tracer.settings.soft_shadows {
        let pointlike = incident.density.le(0.0);
        tracer.soften(&mut incident, pointlike, sampler, dimension(depth, Use::Softness));
    }
    Some((tracer.shadow_rays(&incident, wanted & any_positive(light.abs()), time, false), light))
}
