//! The BSDFs of a packet, whatever types of material its lanes have.

use crate::flat::FlatScene;
use crate::material::{Bound, Branch8, Evaluation8, Scattered8, smooth_share};
use crate::math::{Surface8, dot};
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};

/// The materials of one packet at a time.
pub(crate) struct Dispatch<'a> {
    types: Vec<Box<dyn Bound + 'a>>,
    /// The types in this packet, and their lanes.
    present: Vec<(usize, Mask8)>,
}

impl<'a> Dispatch<'a> {
    pub fn new(scene: &'a FlatScene) -> Self {
        Self { types: scene.materials.groups.iter().map(|group| group.0.bound()).collect(), present: Vec::new() }
    }

    /// Looks up, paints and prepares the materials of a packet, which has at least one live lane.
    #[inline(always)]
    pub fn bind(&mut self, scene: &FlatScene, materials: u32x8, surface: &Surface8) {
        let textures = scene.is_mapped.then_some(&scene.textures);
        self.present.clear();
        for (index, (first, lanes)) in scene.materials.by_type(materials, surface.live).enumerate() {
            if lanes.any() {
                self.types[index].bind(lanes.fill(materials) - u32x8::splat(first), surface, textures);
                self.present.push((index, lanes));
            }
        }
    }

    /// Prepares the last packet's materials for another view.
    #[inline(always)]
    pub fn prepare(&mut self, surface: &Surface8) {
        self.present.iter().for_each(|&(index, _)| self.types[index].prepare(surface));
    }

    /// Each lane's answer from its own type.
    #[inline(always)]
    pub fn ask<T: Lanes>(&self, question: impl Fn(&dyn Bound) -> T) -> T {
        let mut answer = question(&*self.types[self.present[0].0]);
        for &(index, lanes) in &self.present[1..] {
            answer = lanes.select(question(&*self.types[index]), answer);
        }
        answer
    }

    /// As [`ask`](Self::ask), for delta lobes, which most packets lack.
    #[inline(always)]
    pub fn ask_for_lobes(&self, question: impl Fn(&dyn Bound) -> Option<[Branch8; 2]>) -> Option<[Branch8; 2]> {
        if let [(index, _)] = self.present[..] {
            return question(&*self.types[index]);
        }
        let mut all = None;
        for &(index, lanes) in &self.present {
            if let Some(own) = &question(&*self.types[index]) {
                all.get_or_insert(<[Branch8; 2]>::ZERO).assign_where(lanes, own);
            }
        }
        all
    }
}

/// What a path carries, which decides what refraction does to it (Veach 1997, chapter 5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// The path started at the camera.
    Radiance,
    /// The path started at a light, so it takes the adjoint BSDF.
    Importance,
}

crate::lanes! {
    /// The way on from eight interactions.
    pub struct BsdfSample8 {
        /// Of length 1, or zero where there is no way on.
        pub direction: Vec3x8,
        /// The BSDF times the cosine, over the pdf.
        pub weight: Vec3x8,
        /// Per solid angle; 0 for a delta lobe.
        pub pdf: f32x8,
        /// The refractive index where the ray goes, over that where it was.
        pub eta: f32x8,
        /// Where a delta lobe was picked.
        pub is_delta: Mask8,
        /// Where the ray goes through the surface.
        pub is_transmitted: Mask8,
    }
}

/// The BSDFs of eight interactions.
#[derive(Clone, Copy)]
pub struct Bsdf8<'a> {
    pub(super) materials: &'a Dispatch<'a>,
    pub(super) surface: &'a Surface8,
    /// The index on the far side over that on the viewer's; `None` if it is 1 in every lane.
    pub(super) eta: Option<&'a f32x8>,
    pub(super) transport: Transport,
}

