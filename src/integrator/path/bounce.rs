//! One bounce of a packet of paths: miss, medium, emission, next-event estimation, scattering and roulette.

use super::state::{Chunk, Path8};
use crate::flat::FlatScene;
use crate::integrator::Context;
use crate::integrator::conventions::Conventions;
use crate::math::{Hit8, Ray8, Vec3, any_positive, dot, max_component, splat3};
use crate::settings::{RenderSettings, Strategy};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};
use crate::transport::{
    FIRST_FREE_DIMENSION, Interaction8, LightSampler, Shadows, Transport, background, power_heuristic,
};

/// Paths whose throughput is below this play roulette.
const ROULETTE_BELOW: f32 = 0.35;
/// From this bounce on, even bright paths may end, so that none goes on for ever between mirrors.
const ROULETTE_ALWAYS: u32 = 16;

/// The sample dimensions of one bounce. The BSDF takes the last two.
#[derive(Clone, Copy)]
enum Use {
    Light,
    LightDetail,
    Softness,
    Bsdf,
}

fn dimension(depth: u32, purpose: Use) -> u32 {
    FIRST_FREE_DIMENSION + 1 + depth * (Use::Bsdf as u32 + 2) + purpose as u32
}

/// What all bounces of a render share.
#[derive(Clone, Copy)]
pub(super) struct Bounce<'a> {
    pub scene: &'a FlatScene,
    pub settings: &'a RenderSettings,
    pub lights: LightSampler<'a>,
    /// `None` unless the scene asks for any.
    pub conventions: Option<Conventions<'a>>,
}

