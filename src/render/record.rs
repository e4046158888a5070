//! One pixel's ray tree, as the real integrators produce it. In other renders each hook is one untaken branch a packet.

use std::collections::BTreeMap;

use super::shadows::Shadows;
use super::tracer::Tracer;
use super::worker::Worker;
use super::{Progress, Renderer};
use crate::diagnostic::{Error, Result};
use crate::math::{Hit8, Ray8, Vec3, lane3};
use crate::simd::{Mask8, Vec3x8, u32x8};

/// One ray of a pixel.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// Where it starts.
    pub origin: Vec3,
    /// Its direction, of length 1.
    pub direction: Vec3,
    /// The share of its light that its parent passes on: a mirror colour, a Fresnel term, a BSDF over its density.
    pub weight: Vec3,
    /// What it hits.
    pub hit: Option<PointHit>,
    /// The light that it brings back. Path tracing knows this only for the camera ray and for rays that escape.
    pub radiance: Option<Vec3>,
    /// The rays that go on from its hit: the reflected one first.
    pub children: Vec<Step>,
}

/// What one ray hits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PointHit {
    /// The bits of the entity's handle.
    pub entity: u64,
    /// How far along the ray.
    pub distance: f32,
    /// The point.
    pub position: Vec3,
    /// The outward shading normal.
    pub normal: Vec3,
    /// Ambient light and the surface's own glow.
    pub unlit: Vec3,
    /// Each light that would add something.
    pub lights: Vec<LightShare>,
}

/// What one light adds at one point.
#[derive(Clone, Debug, PartialEq)]
pub struct LightShare {
    /// The bits of the entity's handle; `None` for path tracing's random pick.
    pub entity: Option<u64>,
    /// What it adds, unless it is blocked. In path tracing this includes the path's throughput.
    pub radiance: Vec3,
    /// Whether something is in the way.
    pub blocked: bool,
}

/// Steps by depth and lineage.
#[derive(Default)]
pub(super) struct Recording(BTreeMap<(u32, u32), Step>);

impl Recording {
    #[cold]
    fn note(&mut self, depth: u32, lineage: u32x8, lanes: Mask8, note: impl Fn(&mut Step, usize)) {
        lanes.lanes().for_each(|lane| note(self.0.entry((depth, lineage.to_array()[lane])).or_default(), lane));
    }

    /// Takes a step out, with all its descendants. A path keeps its lineage; a Whitted ray's doubles.
    fn take(&mut self, depth: u32, lineage: u32, branching: bool) -> Option<Step> {
        let step = self.0.remove(&(depth, lineage))?;
        let first = if branching { lineage.wrapping_mul(2) } else { lineage };
        let children =
            (first..=first + u32::from(branching)).filter_map(|child| self.take(depth + 1, child, branching));
        Some(Step { children: children.collect(), ..step })
    }
}

impl Tracer<'_> {
    #[inline(always)]
    pub(super) fn record_rays(&mut self, depth: u32, lineage: u32x8, rays: &Ray8, weight: Vec3x8) {
        if let Some(recording) = &mut self.recording {
            recording.note(depth, lineage, rays.live, |step, lane| {
                [step.origin, step.direction, step.weight] =
                    [rays.origin, rays.direction, weight].map(|all| lane3(&all, lane));
            });
        }
    }

    /// For the current packet.
    #[inline(always)]
    pub(super) fn record_hits(&mut self, depth: u32, lineage: u32x8, hits: &Hit8, unlit: Vec3x8) {
        if let Some(recording) = &mut self.recording {
            recording.note(depth, lineage, hits.found(), |step, lane| {
                let entity = self.scene.entity_bits(self.surface.object.to_array()[lane]).unwrap_or_default();
                let [position, normal, unlit] =
                    [self.surface.position, self.surface.normal, unlit].map(|all| lane3(&all, lane));
                step.hit = Some(PointHit {
                    entity,
                    distance: hits.t.to_array()[lane],
                    position,
                    normal,
                    unlit,
                    lights: Vec::new(),
                });
            });
        }
    }

    #[inline(always)]
    pub(super) fn record_light(
        &mut self,
        depth: u32,
        lineage: u32x8,
        entity: Option<u64>,
        shadows: &Shadows,
        (index, delivered): (usize, Vec3x8),
    ) {
        if let Some(recording) = &mut self.recording {
            recording.note(depth, lineage, shadows.rays[index].live, |step, lane| {
                let blocked = lane3(&delivered, lane) == Vec3::zero();
                step.hit.get_or_insert_default().lights.push(LightShare {
                    entity,
                    radiance: lane3(&shadows.light[index], lane),
                    blocked,
                });
            });
        }
    }

    #[inline(always)]
    pub(super) fn record_radiance(&mut self, depth: u32, lineage: u32x8, lanes: Mask8, radiance: Vec3x8) {
        if let Some(recording) = &mut self.recording {
            recording.note(depth, lineage, lanes, |step, lane| step.radiance = Some(lane3(&radiance, lane)));
        }
    }
}

impl Renderer<'_> {
    /// The ray tree of one sample of the pixel at a column and a row of the whole picture.
    ///
    /// # Errors
    /// If that is outside the picture.
    pub fn explain(&self, x: u32, y: u32, sample: u32) -> Result<Step> {
        let ([width, height], progress) = (self.view.settings.size, Progress::default());
        if x >= width || y >= height {
            return Err(Error::new(format!("pixel {x}, {y} is outside the picture of {width} x {height}")));
        }
        let mut worker = Worker::new(self, &progress);
        worker.primary.generate(self.view, std::iter::once((sample, [x, y].map(u32x8::splat))));
        worker.primary.rays[0].live &= Mask8::first(1);
        worker.tracer.recording = Some(Recording::default());
        worker.tracer.record_rays(0, u32x8::splat(1), &worker.primary.rays[0], Vec3x8::one());
        let radiance = Some(lane3(&worker.integrate()[0], 0));
        let branching = self.view.settings.integrator == crate::settings::Integrator::Whitted;
        let tree = worker.tracer.recording.and_then(|mut recording| recording.take(0, 1, branching));
        Ok(Step { radiance, ..tree.unwrap_or_default() })
    }
}
