//! Normal maps, bump maps and cutouts, which work with any type of material.

use crate::flat::{Cutout8, FlatScene, Materials};
use crate::math::{Surface8, Transform8, cross, dot, normalize, reflect, unit_or};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, clamp, f32x8, splat, u32x8};
use crate::texture::{Texture, Textures};

/// The sine of the angle that mirror directions are lifted to. Lower ones would creep along the inside of glass.
const LEAST_ELEVATION: f32 = 0.25;

/// The chance that a ray is stopped. Only textures in the lanes of `on` read the surface.
#[inline(always)]
pub(super) fn solidity(cutouts: &Cutout8, surface: &Surface8, on: Mask8, textures: &Textures) -> f32x8 {
    let mut alpha = cutouts.alpha.color.x;
    for (texture, lanes) in cutouts.alpha.textures(on, textures) {
        alpha = lanes.select(alpha * texture.alpha(surface, lanes), alpha);
    }
    cutouts.threshold.lt(0.0).select(clamp(alpha, 0.0, 1.0), alpha.ge(cutouts.threshold).keep(splat(1.0)))
}

/// The part of `vector` that lies along the surface.
#[inline(always)]
fn tangential(vector: Vec3x8, normal: Vec3x8) -> Vec3x8 {
    vector - normal * dot(vector, normal)
}

fn bumped(texture: &dyn Texture, height: f32x8, surface: &Surface8, lanes: Mask8) -> Vec3x8 {
    surface.normal - tangential(texture.gradient(surface, lanes), surface.normal) * height
}

fn bumped_locally(
    texture: &dyn Texture,
    height: f32x8,
    surface: &Surface8,
    lanes: Mask8,
    to_world: &Transform8,
) -> Vec3x8 {
    let (to_local, normal) = (to_world.inverse().0, unit_or(to_world.transposed(surface.normal), surface.normal));
    let tangents = surface.tangents.map(|tangent| to_local.vector(tangent));
    to_local.transposed(bumped(
        texture,
        height,
        &Surface8 { position: surface.local, normal, tangents, ..*surface },
        lanes,
    ))
}

/// Applies the materials' normal and bump maps, and returns the lanes that have any.
pub(super) fn tilt_normals(scene: &FlatScene, materials: u32x8, surface: &mut Surface8) -> Mask8 {
    let Materials { normal_maps, bump_maps, .. } = &scene.materials;
    let mut tilted = Mask8::NONE;
    if normal_maps.is_used() {
        let (maps, right_handed) = normal_maps.gather(materials);
        for (texture, lanes) in maps.textures(surface.live, &scene.textures) {
            tilted |= lanes;
            let (normal, stored) =
                (surface.normal, (texture.color(surface, lanes) * splat(2.0) - Vec3x8::one()) * maps.color);
            let [x, y] = surface.tangents.map(|tangent| unit_or(tangential(tangent, normal), Vec3x8::ZERO));
            let y = right_handed.select(cross(normal, x), y);
            surface.normal = lanes.select(unit_or(x * stored.x + y * stored.y + normal * stored.z, normal), normal);
        }
    }
    if bump_maps.is_used() {
        let (maps, local) = bump_maps.gather(materials);
        let (height, placements) = (maps.color.x, scene.geometry.objects.placed(surface.object));
        tilted = maps.textures(surface.live, &scene.textures).fold(tilted, |all, (_, lanes)| all | lanes);
        let local = local & placements.map_or(Mask8::NONE, |rows| !rows.equals(u32x8::ZERO));
        for (texture, lanes) in maps.textures(surface.live & !local, &scene.textures) {
            surface.normal =
                lanes.select(unit_or(bumped(texture, height, surface, lanes), surface.normal), surface.normal);
        }
        let Some(place) = placements.map(|rows| scene.geometry.objects.placements.gather(rows)) else { return tilted };
        for (texture, lanes) in maps.textures(surface.live & local, &scene.textures) {
            let normal = bumped_locally(texture, height, surface, lanes, &place.to_world);
            surface.normal = lanes.select(unit_or(normal, surface.normal), surface.normal);
        }
    }
    tilted
}

/// Bends the shading normals of `lanes` so that the mirror direction leaves the true surface (Keller et al., "The Iray
/// Light Transport Simulation and Rendering System", 2017). A ray that is sent into its own surface meets it again and
/// again, and within glass never gets away.
#[inline]
pub(super) fn keep_reflections_above(surface: &mut Surface8, lanes: Mask8, is_clear: Mask8) {
    let true_cosine = dot(surface.face_normal, surface.to_viewer);
    let (up, mirrored) =
        (surface.face_normal * splat(1.0).copysign(true_cosine), reflect(surface.to_viewer, surface.normal));
    let (height, least) = (dot(mirrored, up), true_cosine.abs().fast_min(splat(LEAST_ELEVATION)) * 0.9);
    // Glass is left as steeply as if the true surface had mirrored the ray once more.
    let least = is_clear.select(least.fast_max(-height), least).fast_min(splat(1.0));
    let onwards = unit_or(mirrored - up * height, Vec3x8::ZERO) * (splat(1.0) - least * least).sqrt();
    let halfway = unit_or(surface.to_viewer + onwards + up * least, up);
    let is_behind = (dot(surface.normal, surface.to_viewer) * true_cosine).lt(0.0);
    surface.normal.assign_where(lanes & (height.lt(least) | is_behind), &(halfway * splat(1.0).copysign(true_cosine)));
}

/// Bends shading normals just enough that the viewer is on the same side of them as of the true surface.
#[inline(always)]
pub(super) fn show_true_side(surface: &mut Surface8) {
    let true_cosine = dot(surface.face_normal, surface.to_viewer);
    let lacking =
        true_cosine.abs().fast_min(splat(0.1)) * 0.5 - dot(surface.normal, surface.to_viewer).flip_signs(true_cosine);
    let bent = normalize(surface.normal + surface.to_viewer * lacking.flip_signs(true_cosine));
    surface.normal = lacking.gt(0.0).select(bent, surface.normal);
}
