//! Handing hits on to the materials of back faces and blends.

use bytemuck::cast;

use super::surface_maps::tilt_normals;
use crate::flat::FlatScene;
use crate::math::{Surface8, dot};
use crate::sampling::{hash, unit_float};
use crate::simd::{Compare, Mask8, u32x8};

/// Replaces the `materials` of the lanes that see a back face with one of its own.
#[inline(always)]
pub(super) fn turn_to_backs(scene: &FlatScene, materials: &mut u32x8, surface: &Surface8) {
    let is_behind = surface.live & dot(surface.face_normal, surface.to_viewer).lt(0.0);
    if is_behind.any() {
        let (has_back, back) = scene.materials.backs.gather(*materials);
        *materials = (is_behind & has_back).select(back, *materials);
    }
}

/// Replaces blends by one of their materials, and applies the maps of those. Returns the lanes that these tilt.
#[inline(never)]
pub(super) fn pick_from_blends(scene: &FlatScene, materials: &mut u32x8, surface: &mut Surface8) -> Mask8 {
    let (point, view) = (surface.position, surface.to_viewer);
    let parts = [point.x + point.y, point.z, view.x, view.y, view.z];
    let mut bits = parts.into_iter().fold(u32x8::splat(2), |state, part| hash(state ^ cast::<_, u32x8>(part)));
    let mut tilted = Mask8::NONE;
    loop {
        let mut blends = scene.materials.blends.gather(*materials);
        let lanes = blends.is_blend & surface.live;
        if lanes.none() {
            return tilted;
        }
        blends.weight.apply(surface, &scene.textures);
        let mut picked = unit_float(bits).lt(blends.weight.color.x).select(blends.materials[1], blends.materials[0]);
        if scene.materials.backs.is_used() {
            turn_to_backs(scene, &mut picked, surface);
        }
        if scene.materials.tilt_normals() {
            // The default material has no maps.
            tilted |= tilt_normals(scene, lanes.keep(picked), surface);
        }
        (*materials, bits) = (lanes.select(picked, *materials), hash(bits + u32x8::splat(1)));
    }
}
