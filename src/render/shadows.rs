//! Shadow rays: aiming them, and finding what light gets through.

use super::tracer::Tracer;
use crate::flat::Veil;
use crate::light::Incident8;
use crate::math::Ray8;
use crate::query::Hooks;
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};

/// Where rays to a light end, as a share of the way, so that they do not hit what the light lies on.
const SHORT_OF_LIGHT: f32 = 1.0 - 1e-5;

/// A batch of shadow rays, and the light that each would deliver.
#[derive(Default)]
pub(super) struct Shadows {
    pub rays: Vec<Ray8>,
    pub light: Vec<Vec3x8>,
    /// The packets that have been aimed. All others are dead.
    aimed: Vec<usize>,
    count: usize,
    /// For each ray, an object that does not block it; empty if there are none.
    ignored: Vec<u32x8>,
    blocked: Vec<Mask8>,
}

impl Shadows {
    /// Makes room for `count` packets, all dead.
    #[inline]
    pub fn reset(&mut self, count: usize) {
        if self.rays.len() < count {
            self.rays.resize(count, Ray8::ZERO);
            self.light.resize(count, Vec3x8::ZERO);
        }
        self.aimed.drain(..).for_each(|index| self.rays[index].live = Mask8::NONE);
        self.ignored.clear();
        self.count = count;
    }

    /// Fills one packet.
    #[inline(always)]
    pub fn aim(&mut self, index: usize, rays: &Ray8, light: Vec3x8) {
        self.rays[index].assign(rays);
        self.light[index] = light;
        self.aimed.push(index);
    }

    /// Lets the rays of one packet pass through an object each.
    #[cold]
    pub fn ignore(&mut self, index: usize, lanes: Mask8, objects: u32x8) {
        self.ignored.resize(self.count, u32x8::splat(u32::MAX));
        self.ignored[index] = lanes.select(objects, self.ignored[index]);
    }

    /// With `translucency`, materials that let light into their shadows dim rays and do not stop them.
    pub fn trace(&mut self, tracer: &mut Tracer, scattered: bool, translucency: bool) {
        let Some(last) = self.aimed.iter().max() else { return };
        let rays = &self.rays[..=*last];
        tracer.counts.shadow += self.aimed.iter().map(|&index| u64::from(rays[index].live.count())).sum::<u64>();
        let light = translucency.then_some(&mut self.light[..]);
        let mut veil = Veil { scene: tracer.scene, rays, light, ignored: &self.ignored };
        let hooks = veil.is_needed().then_some(&mut veil as &mut dyn Hooks);
        tracer.scene.any_hits(rays, &mut self.blocked, tracer.schedule_for(scattered), hooks);
    }

    /// The aimed packets in their order, each with the light that arrived.
    #[inline(always)]
    pub fn delivered(&self) -> impl Iterator<Item = (usize, Vec3x8)> {
        self.aimed.iter().map(|&index| (index, (self.rays[index].live & !self.blocked[index]).keep(self.light[index])))
    }
}

impl Tracer<'_> {
    /// Shadow rays between the current packet and a light. With `from_light`, they start at the light where rounding
    /// allows: rays from one point make the tightest beams.
    #[inline(always)]
    pub(super) fn shadow_rays(&self, incident: &Incident8, live: Mask8, time: f32x8, from_light: bool) -> Ray8 {
        let (offset, rounding) = (splat(self.settings.ray_offset), incident.distance * (8.0 * f32::EPSILON));
        let reversed = Mask8::splat(from_light) & rounding.le(offset.fast_max(self.surface.error * 32.0));
        let start = self.departure(incident.direction, offset.fast_max(reversed.keep(rounding)));
        let backwards =
            Ray8 { origin: incident.source, direction: start - incident.source, t_max: splat(1.0), time, live };
        if (live & !reversed).none() {
            return backwards;
        }
        let endless = incident.distance.equals(f32::INFINITY);
        let (direction, t_max) =
            endless.select((incident.direction, incident.distance), (incident.source - start, splat(SHORT_OF_LIGHT)));
        reversed.select(backwards, Ray8 { origin: start, direction, t_max, time, live })
    }

    /// Moves the `lanes` of a light that has no size to random points of a cube around it, for shadows only.
    #[inline]
    pub(super) fn soften(&self, incident: &mut Incident8, lanes: Mask8, sampler: &Sampler8, dimension: u32) {
        const APPARENT_SIZE: f32 = 1.0 / 25.0;
        let (across, along) = (sampler.pair(dimension), sampler.fork(dimension).single(0));
        let step = lanes.keep(Vec3x8::new(across.x, along, across.y) - Vec3x8::broadcast(splat(0.5)));
        let endless = incident.distance.equals(f32::INFINITY);
        incident.source += step * self.settings.light_size.map_or(incident.distance * APPARENT_SIZE, splat);
        incident.direction += endless.keep(step * splat(APPARENT_SIZE));
    }
}
