//! Filling in alpha and the AOVs. They are a pass of their own, so other renders pay nothing.

use super::AovKind;
use super::aov::Layer;
use super::tile::PACKETS;
use crate::flat::FlatScene;
use crate::integrator::Context;
use crate::math::{Arrival8, Hit8, Ray8, to_axes};
use crate::query::{Schedule, Statistics};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, f32x8, splat};
use crate::transport::CameraRays;

#[derive(Default)]
pub(super) struct AovPass {
    hits: Vec<Hit8>,
    lone_hits: Vec<Hit8>,
}

impl AovPass {
    /// With `averaged`, adds samples to alpha and to the layers that are averaged. Without, writes the other layers.
    /// `places` gives each packet's place in the tile, and `sums` are the planes after R, G and B.
    /// `shadows` is the alpha that a shadow catcher adds, if there is one.
    pub fn run(
        &mut self,
        context: &mut Context,
        (layers, averaged): (&[Layer], bool),
        (camera, places): (&CameraRays, impl Iterator<Item = usize>),
        shadows: &[f32x8],
        sums: &mut [[f32x8; PACKETS]],
    ) {
        let (alpha, sums) = sums.split_at_mut(usize::from(context.settings.transparent));
        let shades = layers.iter().any(|layer| layer.is_averaged() == averaged && layer.shader.is_some());
        context.tracer.trace_camera(camera, &mut self.hits);
        for (packet, ((rays, hits), place)) in camera.rays.iter().zip(&self.hits).zip(places).enumerate() {
            let (found, mut planes) = (hits.found(), sums.iter_mut());
            if let Some(alpha) = alpha.first_mut().filter(|_| averaged) {
                alpha[place] += found.select(splat(1.0), shadows.get(packet).copied().unwrap_or_default());
            }
            let arrival = || Arrival8 { footprint: context.cone.footprint(rays, hits, splat(0.0)), ..Lanes::ZERO };
            let hit = (shades && found.any())
                .then(|| context.shader.interact_after(arrival, (rays, hits), None, Mask8::NONE));
            for layer in layers {
                let own = planes.by_ref().take(if layer.kind() == AovKind::Number { 1 } else { 3 });
                if layer.is_averaged() != averaged {
                    own.for_each(drop);
                    continue;
                }
                let values = match layer.shader {
                    Some(shader) => hit.map_or(Vec3x8::ZERO, |hit| found.keep(shader.shade(hit, hits))),
                    None => Vec3x8::broadcast(cost(context.tracer.scene, rays, &mut self.lone_hits)),
                };
                for (plane, value) in own.zip(to_axes(values)) {
                    plane[place] = Mask8::splat(averaged).keep(plane[place]) + value.abs().lt(1e30).keep(value);
                }
            }
        }
    }
}

fn cost(scene: &FlatScene, rays: &Ray8, hits: &mut Vec<Hit8>) -> f32x8 {
    rays.live.keep(f32x8::new(std::array::from_fn(|lane| {
        let (lone, mut tests) =
            (Ray8 { live: rays.live & Mask8::from_bits(1 << lane), ..*rays }, Statistics::default());
        scene.closest_hits(&[lone], hits, Schedule::Single, Some(&mut tests));
        (tests.box_tests + tests.primitive_tests) as f32
    })))
}
