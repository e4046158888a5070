//! Shadow rays: aiming them, and finding what light gets through.

use super::{HitFilter, Tracer};
use crate::math::Ray8;
use crate::simd::{Lanes, Mask8, Vec3x8, u32x8};

/// A batch of shadow rays, and the light that each would deliver.
#[derive(Default)]
pub struct Shadows {
    pub(crate) rays: Vec<Ray8>,
    pub(crate) light: Vec<Vec3x8>,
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
    pub(crate) fn ignore(&mut self, index: usize, lanes: Mask8, objects: u32x8) {
        self.ignored.resize(self.count, u32x8::splat(u32::MAX));
        self.ignored[index] = lanes.select(objects, self.ignored[index]);
    }

    /// Finds what is in the way. Rays that are known to be `scattered` skip the attempt at beams.
    pub fn trace(&mut self, tracer: &mut Tracer, scattered: bool) {
        self.trace_with(tracer, scattered, false);
    }

    /// With `translucency`, materials that let light into their shadows dim rays and do not stop them.
    pub(crate) fn trace_with(&mut self, tracer: &mut Tracer, scattered: bool, translucency: bool) {
        let Some(last) = self.aimed.iter().max() else { return };
        let rays = &self.rays[..=*last];
        tracer.counts.shadow += self.aimed.iter().map(|&index| u64::from(rays[index].live.count())).sum::<u64>();
        let light = translucency.then_some(&mut self.light[..]);
        let mut filter = HitFilter { scene: tracer.scene, rays, light, ignored: &self.ignored };
        tracer.scene.any_hits(rays, &mut self.blocked, tracer.schedule(scattered), filter.if_needed());
    }

    /// The aimed packets in their order, each with the light that arrived.
    #[inline(always)]
    pub fn delivered(&self) -> impl Iterator<Item = (usize, Vec3x8)> {
        self.aimed.iter().map(|&index| (index, (self.rays[index].live & !self.blocked[index]).keep(self.light[index])))
    }
}
