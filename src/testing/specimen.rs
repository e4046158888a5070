//! A material on a test surface, taken through the steps that the renderer takes it through.

use std::cell::Cell;

use crate::diagnostic::Result;
use crate::material::{Branch8, Material};
use crate::math::{Frame8, Surface8, Vec3, any_positive, splat3};
use crate::simd::{Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};
use crate::texture::Textures;

/// It lies along no axis, so that a material which mixes up the surface's frame with the world's is found out.
pub(super) const NORMAL: Vec3 = Vec3::new(2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0);

/// The direction at an angle from the normal, and between the two tangents.
pub(super) fn view_at(degrees: f32) -> Vec3x8 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Frame8::around(splat3(NORMAL)).to_world(splat3(Vec3::new(0.8 * sin, 0.6 * sin, cos)))
}

pub(super) fn surface(to_viewer: Vec3x8, outer_ior: f32x8) -> Surface8 {
    let (frame, position) = (Frame8::around(splat3(NORMAL)), splat3(Vec3::new(0.3, 0.2, 0.1)));
    Surface8 {
        live: Mask8::ALL,
        position,
        normal: frame.z,
        face_normal: frame.z,
        to_viewer,
        outer_ior,
        uv: Vec2x8::new(splat(0.3), splat(0.6)),
        tangents: [frame.x, frame.y],
        local: position,
        color: Vec3x8::one(),
        ..Lanes::ZERO
    }
}

/// The wide form, with only the fields that a table would store.
pub(super) fn linked<M: Material>(material: &M, textures: &mut Textures) -> Result<M::Wide> {
    material.check_rules()?;
    let mut wide = material.wide(textures);
    material.link(&mut wide, textures)?;
    Ok(wide.map_fields(|field| field))
}

/// Eight materials that are ready to answer for their surfaces.
pub(super) struct Specimen<M: Material> {
    pub wide: M::Wide,
    pub surface: Surface8,
}

impl<M: Material> Specimen<M> {
    pub fn new(mut wide: M::Wide, surface: Surface8, textures: &Textures) -> Self {
        M::paint(&mut wide, &surface, textures);
        M::prepare(&mut wide, &surface);
        Self { wide, surface }
    }

    /// The same points, seen from elsewhere.
    pub fn seen_from(&self, to_viewer: Vec3x8) -> Self {
        let (mut wide, surface) = (self.wide, Surface8 { to_viewer, ..self.surface });
        M::prepare(&mut wide, &surface);
        Self { wide, surface }
    }

    /// The lanes that claim to have smooth lobes.
    pub fn is_smooth(&self) -> Mask8 {
        any_positive(M::albedo(&self.wide, &self.surface))
    }

    pub fn sample(&self, random: Vec2x8) -> Vec3x8 {
        self.is_smooth().keep(M::sample(&self.wide, &self.surface, random))
    }

    pub fn value(&self, direction: Vec3x8) -> Vec3x8 {
        M::spread(&self.wide, &self.surface, direction)
    }

    pub fn pdf(&self, direction: Vec3x8) -> f32x8 {
        M::density(&self.wide, &self.surface, direction)
    }

    /// The delta lobes, with no direction where they have no weight, and whether they took the random numbers.
    pub fn branches(&self, random: Vec2x8) -> ([Branch8; 2], bool) {
        let is_random = Cell::new(false);
        let lobes = M::branches(&self.wide, &self.surface, || {
            is_random.set(true);
            random
        });
        let traced = |lobe: Branch8| Branch8 { direction: any_positive(lobe.weight).keep(lobe.direction), ..lobe };
        (lobes.unwrap_or(Lanes::ZERO).map(traced), is_random.get())
    }
}
