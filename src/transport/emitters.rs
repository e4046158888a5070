//! What a ray finds when it hits an emitter.

use super::surface_maps::solidity;
use crate::flat::{Emission8, FlatScene};
use crate::geometry::NO_EMITTER;
use crate::math::{Hit8, Ray8, Surface8, dot};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, u32x8};

/// The lanes of `live` whose objects are emitters, and what those give off. `None` if there are no such lanes.
#[inline(always)]
pub(super) fn emitters(scene: &FlatScene, objects: u32x8, live: Mask8) -> Option<(Mask8, u32x8)> {
    if scene.lights.emissions.is_empty() {
        return None;
    }
    let rows = scene.geometry.objects.field(objects, |object| object.emitter);
    let emitting = live & !rows.equals(u32x8::splat(NO_EMITTER));
    emitting.any().then(|| (emitting, emitting.fill(rows)))
}

/// The radiance that surfaces give off towards the viewer.
#[inline(always)]
pub(super) fn emission(scene: &FlatScene, surface: &Surface8) -> Option<Vec3x8> {
    emitters(scene, surface.object, surface.live).map(|(emitting, rows)| emission_of(scene, emitting, rows, surface))
}

fn emission_of(scene: &FlatScene, emitting: Mask8, rows: u32x8, surface: &Surface8) -> Vec3x8 {
    let Emission8 { mut radiance, two_sided, .. } = scene.lights.emissions.gather(rows);
    if radiance.textures(emitting, &scene.textures).next().is_some() {
        // Sampling a light reads its texture at full size, and MIS needs the two to agree.
        radiance.apply(&Surface8 { arrival: Lanes::ZERO, ..*surface }, &scene.textures);
    }
    (emitting & (two_sided | dot(surface.face_normal, surface.to_viewer).gt(0.0))).keep(radiance.color)
}

/// The radiance at points of emitters, times the chance that they are not cut away.
pub(crate) fn mean_emission_at(scene: &FlatScene, surface: &Surface8) -> Vec3x8 {
    let (objects, cutouts) = (&scene.geometry.objects, &scene.materials.cutouts);
    let mut radiance = scene.lights.emissions.gather(objects.field(surface.object, |own| own.emitter)).radiance;
    radiance.apply(surface, &scene.textures);
    if !cutouts.is_used() {
        return radiance.color;
    }
    let cutouts = cutouts.gather(objects.field(surface.object, |own| own.material));
    let solidity = solidity(&cutouts, surface, cutouts.is_cut & surface.live, &scene.textures);
    cutouts.is_cut.select(radiance.color * solidity, radiance.color)
}

/// Which of eight objects are emitters that cannot be sampled.
pub(crate) fn is_gathered(scene: &FlatScene, objects: u32x8) -> Mask8 {
    let found = emitters(scene, objects, Mask8::ALL);
    found.map_or(Mask8::NONE, |(emitting, rows)| emitting & scene.lights.emissions.gather(rows).gathered)
}

/// The radiance that rays find on emitters which cannot be sampled. `surface` is room to work in.
pub(crate) fn gathered_emission(scene: &FlatScene, rays: &Ray8, hits: &Hit8, surface: &mut Surface8) -> Vec3x8 {
    if hits.found().none() {
        return Vec3x8::ZERO;
    }
    scene.geometry.describe(rays, hits, scene.is_mapped, surface);
    emission(scene, surface).map_or(Vec3x8::ZERO, |radiance| is_gathered(scene, surface.object).keep(radiance))
}
