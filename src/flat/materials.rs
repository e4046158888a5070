//! One table of materials per type, and what any material may have besides.

use super::Sparse;
use crate::material::MaterialGroup;
use crate::simd::{Compare, Mask8, Vec3x8, f32x8, u32x8};
use crate::texture::Paint8;

crate::lanes! {
    pub(crate) struct Cutout8 {
        /// The first channel is the alpha.
        pub alpha: Paint8,
        /// Negative if alpha is a chance.
        pub threshold: f32x8,
        pub is_cut: Mask8,
    }
}

crate::lanes! {
    pub(crate) struct Blend8 {
        pub is_blend: Mask8,
        pub materials: [u32x8; 2],
        /// The first channel is the chance of the second.
        pub weight: Paint8,
    }
}

/// Materials are numbered through the types in turn. The sparse tables have a row for each.
#[derive(Default)]
pub(crate) struct Materials {
    /// Each type's table, and the number just past its last material.
    pub groups: Vec<(Box<dyn MaterialGroup>, u32)>,
    /// How many of the types some object uses.
    pub used_types: usize,
    /// Whether any is of the courses' Phong family.
    pub any_course: bool,
    /// Whether any [glows](crate::material::Material::GLOWS).
    pub any_glows: bool,
    /// The types that have a [revision](crate::material::Material::revision), and the highest of each.
    pub revisions: Vec<(String, u32)>,
    /// The channels are the strengths, and the mask says whether the frame is right-handed.
    pub normal_maps: Sparse<(Paint8, Mask8)>,
    /// The first channel is the height, and the mask says whether slopes are measured in local space.
    pub bump_maps: Sparse<(Paint8, Mask8)>,
    pub cutouts: Sparse<Cutout8>,
    pub blends: Sparse<Blend8>,
    /// Whether the back has another material, and its number.
    pub backs: Sparse<(Mask8, u32x8)>,
    /// Each [`relative_ior`](crate::material::Material::relative_ior).
    pub relative_iors: Sparse<f32x8>,
    /// Those that shadow rays go straight through.
    pub panes: Sparse<Mask8>,
    /// The share of light that Whitted tracing lets into a material's shadow.
    pub shadow_tints: Sparse<Vec3x8>,
}

impl Materials {
    pub fn count(&self) -> usize {
        self.groups.last().map_or(0, |group| group.1 as usize)
    }

    #[inline(always)]
    pub fn tilt_normals(&self) -> bool {
        self.normal_maps.is_used() || self.bump_maps.is_used()
    }

    /// For each type in turn: the number of its first material, and the lanes of `live` that have it.
    #[inline(always)]
    pub fn by_type(&self, materials: u32x8, mut live: Mask8) -> impl Iterator<Item = (u32, Mask8)> {
        let mut first = 0;
        self.groups.iter().map(move |&(_, end)| {
            let lanes = live & materials.lt(u32x8::splat(end));
            live &= !lanes;
            (std::mem::replace(&mut first, end), lanes)
        })
    }

    /// For each type, the number just past its last material.
    pub fn type_ends(&self) -> impl ExactSizeIterator<Item = u32> {
        self.groups.iter().map(|group| group.1)
    }
}
