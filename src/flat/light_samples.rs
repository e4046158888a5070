//! Choosing a light, and a point on it.

use super::{FlatScene, Source};
use crate::light::Incident8;
use crate::sampling::Distribution;
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, splat, u32x8};

/// Eight points to light, and the moment at which each is seen.
pub(super) type Lit8<'a> = (&'a Vec3x8, f32x8);

impl FlatScene {
    /// One sample of one source.
    #[inline(always)]
    pub(crate) fn sample_source(&self, source: &Source, group: usize, lit: Lit8, mut random: Vec2x8) -> Incident8 {
        let first_light = u32x8::splat(self.lights.first_light(source, group));
        let (group, mut row, mut chance) = (&self.lights.groups[group].0, u32x8::ZERO, None);
        if let Some(shares) = &source.rows {
            let picked = shares.choose(u32x8::splat(0), random.x);
            (row, chance, random.x) = (picked.0, Some(picked.1), picked.2);
        }
        let incident = self.sample(
            first_light + row,
            lit,
            &random,
            #[inline(always)]
            |points| group.illuminate(u32x8::splat(source.first_row) + row, points, &random),
        );
        chance.map_or(incident, |chance| chosen_with(chance, incident))
    }

    /// One sample of one light, which each lane picks by `choice`. There must be a light.
    #[inline(always)]
    pub(crate) fn sample_any(
        &self,
        choice: &Distribution,
        lit: Lit8,
        live: Mask8,
        random: Vec2x8,
        fine: impl Fn() -> f32x8,
    ) -> Incident8 {
        let (lights, chance, mut rest) = choice.choose(u32x8::splat(0), random.x);
        // A rare choice uses up most of the number's bits.
        if chance.lt(1e-3).any() {
            rest = chance.lt(1e-3).select(fine(), rest);
        }
        let random = Vec2x8::new(rest, random.y);
        let incident = self.sample(
            lights,
            lit,
            &random,
            #[inline(always)]
            |points| self.lights.ask(lights, live, |group, rows| group.illuminate(rows, points, &random)),
        );
        chosen_with(chance, incident)
    }

    /// Adds motion and textures to what `illuminate` makes of `random`.
    #[inline(always)]
    fn sample(
        &self,
        lights: u32x8,
        lit @ (points, time): Lit8,
        random: &Vec2x8,
        illuminate: impl Fn(&Vec3x8) -> Incident8,
    ) -> Incident8 {
        // Lights are stored as they are at time 0, so the points move back in their place.
        let mut incident = match self.lights.shift(lights, time) {
            None => illuminate(points),
            Some(shift) => {
                let incident = illuminate(&(*points - shift));
                Incident8 { source: incident.source + shift, ..incident }
            }
        };
        if self.lights.uneven.is_used() {
            self.tint_samples(lights, lit, random, &mut incident);
        }
        incident
    }
}

#[inline(always)]
fn chosen_with(chance: f32x8, incident: Incident8) -> Incident8 {
    Incident8 { light: incident.light * (splat(1.0) / chance), density: incident.density * chance, ..incident }
}
