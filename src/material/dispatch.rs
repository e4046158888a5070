//! One type of material behind a trait object, so that a packet costs one indirect call for each type and question.

use std::marker::PhantomData;

use super::{Branch8, Evaluation8, Material, Rules};
use crate::math::{Surface8, any_positive, dot, luminance};
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

/// All the materials of one type.
pub(crate) trait MaterialGroup: Send + Sync {
    /// Room for one thread's packets.
    fn bound(&self) -> Box<dyn Bound + '_>;

    /// Its table's values.
    fn blocks(&self) -> &[f32x8];
}

pub(crate) struct MaterialTable<M: Material, R>(Table<M::Wide>, PhantomData<fn() -> R>);

impl<M: Material, R> MaterialTable<M, R> {
    pub fn new(table: Table<M::Wide>) -> Self {
        Self(table, PhantomData)
    }
}

impl<M: Material, R: Rules<M>> MaterialGroup for MaterialTable<M, R> {
    fn blocks(&self) -> &[f32x8] {
        self.0.blocks()
    }

    fn bound(&self) -> Box<dyn Bound + '_> {
        Box::new(Packet { all: self, wide: M::Wide::ZERO, plain_rows: None })
    }
}

crate::lanes! {
    /// Directions that the smooth lobes have picked, and what they are there.
    pub(crate) struct Scattered8 {
        pub direction: Vec3x8,
        pub lobes: Evaluation8,
    }
}

impl Scattered8 {
    /// The value over the pdf.
    #[inline(always)]
    pub fn weight(&self) -> Vec3x8 {
        (self.lobes.pdf.gt(1e-20) & dot(self.direction, self.direction).gt(0.5))
            .keep(self.lobes.value * (splat(1.0) / self.lobes.pdf))
    }
}

/// The chance that a path goes on by the smooth lobes, and the strengths of those and of the two delta lobes.
#[inline(always)]
pub(crate) fn smooth_share(albedo: Vec3x8, delta: &[Branch8; 2]) -> (f32x8, [f32x8; 3]) {
    let (own, first, second) =
        (luminance(albedo.abs()), luminance(delta[0].weight.abs()), luminance(delta[1].weight.abs()));
    // A lane without delta lobes must get exactly what it would in a packet without any.
    ((first + second).gt(0.0).select(own / (own + first + second), splat(1.0)), [own, first, second])
}

/// One type's code, with the parameters of the packet at hand.
pub(crate) trait Bound {
    /// Looks up, paints and prepares the materials.
    fn bind(&mut self, rows: u32x8, surface: &Surface8, textures: Option<&Textures>);
    /// Prepares the same materials for another view.
    fn prepare(&mut self, surface: &Surface8);

    fn albedo(&self, surface: &Surface8) -> Vec3x8;
    fn unlit(&self, surface: &Surface8, ambient: &Vec3x8) -> Vec3x8;
    fn value(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8;
    fn evaluate(&self, surface: &Surface8, direction: &Vec3x8) -> Evaluation8;
    /// With the viewer and the light exchanged. The pdf includes the chance of picking the smooth lobes.
    fn evaluate_reversed(&self, surface: &Surface8, direction: &Vec3x8) -> Evaluation8;
    fn scatter(&self, surface: &Surface8, random: &Vec2x8) -> Scattered8;
    fn delta_lobes(&self, surface: &Surface8, random: (&Sampler8, u32)) -> Option<[Branch8; 2]>;

    /// The lanes whose smooth lobes Whitted tracing follows with a ray.
    fn glossy(&self, surface: &Surface8) -> Mask8;
    /// As [`Rules::followed`], with a sample of the smooth lobes where they are glossy.
    fn followed(&self, surface: &Surface8, random: (&Sampler8, u32)) -> Option<[Branch8; 2]>;
    fn unfollowed(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8;
    fn surplus(&self) -> f32x8;
}

struct Packet<'a, M: Material, R> {
    all: &'a MaterialTable<M, R>,
    wide: M::Wide,
    /// The rows in `wide`, unless textures have changed it. Neighbouring packets mostly have the same ones.
    plain_rows: Option<u32x8>,
}

impl<M: Material, R: Rules<M>> Bound for Packet<'_, M, R> {
    fn bind(&mut self, rows: u32x8, surface: &Surface8, textures: Option<&Textures>) {
        if self.plain_rows != Some(rows) {
            self.wide.assign(&self.all.0.gather(rows));
        }
        self.plain_rows = textures.is_none().then_some(rows);
        if let Some(textures) = textures {
            M::paint(&mut self.wide, surface, textures);
        }
        self.prepare(surface);
    }

    #[inline]
    fn prepare(&mut self, surface: &Surface8) {
        M::prepare(&mut self.wide, surface);
    }

    fn albedo(&self, surface: &Surface8) -> Vec3x8 {
        M::albedo(&self.wide, surface)
    }

    fn unlit(&self, surface: &Surface8, ambient: &Vec3x8) -> Vec3x8 {
        M::unlit(&self.wide, surface, *ambient)
    }

    fn value(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        M::spread(&self.wide, surface, *to_light)
    }

    #[inline]
    fn evaluate(&self, surface: &Surface8, direction: &Vec3x8) -> Evaluation8 {
        M::evaluate(&self.wide, surface, *direction)
    }

    fn evaluate_reversed(&self, surface: &Surface8, direction: &Vec3x8) -> Evaluation8 {
        let (mut wide, turned) = (self.wide, Surface8 { to_viewer: *direction, ..*surface });
        M::prepare(&mut wide, &turned);
        let delta = M::branches(&wide, &turned, || Vec2x8::broadcast(splat(0.5))).unwrap_or(Lanes::ZERO);
        let Evaluation8 { value, pdf } = M::evaluate(&wide, &turned, surface.to_viewer);
        Evaluation8 { value, pdf: pdf * smooth_share(M::albedo(&wide, &turned), &delta).0 }
    }

    fn scatter(&self, surface: &Surface8, random: &Vec2x8) -> Scattered8 {
        let direction = M::sample(&self.wide, surface, *random);
        Scattered8 { direction, lobes: self.evaluate(surface, &direction) }
    }

    fn delta_lobes(&self, surface: &Surface8, (sampler, dimension): (&Sampler8, u32)) -> Option<[Branch8; 2]> {
        M::branches(&self.wide, surface, || sampler.pair(dimension))
    }

    #[inline]
    fn glossy(&self, surface: &Surface8) -> Mask8 {
        if M::GLOSSY { any_positive(M::albedo(&self.wide, surface)) } else { Mask8::NONE }
    }

    fn followed(&self, surface: &Surface8, (sampler, dimension): (&Sampler8, u32)) -> Option<[Branch8; 2]> {
        let random = || sampler.pair(dimension);
        if !M::GLOSSY {
            return R::followed(&self.wide, surface, random);
        }
        let (lobes, glossy) = (R::followed(&self.wide, surface, random), self.glossy(surface));
        if glossy.none() {
            return lobes;
        }
        let ([first, second], sample) = (lobes.unwrap_or(Lanes::ZERO), self.scatter(surface, &random()));
        Some([glossy.select(Branch8 { direction: sample.direction, weight: sample.weight() }, first), second])
    }

    fn unfollowed(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        R::unfollowed(&self.wide, surface, *to_light)
    }

    fn surplus(&self) -> f32x8 {
        R::surplus(&self.wide)
    }
}
