//! The shadow catcher, by differential rendering (Debevec, "Rendering Synthetic Objects into Real Scenes", 1998).
//!
//! Where a camera ray misses the scene and meets the ground, it estimates the share of the ground's light that the
//! scene takes away and the light that the scene sends there. Both are exactly 0 in the open, which so has no noise.

use std::f32::consts::FRAC_1_PI;

use crate::flat::{FlatScene, Source};
use crate::integrator::{Context, Running};
use crate::math::{Frame8, Hit8, Ray8, any_positive, dot, luminance, map3, splat3};
use crate::sampling::{Sampler8, cosine_hemisphere};
use crate::simd::{Compare, LANE_NUMBERS, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::transport::{CameraRays, FIRST_FREE_DIMENSION, RayKind, power_heuristic, sample_source};

/// Packets of samples that measure what the environments give to the open ground.
const SKY_PACKETS: u32 = 512;

/// Rays from the ground, and the irradiance that each stands for if nothing is in its way.
type Probe8 = (Ray8, Vec3x8);

pub(super) struct Catcher<'a> {
    scene: &'a FlatScene,
    point: Vec3x8,
    frame: Frame8,
    /// The sources that are sampled, each with its group. Emitters are part of the scene, and so are not among them.
    sources: Vec<(&'a Source, usize)>,
    /// The irradiance from the environments.
    from_sky: Vec3x8,
    /// Rays from the ground that meet the scene, for the integrator to follow.
    bounced: CameraRays,
    hits: Vec<Hit8>,
    /// For each packet of the last batch: how much the ground adds to its alpha.
    pub alpha: Vec<f32x8>,
}

impl<'a> Catcher<'a> {
    pub fn new(scene: &'a FlatScene) -> Option<Self> {
        let [point, normal] = scene.catcher?.map(splat3);
        let sources = scene
            .lights
            .sources
            .iter()
            .filter(|own| !own.is_emitter)
            .filter_map(|own| Some((own, own.group?)))
            .collect();
        let (bounced, hits, alpha) = Default::default();
        let own =
            Self { scene, point, frame: Frame8::around(normal), sources, from_sky: Vec3x8::ZERO, bounced, hits, alpha };
        let sample = |packet: u32| {
            let random = Sampler8::new(0, u32x8::ZERO, LANE_NUMBERS + u32x8::splat(8 * packet)).pair(0);
            let from = Ray8::new(point, normal);
            let sampled = own.sources.iter().map(|source| own.towards(source, &from, random));
            sampled.fold(own.scattered(&from, random).1, |sum, ((_, light), is_sky)| sum + is_sky.keep(light))
        };
        let sum = (0..SKY_PACKETS).map(sample).fold(Vec3x8::ZERO, |sum, one| sum + one);
        Some(Self { from_sky: map3(sum, |channel| splat(channel.reduce_add() / (8 * SKY_PACKETS) as f32)), ..own })
    }

    /// A direction with a cosine pdf, and the part of the environments' light that MIS leaves to it.
    fn scattered(&self, from: &Ray8, random: Vec2x8) -> Probe8 {
        let local = cosine_hemisphere(random);
        let direction = self.frame.to_world(local);
        let light = self.scene.lights.environments.iter().fold(Vec3x8::ZERO, |sum, own| {
            let (radiance, pdf) = own.seen_along(direction);
            sum + radiance * power_heuristic(local.z * FRAC_1_PI, Mask8::splat(own.light.is_some()).keep(pdf))
        });
        (Ray8 { direction, ..*from }, light / splat(FRAC_1_PI))
    }

    /// A sample of a source, and whether that is an environment.
    fn towards(&self, &(source, group): &(&Source, usize), from: &Ray8, random: Vec2x8) -> (Probe8, Mask8) {
        let incident = sample_source(self.scene, source, group, (&from.origin, from.time), random);
        let cosine = dot(incident.direction, self.frame.z);
        let light =
            cosine.gt(0.0).keep(incident.light * (cosine * power_heuristic(incident.density, cosine * FRAC_1_PI)));
        let rays = Ray8 {
            direction: incident.direction,
            t_max: incident.distance,
            live: from.live & any_positive(light),
            ..*from
        };
        ((rays, light), incident.density.gt(0.0))
    }

    /// Changes the `radiance` that `integrator` has found along the camera's rays.
    pub fn shade(
        &mut self,
        context: &mut Context,
        integrator: &mut Running,
        camera: &CameraRays,
        radiance: &mut [Vec3x8],
    ) {
        context.tracer.trace_camera(camera, &mut self.hits);
        let on_ground = |(rays, hits): (&Ray8, &Hit8)| {
            let (height, descent) = (dot(rays.origin - self.point, self.frame.z), -dot(rays.direction, self.frame.z));
            let live = rays.live & !hits.found() & height.gt(0.0) & descent.gt(1e-4);
            // Just below the plane a ray would start outside whatever stands on it, and see its underside.
            Ray8 { time: rays.time, live, ..Ray8::new(live.keep(rays.at(height / descent * 0.999_99)), self.frame.z) }
        };
        let ground: Vec<_> = camera.rays.iter().zip(&self.hits).map(on_ground).collect();
        self.bounced.samplers = camera.samplers.iter().map(|sampler| sampler.fork(0)).collect();
        let random = |packet: usize, use_: usize| camera.samplers[packet].pair(FIRST_FREE_DIMENSION + use_ as u32);
        let (mut open, mut lost) = (vec![self.from_sky; ground.len()], vec![Vec3x8::ZERO; ground.len()]);

        // The scattered rays come last, so that their hits are left.
        for index in 0..=self.sources.len() {
            let probe = |(packet, from): (usize, &Ray8)| match self.sources.get(index) {
                _ if from.live.none() => (*from, Vec3x8::ZERO),
                None => self.scattered(from, random(packet, 0)),
                Some(source) => {
                    let (probe, is_sky) = self.towards(source, from, random(packet, 1 + index));
                    open[packet] += (!is_sky).keep(probe.1);
                    probe
                }
            };
            let lights: Vec<_>;
            (self.bounced.rays, lights) = ground.iter().enumerate().map(probe).unzip();
            context.tracer.counts.shadow += Ray8::count_live(&self.bounced.rays);
            context.tracer.trace(RayKind::Scattered, &self.bounced.rays, &mut self.hits);
            lost.iter_mut()
                .zip(lights)
                .zip(&self.hits)
                .for_each(|((lost, light), hits)| *lost += hits.found().keep(light));
        }

        let mut gained = vec![Vec3x8::ZERO; ground.len()];
        self.bounced.rays.iter_mut().zip(&self.hits).for_each(|(rays, hits)| rays.live = hits.found());
        if self.bounced.rays.iter().any(|rays| rays.live.any()) {
            self.bounced.film.clone_from(&camera.film);
            let recorder = std::mem::take(&mut context.recorder);
            integrator(context, &self.bounced, &mut gained);
            context.recorder = recorder;
        }

        self.alpha.clear();
        for (packet, radiance) in radiance.iter_mut().enumerate() {
            // With no real ground beneath them, objects' undersides are too bright. Half of their light makes up for it.
            let (live, gained) =
                (ground[packet].live, self.bounced.rays[packet].live.keep(gained[packet]) * splat(0.5));
            let (open, lost) = (open[packet].max_by_component(Vec3x8::broadcast(splat(1e-20))), lost[packet]);
            let shaded = match context.settings.transparent {
                true => gained,
                false => *radiance * (Vec3x8::one() + (gained / splat(FRAC_1_PI) - lost) / open),
            };
            radiance.assign_where(live & any_positive(lost + gained), &shaded);
            self.alpha.push(live.keep(luminance(lost) / luminance(open)));
        }
    }
}
