//! Extra channels that describe what camera rays hit. They are a pass of their own, so other renders pay nothing.

use super::primary::Primary;
use super::tile::PACKETS;
use super::tracer::Tracer;
use crate::math::{Hit8, Ray8, map3, to_axes};
use crate::query::{Schedule, Statistics};
use crate::settings::RenderSettings;
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, clamp, f32x8, splat};

crate::choice! {
    /// An extra layer. Pixels that show no object hold 0.
    pub enum Aov {
        /// The surface's colour, without light
        Albedo = "albedo",
        /// The shading normal in world space, turned to the camera
        Normal = "normal",
        /// The distance from the camera, from the first sample
        Depth = "depth",
        /// The entity's id plus 1, from the first sample
        Entity = "entity",
        /// The eight-wide box and primitive tests that a lone camera ray needs
        Cost = "cost",
    }
}

/// The channels that are not averaged, since a mean across an outline would describe neither side.
pub(super) const UNAVERAGED: [&str; 2] = ["depth.Z", "entity.Y"];

impl Aov {
    /// The names of its channels.
    pub fn channels(self) -> &'static [&'static str] {
        match self {
            Self::Albedo => &["albedo.R", "albedo.G", "albedo.B"],
            Self::Normal => &["normal.X", "normal.Y", "normal.Z"],
            Self::Depth => &UNAVERAGED[..1],
            Self::Entity => &UNAVERAGED[1..],
            Self::Cost => &["cost.Y"],
        }
    }
}

/// The names of all channels of a render.
pub(super) fn channels(settings: &RenderSettings, aovs: &[Aov]) -> Vec<&'static str> {
    let color = &["R", "G", "B", "A"][..3 + usize::from(settings.transparent)];
    color.iter().chain(aovs.iter().flat_map(|aov| aov.channels())).copied().collect()
}

#[derive(Default)]
pub(super) struct Guides {
    hits: Vec<Hit8>,
    lone_hits: Vec<Hit8>,
}

impl Guides {
    /// Adds the channels after R, G and B. `jobs` gives each packet's sample number and place in the tile.
    pub fn add(
        &mut self,
        tracer: &mut Tracer,
        aovs: &[Aov],
        primary: &Primary,
        jobs: impl Iterator<Item = (u32, usize)>,
        sums: &mut [[f32x8; PACKETS]],
    ) {
        tracer.trace(&primary.rays, &mut self.hits, false);
        for (index, (sample, packet)) in jobs.enumerate() {
            let (rays, hits) = (&primary.rays[index], self.hits[index]);
            let (found, mut planes) = (hits.found(), sums.iter_mut());
            let first = found & Mask8::splat(sample == 0);
            let mut add = |lanes: Mask8, values: &[f32x8]| {
                values
                    .iter()
                    .zip(&mut planes)
                    .for_each(|(value, plane)| plane[packet] += (lanes & value.abs().lt(1e30)).keep(*value));
            };
            if found.any() && !aovs.is_empty() {
                tracer.arrive(rays, &hits, None, false);
            }
            if tracer.settings.transparent {
                add(found, &[splat(1.0)]);
            }
            for aov in aovs {
                match aov {
                    Aov::Albedo => {
                        add(found, &to_axes(if found.any() { albedo(tracer, primary, index) } else { Vec3x8::ZERO }))
                    }
                    Aov::Normal => add(found, &to_axes(tracer.surface.facing_normal())),
                    Aov::Depth => add(first, &[hits.t]),
                    Aov::Entity => {
                        // The low half of an entity's bits is its id.
                        let id = |object| tracer.scene.entity_bits(object).map_or(0.0, |bits| bits as u32 as f32 + 1.0);
                        add(first, &[tracer.surface.object.to_array().map(id).into()]);
                    }
                    Aov::Cost => add(rays.live, &[self.cost(tracer, rays)]),
                }
            }
        }
    }

    fn cost(&mut self, tracer: &Tracer, rays: &Ray8) -> f32x8 {
        f32x8::new(std::array::from_fn(|lane| {
            let (lone, mut tests) =
                (Ray8 { live: rays.live & Mask8::from_bits(1 << lane), ..*rays }, Statistics::default());
            tracer.scene.closest_hits(&[lone], &mut self.lone_hits, Schedule::Single, Some(&mut tests));
            (tests.box_tests + tests.primitive_tests) as f32
        }))
    }
}

/// All that the current packet's materials return, by any part.
fn albedo(tracer: &Tracer, primary: &Primary, index: usize) -> Vec3x8 {
    let branches =
        tracer.shading.branches(&tracer.surface, (&primary.samplers[index], 0), false).unwrap_or(Lanes::ZERO);
    map3(tracer.shading.albedo(&tracer.surface) + branches[0].weight + branches[1].weight, |channel| {
        clamp(channel, 0.0, 1.0)
    })
}
