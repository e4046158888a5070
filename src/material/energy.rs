//! How much light facets return after one scattering, so that materials can make up for the rest (Turquin,
//! "Practical multiple scattering compensation for microfacet models", 2019; Kulla and Conty, "Revisiting Physically
//! Based Shading at Imageworks", 2017).
//!
//! Each table takes a fraction of a millisecond to measure, and is made when a packet first needs it.

use std::sync::{LazyLock, OnceLock};

use super::ggx::{Facets, Ggx8, fresnel};
use super::microfacets::Rough8;
use crate::math::{dot, mix};
use crate::simd::{
    Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, clamp, f32x8, per_lane, splat, to_float, to_index, u32x8,
};

/// Cells along the roughness, and along the root of the view's cosine, which is finer towards grazing angles.
const CELLS: usize = 16;
const SAMPLES: usize = 256;
/// Tables lie evenly over (ratio - 1) / (ratio + 1), this many to a unit. An index of 1.5 then has one of its own.
const RATIOS: usize = 40;

/// `N` directional albedos. A row has their values at the four corners of a cell.
pub(super) struct Albedos<const N: usize>(Table<[[f32x8; 4]; N]>);

impl<const N: usize> Albedos<N> {
    /// `returned` gives the shares of the light that leave, in the sample that some random numbers pick.
    pub fn measure(returned: impl Fn(&Ggx8, Vec2x8) -> [f32x8; N]) -> Self {
        let lattice = |first: usize| {
            let along = f32x8::new(per_lane(|lane| (first + lane) as f32 + 0.5));
            Vec2x8::new(along / SAMPLES as f32, along * 0.618_034 - (along * 0.618_034).floor())
        };
        let node = |number: usize| {
            let [root, roughness] = [number % (CELLS + 1), number / (CELLS + 1)].map(|step| step as f32 / CELLS as f32);
            let ggx = Ggx8::upright((root * root).max(1e-3), roughness);
            let samples = (0..SAMPLES).step_by(8).map(|first| returned(&ggx, lattice(first)));
            let sums = samples.fold([splat(0.0); N], |sums, one| std::array::from_fn(|at| sums[at] + one[at]));
            sums.map(|sum| sum.to_array().into_iter().sum::<f32>() / SAMPLES as f32)
        };
        let nodes: Vec<_> = (0..(CELLS + 1) * (CELLS + 1)).map(node).collect();
        let cell = |cell: usize| {
            let corners = [0, 1, CELLS + 1, CELLS + 2].map(|step| nodes[cell + cell / CELLS + step]);
            std::array::from_fn(|albedo| corners.map(|corner| splat(corner[albedo])))
        };
        Self((0..CELLS * CELLS).map(cell).collect())
    }

    #[inline(always)]
    pub fn at(&self, ggx: &Ggx8) -> [f32x8; N] {
        let (x, y) = (ggx.view.sqrt() * CELLS as f32, ggx.roughness * CELLS as f32);
        let (column, row) = (to_index(x, CELLS as u32 - 1), to_index(y, CELLS as u32 - 1));
        let (corners, mut blended) = (self.0.gather(row * u32x8::splat(CELLS as u32) + column), [splat(0.0); N]);
        for (blended, [a, b, c, d]) in blended.iter_mut().zip(corners) {
            let across = x - to_float(column);
            *blended = mix(mix(a, b, across), mix(c, d, across), clamp(y - to_float(row), 0.0, 1.0));
        }
        blended
    }
}

/// One table of two albedos for each ratio of indices.
struct ByRatio([OnceLock<Box<Albedos<2>>>; 2 * RATIOS]);

impl ByRatio {
    const fn new() -> Self {
        Self([const { OnceLock::new() }; 2 * RATIOS])
    }

    /// In the lanes of `wanted`. `returned` is as for [`Albedos::measure`], with the ratio.
    #[inline(always)]
    fn at(
        &self,
        ggx: &Ggx8,
        ratio: f32x8,
        wanted: Mask8,
        returned: fn(&Ggx8, Vec2x8, f32x8) -> [f32x8; 2],
    ) -> [f32x8; 2] {
        let measure = |number: u32| {
            let contrast = number as f32 / RATIOS as f32 - 1.0;
            let ratio = splat(((1.0 + contrast) / (1.0 - contrast)).max(1e-3));
            Box::new(Albedos::measure(|ggx, random| returned(ggx, random, ratio)))
        };
        let look_up = |lanes: Mask8, numbers: u32x8, mut found: [f32x8; 2]| {
            for (number, lanes) in lanes.groups(numbers) {
                found.assign_where(lanes, &self.0[number as usize].get_or_init(|| measure(number)).at(ggx));
            }
            found
        };
        // Rounding makes an index that has a table of its own need no other.
        let place = (((ratio - 1.0) / (ratio + 1.0) + 1.0) * (256 * RATIOS) as f32).round() / 256.0;
        let first = to_index(place, 2 * RATIOS as u32 - 2);
        let share = clamp(place - to_float(first), 0.0, 1.0);
        let below = look_up(wanted, first, [splat(0.0), splat(1.0)]);
        let above = look_up(wanted & share.gt(0.0), first + u32x8::splat(1), below);
        [mix(below[0], above[0], share), mix(below[1], above[1], share)]
    }
}

