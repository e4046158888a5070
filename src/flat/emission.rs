//! What a ray finds when it hits a glowing object.

use super::{FlatScene, NO_EMITTER};
use crate::math::{Hit8, Ray8, Surface8, dot};
use crate::sampling::Distribution;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Paint8;

crate::lanes! {
    /// The glow of eight objects.
    pub(crate) struct Emission8 {
        pub radiance: Paint8,
        pub two_sided: Mask8,
        /// Whether Whitted tracing has to gather it, since it cannot be sampled.
        pub gathered: Mask8,
        pub sampled: Mask8,
        /// If it is sampled: what to add to a hit's primitive to get the number of its light, wrapping.
        pub light_offset: u32x8,
    }
}

impl FlatScene {
    /// The radiance that surfaces give off towards the viewer, and the density with which sampling lights by `choice`
    /// would have found them from the rays' origins: 0 if it is empty. `None` if none of them glows.
    #[inline(always)]
    pub(crate) fn emission(
        &self,
        surface: &Surface8,
        hit: (&Ray8, &Hit8),
        choice: &Distribution,
    ) -> Option<(Vec3x8, f32x8)> {
        if self.lights.emissions.is_empty() {
            return None;
        }
        let (glowing, emitters) = self.emitters(surface.object, surface.live)?;
        Some(self.emission_of(glowing, emitters, surface, hit, choice))
    }

    /// The radiance that rays find on glows which cannot be sampled. `surface` is room to work in.
    pub(crate) fn gathered_emission(&self, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) -> Vec3x8 {
        if hits.found().none() {
            return Vec3x8::ZERO;
        }
        self.describe(rays, hits, surface);
        let found = self.emission(surface, (rays, hits), &Distribution::default());
        found.map_or(Vec3x8::ZERO, |(radiance, _)| self.is_gathered(surface.object).keep(radiance))
    }

    /// Which of eight objects glow but cannot be sampled.
    pub(crate) fn is_gathered(&self, objects: u32x8) -> Mask8 {
        let found = self.emitters(objects, Mask8::ALL);
        found.map_or(Mask8::NONE, |(glowing, emitters)| glowing & self.lights.emissions.gather(emitters).gathered)
    }

    /// The lanes of `live` that glow, and their rows among the emissions.
    #[inline(always)]
    fn emitters(&self, objects: u32x8, live: Mask8) -> Option<(Mask8, u32x8)> {
        let emitters = self.geometry.objects.field(objects, |object| object.emitter);
        let glowing = live & !emitters.equals(u32x8::splat(NO_EMITTER));
        glowing.any().then(|| (glowing, glowing.fill(emitters)))
    }

    fn emission_of(
        &self,
        glowing: Mask8,
        emitters: u32x8,
        surface: &Surface8,
        (rays, hits): (&Ray8, &Hit8),
        choice: &Distribution,
    ) -> (Vec3x8, f32x8) {
        let (lights, cosine) = (&self.lights, dot(surface.face_normal, surface.to_viewer));
        let Emission8 { mut radiance, two_sided, sampled, light_offset, .. } = lights.emissions.gather(emitters);
        radiance.apply(surface, &self.textures);
        let mut density = splat(0.0);
        let asked = glowing & sampled;
        if asked.any() && !choice.is_empty() {
            let numbers = asked.fill(light_offset + hits.primitive);
            let origin = rays.origin - lights.shift(numbers, rays.time).unwrap_or(Vec3x8::ZERO);
            let own = lights.ask(numbers, asked, |group, rows| group.density(rows, &origin, &rays.direction));
            density = asked.keep(own * choice.chance(u32x8::splat(0), numbers));
        }
        ((glowing & (two_sided | cosine.gt(0.0))).keep(radiance.color), density)
    }
}
