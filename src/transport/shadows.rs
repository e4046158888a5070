//! Shadow rays, and what light gets through to their ends.

use super::crossings::Crossings;
use super::filter::{HitFilter, of_rays};
use super::interaction::Within;
use super::{Interaction8, Tracer, Transport};
use crate::flat::FlatScene;
use crate::geometry::RayBits;
use crate::light::Incident8;
use crate::math::{Hit8, Ray8, any_positive, length};
use crate::medium::Interior8;
use crate::query::Hooks;
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat, u32x8};

/// A batch of shadow rays, and the light that each would deliver.
#[derive(Default)]
pub struct Shadows {
    pub(crate) rays: Vec<Ray8>,
    pub(crate) light: Vec<Vec3x8>,
    /// The packets that have been aimed. All others are dead.
    aimed: Vec<usize>,
    count: usize,
    blocked: Vec<Mask8>,
    crossings: Crossings,
    // Each of the rest is empty unless some ray needs it.
    /// An object that does not block the ray.
    ignored: Vec<u32x8>,
    /// The solid that the ray is in.
    within: Vec<u32x8>,
    /// What the ray delivers if a bounce ray could not have gone its way.
    unweighted: Vec<Vec3x8>,
    unmatched: Vec<f32x8>,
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
        self.within.clear();
        self.unweighted.clear();
        self.count = count;
    }

    /// Fills one packet.
    #[inline(always)]
    pub fn aim(&mut self, index: usize, rays: &Ray8, light: Vec3x8) {
        self.rays[index].assign(rays);
        self.light[index] = light;
        self.aimed.push(index);
    }

    /// Makes a packet that has been aimed from `hit` at `incident` go through the medium that lies between them.
    #[inline(always)]
    pub fn immerse(&mut self, index: usize, hit: &Interaction8, incident: &Incident8) {
        if hit.scene().solids.are_physical {
            self.immerse_in(index, hit.scene(), hit.solid_towards(incident.direction), incident.distance);
        }
    }

    pub(crate) fn immerse_in(&mut self, index: usize, scene: &FlatScene, solids: u32x8, distance: f32x8) {
        let live = self.rays[index].live;
        if let Some(share) = scene.solids.transmittance(solids, live, distance) {
            self.light[index] *= share;
            self.unweighted.get_mut(index).into_iter().for_each(|light| *light *= share);
            self.within.resize(self.count, u32x8::ZERO);
            self.within[index] = live.keep(solids);
        }
    }

    /// Lets the rays of one packet pass through an object each.
    #[cold]
    pub(crate) fn ignore(&mut self, index: usize, lanes: Mask8, objects: u32x8) {
        self.ignored.resize(self.count, u32x8::splat(u32::MAX));
        self.ignored[index] = lanes.select(objects, self.ignored[index]);
    }

    /// Gives a packet's light without its MIS weight. That is what counts behind an object that casts no shadow, since
    /// bounce rays stop there and cannot make up the rest.
    #[cold]
    pub(crate) fn set_unweighted(&mut self, index: usize, light: Vec3x8) {
        self.unweighted.resize(self.count, Vec3x8::ZERO);
        self.unweighted[index] = light;
    }

    /// Finds what is in the way, and what panes let through. Rays that are known to be `scattered` skip the attempt
    /// at beams.
    pub fn trace(&mut self, tracer: &mut Tracer, scattered: bool) {
        self.trace_with(tracer, scattered, false);
    }

    /// With `whitted`, materials let into their shadows what Whitted tracing sees through them.
    pub(crate) fn trace_with(&mut self, tracer: &mut Tracer, scattered: bool, whitted: bool) {
        let Some(last) = self.aimed.iter().max() else { return };
        let (scene, rays) = (tracer.scene, &self.rays[..=*last]);
        tracer.counts.shadow += self.aimed.iter().map(|&index| u64::from(rays[index].live.count())).sum::<u64>();
        self.unmatched.clear();
        self.unmatched.resize(self.unweighted.len(), splat(f32::INFINITY));
        let mut filter = HitFilter::new(scene, rays, RayBits::SHADOW);
        (filter.ignored, filter.unmatched) = (&self.ignored, &mut self.unmatched);
        let within = if scene.solids.differ { &self.within[..] } else { &[] };
        let (tints, panes) = (whitted && scene.materials.shadow_tints.is_used(), scene.materials.panes.is_used());
        if !tints && !panes && within.is_empty() {
            scene.any_hits(rays, &mut self.blocked, tracer.schedule(scattered), filter.if_needed());
            return self.unweigh();
        }
        let mut gatherer = self.crossings.gather(filter, panes, |found, objects| {
            let (tables, [mut passed, mut dims]) = (&scene.materials, [Mask8::NONE; 2]);
            let materials = scene.geometry.objects.field(objects, |object| object.material);
            let on_shapes = scene.geometry.on_shapes(&found.hit, found.live);
            if tints {
                passed = any_positive(tables.shadow_tints.gather(materials));
                // A whole shape dims a ray once, and one with holes wherever the ray meets it.
                let has_holes =
                    if tables.cutouts.is_used() { tables.cutouts.gather(materials).is_cut } else { Mask8::NONE };
                dims = passed & (!found.repeated | on_shapes & has_holes);
            }
            if panes {
                let is_pane = tables.panes.gather(materials);
                (passed, dims) = (passed | is_pane, dims | is_pane & (!found.repeated | on_shapes));
            }
            if !within.is_empty() {
                passed |=
                    scene.solids.are_hidden(scene.solids.of(objects), of_rays(found.ray, |packet| within[packet]));
            }
            [passed, dims]
        });
        scene.any_hits(rays, &mut self.blocked, tracer.schedule(scattered), Some(&mut gatherer as &mut dyn Hooks));
        self.unweigh();
        self.dim(tracer, whitted);
    }

    fn unweigh(&mut self) {
        for ((light, unweighted), nearest) in self.light.iter_mut().zip(&self.unweighted).zip(&self.unmatched) {
            light.assign_where(nearest.lt(f32::INFINITY), unweighted);
        }
    }

    /// Multiplies each ray's light by what the surfaces that it has crossed let through.
    fn dim(&mut self, tracer: &mut Tracer, whitted: bool) {
        let (scene, tables) = (tracer.scene, &tracer.scene.materials);
        for (packet, layers) in self.crossings.by_packet() {
            let (rays, light) = (&self.rays[packet], &mut self.light[packet]);
            for hits in layers.take_while(|hits| (hits.found() & !self.blocked[packet]).any()) {
                let objects = scene.geometry.objects_hit(&hits, hits.found());
                let (materials, mut share) =
                    (scene.geometry.objects.field(objects, |object| object.material), Vec3x8::ZERO);
                if whitted && tables.shadow_tints.is_used() {
                    share = tables.shadow_tints.gather(materials);
                }
                let on_panes = if tables.panes.is_used() { tables.panes.gather(materials) } else { Mask8::NONE };
                if (on_panes & hits.found()).any() {
                    let interior = self.within.get(packet).map(|&solids| Interior8::of(solids));
                    share = on_panes.select(through_panes(tracer, (rays, &hits), interior.as_ref(), whitted), share);
                }
                light.assign_where(hits.found(), &(*light * share));
            }
        }
    }

    /// The aimed packets in their order, each with the light that arrived.
    #[inline(always)]
    pub fn delivered(&self) -> impl Iterator<Item = (usize, Vec3x8)> {
        self.aimed.iter().map(|&index| (index, (self.rays[index].live & !self.blocked[index]).keep(self.light[index])))
    }
}

/// The weight of the transmitted delta lobes, where rays of any length hit.
fn through_panes(
    tracer: &mut Tracer,
    (rays, hits): (&Ray8, &Hit8),
    interior: Option<&Interior8>,
    whitted: bool,
) -> Vec3x8 {
    let stretch = length(rays.direction);
    let (rays, hits) = (Ray8 { direction: rays.direction / stretch, ..*rays }, Hit8 { t: hits.t * stretch, ..*hits });
    let within = interior.map(|interior| Within { interior, boundary: None });
    let bsdf = tracer.pane_shader().interact(&rays, &hits, within, Mask8::NONE).bsdf(Transport::Radiance);
    let lobes = if whitted { bsdf.followed(&Sampler8::ZERO, 0) } else { bsdf.delta_lobes(&Sampler8::ZERO, 0) };
    lobes.map_or(Vec3x8::ZERO, |lobes| lobes[1].weight)
}
