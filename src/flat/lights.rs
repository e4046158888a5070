//! One table of lights per type, and the emitters' tables.

use super::Sparse;
use crate::light::{LightGroup, PlacedEnvironment};
use crate::math::Vec3;
use crate::sampling::Distribution;
use crate::simd::{Mask8, Table, Vec3x8, f32x8, u32x8};
use crate::texture::Paint8;

crate::lanes! {
    /// What eight emitters give off.
    pub(crate) struct Emission8 {
        pub radiance: Paint8,
        pub two_sided: Mask8,
        /// Whether Whitted tracing has to gather it, since it cannot be sampled.
        pub gathered: Mask8,
        pub sampled: Mask8,
        /// If it is sampled: what to add to a hit's primitive to get the number of its light, wrapping.
        pub light_offset: u32x8,
    }
}

crate::lanes! {
    /// Lights that a texture colours or cuts: each one's object, and the primitive that hits on it report. They are
    /// stored as white, and a sample is multiplied by the emission at the point that it picked.
    pub(crate) struct TexturedLight8 {
        pub is_textured: Mask8,
        pub object: u32x8,
        pub primitive: u32x8,
    }
}

/// What Whitted tracing samples once at every point: a light, or all the triangles of an emissive mesh.
pub(crate) struct Source {
    pub entity: u64,
    /// `None` for an environment that leaves it to the BSDFs to pick directions.
    pub group: Option<usize>,
    /// Or the environment's number.
    pub first_row: u32,
    /// For a mesh, the shares of its triangles.
    pub rows: Option<Distribution>,
    pub extended: bool,
    /// Whether it is one of the scene's objects.
    pub is_emitter: bool,
}

/// Lights are numbered through the groups in turn; each emissive triangle is one.
#[derive(Default)]
pub(crate) struct Lights {
    pub ambient: Vec3,
    /// Each group, and the number just past its last light.
    pub groups: Vec<(Box<dyn LightGroup>, u32)>,
    pub sources: Vec<Source>,
    /// Roughly what each light gives to the scene.
    pub powers: Vec<f32>,
    /// The numbers of the lights that are endlessly far away.
    pub distant: Vec<usize>,
    pub environments: Vec<PlacedEnvironment>,
    pub emissions: Table<Emission8>,
    /// How far each light moves while the shutter is open.
    pub motions: Sparse<Vec3x8>,
    /// The inverse of each light's range.
    pub inverse_ranges: Sparse<f32x8>,
    /// The emitters' lights that bounce rays pass through, and that only sampling finds.
    pub unseen: Sparse<Mask8>,
    pub textured: Sparse<TexturedLight8>,
    /// Whether some emitter cannot be sampled, and has to be gathered.
    pub any_gathered: bool,
}

impl Lights {
    /// Adds an emitter whose lights start at a row of the group that will be added next.
    pub fn add_emitter(&mut self, entity: u64, first_row: u32, rows: Option<Distribution>) {
        self.sources.push(Source {
            entity,
            group: Some(self.groups.len()),
            first_row,
            rows,
            extended: true,
            is_emitter: true,
        });
    }

    /// Adds the group of all the lights that have been given a power since the last one.
    pub fn add_group(&mut self, group: impl LightGroup + 'static) {
        self.groups.push((Box::new(group), self.powers.len() as u32));
    }

    /// The number of the first light of a source in `group`.
    #[inline(always)]
    pub fn first_light(&self, source: &Source, group: usize) -> u32 {
        self.groups[..group].last().map_or(0, |before| before.1) + source.first_row
    }
}
