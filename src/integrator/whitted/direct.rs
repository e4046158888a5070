//! Direct light, from one source at a time.

use crate::flat::{FlatScene, Source};
use crate::integrator::conventions::Conventions;
use crate::light::Incident8;
use crate::material::Scattered8;
use crate::math::{any_positive, dot};
use crate::sampling::Sampler8;
use crate::settings::RenderSettings;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, u32x8};
use crate::transport::{Interaction8, Shadows, Transport, sample_source};

/// What all hits of a render share.
#[derive(Clone, Copy)]
pub(super) struct Lighting<'a> {
    pub scene: &'a FlatScene,
    pub settings: &'a RenderSettings,
    pub conventions: Conventions<'a>,
}

impl Lighting<'_> {
    /// Samples one source, and aims the shadow rays of packet `index`.
    #[inline(always)]
    pub fn aim_at(
        &self,
        source: &Source,
        hit: &Interaction8,
        (sampler, dimension): (&Sampler8, u32),
        (shadows, index): (&mut Shadows, usize),
    ) {
        let (Self { scene, settings, conventions }, surface) = (self, &hit.surface);
        let random = if source.extended { sampler.pair(dimension) } else { Vec2x8::ZERO };
        let (mut incident, light) = match source.group {
            Some(group) => {
                let mut incident = sample_source(scene, source, group, (&hit.lit_points(), hit.time), random);
                if source.extended && settings.local_solid_angles {
                    let (group, rows) = (&scene.lights.groups[group].0, u32x8::splat(source.first_row));
                    incident.light *= group.magnification(rows, &incident.direction);
                }
                let value = match source.extended && incident.density.gt(0.0).any() {
                    true => hit.bsdf(Transport::Radiance).unfollowed(&incident.direction),
                    false => hit.bsdf(Transport::Radiance).value(&incident.direction),
                };
                (incident, value * incident.light)
            }
            None => self.gather_environment(hit, source.first_row as usize, &random),
        };
        let mut live = surface.live & any_positive(light.abs());
        if source.extended {
            live &= !(incident.density.gt(0.0) & finds_emitters_by_itself(hit));
        }
        if live.none() {
            return;
        }
        if !settings.self_shadows {
            let behind = live & surface.outside() & dot(surface.normal, incident.direction).lt(0.0);
            let on_shapes = behind & surface.object.ge(u32x8::splat(scene.geometry.meshes.parts.len() as u32));
            if on_shapes.any() {
                shadows.ignore(index, on_shapes, surface.object);
            }
        }
        if conventions.softens() && !source.extended {
            conventions.soften(&mut incident, live, sampler, dimension);
        }
        let from_light = !source.extended && !conventions.softens();
        shadows.aim(index, &conventions.shadow_rays(hit, &incident, live, from_light), light);
        shadows.immerse(index, hit, &incident);
    }

    /// Light from an environment, along directions that the BSDFs pick.
    fn gather_environment(&self, hit: &Interaction8, environment: usize, random: &Vec2x8) -> (Incident8, Vec3x8) {
        let sample = sample_unfollowed(hit, random);
        let radiance = self.scene.lights.environments[environment].radiance(sample.direction);
        (
            Incident8 { density: sample.lobes.pdf, ..Incident8::from_afar(sample.direction, radiance) },
            sample.weight() * radiance,
        )
    }
}

/// Picks directions to look for light in, with what the lobes that are followed do not already reflect.
#[inline(always)]
pub(super) fn sample_unfollowed(hit: &Interaction8, random: &Vec2x8) -> Scattered8 {
    let bsdf = hit.bsdf(Transport::Radiance);
    let mut sample = bsdf.sample_smooth(random);
    sample.lobes.value = bsdf.unfollowed(&sample.direction);
    sample
}

/// Where a glossy ray will find the lights that can be hit, which must not count twice.
#[inline(always)]
pub(super) fn finds_emitters_by_itself(hit: &Interaction8) -> Mask8 {
    !hit.surface.last_bounce & hit.bsdf(Transport::Radiance).glossy()
}