impl Bounce<'_> {
    /// Bounces every packet of a chunk, and aims its shadow rays.
    pub fn run(&self, context: &mut Context, chunk: &mut Chunk, hits: &[Hit8], shadows: &mut Shadows) {
        match self.conventions {
            Some(_) => self.each::<true>(context, chunk, hits, shadows),
            None => self.each::<false>(context, chunk, hits, shadows),
        }
    }

    /// Scenes without conventions get code without them.
    #[inline(never)]
    fn each<const CONVENTIONS: bool>(
        &self,
        context: &mut Context,
        chunk: &mut Chunk,
        hits: &[Hit8],
        shadows: &mut Shadows,
    ) {
        let own = Self { conventions: self.conventions.filter(|_| CONVENTIONS), ..*self };
        for (packet, hits) in hits.iter().enumerate() {
            own.bounce(context, (chunk, packet), hits, shadows);
        }
    }

    #[inline(always)]
    fn bounce(&self, context: &mut Context, (chunk, packet): (&mut Chunk, usize), hits: &Hit8, shadows: &mut Shadows) {
        let (depth, rays, paths) = (chunk.depth, &mut chunk.rays[packet], &mut chunk.paths[packet]);
        let (interior, extras) = (chunk.interiors.get_mut(packet), chunk.extras.get_mut(packet));
        let (Context { shader, recorder, .. }, lineage) = (context, u32x8::splat(1));

        let missed = rays.live & !hits.found();
        if missed.any() && !(depth == 0 && self.settings.transparent) {
            let backed = extras.as_ref().map_or(Mask8::ALL, |extras| extras.sees_background);
            let backdrop = backed.keep(background(self.settings, rays, chunk.film.get(packet)));
            let seen = self.escaped(rays, paths, backdrop);
            paths.radiance += missed.keep(self.clamped(paths.throughput * seen, depth));
            recorder.radiance(depth, lineage, missed, seen);
        }
        if hits.found().none() {
            rays.live = Mask8::NONE;
            return;
        }

        let solids = &self.scene.solids;
        if let Some(share) = interior.as_ref().and_then(|own| solids.transmittance(own.top(), hits.found(), hits.t)) {
            paths.throughput *= share;
        }

        let last = depth == self.settings.max_depth;
        let hit = shader.interact(rays, hits, interior.as_deref(), Mask8::splat(last));
        let emitted = self.emitted(hit, (rays, hits), paths, last);
        paths.radiance += hits.found().keep(self.clamped(paths.throughput * emitted, depth));
        recorder.hits(depth, lineage, (self.scene, &hit.surface, hits), emitted);
        if last {
            rays.live = Mask8::NONE;
            return;
        }

        // The sample comes first, since the light's MIS weight needs the chance of the smooth lobes.
        let bsdf = hit.bsdf(Transport::Radiance);
        let (mut sample, smooth_chance) = bsdf.sample(&paths.sampler, dimension(depth, Use::Bsdf));
        let restraint = self.conventions.and_then(|conventions| conventions.restraint(&bsdf));
        if let Some((shadow_rays, light)) = self.next_event(hit, paths, depth, (smooth_chance, restraint)) {
            shadows.aim(packet, &shadow_rays, self.clamped(paths.throughput * light, depth + 1));
        }

        if let Some(restraint) = restraint {
            sample.weight *= sample.pdf.gt(0.0).select(restraint, splat(1.0));
        }
        (paths.throughput, paths.pdf) = (paths.throughput * sample.weight, sample.pdf);
        let live = hits.found() & dot(sample.direction, sample.direction).gt(0.5) & self.survives(paths, depth);
        if let Some(interior) = interior {
            *interior = hit.interior_towards(sample.direction);
        }
        rays.assign(&match self.conventions.zip(extras) {
            None => hit.spawn_rays(sample.direction, live),
            Some((conventions, extras)) => {
                extras.sees_background = conventions.sees_background(hit, sample.direction);
                conventions.spawn_rays(hit, sample.direction, live)
            }
        });
        recorder.rays(depth + 1, lineage, rays, sample.weight);
    }

    /// What rays that leave the scene see.
    #[inline(always)]
    fn escaped(&self, rays: &Ray8, paths: &Path8, mut seen: Vec3x8) -> Vec3x8 {
        for (radiance, light_pdf) in self.lights.environments(rays.direction) {
            seen += self.found_by_ray(radiance, paths.pdf, light_pdf);
        }
        seen
    }

    /// What the points give off, and what they make of ambient light.
    #[inline(always)]
    fn emitted(&self, hit: &Interaction8, (rays, hits): (&Ray8, &Hit8), paths: &Path8, last: bool) -> Vec3x8 {
        let weighed =
            |radiance| self.found_by_ray(radiance, paths.pdf, self.lights.emitter_pdf(rays, hits, &hit.surface));
        let (mut own, ambient) = (hit.emission().map_or(Vec3x8::ZERO, weighed), self.scene.lights.ambient);
        if ambient != Vec3::zero() && !last {
            own += hit.bsdf(Transport::Radiance).unlit(&splat3(ambient));
        }
        own
    }

    /// The part of `radiance` that is the BSDF sample's to count.
    #[inline(always)]
    fn found_by_ray(&self, radiance: Vec3x8, bsdf_pdf: f32x8, light_pdf: f32x8) -> Vec3x8 {
        match self.settings.strategy {
            Strategy::Both => radiance * power_heuristic(bsdf_pdf, light_pdf),
            Strategy::Lights => (!(bsdf_pdf.gt(0.0) & light_pdf.gt(0.0))).keep(radiance),
            Strategy::Materials => radiance,
        }
    }

    /// Samples one light: the shadow rays, and the light that they would deliver.
    #[inline(always)]
    fn next_event(
        &self,
        hit: &Interaction8,
        Path8 { sampler, .. }: &Path8,
        depth: u32,
        (smooth_chance, restraint): (f32x8, Option<f32x8>),
    ) -> Option<(Ray8, Vec3x8)> {
        let wanted = hit.surface.live & smooth_chance.gt(0.0);
        if self.lights.is_empty() || wanted.none() {
            return None;
        }
        let random = sampler.pair(dimension(depth, Use::Light));
        let mut incident = self.lights.sample((&hit.lit_points(), hit.time), wanted, random, || {
            sampler.single(dimension(depth, Use::LightDetail))
        });
        let bsdf = hit.bsdf(Transport::Radiance).evaluate(&incident.direction);
        let mut weight = match self.settings.strategy {
            Strategy::Both => power_heuristic(incident.density, bsdf.pdf * smooth_chance),
            Strategy::Lights => splat(1.0),
            Strategy::Materials => incident.density.le(0.0).keep(splat(1.0)),
        };
        if let Some(restraint) = restraint {
            weight *= incident.density.gt(0.0).select(restraint, splat(1.0));
        }
        let light = bsdf.value * incident.light * weight;
        let live = wanted & any_positive(light.abs());
        let Some(conventions) = self.conventions else { return Some((hit.shadow_rays(&incident, live), light)) };
        if conventions.softens() {
            let pointlike = incident.density.le(0.0);
            conventions.soften(&mut incident, pointlike, sampler, dimension(depth, Use::Softness));
        }
        Some((conventions.shadow_rays(hit, &incident, live, false), light))
    }

    /// Russian roulette: ends dim paths at random, and brightens the survivors.
    #[inline(always)]
    fn survives(&self, paths: &mut Path8, depth: u32) -> Mask8 {
        let strength = max_component(paths.throughput);
        if !self.settings.roulette || depth == 0 {
            return strength.gt(0.0);
        }
        let most = splat(if depth < ROULETTE_ALWAYS { 1.0 } else { 0.95 });
        let chance = (strength * (1.0 / ROULETTE_BELOW)).fast_min(most);
        let survives = strength.gt(0.0) & paths.roulette.lt(chance);
        paths.throughput *= splat(1.0) / chance;
        paths.roulette /= chance;
        survives
    }

    /// Applies `clamp_indirect` to light that has been scattered so many times.
    #[inline(always)]
    fn clamped(&self, light: Vec3x8, scatterings: u32) -> Vec3x8 {
        match self.settings.clamp_indirect.filter(|_| scatterings > 1) {
            Some(most) => light * (splat(most) / max_component(light).fast_max(splat(most))),
            None => light,
        }
    }
}
