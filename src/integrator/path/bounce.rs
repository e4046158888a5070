//! One bounce of a packet of paths: medium, miss, emission, next-event estimation, scattering and roulette.

use super::resampling::{Candidate8, Reservoir8, stratum};
use super::state::{Chunk, Extras8, Path8};
use crate::flat::FlatScene;
use crate::geometry::RayBits;
use crate::integrator::Context;
use crate::integrator::conventions::Conventions;
use crate::math::{Arrival8, Hit8, Ray8, Vec3, any_positive, dot, max_component, splat3};
use crate::settings::{RenderSettings, Strategy};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};
use crate::transport::{
    FIRST_FREE_DIMENSION, Interaction8, LightSampler, Media, Shadows, Transport, background, power_heuristic,
};

/// Paths whose throughput is below this play roulette. A higher one saves less time than it adds noise.
const ROULETTE_BELOW: f32 = 0.125;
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
    /// How many light samples compete for each shadow ray.
    pub candidates: u32,
    /// `None` unless the scene asks for any.
    pub conventions: Option<Conventions<'a>>,
}

impl Bounce<'_> {
    /// Whether paths need their [`Extras8`].
    pub fn needs_extras(&self) -> bool {
        self.conventions.is_some() || self.scene.materials.panes.is_used()
    }

    /// Bounces every packet of a chunk, and aims its shadow rays.
    pub fn run(&self, context: &mut Context, chunk: &mut Chunk, hits: &[Hit8], buffers: (&Media, &mut Shadows)) {
        match self.needs_extras() {
            true => self.each::<true>(context, chunk, hits, buffers),
            false => self.each::<false>(context, chunk, hits, buffers),
        }
    }

    /// Scenes without conventions and panes get code without them.
    #[inline(never)]
    fn each<const EXTRAS: bool>(
        &self,
        context: &mut Context,
        chunk: &mut Chunk,
        hits: &[Hit8],
        (media, shadows): (&Media, &mut Shadows),
    ) {
        let own = Self { conventions: self.conventions.filter(|_| EXTRAS), ..*self };
        for (packet, hits) in hits.iter().enumerate() {
            own.bounce::<EXTRAS>(context, (chunk, packet), hits, (media, shadows));
        }
    }

    #[inline(always)]
    fn bounce<const EXTRAS: bool>(
        &self,
        Context { shader, recorder, cone, .. }: &mut Context,
        (chunk, packet): (&mut Chunk, usize),
        hits: &Hit8,
        (media, shadows): (&Media, &mut Shadows),
    ) {
        let (depth, rays, paths) = (chunk.depth, &mut chunk.rays[packet], &mut chunk.paths[packet]);
        let mut plain = Extras8 { sees_background: Mask8::ALL, ..Lanes::ZERO };
        let extras = if EXTRAS { &mut chunk.extras[packet] } else { &mut plain };
        let (scatterings, lineage) = (u32x8::splat(depth) - extras.panes, u32x8::splat(1));

        if let Some(share) =
            chunk.interiors.get(packet).and_then(|own| Media::transmittance(self.scene, own, rays, hits))
        {
            paths.throughput *= share;
        }

        let mis_pdf = paths.pdf * self.per_candidate(scatterings.gt(u32x8::splat(1)));
        let missed = rays.live & !hits.found();
        if missed.any() && !(depth == 0 && self.settings.transparent) {
            let backdrop = extras.sees_background.keep(background(self.settings, rays, chunk.film.get(packet)));
            let seen = self.escaped(rays, (depth > 0).then_some(mis_pdf), backdrop);
            paths.radiance += missed.keep(self.clamped(paths.throughput * seen, scatterings));
            recorder.radiance(depth, lineage, missed, seen);
        }
        if hits.found().none() {
            rays.live = Mask8::NONE;
            return;
        }

        let last = scatterings.equals(u32x8::splat(self.settings.max_depth));
        let arrival = || Arrival8 { footprint: cone.footprint(rays, hits, paths.pdf), throughput: paths.throughput };
        let hit = shader.interact_after(arrival, (rays, hits), media.within(chunk.interiors, packet), last);
        let emitted = self.emitted(hit, (rays, hits), mis_pdf, EXTRAS.then_some(extras.behind));
        paths.radiance += hits.found().keep(self.clamped(paths.throughput * emitted, scatterings));
        recorder.hits(depth, lineage, (self.scene, &hit.surface, hits), emitted);
        let on_pane = if EXTRAS { hit.is_on_pane() } else { Mask8::NONE };
        if (hits.found() & (!last | on_pane)).none() {
            rays.live = Mask8::NONE;
            return;
        }

        // The BSDF is sampled first, since the light's MIS weight needs the chance of the smooth lobes.
        let bsdf = hit.bsdf(Transport::Radiance);
        let (mut sample, smooth_chance) = bsdf.sample(&paths.sampler, dimension(depth, Use::Bsdf));
        let restraint = self.conventions.and_then(|conventions| conventions.restraint(&bsdf));
        self.next_event(hit, paths, (depth, scatterings), (smooth_chance, restraint), (shadows, packet));

        if let Some(restraint) = restraint {
            sample.weight *= sample.pdf.gt(0.0).select(restraint, splat(1.0));
        }
        let straight = on_pane & sample.is_delta & sample.is_transmitted;
        (paths.throughput, paths.pdf) = (paths.throughput * sample.weight, straight.select(paths.pdf, sample.pdf));
        (extras.panes, extras.behind) =
            (extras.panes + straight.keep(u32x8::splat(1)), straight.keep(extras.behind + hits.t));
        let mut ior = None;
        if let Some(interior) = chunk.interiors.get_mut(packet) {
            *interior = hits.found().keep(hit.interior_towards(sample.direction));
            ior = self.scene.solids.are_physical.then(|| self.scene.solids.ior(interior.top(), 1.0));
        }

        let goes_on = hits.found() & (!last | straight) & dot(sample.direction, sample.direction).gt(0.5);
        let live = goes_on & self.survives(paths, depth, ior);
        rays.assign(&match self.conventions {
            None => hit.spawn_rays(sample.direction, live),
            Some(conventions) => {
                extras.sees_background = conventions.sees_background(hit, sample.direction);
                conventions.spawn_rays(hit, sample.direction, live)
            }
        });
        recorder.rays(depth + 1, lineage, rays, sample.weight);
    }

    /// Multiplies a BSDF's pdf for MIS, where its one sample stands against several `resampled` ones of the lights.
    #[inline(always)]
    fn per_candidate(&self, resampled: Mask8) -> f32x8 {
        resampled.select(splat(1.0 / self.candidates as f32), splat(1.0))
    }

    /// What rays that leave the scene see. Those of the camera have no `pdf`, and need no MIS.
    #[inline(always)]
    fn escaped(&self, rays: &Ray8, pdf: Option<f32x8>, mut seen: Vec3x8) -> Vec3x8 {
        let Some(pdf) = pdf else {
            return self.scene.lights.environments.iter().fold(seen, |seen, own| seen + own.backdrop(rays.direction));
        };
        for (radiance, light_pdf) in self.lights.environments(rays.direction) {
            seen += self.found_by_ray(radiance, pdf, light_pdf);
        }
        seen
    }

    /// What the points give off, and what they make of ambient light. The rays were picked `behind` their origins.
    #[inline(always)]
    fn emitted(&self, hit: &Interaction8, (rays, hits): (&Ray8, &Hit8), pdf: f32x8, behind: Option<f32x8>) -> Vec3x8 {
        let weighed = |radiance| {
            let picked = behind.map_or(*rays, |behind| Ray8 { origin: rays.at(-behind), ..*rays });
            self.found_by_ray(radiance, pdf, self.lights.emitter_pdf(&picked, hits, &hit.surface))
        };
        let (mut own, ambient) = (hit.emission().map_or(Vec3x8::ZERO, weighed), self.scene.lights.ambient);
        if ambient != Vec3::zero() || self.scene.materials.any_glows {
            own += hit.bsdf(Transport::Radiance).unlit(&(!hit.surface.last_bounce).keep(splat3(ambient)));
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

    /// Next-event estimation: samples the lights, and aims each lane's shadow ray at one sample.
    #[inline(always)]
    fn next_event(
        &self,
        hit: &Interaction8,
        Path8 { sampler, throughput, .. }: &Path8,
        (depth, scatterings): (u32, u32x8),
        (smooth_chance, restraint): (f32x8, Option<f32x8>),
        (shadows, packet): (&mut Shadows, usize),
    ) {
        let wanted = hit.surface.live & !hit.surface.last_bounce & smooth_chance.gt(0.0);
        if self.lights.is_empty() || wanted.none() {
            return;
        }
        let (random, mut kept) = (sampler.pair(dimension(depth, Use::Light)), Reservoir8::ZERO);
        // A pixel's first hits lie close together, so their stratified picks already take each light in turn.
        let (count, points) = (if depth == 0 { 1 } else { self.candidates }, hit.lit_points());
        let mut choice = if count > 1 { sampler.fork(0).single(dimension(depth, Use::Light)) } else { splat(0.0) };
        let bsdf_share = smooth_chance * self.per_candidate(scatterings.gt(u32x8::splat(0)));
        for number in 0..count {
            let random = stratum(random, number, count);
            let incident = self
                .lights
                .sample((&points, hit.time), wanted, random, || sampler.single(dimension(depth, Use::LightDetail)));
            let bsdf = hit.bsdf(Transport::Radiance).evaluate(&incident.direction);
            let weight = match self.settings.strategy {
                Strategy::Both => power_heuristic(incident.density, bsdf.pdf * bsdf_share),
                Strategy::Lights => splat(1.0),
                Strategy::Materials => incident.density.le(0.0).keep(splat(1.0)),
            };
            let mut whole = bsdf.value * incident.light;
            if let Some(restraint) = restraint {
                whole *= incident.density.gt(0.0).select(restraint, splat(1.0));
            }
            match count {
                1 => kept.candidate = Candidate8 { incident, whole, weight },
                _ => kept.offer(&Candidate8 { incident, whole, weight }, &mut choice),
            }
        }
        let Candidate8 { mut incident, whole, weight } =
            if count == 1 { kept.candidate } else { kept.standing_for(count) };
        let (light, scatterings) = (whole * weight, scatterings + u32x8::splat(1));
        let live = wanted & any_positive(light.abs());
        let rays = match self.conventions {
            None => hit.shadow_rays(&incident, live),
            Some(conventions) => {
                if conventions.softens() {
                    let pointlike = incident.density.le(0.0);
                    conventions.soften(&mut incident, pointlike, sampler, dimension(depth, Use::Softness));
                }
                conventions.shadow_rays(hit, &incident, live, false)
            }
        };
        shadows.aim(packet, &rays, self.clamped(*throughput * light, scatterings));
        if self.scene.geometry.objects.hidden_from & RayBits::SHADOW != 0 {
            shadows.set_unweighted(packet, self.clamped(*throughput * whole, scatterings));
        }
        shadows.immerse(packet, hit, &incident);
    }

    /// Russian roulette: ends dim paths at random, and brightens the survivors. A path within a medium of index `ior`
    /// will get back what it lost on entering.
    #[inline(always)]
    fn survives(&self, paths: &mut Path8, depth: u32, ior: Option<f32x8>) -> Mask8 {
        let strength = max_component(paths.throughput);
        if !self.settings.roulette || depth == 0 {
            return strength.gt(0.0);
        }
        let most = splat(if depth < ROULETTE_ALWAYS { 1.0 } else { 0.95 });
        let chance = (ior.map_or(strength, |ior| strength * ior * ior) * (1.0 / ROULETTE_BELOW)).fast_min(most);
        let survives = strength.gt(0.0) & paths.roulette.lt(chance);
        paths.throughput *= splat(1.0) / chance;
        paths.roulette /= chance;
        survives
    }

    /// Applies `clamp_indirect` to light that has been scattered so many times.
    #[inline(always)]
    fn clamped(&self, light: Vec3x8, scatterings: u32x8) -> Vec3x8 {
        let Some(most) = self.settings.clamp_indirect.map(splat) else { return light };
        scatterings.gt(u32x8::splat(1)).select(light * (most / max_component(light).fast_max(most)), light)
    }
}
