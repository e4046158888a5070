//! Sampling glows that vary over their surface, by a texture or a cutout. Their lights are stored as white, and each
//! sample is then multiplied by the glow at the point that it picked.

use super::light_samples::Lit8;
use super::{FlatScene, TriangleLights};
use crate::light::Incident8;
use crate::math::{Hit8, Ray8, Surface8, any_positive};
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8, u32x8};

crate::lanes! {
    /// Where an uneven light is: its object, and the primitive that hits on it report.
    pub(crate) struct UnevenLight8 {
        pub is_uneven: Mask8,
        pub object: u32x8,
        pub primitive: u32x8,
    }
}

impl FlatScene {
    /// The radiance at points of glowing objects, times the chance that they are not cut away.
    pub(crate) fn glow_at(&self, surface: &Surface8) -> Vec3x8 {
        let (objects, cutouts) = (&self.geometry.objects, &self.materials.finishes.cutouts);
        let mut radiance = self.lights.emissions.gather(objects.field(surface.object, |own| own.emitter)).radiance;
        radiance.apply(surface, &self.textures);
        if !cutouts.is_used() {
            return radiance.color;
        }
        let (cutouts, cut) = cutouts.gather(objects.field(surface.object, |own| own.material));
        cut.select(radiance.color * cutouts.solidity(surface, cut & surface.live, &self.textures), radiance.color)
    }

    /// Gives the samples that `random` took of uneven `lights` their true colours.
    #[inline(never)]
    pub(super) fn tint_samples(&self, lights: u32x8, (points, time): Lit8, random: &Vec2x8, incident: &mut Incident8) {
        let UnevenLight8 { is_uneven, object, primitive } = self.lights.uneven.gather(lights);
        let live = is_uneven & any_positive(incident.light);
        if live.any() {
            let (rays, [u, v]) =
                (Ray8 { time, live, ..Ray8::new(*points, incident.direction) }, TriangleLights::point(random));
            let (primitive, mut surface) = (live.select(primitive, u32x8::splat(Hit8::NOTHING)), Surface8::ZERO);
            let instance = self.geometry.instances_of(object);
            self.describe(&rays, &Hit8 { t: incident.distance, u, v, instance, primitive }, &mut surface);
            incident.light = live.select(incident.light * self.glow_at(&surface), incident.light);
        }
    }
}
