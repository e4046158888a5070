//! Light from emitters that cannot be sampled, found by one more ray from every hit.

use super::direct::{Lighting, finds_emitters_by_itself, sample_unfollowed};
use crate::geometry::RayBits;
use crate::integrator::Context;
use crate::math::{Hit8, Ray8, Surface8, any_positive};
use crate::query::{Candidates8, Counter, Hooks};
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8, u32x8};
use crate::transport::{HitFilter, Shadows, Within, gathered_emission, is_gathered};

#[derive(Default)]
pub(super) struct Gathering {
    rays: Vec<Ray8>,
    hits: Vec<Hit8>,
    /// The solids that the rays start in.
    solids: Vec<u32x8>,
    shadows: Shadows,
    /// For each packet, the light that its points send to the viewer.
    pub light: Vec<Vec3x8>,
}

impl Gathering {
    /// Gathers light for each packet of rays and its hits. Each comes with its media and two random numbers.
    #[inline(never)]
    pub fn run<'a>(
        &mut self,
        Context { tracer, shader, .. }: &mut Context,
        lighting: &Lighting,
        packets: impl Iterator<Item = (&'a Ray8, &'a Hit8, Option<Within<'a>>, Vec2x8)>,
        last_bounce: bool,
    ) {
        self.rays.clear();
        self.light.clear();
        self.solids.clear();
        for (from, hits, within, random) in packets {
            let ((mut rays, mut weight), mut solids) = Lanes::ZERO;
            if hits.found().any() {
                let hit = shader.interact(from, hits, within, Mask8::splat(last_bounce));
                let sample = sample_unfollowed(hit, &random);
                weight = sample.weight();
                let live = hits.found() & any_positive(weight) & !finds_emitters_by_itself(hit);
                rays = lighting.conventions.spawn_rays(hit, sample.direction, live);
                solids = hit.solid_towards(sample.direction);
            }
            self.rays.push(rays);
            self.solids.push(solids);
            self.light.push(weight);
        }
        let (scene, mut surface) = (tracer.scene, Surface8::ZERO);
        let dims = scene.materials.shadow_tints.is_used() || scene.materials.panes.is_used();
        let mut filter = PastTranslucent(HitFilter::new(scene, &self.rays, RayBits::SHADOW));
        let hooks = (dims || filter.0.is_needed()).then_some(&mut filter as &mut dyn Hooks);
        scene.closest_hits(&self.rays, &mut self.hits, tracer.schedule(true), hooks);
        tracer.counts.shadow += Ray8::count_live(&self.rays);

        self.shadows.reset(self.rays.len());
        for (packet, ((rays, hits), light)) in self.rays.iter().zip(&self.hits).zip(&mut self.light).enumerate() {
            *light = hits.found().keep(*light * gathered_emission(scene, rays, hits, &mut surface));
            if let Some(share) = scene
                .solids
                .transmittance(self.solids[packet], hits.found(), hits.t)
                .filter(|_| scene.solids.are_physical)
            {
                *light *= share;
            }
            if dims {
                // The same rays fall through the same holes, so only what is translucent changes their light.
                self.shadows.aim(packet, &Ray8 { t_max: hits.t, live: any_positive(*light), ..*rays }, *light);
            }
        }
        self.shadows.trace_with(tracer, true, true);
        self.shadows.delivered().for_each(|(packet, light)| self.light[packet] = light);
    }
}

/// Lets rays through what only dims shadows, unless that is itself an emitter to gather.
struct PastTranslucent<'a>(HitFilter<'a>);

impl Counter for PastTranslucent<'_> {}

impl Hooks for PastTranslucent<'_> {
    fn filters(&self) -> bool {
        true
    }

    fn wants_far_sides(&self) -> bool {
        self.0.wants_far_sides() || self.0.scene.materials.panes.is_used()
    }

    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        let (scene, (solid, objects)) = (self.0.scene, self.0.sift(candidates));
        let (tables, materials) = (&scene.materials, scene.geometry.objects.field(objects, |object| object.material));
        let mut dims = if tables.panes.is_used() { tables.panes.gather(materials) } else { Mask8::NONE };
        if tables.shadow_tints.is_used() {
            dims |= any_positive(tables.shadow_tints.gather(materials));
        }
        solid & (!dims | is_gathered(scene, objects))
    }
}
