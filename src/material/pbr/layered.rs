//! The whole stack: clear coat over sheen over the base, which may also be translucent. Each layer keeps from those
//! beneath it what it reflects towards the viewer, and a packet skips the layers that none of its lanes has.

use std::f32::consts::FRAC_1_PI;

use super::Pbr;
use super::base::Base8;
use super::clearcoat::Clearcoat8;
use super::finish::{Finish8, Finishes8};
use super::sheen::Sheen8;
use crate::material::bsdf::parts_of_evaluate;
use crate::material::lobes::{decide, sample_diffuse};
use crate::material::{Branch8, Evaluation8, Material, Medium, Prepared};
use crate::math::{Surface8, dot, luminance};
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, clamp, f32x8, splat};
use crate::texture::{Paint8, Purpose, Textures};

crate::lanes! {
    /// Eight [`Pbr`] materials.
    pub struct Pbr8 {
        pub(super) base: Base8,
        finishes: Finishes8,
        /// The weight and the colour of diffuse transmission.
        translucence: [Paint8; 2],
        sheen: Sheen8,
        pub(super) coat: Clearcoat8,
        pub(super) stack: Prepared<Stack8>,
    }
}

crate::lanes! {
    pub(super) struct Stack8 {
        pub finish: Finish8,
        /// The shares of the light that get past the clear coat, and past the sheen too.
        pub past: [f32x8; 2],
        /// The factor on the diffuse lobe of the far side.
        translucent: Vec3x8,
        /// The chances of sampling the clear coat, else the sheen, and else that lobe. A lane without one has 0.
        pub chances: [f32x8; 3],
    }
}

impl Pbr8 {
    /// The smooth lobes, with only the shares `kept` of the base's reflection and transmission and of the clear coat.
    #[inline(always)]
    pub(super) fn lobes(&self, direction: Vec3x8, kept: [f32x8; 3]) -> Evaluation8 {
        let Stack8 { finish, past, translucent, chances: [coat, sheen, behind] } = &self.stack.0;
        let height = dot(self.base.lobes.0.ggx.normal, direction);
        let mut all = self.base.evaluate(direction, [kept[0], kept[1]], finish);
        let mut cover = |chance: f32x8, share: f32x8, layer: &dyn Fn() -> Evaluation8| {
            if chance.gt(0.0).any() {
                let Evaluation8 { value, pdf } = layer();
                let covered = Evaluation8 {
                    value: all.value * share + value,
                    pdf: all.pdf * (splat(1.0) - chance) + pdf * chance,
                };
                all.assign_where(chance.gt(0.0), &covered);
            }
        };
        cover(*behind, splat(1.0), &|| {
            let pdf = (-height).fast_max(splat(0.0)) * FRAC_1_PI;
            Evaluation8 { value: *translucent * pdf, pdf }
        });
        cover(*sheen, past[1] / past[0].fast_max(splat(1e-20)), &|| Evaluation8 {
            value: self.sheen.value(direction),
            pdf: height.gt(0.0).keep(splat(Sheen8::PDF)),
        });
        cover(*coat, past[0], &|| {
            // A ray below the shading normal would start on the far side.
            let Evaluation8 { value, pdf } = self.coat.evaluate(direction);
            Evaluation8 { value: height.gt(0.0).keep(value * kept[2]), pdf }
        });
        all
    }
}

impl Material for Pbr {
    type Wide = Pbr8;

    fn wide(&self, textures: &mut Textures) -> Pbr8 {
        Pbr8 {
            base: Base8::new(self, textures),
            finishes: Finishes8::new(self, textures),
            translucence: self
                .diffuse_transmission
                .as_ref()
                .map_or(Lanes::ZERO, |own| [own.weight.wide_for(Purpose::Numbers, textures), own.color.wide(textures)]),
            sheen: Sheen8::new(self.sheen.as_ref(), textures),
            coat: Clearcoat8::new(self.clearcoat.as_ref(), textures),
            stack: Prepared::ZERO,
        }
    }

    fn medium(&self) -> Option<Medium> {
        self.filling()
    }

    fn is_pane(&self) -> bool {
        !self.solid && self.transmission.color.x > 0.0
    }

    fn revision(&self) -> u32 {
        1
    }

    fn paint(pbr: &mut Pbr8, surface: &Surface8, textures: &Textures) {
        pbr.base.paint(surface, textures);
        pbr.finishes.paint(surface, textures);
        pbr.translucence.iter_mut().for_each(|paint| paint.apply(surface, textures));
        pbr.sheen.paint(surface, textures);
        pbr.coat.paint(surface, textures);
    }

    fn prepare(pbr: &mut Pbr8, surface: &Surface8) {
        let (stack, one) = (&mut pbr.stack.0, splat(1.0));
        stack.finish = pbr.finishes.prepare(&pbr.base, surface);
        pbr.base.prepare(stack.finish.facets.round, surface, &stack.finish);

        let (lobes, share) = (&mut pbr.base.lobes.0, clamp(pbr.translucence[0].color.x, 0.0, 1.0));
        stack.translucent = pbr.translucence[1].color * (lobes.matte * share);
        let behind = (luminance(stack.translucent) * 2.0).fast_min(share * 0.9);
        lobes.matte *= one - share;

        // The layers are on a solid's outside, and what leaves it has passed them once already.
        let exposed = surface.live & (surface.outside() | !pbr.base.solid);
        let withheld = [pbr.coat.prepare(surface, exposed), pbr.sheen.prepare(surface, exposed)];
        stack.past = [one - withheld[0], (one - withheld[0]) * (one - withheld[1])];
        let beneath = luminance(pbr.base.color.color) + 0.04;
        let [coat, sheen] = withheld.map(|own| own.gt(0.0).keep(clamp(own / (own + (one - own) * beneath), 0.12, 0.9)));
        stack.chances = [coat, sheen, behind];
    }

    fn albedo(pbr: &Pbr8, _: &Surface8) -> Vec3x8 {
        let past = pbr.stack.0.past;
        pbr.base.albedo() * past[1]
            + pbr.sheen.color.color * (past[0] - past[1])
            + Vec3x8::broadcast(splat(1.0) - past[0])
    }

    #[inline]
    fn evaluate(pbr: &Pbr8, _: &Surface8, direction: Vec3x8) -> Evaluation8 {
        pbr.lobes(direction, [splat(1.0); 3])
    }

    parts_of_evaluate!();

    fn sample(pbr: &Pbr8, _: &Surface8, mut random: Vec2x8) -> Vec3x8 {
        let behind = |random| sample_diffuse(-pbr.base.lobes.0.ggx.normal, random);
        let layers: [&dyn Fn(Vec2x8) -> Vec3x8; 3] =
            [&|random| pbr.coat.sample(random), &|random| pbr.sheen.sample(random), &behind];
        let (mut taken, mut direction) = (Mask8::NONE, Vec3x8::ZERO);
        for (chance, layer) in pbr.stack.0.chances.into_iter().zip(layers).filter(|(chance, _)| chance.gt(0.0).any()) {
            let (picks, rest) = decide(random, chance);
            random.assign_where(chance.gt(0.0), &rest);
            if (picks & !taken).any() {
                direction.assign_where(picks & !taken, &layer(random));
            }
            taken |= picks;
        }
        taken.select(direction, pbr.base.sample(random, &pbr.stack.0.finish))
    }

    fn branches(pbr: &Pbr8, surface: &Surface8, _: impl Fn() -> Vec2x8) -> Option<[Branch8; 2]> {
        pbr.base.branches(surface, pbr.stack.0.past[1])
    }
}
