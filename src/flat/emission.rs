//! What a ray finds when it hits a glowing object.

use super::{FlatScene, NO_EMITTER};
use crate::math::{Ray8, Surface8, dot};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Paint8;

crate::lanes! {
    /// The glow of eight objects.
    pub(crate) struct Emission8 {
        pub radiance: Paint8,
        pub two_sided: Mask8,
        /// For a sampled mesh: the chance that sampling picks any one unit of its area.
        pub per_area: f32x8,
        /// For a sampled shape: its number among the lights, plus 1.
        pub shape_light: u32x8,
    }
}

impl FlatScene {
    /// The radiance that surfaces give off towards the viewer, and the density with which light sampling would have
    /// found them from the rays' origins. `None` if none of them glows.
    #[inline(always)]
    pub(crate) fn emission(&self, surface: &Surface8, rays: &Ray8, distance: f32x8) -> Option<(Vec3x8, f32x8)> {
        if self.lights.emissions.is_empty() {
            return None;
        }
        let emitters = self.geometry.objects.field(surface.object, |object| object.emitter);
        let glowing = surface.live & !emitters.equals(u32x8::splat(NO_EMITTER));
        glowing.any().then(|| self.emission_of(glowing, glowing.fill(emitters), surface, rays, distance))
    }

    fn emission_of(
        &self,
        glowing: Mask8,
        emitters: u32x8,
        surface: &Surface8,
        rays: &Ray8,
        distance: f32x8,
    ) -> (Vec3x8, f32x8) {
        let (lights, cosine) = (&self.lights, dot(surface.face_normal, surface.to_viewer));
        let Emission8 { mut radiance, two_sided, per_area, shape_light } = lights.emissions.gather(emitters);
        radiance.apply(surface, &self.textures);
        let mut density = per_area * distance * distance / cosine.abs().fast_max(splat(1e-10));
        let shapes = glowing & !shape_light.equals(u32x8::splat(0));
        if shapes.any() {
            let numbers = shapes.fill(shape_light) - u32x8::splat(1);
            let origin = rays.origin - lights.shift(numbers, rays.time).unwrap_or(Vec3x8::ZERO);
            let own = lights.ask(numbers, shapes, |group, rows| group.density(rows, &origin, &rays.direction));
            density = shapes.select(own * lights.by_power.chance(u32x8::splat(0), numbers), density);
        }
        ((glowing & (two_sided | cosine.gt(0.0))).keep(radiance.color), density)
    }
}
