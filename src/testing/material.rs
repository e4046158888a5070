//! The chi-square, white-furnace and reciprocity tests of a BSDF.

use std::ops::RangeInclusive;

use super::chi_square::check_sampling;
use super::independence::{PACKETS, check_lanes};
use super::random::{on_sphere, stratified};
use super::specimen::{NORMAL, Specimen, linked, surface, view_at};
use super::verdict::{are_close, ensure, examine, is_amount, is_unit, label, number, require, vector};
use crate::diagnostic::Result;
use crate::material::{Branch8, Evaluation8, Material};
use crate::math::{Surface8, any_positive, dot, length, to_axes};
use crate::simd::{Compare, Mask8, Vec2x8, Vec3x8, f32x8, per_lane, splat};
use crate::texture::Textures;

/// For each view: the packets of directions that are looked at one by one, and those that measure an albedo.
const PROBE_PACKETS: u32 = 128;
const FURNACE_PACKETS: u32 = 1024;
/// Below this cosine, rounding swamps a value that is divided by it.
const GRAZING: f32 = 0.02;

/// The tests of one material. Each looks at it from several angles on both sides, in vacuum and in a denser medium.
///
/// Textures are read at one point. See the [module](super) for an example.
#[derive(Clone, Debug)]
pub struct MaterialTest<M> {
    material: M,
    neighbours: Vec<M>,
    angles: Vec<f32>,
    outer_iors: Vec<f32>,
}

impl<M: Material> MaterialTest<M> {
    /// Tests `material`.
    pub fn new(material: M) -> Self {
        let angles = vec![0.0, 50.0, 80.0, 110.0, 145.0, 170.0];
        Self { material, neighbours: vec![M::default()], angles, outer_iors: vec![1.0, 1.25] }
    }

    /// Replaces the views, in degrees from the normal. Those above 90 look from behind, or from inside a solid.
    #[must_use]
    pub fn angles(self, degrees: impl Into<Vec<f32>>) -> Self {
        Self { angles: degrees.into(), ..self }
    }

    /// Replaces the refractive indices around the material.
    #[must_use]
    pub fn outer_iors(self, indices: impl Into<Vec<f32>>) -> Self {
        Self { outer_iors: indices.into(), ..self }
    }

    /// Adds materials to share packets with, besides the default one. Choose some that take other paths through the code.
    #[must_use]
    pub fn beside(mut self, neighbours: impl IntoIterator<Item = M>) -> Self {
        self.neighbours.extend(neighbours);
        self
    }

    /// Tests what every BSDF must do:
    ///
    /// - `sample` follows `density`, by a chi-square test.
    /// - `evaluate` agrees with `spread` and `density`, and the pdf and `albedo` are above 0 wherever the value is.
    /// - Amounts are finite and not negative, and directions have length 1.
    /// - No lane depends on another, whether that has another view, other parameters, or is dead and holds NaN.
    ///
    /// # Errors
    /// The first of these that does not hold.
    pub fn chi_square(&self) -> Result<()> {
        self.in_each_view(|own| {
            check_answers(own)?;
            // Without smooth lobes, no sample counts.
            if own.is_smooth().none() {
                return Ok(());
            }
            check_sampling(NORMAL, &|random| own.sample(random), &|direction| own.pdf(direction))
        })?;
        examine(&label(&self.material), || self.check_independence())
    }

    /// The white-furnace test: in each view and channel, the smooth and delta lobes together return a share of the
    /// energy that lies in `albedo`. It is measured with the material's own samples, so leave 1% or so for noise.
    ///
    /// # Errors
    /// The first view whose directional albedo is outside the range.
    pub fn furnace(&self, albedo: RangeInclusive<f32>) -> Result<()> {
        self.in_each_view(|own| {
            let found = directional_albedo(own);
            ensure(found.iter().all(|channel| albedo.contains(channel)), || {
                format!("the albedo is {found:.4?}, which is outside {albedo:?}")
            })
        })
    }

