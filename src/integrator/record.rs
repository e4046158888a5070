//! One pixel's ray tree, as the real integrators produce it. In other renders each hook is one untaken branch a packet.

use std::collections::BTreeMap;

use crate::flat::FlatScene;
use crate::math::{Hit8, Ray8, Surface8, Vec3, lane3};
use crate::simd::{Mask8, Vec3x8, u32x8};
use crate::transport::Shadows;

/// One ray of a pixel.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Where it starts.
    pub origin: Vec3,
    /// Its direction, of length 1.
    pub direction: Vec3,
    /// The share of its light that its parent passes on: a mirror colour, a Fresnel term, a BSDF over its pdf.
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
#[non_exhaustive]
pub struct PointHit {
    /// The bits of the entity's handle.
    pub entity: u64,
    /// How far along the ray.
    pub distance: f32,
    /// The point.
    pub position: Vec3,
    /// The outward shading normal.
    pub normal: Vec3,
    /// Ambient light and the surface's own emission.
    pub unlit: Vec3,
    /// Each light that would add something.
    pub lights: Vec<LightShare>,
}

/// What one light adds at one point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
struct Recording(BTreeMap<(u32, u32), Step>);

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

/// It records only while one pixel is being explained.
#[derive(Default)]
pub(crate) struct Recorder(Option<Recording>);

impl Recorder {
    pub fn recording() -> Self {
        Self(Some(Recording::default()))
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    /// The camera ray with all its descendants. Under a `branching` integrator, a ray may have two children.
    pub fn into_tree(self, branching: bool) -> Step {
        self.0.and_then(|mut recording| recording.take(0, 1, branching)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn rays(&mut self, depth: u32, lineage: u32x8, rays: &Ray8, weight: Vec3x8) {
        if let Some(recording) = &mut self.0 {
            recording.note(depth, lineage, rays.live, |step, lane| {
                [step.origin, step.direction, step.weight] =
                    [rays.origin, rays.direction, weight].map(|all| lane3(&all, lane));
            });
        }
    }

    #[inline(always)]
    pub fn hits(
        &mut self,
        depth: u32,
        lineage: u32x8,
        (scene, surface, hits): (&FlatScene, &Surface8, &Hit8),
        unlit: Vec3x8,
    ) {
        if let Some(recording) = &mut self.0 {
            recording.note(depth, lineage, hits.found(), |step, lane| {
                let entity = scene.entity_bits(surface.object.to_array()[lane]).unwrap_or_default();
                let [position, normal, unlit] = [surface.position, surface.normal, unlit].map(|all| lane3(&all, lane));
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
    pub fn light(
        &mut self,
        depth: u32,
        lineage: u32x8,
        entity: Option<u64>,
        shadows: &Shadows,
        (index, delivered): (usize, Vec3x8),
    ) {
        if let Some(recording) = &mut self.0 {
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
    pub fn radiance(&mut self, depth: u32, lineage: u32x8, lanes: Mask8, radiance: Vec3x8) {
        if let Some(recording) = &mut self.0 {
            recording.note(depth, lineage, lanes, |step, lane| step.radiance = Some(lane3(&radiance, lane)));
        }
    }
}
