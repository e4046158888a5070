//! Picking a light and a point on it, and the pdf of having done so.

use super::emitters::{emitters, mean_emission_at};
use crate::flat::{Emission8, FlatScene, Lights, Source, TexturedLight8};
use crate::light::{Incident8, LightGroup, LightRange, TriangleEmitters};
use crate::math::{Hit8, Ray8, Surface8, any_positive};
use crate::sampling::{Distribution, derive};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};

/// Eight points to light, and the moment at which each is seen.
type Lit8<'a> = (&'a Vec3x8, f32x8);

/// The MIS weight of a sample with the pdf `own`, when another strategy finds it with `other` (Veach and Guibas 1995).
/// A pdf of 0 stands for a delta, which only its own strategy finds.
#[inline(always)]
pub fn power_heuristic(own: f32x8, other: f32x8) -> f32x8 {
    let ratio = (other / own).fast_min(splat(1e18));
    (own.gt(0.0) & other.gt(0.0)).select(splat(1.0) / ratio.mul_add(ratio, splat(1.0)), splat(1.0))
}

/// Picks one light for each point. Its pdfs are per solid angle, and include the probability of the pick.
#[derive(Clone, Copy)]
pub struct LightSampler<'a> {
    scene: &'a FlatScene,
    shares: &'a Distribution,
}

impl<'a> LightSampler<'a> {
    /// `shares` come from [`light_shares`](super::light_shares).
    pub(crate) fn new(scene: &'a FlatScene, shares: &'a Distribution) -> Self {
        Self { scene, shares }
    }

    /// Whether there is no light to sample.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.scene.lights.groups.is_empty()
    }

    /// One sample of one light for each of the `live` points, at their times. There must be a light.
    /// `fine` gives a third random number, if the pick needs one.
    #[inline(always)]
    pub fn sample(&self, lit: Lit8, live: Mask8, random: Vec2x8, fine: impl FnOnce() -> f32x8) -> Incident8 {
        let (lights, probability, rest) = self.shares.choose(u32x8::splat(0), random.x, fine);
        let random = Vec2x8::new(rest, random.y);
        let incident = sample_lights(
            self.scene,
            lights,
            lit,
            &random,
            #[inline(always)]
            |points| {
                ask(&self.scene.lights, lights, live, |group, rows| {
                    group.illuminate(rows, points, &random, &self.scene.textures)
                })
            },
        );
        picked_with(probability, incident)
    }

    /// The pdf with which [`sample`](Self::sample), at the origins of `rays`, finds the emitters that they have hit.
    pub fn emitter_pdf(&self, rays: &Ray8, hits: &Hit8, surface: &Surface8) -> f32x8 {
        let lights = &self.scene.lights;
        let Some((emitting, rows)) = emitters(self.scene, surface.object, surface.live) else { return splat(0.0) };
        let Emission8 { sampled, light_offset, .. } = lights.emissions.gather(rows);
        let asked = emitting & sampled;
        if asked.none() {
            return splat(0.0);
        }
        let numbers = asked.fill(light_offset + hits.primitive);
        let origin = rays.origin - shift(lights, numbers, rays.time).unwrap_or(Vec3x8::ZERO);
        let own = ask(lights, numbers, asked, |group, rows| group.pdf(rows, &origin, &rays.direction));
        asked.keep(own * self.probability(numbers))
    }

    /// For each environment: its radiance along `directions`, and the pdf of sampling them.
    #[inline(always)]
    pub fn environments(self, directions: Vec3x8) -> impl Iterator<Item = (Vec3x8, f32x8)> {
        self.scene.lights.environments.iter().map(move |placed| {
            let (radiance, pdf) = placed.seen_along(directions);
            (radiance, placed.light.map_or(splat(0.0), |light| pdf * self.probability(u32x8::splat(light))))
        })
    }

    #[inline(always)]
    fn probability(&self, lights: u32x8) -> f32x8 {
        self.shares.chance(u32x8::splat(0), lights)
    }
}

