//! For Whitted tracing: light from glows that cannot be sampled, found by one more ray from every hit.

use super::media::Media8;
use super::shadows::Shadows;
use super::tracer::Tracer;
use crate::flat::Veil;
use crate::math::{Hit8, Ray8, Surface8, any_positive};
use crate::query::{Candidates8, Counter, Hooks};
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8};

#[derive(Default)]
pub(super) struct Gathering {
    rays: Vec<Ray8>,
    hits: Vec<Hit8>,
    shadows: Shadows,
    /// For each packet, the light that its points send to the viewer.
    pub light: Vec<Vec3x8>,
}

impl Gathering {
    /// Gathers light for each packet of rays and its hits. Each comes with its media and two random numbers.
    #[inline(never)]
    pub fn run<'a>(
        &mut self,
        tracer: &mut Tracer,
        packets: impl Iterator<Item = (&'a Ray8, &'a Hit8, Option<&'a Media8>, Vec2x8)>,
        last_bounce: bool,
    ) {
        self.rays.clear();
        self.light.clear();
        for (from, hits, media, random) in packets {
            let (mut rays, mut weight) = Lanes::ZERO;
            if hits.found().any() {
                tracer.arrive(from, hits, media, last_bounce);
                let response = tracer.scatter_unbranched(&random);
                weight = response.weight();
                let live = hits.found() & any_positive(weight) & !tracer.finds_glows_by_itself();
                rays = tracer.onward(from, response.direction, live);
            }
            self.rays.push(rays);
            self.light.push(weight);
        }
        let (scene, mut surface) = (tracer.scene, Surface8::ZERO);
        let dims = scene.materials.finishes.shadow_passages.is_used();
        let mut filter = PastTranslucent(Veil { scene, rays: &self.rays, light: None, ignored: &[] });
        let hooks = (dims || filter.0.is_needed()).then_some(&mut filter as &mut dyn Hooks);
        scene.closest_hits(&self.rays, &mut self.hits, tracer.schedule_for(true), hooks);
        tracer.counts.shadow += Ray8::count_live(&self.rays);

        self.shadows.reset(self.rays.len());
        for (packet, ((rays, hits), light)) in self.rays.iter().zip(&self.hits).zip(&mut self.light).enumerate() {
            *light = hits.found().keep(*light * scene.gathered_emission(rays, hits, &mut surface));
            if dims {
                // The same rays fall through the same holes, so only what is translucent changes their light.
                self.shadows.aim(packet, &Ray8 { t_max: hits.t, live: any_positive(*light), ..*rays }, *light);
            }
        }
        self.shadows.trace(tracer, true, true);
        self.shadows.delivered().for_each(|(packet, light)| self.light[packet] = light);
    }
}

/// Lets rays through what only dims shadows, unless that is itself a glow to gather.
struct PastTranslucent<'a>(Veil<'a>);

impl Counter for PastTranslucent<'_> {}

impl Hooks for PastTranslucent<'_> {
    fn filters(&self) -> bool {
        true
    }

    fn wants_far_sides(&self) -> bool {
        self.0.wants_far_sides()
    }

    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        let (scene, solid) = (self.0.scene, self.0.filter(candidates));
        let passages = &scene.materials.finishes.shadow_passages;
        if !passages.is_used() {
            return solid;
        }
        let objects = scene.geometry.objects_hit(&candidates.hit, candidates.live);
        let materials = scene.geometry.objects.field(objects, |object| object.material);
        solid & (!any_positive(passages.gather(materials)) | scene.is_gathered(objects))
    }
}