impl Bsdf8<'_> {
    /// Roughly the share of light that the smooth lobes return.
    #[inline(always)]
    pub fn albedo(&self) -> Vec3x8 {
        self.materials.ask(|own| own.albedo(self.surface))
    }

    /// The radiance that needs no light to be sampled, given the scene's ambient light.
    #[inline(always)]
    pub fn unlit(&self, ambient: &Vec3x8) -> Vec3x8 {
        self.materials.ask(|own| own.unlit(self.surface, ambient))
    }

    /// The BSDF times the cosine.
    #[inline(always)]
    pub fn value(&self, direction: &Vec3x8) -> Vec3x8 {
        self.carried(direction, self.materials.ask(|own| own.value(self.surface, direction)))
    }

    /// The value, and the pdf with which the smooth lobes pick `direction`. For MIS, multiply that by the chance that
    /// [`sample`](Self::sample) reports.
    #[inline(always)]
    pub fn evaluate(&self, direction: &Vec3x8) -> Evaluation8 {
        let Evaluation8 { value, pdf } = self.materials.ask(|own| own.evaluate(self.surface, direction));
        Evaluation8 { value: self.carried(direction, value), pdf }
    }

    /// The pdf with which a path that came from `direction` would go on to the viewer.
    pub fn reverse_pdf(&self, direction: &Vec3x8) -> f32x8 {
        self.materials.ask(|own| own.evaluate_reversed(self.surface, direction)).pdf
    }

    /// The reflected and the transmitted delta lobe. Lanes without one have no weight.
    #[inline(always)]
    pub fn delta_lobes(&self, sampler: &Sampler8, dimension: u32) -> Option<[Branch8; 2]> {
        self.scaled_lobes(self.materials.ask_for_lobes(|own| own.delta_lobes(self.surface, (sampler, dimension))))
    }

    /// Picks a lobe and a direction, with two of the sampler's dimensions from `dimension` on. Also returns the chance
    /// that the smooth lobes had of being picked.
    #[inline(always)]
    pub fn sample(&self, sampler: &Sampler8, dimension: u32) -> (BsdfSample8, f32x8) {
        let smooth = crate::simd::inlined(
            #[inline(always)]
            |chance: f32x8| {
                let mut sample = self.sample_smooth(&sampler.pair(dimension));
                sample.lobes.pdf *= chance;
                (Branch8 { direction: sample.direction, weight: sample.weight() }, sample.lobes.pdf)
            },
        );
        let Some(delta) = self.materials.ask_for_lobes(|own| own.delta_lobes(self.surface, (sampler, dimension)))
        else {
            return (self.described(smooth(splat(1.0)), Mask8::NONE), splat(1.0));
        };
        let ((chance, [own, first, second]), random) =
            (smooth_share(self.albedo(), &delta), sampler.single(dimension + 1));
        let (total, is_smooth) = (own + first + second, random.lt(chance));
        let (lobe, strength) = (random * total).lt(own + first).select((delta[0], first), (delta[1], second));
        let weight = self.scaled(&lobe.direction, strength.gt(0.0).keep(lobe.weight * (total / strength)));
        let mut picked = (Branch8 { weight, ..lobe }, splat(0.0));
        if (is_smooth & self.surface.live).any() {
            picked = is_smooth.select(smooth(chance), picked);
        }
        (self.described(picked, !is_smooth), chance)
    }

    #[inline(always)]
    pub(crate) fn sample_smooth(&self, random: &Vec2x8) -> Scattered8 {
        let mut sample = self.materials.ask(|own| own.scatter(self.surface, random));
        sample.lobes.value = self.carried(&sample.direction, sample.lobes.value);
        sample
    }

    #[inline(always)]
    fn described(&self, (Branch8 { direction, weight }, pdf): (Branch8, f32x8), is_delta: Mask8) -> BsdfSample8 {
        let is_transmitted = self.surface.is_beyond(direction);
        let eta = self.eta.map_or(splat(1.0), |eta| is_transmitted.select(*eta, splat(1.0)));
        BsdfSample8 { direction, weight, pdf, eta, is_delta, is_transmitted }
    }

    /// From the share of energy that the smooth lobes pass on, to that of what the path carries.
    #[inline(always)]
    fn carried(&self, direction: &Vec3x8, value: Vec3x8) -> Vec3x8 {
        if self.transport == Transport::Radiance {
            return self.scaled(direction, value);
        }
        let [own, viewer] = [*direction, self.surface.to_viewer].map(|way| dot(self.surface.normal, way).abs());
        let eta = self.eta.map_or(splat(1.0), |eta| self.surface.is_beyond(*direction).select(*eta, splat(1.0)));
        self.materials.ask(|own| own.evaluate_reversed(self.surface, direction)).value * (eta * eta * own / viewer)
    }

    /// What an interface keeps is radiance over the squared index.
    #[inline(always)]
    fn scaled(&self, direction: &Vec3x8, value: Vec3x8) -> Vec3x8 {
        match self.eta.filter(|_| self.transport == Transport::Radiance) {
            Some(&eta) => self.surface.is_beyond(*direction).select(value * (splat(1.0) / (eta * eta)), value),
            None => value,
        }
    }

    #[inline(always)]
    fn scaled_lobes(&self, mut lobes: Option<[Branch8; 2]>) -> Option<[Branch8; 2]> {
        if self.eta.is_some() {
            lobes.iter_mut().flatten().for_each(|lobe| lobe.weight = self.scaled(&lobe.direction, lobe.weight));
        }
        lobes
    }
}

/// What Whitted tracing and the courses' conventions ask besides: see [`Rules`](crate::material::Rules).
impl Bsdf8<'_> {
    #[inline(always)]
    pub(crate) fn glossy(&self) -> Mask8 {
        self.materials.ask(|own| own.glossy(self.surface))
    }

    #[inline(always)]
    pub(crate) fn followed(&self, sampler: &Sampler8, dimension: u32) -> Option<[Branch8; 2]> {
        self.scaled_lobes(self.materials.ask_for_lobes(|own| own.followed(self.surface, (sampler, dimension))))
    }

    #[inline(always)]
    pub(crate) fn unfollowed(&self, to_light: &Vec3x8) -> Vec3x8 {
        self.scaled(to_light, self.materials.ask(|own| own.unfollowed(self.surface, to_light)))
    }

    #[inline(always)]
    pub(crate) fn surplus(&self) -> f32x8 {
        self.materials.ask(|own| own.surplus())
    }
}
