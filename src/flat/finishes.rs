//! What any material may have besides its type's parameters. Each table is empty unless some material needs it.

use super::{FlatScene, Sparse};
use crate::material::{BumpMap, Cutout, Medium, NormalMap};
use crate::math::{Surface8, Transform8, Vec3, dot, splat3, unit_or};
use crate::simd::{Compare, Lanes, Mask8, Vec3x8, clamp, f32x8, splat, u32x8};
use crate::texture::{Paint, Paint8, Purpose, Space, Texture, TextureRef, Textures};

crate::lanes! {
    pub(crate) struct Cutout8 {
        /// The first channel is the alpha.
        pub alpha: Paint8,
        /// Negative if alpha is a chance.
        pub threshold: f32x8,
    }
}

impl Cutout8 {
    /// The chance that a ray is stopped. Only textures in the lanes of `on` read the surface.
    #[inline(always)]
    pub fn solidity(&self, surface: &Surface8, on: Mask8, textures: &Textures) -> f32x8 {
        let mut alpha = self.alpha.color.x;
        for (texture, lanes) in self.alpha.textures(on, textures) {
            alpha = lanes.select(alpha * texture.alpha(surface, lanes), alpha);
        }
        self.threshold.lt(0.0).select(clamp(alpha, 0.0, 1.0), alpha.ge(self.threshold).keep(splat(1.0)))
    }
}

/// Tables with a row for each material, as far as the last one that needs it.
#[derive(Default)]
pub(crate) struct Finishes {
    normal_maps: Sparse<Paint8>,
    /// The first channel is the height, and the mask says whether slopes are measured in local space.
    bump_maps: Sparse<(Paint8, Mask8)>,
    pub cutouts: Sparse<(Cutout8, Mask8)>,
    pub shadow_passages: Sparse<Vec3x8>,
    /// The refractive index, which is 0 for a material without a medium, and the absorption.
    pub media: Sparse<(f32x8, Vec3x8)>,
}

fn carrying(numbers: Vec3, texture: &Option<TextureRef>, purpose: Purpose, textures: &mut Textures) -> Paint8 {
    Paint { color: numbers, texture: texture.clone() }.wide_for(purpose, textures)
}

impl Finishes {
    pub fn add_interior(&mut self, material: u32, medium: Option<Medium>, shadow_passage: Vec3) {
        if let Some(Medium { ior, absorption }) = medium {
            self.media.set(material, (splat(ior), splat3(absorption)));
        }
        if shadow_passage != Vec3::zero() {
            self.shadow_passages.set(material, splat3(shadow_passage));
        }
    }

    pub fn add_normal_map(&mut self, material: u32, map: &NormalMap, textures: &mut Textures) {
        self.normal_maps.set(
            material,
            carrying(Vec3::new(map.strength.x, map.strength.y, 1.0), &map.texture, Purpose::Numbers, textures),
        );
    }

    pub fn add_bump_map(&mut self, material: u32, map: &BumpMap, textures: &mut Textures) {
        let height = carrying(Vec3::broadcast(map.height), &map.texture, Purpose::Numbers, textures);
        self.bump_maps.set(material, (height, Mask8::splat(map.space == Space::Local)));
    }

    pub fn add_cutout(&mut self, material: u32, cutout: &Cutout, textures: &mut Textures) {
        let alpha = carrying(Vec3::broadcast(cutout.alpha), &cutout.texture, Purpose::Opacity, textures);
        self.cutouts.set(material, (Cutout8 { alpha, threshold: splat(cutout.threshold.unwrap_or(-1.0)) }, Mask8::ALL));
    }

    #[inline(always)]
    pub fn tilt_normals(&self) -> bool {
        self.normal_maps.is_used() || self.bump_maps.is_used()
    }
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

impl FlatScene {
    /// Applies the materials' normal and bump maps.
    pub(crate) fn tilt_normals(&self, materials: u32x8, surface: &mut Surface8) {
        let Finishes { normal_maps, bump_maps, .. } = &self.materials.finishes;
        if normal_maps.is_used() {
            let maps = normal_maps.gather(materials);
            for (texture, lanes) in maps.textures(surface.live, &self.textures) {
                let (normal, stored) =
                    (surface.normal, (texture.color(surface, lanes) * splat(2.0) - Vec3x8::one()) * maps.color);
                let [x, y] = surface.tangents.map(|tangent| unit_or(tangential(tangent, normal), Vec3x8::ZERO));
                surface.normal = lanes.select(unit_or(x * stored.x + y * stored.y + normal * stored.z, normal), normal);
            }
        }
        if bump_maps.is_used() {
            let (maps, local) = bump_maps.gather(materials);
            let (height, placements) = (maps.color.x, self.geometry.objects.placed(surface.object));
            let local = local & placements.map_or(Mask8::NONE, |rows| !rows.equals(u32x8::ZERO));
            for (texture, lanes) in maps.textures(surface.live & !local, &self.textures) {
                surface.normal =
                    lanes.select(unit_or(bumped(texture, height, surface, lanes), surface.normal), surface.normal);
            }
            let Some(place) = placements.map(|rows| self.geometry.objects.placements.gather(rows)) else { return };
            for (texture, lanes) in maps.textures(surface.live & local, &self.textures) {
                let normal = bumped_locally(texture, height, surface, lanes, &place.to_world);
                surface.normal = lanes.select(unit_or(normal, surface.normal), surface.normal);
            }
        }
    }
}
