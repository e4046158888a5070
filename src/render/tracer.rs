//! What both integrators do to a stream of rays: trace it, and make each packet of hits ready for shading.

use std::ops::AddAssign;

use super::media::Media8;
use super::record::Recording;
use crate::flat::{FlatScene, Plane8, Response8, Shading, Veil};
use crate::math::{Hit8, Ray8, Surface8, dot, normalize, splat3};
use crate::query::{Hooks, Schedule};
use crate::sampling::Distribution;
use crate::settings::{Reach, RenderSettings};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat, u32x8};

/// How many rays were traced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RayCounts {
    /// From the camera.
    pub camera: u64,
    /// Towards lights.
    pub shadow: u64,
    /// Reflected, refracted and scattered.
    pub bounce: u64,
    /// Samples that were left black because they came out infinite or NaN.
    pub dropped_samples: u64,
}

impl RayCounts {
    /// All rays.
    pub fn total(&self) -> u64 {
        self.camera + self.shadow + self.bounce
    }
}

impl AddAssign for RayCounts {
    fn add_assign(&mut self, other: Self) {
        self.camera += other.camera;
        self.shadow += other.shadow;
        self.bounce += other.bounce;
        self.dropped_samples += other.dropped_samples;
    }
}

pub(super) struct Tracer<'a> {
    pub scene: &'a FlatScene,
    pub settings: &'a RenderSettings,
    pub schedule: Schedule,
    /// The chance of picking each light; empty if all are sampled at every hit.
    pub choice: &'a Distribution,
    pub counts: RayCounts,
    /// The packet being shaded, its materials' numbers, and those materials.
    pub surface: Surface8,
    pub materials: u32x8,
    pub shading: Shading<'a>,
    /// Present only while one pixel is being explained.
    pub recording: Option<Recording>,
    mends: bool,
    /// On walls and floors, packet after packet hits the same triangles, and little needs working out again.
    last_hits: [u32x8; 2],
    last_planes: Option<Plane8>,
}

impl<'a> Tracer<'a> {
    pub fn new(
        scene: &'a FlatScene,
        settings: &'a RenderSettings,
        schedule: Schedule,
        choice: &'a Distribution,
    ) -> Self {
        Self {
            scene,
            settings,
            schedule,
            choice,
            counts: RayCounts::default(),
            surface: Surface8 { outer_ior: splat(settings.ambient_ior), ..Lanes::ZERO },
            materials: u32x8::ZERO,
            shading: Shading::new(scene),
            recording: None,
            last_hits: Lanes::ZERO,
            last_planes: None,
            mends: settings.mend_normals && (scene.geometry.meshes.smooth || scene.materials.finishes.tilt_normals()),
        }
    }

    /// The schedule for rays that are known to be scattered, or may not be.
    pub fn schedule_for(&self, scattered: bool) -> Schedule {
        if scattered && self.schedule == Schedule::Auto { Schedule::Batch } else { self.schedule }
    }

    /// Finds the nearest hits, passing through cutouts.
    pub fn trace(&self, rays: &[Ray8], hits: &mut Vec<Hit8>, scattered: bool) {
        let mut veil = Veil { scene: self.scene, rays, light: None, ignored: &[] };
        let hooks = veil.is_needed().then_some(&mut veil as &mut dyn Hooks);
        self.scene.closest_hits(rays, hits, self.schedule_for(scattered), hooks);
    }

    /// Describes a packet with at least one hit, and binds its materials.
    #[inline(always)]
    pub fn arrive(&mut self, rays: &Ray8, hits: &Hit8, media: Option<&Media8>, last_bounce: bool) {
        let (scene, surface) = (self.scene, &mut self.surface);
        surface.last_bounce = Mask8::splat(last_bounce);
        let again = (hits.primitive.equals(self.last_hits[0]) & hits.instance.equals(self.last_hits[1])).all();
        let planes = self.last_planes.as_ref().filter(|_| again);
        if let Some(planes) = planes {
            planes.locate(rays, hits, surface);
            surface.to_viewer = -rays.direction;
        } else {
            self.last_hits = [hits.primitive, hits.instance];
            self.last_planes = scene.geometry.describe(rays, hits, scene.is_painted(), surface);
            self.materials = scene.geometry.objects.field(surface.object, |object| object.material);
            if scene.materials.finishes.tilt_normals() {
                scene.tilt_normals(self.materials, surface);
            }
            if self.mends {
                show_true_side(surface);
            }
            self.shading.bind(self.materials, surface);
        }
        let ambient = self.settings.ambient_ior;
        surface.outer_ior = media.map_or(splat(ambient), |media| media.outer_ior(scene, surface, ambient));
    }

