//! For Whitted tracing: light from glows that cannot be sampled, found by one more ray from every hit.

use super::media::Media8;
use super::tracer::Tracer;
use crate::math::{Hit8, Ray8, Surface8, any_positive};
use crate::simd::{Lanes, Vec2x8, Vec3x8};

#[derive(Default)]
pub(super) struct Gathering {
    rays: Vec<Ray8>,
    hits: Vec<Hit8>,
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
        tracer.counts.shadow += Ray8::count_live(&self.rays);
        tracer.trace(&self.rays, &mut self.hits, true);
        let mut surface = Surface8::ZERO;
        for ((rays, hits), light) in self.rays.iter().zip(&self.hits).zip(&mut self.light) {
            *light = hits.found().keep(*light * tracer.scene.gathered_emission(rays, hits, &mut surface));
        }
    }
}