    /// Tests that f(a, b) = f(b, a) within 1%, with the factor η² across the surface of a [`medium`](Material::medium).
    /// Delta lobes that take no random numbers must lead back with the same weight. Directions on a side that has no
    /// [view](Self::angles) are left out.
    ///
    /// # Errors
    /// The first pair of directions that cannot be exchanged.
    pub fn reciprocity(&self) -> Result<()> {
        let has_side = |front: bool| Mask8::splat(self.angles.iter().any(|&degrees| (degrees < 90.0) == front));
        let (front, back) = (has_side(true), has_side(false));
        self.in_each_view(|own| {
            let inner_ior = self.material.medium().map_or(own.surface.outer_ior, |medium| splat(medium.ior));
            let counts = |direction: Vec3x8| {
                let cosine = dot(own.surface.normal, direction);
                front & cosine.gt(GRAZING) | back & cosine.lt(-GRAZING)
            };
            probes(own).try_for_each(|to_light| check_exchange(own, to_light, counts(to_light), inner_ior))?;
            let (lobes, is_random) = own.branches(Vec2x8::broadcast(splat(0.5)));
            lobes.iter().filter(|_| !is_random).try_for_each(|lobe| check_way_back(own, lobe, counts(lobe.direction)))
        })
    }

    fn in_each_view(&self, check: impl Fn(&Specimen<M>) -> Result<()>) -> Result<()> {
        examine(&label(&self.material), || {
            ensure(!self.angles.is_empty() && !self.outer_iors.is_empty(), || "there is no view to test".to_owned())?;
            let mut textures = Textures::default();
            let wide = linked(&self.material, &mut textures)?;
            for &outer_ior in &self.outer_iors {
                for &degrees in &self.angles {
                    examine(&format!("seen at {degrees}° with an outer index of {outer_ior}"), || {
                        check(&Specimen::new(wide, surface(view_at(degrees), splat(outer_ior)), &textures))
                    })?;
                }
            }
            Ok(())
        })
    }

    fn check_independence(&self) -> Result<()> {
        let (mut textures, materials) = (Textures::default(), [&self.material].into_iter().chain(&self.neighbours));
        let types = materials.map(|material| linked(material, &mut textures)).collect::<Result<Vec<_>>>()?;
        let answer = |wide: &M::Wide, (surface, to_light): (Surface8, Vec3x8), random, live| {
            let own = Specimen::<M>::new(*wide, Surface8 { live, ..surface }, &textures);
            let (both, ([reflected, transmitted], _)) =
                (M::evaluate(&own.wide, &own.surface, to_light), own.branches(random));
            vec![
                ("`albedo`", M::albedo(&own.wide, &own.surface)),
                ("`unlit`", M::unlit(&own.wide, &own.surface, Vec3x8::one())),
                ("`spread`", own.value(to_light)),
                ("`density`", Vec3x8::broadcast(own.pdf(to_light))),
                ("the value of `evaluate`", both.value),
                ("the pdf of `evaluate`", Vec3x8::broadcast(both.pdf)),
                ("`sample`", own.sample(random)),
                ("the reflected branch", reflected.direction),
                ("the reflected branch's weight", reflected.weight),
                ("the transmitted branch", transmitted.direction),
                ("the transmitted branch's weight", transmitted.weight),
            ]
        };
        let outer_ior = f32x8::new(per_lane(|lane| self.outer_iors[lane % self.outer_iors.len()]));
        (0..PACKETS).map(stratified).try_for_each(|sampler| {
            let (to_viewer, to_light) = (on_sphere(&sampler, 0), on_sphere(&sampler, 1));
            check_lanes(&types, ((surface(to_viewer, outer_ior), to_light), sampler.pair(2)), answer, |lane| {
                let (view, light, index) = (vector(to_viewer, lane), vector(to_light, lane), number(outer_ior, lane));
                format!("seen from {view} and lit from {light}, with an outer index of {index},")
            })
        })
    }
}

/// Directions from all over the sphere, and the material's own samples, which find its narrow lobes.
fn probes<M: Material>(own: &Specimen<M>) -> impl Iterator<Item = Vec3x8> {
    (0..PROBE_PACKETS).map(stratified).flat_map(|sampler| {
        let (anywhere, sampled) = (on_sphere(&sampler, 0), own.sample(sampler.pair(1)));
        [anywhere, is_unit(sampled).select(sampled, anywhere)]
    })
}

