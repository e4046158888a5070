//! The settings by which course scenes depart from physics. Whitted tracing always heeds them, and path tracing only
//! where a scene has any.

use crate::flat::FlatScene;
use crate::light::Incident8;
use crate::math::Ray8;
use crate::sampling::Sampler8;
use crate::settings::{Reach, RenderSettings};
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, splat};
use crate::transport::{Bsdf8, Interaction8};

#[derive(Clone, Copy)]
pub(super) struct Conventions<'a> {
    settings: &'a RenderSettings,
    restrains: bool,
}

impl<'a> Conventions<'a> {
    pub fn new(scene: &FlatScene, settings: &'a RenderSettings) -> Self {
        Self { settings, restrains: settings.conserve_energy && scene.materials.any_course }
    }

    /// Whether they would change a path.
    pub fn change_paths(&self) -> bool {
        let own = self.settings;
        self.restrains
            || own.ray_offset > 0.0
            || own.leave_by_front
            || own.soft_shadows
            || own.background_reach != Reach::All
    }

    /// As [`Interaction8::spawn_rays`].
    #[inline(always)]
    pub fn spawn_rays(&self, hit: &Interaction8, direction: Vec3x8, live: Mask8) -> Ray8 {
        let side = if self.settings.leave_by_front {
            hit.is_hollow().select(hit.surface.normal, direction)
        } else {
            direction
        };
        Ray8 { time: hit.time, live, ..Ray8::new(hit.departure(side, splat(self.settings.ray_offset)), direction) }
    }

    /// As [`Interaction8::shadow_rays`]. With `from_light`, they start at the light where rounding allows: rays from
    /// one point make the tightest beams.
    #[inline(always)]
    pub fn shadow_rays(&self, hit: &Interaction8, incident: &Incident8, live: Mask8, from_light: bool) -> Ray8 {
        let (offset, rounding) = (splat(self.settings.ray_offset), incident.distance * (8.0 * f32::EPSILON));
        let reversed = Mask8::splat(from_light) & rounding.le(offset.fast_max(hit.surface.error * 32.0));
        let start = hit.departure(incident.direction, offset.fast_max(reversed.keep(rounding)));
        let backwards = Ray8 {
            origin: incident.source,
            direction: start - incident.source,
            t_max: splat(1.0),
            time: hit.time,
            live,
        };
        if (live & !reversed).none() {
            return backwards;
        }
        reversed.select(backwards, hit.shadow_rays_from(start, incident, live))
    }

    /// Which of the rays that leave along `direction` would see the background.
    #[inline(always)]
    pub fn sees_background(&self, hit: &Interaction8, direction: Vec3x8) -> Mask8 {
        match self.settings.background_reach {
            Reach::Camera => Mask8::NONE,
            Reach::Transmitted => hit.surface.is_beyond(direction),
            Reach::All => Mask8::ALL,
        }
    }

    /// What takes the Phong family's surplus out of light that a ray could find; `None` if nothing is to be taken.
    #[inline(always)]
    pub fn restraint(&self, bsdf: &Bsdf8) -> Option<f32x8> {
        self.restrains.then(|| splat(1.0) / bsdf.surplus())
    }

    /// Whether lights without a size are to cast soft shadows.
    #[inline(always)]
    pub fn softens(&self) -> bool {
        self.settings.soft_shadows
    }

    /// Moves the `lanes` of a light that has no size to random points of a cube around it, for shadows only.
    #[inline]
    pub fn soften(&self, incident: &mut Incident8, lanes: Mask8, sampler: &Sampler8, dimension: u32) {
        const APPARENT_SIZE: f32 = 1.0 / 25.0;
        let (across, along) = (sampler.pair(dimension), sampler.fork(dimension).single(0));
        let step = lanes.keep(Vec3x8::new(across.x, along, across.y) - Vec3x8::broadcast(splat(0.5)));
        let endless = incident.distance.equals(f32::INFINITY);
        incident.source += step * self.settings.light_size.map_or(incident.distance * APPARENT_SIZE, splat);
        incident.direction += endless.keep(step * splat(APPARENT_SIZE));
    }
}