    /// Where rays from the current packet towards `direction` start, at least `margin` off the surface.
    #[inline(always)]
    pub fn departure(&self, direction: Vec3x8, margin: f32x8) -> Vec3x8 {
        // With neither mending nor an offset, a ray that a shading normal sends into its own face passes through it.
        let (surface, by_shading) = (&self.surface, self.mends || self.settings.ray_offset > 0.0);
        let normal = if by_shading { surface.normal } else { surface.face_normal };
        let start = surface.departure_by(normal, direction, margin);
        if !self.mends {
            return start;
        }
        // Only rays that graze a facet are lifted to the smooth surface, so that contact shadows stay where they are.
        let grazing = clamp(splat(1.5) - dot(surface.face_normal, direction) * 3.0, 0.0, 1.0);
        start + surface.bulge * (surface.outside() & dot(surface.normal, direction).gt(0.0)).keep(grazing)
    }

    /// The points to sample lights from: just off the surface, so that a glowing shape can light its own inside.
    #[inline(always)]
    pub fn lit_points(&self) -> Vec3x8 {
        let surface = &self.surface;
        match self.scene.lights.emissions.is_empty() {
            true => surface.position,
            false => surface.departure_by(surface.face_normal, surface.to_viewer, splat(0.0)),
        }
    }

    /// Rays that go on from the current packet.
    #[inline(always)]
    pub fn onward(&self, from: &Ray8, direction: Vec3x8, live: Mask8) -> Ray8 {
        let (media, mut side) = (&self.scene.materials.finishes.media, direction);
        if self.settings.leave_by_front {
            let opaque = if media.is_used() { media.gather(self.materials).0.equals(0.0) } else { Mask8::ALL };
            side = opaque.select(self.surface.normal, direction);
        }
        Ray8 { time: from.time, live, ..Ray8::new(self.departure(side, splat(self.settings.ray_offset)), direction) }
    }

    /// For Whitted tracing: picks directions to look for light in, with what the branches do not already reflect.
    #[inline(always)]
    pub fn scatter_unbranched(&self, random: &Vec2x8) -> Response8 {
        let response = self.shading.scatter(&self.surface, random);
        Response8 { value: self.shading.unbranched(&self.surface, &response.direction), ..response }
    }

    /// For Whitted tracing: where a glossy ray will find the lights that can be hit, which must not count twice.
    #[inline(always)]
    pub fn finds_glows_by_itself(&self) -> Mask8 {
        !self.surface.last_bounce & self.shading.glossy(&self.surface)
    }

    /// Which of the rays that leave the current packet along `direction` would see the background.
    #[inline(always)]
    pub fn sees_background(&self, direction: Vec3x8) -> Mask8 {
        match self.settings.background_reach {
            Reach::Camera => Mask8::NONE,
            Reach::Transmitted => self.surface.outside() ^ dot(self.surface.normal, direction).gt(0.0),
            Reach::All => Mask8::ALL,
        }
    }

    /// The background. Its texture is only for camera rays, which come with their points of the picture.
    #[inline(always)]
    pub fn background(&self, rays: &Ray8, film: Option<&Vec2x8>) -> Vec3x8 {
        let (color, [width, height]) =
            (splat3(self.settings.background.color), self.settings.size.map(|side| side as f32));
        let Some(texture) = &self.settings.background.texture else { return color };
        let Some(film) = film else { return Vec3x8::ZERO };
        let uv = Vec2x8::new(film.x * (0.5 * height / width) + 0.5, splat(0.5) - film.y * 0.5);
        color
            * texture.color(
                &Surface8 { live: rays.live, uv, position: rays.direction, local: rays.direction, ..Lanes::ZERO },
                rays.live,
            )
    }
}

/// Bends shading normals just enough that the viewer is on the same side of them as of the true surface.
#[inline(always)]
fn show_true_side(surface: &mut Surface8) {
    let true_cosine = dot(surface.face_normal, surface.to_viewer);
    let lacking =
        true_cosine.abs().fast_min(splat(0.1)) * 0.5 - dot(surface.normal, surface.to_viewer).flip_signs(true_cosine);
    let bent = normalize(surface.normal + surface.to_viewer * lacking.flip_signs(true_cosine));
    surface.normal = lacking.gt(0.0).select(bent, surface.normal);
}