fn check_answers<M: Material>(own: &Specimen<M>) -> Result<()> {
    let albedo = M::albedo(&own.wide, &own.surface);
    require(is_amount(albedo), |lane| format!("`albedo` is {}", vector(albedo, lane)))?;
    for direction in probes(own) {
        let Evaluation8 { value, pdf } = M::evaluate(&own.wide, &own.surface, direction);
        let (spread, density, is_dark) = (own.value(direction), own.pdf(direction), !any_positive(value));
        let found = |lane| {
            let (direction, value, pdf) = (vector(direction, lane), vector(value, lane), number(pdf, lane));
            format!("towards {direction}, `evaluate` gives a value of {value} and a pdf of {pdf}")
        };
        require(is_amount((value, pdf)), |lane| format!("{}, which must be finite and not negative", found(lane)))?;
        require(are_close((value, pdf), (spread, density), 1e-3, 1e-7), |lane| {
            format!("{}, but `spread` is {} and `density` {}", found(lane), vector(spread, lane), number(density, lane))
        })?;
        require(is_dark | pdf.gt(0.0), |lane| format!("{}, so that light is never sampled", found(lane)))?;
        require(is_dark | own.is_smooth(), |lane| format!("{}, but `albedo` is 0", found(lane)))?;
    }
    let mut lobes = (0..PROBE_PACKETS).flat_map(|packet| own.branches(stratified(packet).pair(0)).0);
    lobes.try_for_each(|Branch8 { direction, weight }| {
        require(is_amount(weight) & (!any_positive(weight) | is_unit(direction)), |lane| {
            let (direction, weight) = (vector(direction, lane), vector(weight, lane));
            format!(
                "a delta lobe needs a unit direction and a finite weight of 0 or more, not {direction} and {weight}"
            )
        })
    })
}

fn directional_albedo<M: Material>(own: &Specimen<M>) -> [f32; 3] {
    let mut sums = [0.0; 3];
    for random in (0..FURNACE_PACKETS).map(|packet| stratified(packet).pair(0)) {
        let (direction, ([reflected, transmitted], _)) = (own.sample(random), own.branches(random));
        let Evaluation8 { value, pdf } = M::evaluate(&own.wide, &own.surface, direction);
        // A pdf of NaN must show in the sum.
        let smooth = (is_unit(direction) & !pdf.equals(0.0)).keep(value / pdf);
        for (sum, channel) in sums.iter_mut().zip(to_axes(smooth + reflected.weight + transmitted.weight)) {
            *sum += f64::from(channel.reduce_add());
        }
    }
    sums.map(|sum| (sum / f64::from(8 * FURNACE_PACKETS)) as f32)
}

/// A share of energy is symmetric once it is divided by the cosine and the squared index on the light's side.
fn check_exchange<M: Material>(own: &Specimen<M>, to_light: Vec3x8, lanes: Mask8, inner_ior: f32x8) -> Result<()> {
    let symmetric = |seen: &Specimen<M>, to_light: Vec3x8| {
        let cosine = dot(seen.surface.normal, to_light);
        let ior = cosine.gt(0.0).select(seen.surface.outer_ior, inner_ior);
        seen.value(to_light) / (cosine.abs() * ior * ior)
    };
    let (forth, back) = (symmetric(own, to_light), symmetric(&own.seen_from(to_light), own.surface.to_viewer));
    require(!lanes | are_close(forth, back, 0.01, 1e-4), |lane| {
        let degrees = number(dot(own.surface.normal, to_light), lane).clamp(-1.0, 1.0).acos().to_degrees();
        let [to_light, forth, back] = [to_light, forth, back].map(|own| vector(own, lane));
        format!(
            "not reciprocal: lit from {to_light}, at {degrees:.1}°, the BSDF over the squared index is {forth}, \
             but {back} with the directions exchanged"
        )
    })
}

fn check_way_back<M: Material>(own: &Specimen<M>, lobe: &Branch8, lanes: Mask8) -> Result<()> {
    if lanes.none() {
        return Ok(());
    }
    let (lobes, _) = own.seen_from(lobe.direction).branches(Vec2x8::broadcast(splat(0.5)));
    let [first, second] = lobes.map(|back| length(back.direction - own.surface.to_viewer).lt(2e-3).keep(back.weight));
    require(!lanes | are_close(lobe.weight, first + second, 0.01, 1e-4), |lane| {
        let [direction, forth, back] = [lobe.direction, lobe.weight, first + second].map(|own| vector(own, lane));
        format!("not reciprocal: the delta lobe towards {direction} has a weight of {forth}, but the way back {back}")
    })
}