/// The share of the light that gets away from `facet` without meeting another.
#[inline(always)]
fn escaping(facets: &impl Facets, facet: Vec3x8, through: Mask8, ratio: f32x8) -> f32x8 {
    let direction = facets.round().bounce(facet, through, ratio);
    dot(direction, direction).gt(0.5).keep(facets.masking(direction))
}

fn mirror_sample(facets: &impl Facets, random: Vec2x8) -> [f32x8; 1] {
    [escaping(facets, facets.sample(random), Mask8::NONE, splat(1.0))]
}

fn dielectric_sample(facets: &impl Facets, random: Vec2x8, ratio: f32x8) -> [f32x8; 2] {
    let facet = facets.sample(random);
    let share = fresnel(dot(facet, facets.round().to_viewer).abs(), ratio);
    let reflected = share * escaping(facets, facet, Mask8::NONE, ratio);
    [reflected, reflected + (splat(1.0) - share) * escaping(facets, facet, Mask8::ALL, ratio)]
}

/// The albedo of GGX facets that reflect everything.
#[inline]
pub(super) fn mirror_albedo(ggx: &Ggx8) -> f32x8 {
    static TABLE: LazyLock<Albedos<1>> = LazyLock::new(|| Albedos::measure(mirror_sample));
    TABLE.at(ggx)[0]
}

/// As [`mirror_albedo`], for either distribution.
#[inline]
pub(super) fn rough_mirror_albedo(rough: &Rough8) -> f32x8 {
    static BECKMANN: LazyLock<Albedos<1>> =
        LazyLock::new(|| Albedos::measure(|round, random| mirror_sample(&Rough8::beckmann(round), random)));
    rough.either(|| mirror_albedo(rough.round()), || BECKMANN.at(rough.round())[0])
}

/// What a dielectric with GGX facets reflects, and what it reflects and refracts together, in the lanes of `wanted`.
/// `ratio` is the near index over the far one.
#[inline]
pub(super) fn dielectric_albedos(ggx: &Ggx8, ratio: f32x8, wanted: Mask8) -> [f32x8; 2] {
    static TABLES: ByRatio = ByRatio::new();
    TABLES.at(ggx, ratio, wanted, dielectric_sample)
}

/// As [`dielectric_albedos`], for either distribution, and for a `view` with any cosine.
#[inline]
pub(super) fn rough_dielectric_albedos(rough: &Rough8, view: f32x8, ratio: f32x8, wanted: Mask8) -> [f32x8; 2] {
    static BECKMANN: ByRatio = ByRatio::new();
    let round = Ggx8 { view, ..*rough.round() };
    let sample = |round: &Ggx8, random, ratio| dielectric_sample(&Rough8::beckmann(round), random, ratio);
    rough.either(
        || dielectric_albedos(&round, ratio, wanted & !rough.is_beckmann),
        || BECKMANN.at(&round, ratio, wanted & rough.is_beckmann, sample),
    )
}

/// For a rough mirror under a polished coat with the outer index `ratio` times its own: the share of the light that it
/// sends out through the coat at once, and the share that it reflects.
#[inline]
pub(super) fn buried_mirror_albedos(rough: &Rough8, ratio: f32x8, wanted: Mask8) -> [f32x8; 2] {
    static TABLES: [ByRatio; 2] = [ByRatio::new(), ByRatio::new()];
    let beckmann = |round: &Ggx8, random, ratio| buried_sample(&Rough8::beckmann(round), random, ratio);
    rough.either(
        || TABLES[0].at(rough.round(), ratio, wanted & !rough.is_beckmann, buried_sample),
        || TABLES[1].at(rough.round(), ratio, wanted & rough.is_beckmann, beckmann),
    )
}

fn buried_sample(facets: &impl Facets, random: Vec2x8, ratio: f32x8) -> [f32x8; 2] {
    let facet = facets.sample(random);
    let (height, all) =
        (facets.round().bounce(facet, Mask8::NONE, ratio).z, escaping(facets, facet, Mask8::NONE, ratio));
    [all * (splat(1.0) - fresnel(height, splat(1.0) / ratio)), all]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn albedos_are_those_known_on_paper() {
        // With α = 1 and seen head on, facets that mirror to a cosine μ are even in μ, and G1 is 2μ / (1 + μ).
        let roughest = mirror_albedo(&Ggx8::upright(1.0, 1.0)).to_array()[0];
        assert!((roughest - (1.0 - std::f32::consts::LN_2)).abs() < 2e-3, "{roughest}");
        for (ior, head_on) in [(1.5, 0.04), (1.33, 0.020_06), (2.4, 0.169_55)] {
            let [reflected, all] = dielectric_albedos(&Ggx8::upright(1.0, 0.0), splat(1.0 / ior), Mask8::ALL);
            assert!((reflected.to_array()[0] - head_on).abs() < 3e-4 && all.to_array()[0] > 0.999);
        }
    }
}