/// One sample of one source, for those who visit every one.
#[inline(always)]
pub(crate) fn sample_source(
    scene: &FlatScene,
    source: &Source,
    group: usize,
    lit: Lit8,
    mut random: Vec2x8,
) -> Incident8 {
    let first_light = u32x8::splat(scene.lights.first_light(source, group));
    let (group, mut row, mut probability) = (&scene.lights.groups[group].0, u32x8::ZERO, None);
    if let Some(shares) = &source.rows {
        let picked = shares.choose(u32x8::splat(0), random.x, || derive(random));
        (row, probability, random.x) = (picked.0, Some(picked.1), picked.2);
    }
    let incident = sample_lights(
        scene,
        first_light + row,
        lit,
        &random,
        #[inline(always)]
        |points| group.illuminate(u32x8::splat(source.first_row) + row, points, &random, &scene.textures),
    );
    probability.map_or(incident, |probability| picked_with(probability, incident))
}

#[inline(always)]
fn picked_with(probability: f32x8, incident: Incident8) -> Incident8 {
    let light = incident.light * (splat(1.0) / probability);
    Incident8 { light, density: incident.density * probability, ..incident }
}

/// How far `lights` have moved by `time`; `None` if none moves.
#[inline(always)]
fn shift(all: &Lights, lights: u32x8, time: f32x8) -> Option<Vec3x8> {
    all.motions.is_used().then(|| all.motions.gather(lights) * time)
}

/// Asks each group about the lanes of `live` whose light is one of its own.
#[inline(always)]
fn ask<T: Lanes>(all: &Lights, lights: u32x8, mut live: Mask8, question: impl Fn(&dyn LightGroup, u32x8) -> T) -> T {
    let (mut answer, mut first) = (T::ZERO, 0);
    for (group, end) in &all.groups {
        let lanes = live & lights.lt(u32x8::splat(*end));
        if lanes.any() {
            answer = lanes.select(question(&**group, lanes.fill(lights) - u32x8::splat(first)), answer);
        }
        (live, first) = (live & !lanes, *end);
    }
    answer
}

/// Adds motion and textures to what `illuminate` makes of `random`.
#[inline(always)]
fn sample_lights(
    scene: &FlatScene,
    lights: u32x8,
    lit @ (points, time): Lit8,
    random: &Vec2x8,
    illuminate: impl Fn(&Vec3x8) -> Incident8,
) -> Incident8 {
    // Lights are stored as they are at time 0, so the points move back in their place.
    let mut incident = match shift(&scene.lights, lights, time) {
        None => illuminate(points),
        Some(shift) => {
            let incident = illuminate(&(*points - shift));
            Incident8 { source: incident.source + shift, ..incident }
        }
    };
    if scene.lights.inverse_ranges.is_used() {
        let inverse = scene.lights.inverse_ranges.gather(lights);
        incident.light *= LightRange::window(inverse.gt(0.0).keep(incident.distance * inverse));
    }
    if scene.lights.unseen.is_used() {
        incident.density = (!scene.lights.unseen.gather(lights)).keep(incident.density);
    }
    if scene.lights.textured.is_used() {
        tint(scene, lights, lit, random, &mut incident);
    }
    incident
}

/// Gives the samples that `random` took of textured emitters their true colours.
#[inline(never)]
fn tint(scene: &FlatScene, lights: u32x8, (points, time): Lit8, random: &Vec2x8, incident: &mut Incident8) {
    let TexturedLight8 { is_textured, object, primitive } = scene.lights.textured.gather(lights);
    let live = is_textured & any_positive(incident.light);
    if live.any() {
        let (rays, [u, v]) =
            (Ray8 { time, live, ..Ray8::new(*points, incident.direction) }, TriangleEmitters::point(random));
        let (primitive, mut surface) = (live.select(primitive, u32x8::splat(Hit8::NOTHING)), Surface8::ZERO);
        let instance = scene.geometry.instances_of(object);
        scene.describe(&rays, &Hit8 { t: incident.distance, u, v, instance, primitive }, &mut surface);
        incident.light = live.select(incident.light * mean_emission_at(scene, &surface), incident.light);
    }
}
