//! What the properties of a PLY record mean, and reading one.

use super::header::{Property, Type};
use super::values::Values;
use crate::diagnostic::Result;
use crate::math::Vec3;

/// The names of the single values that are used. A value's slot is its place here.
pub(super) const SLOTS: [&[&str]; 12] = [
    &["x"],
    &["y"],
    &["z"],
    &["nx", "normal_x"],
    &["ny", "normal_y"],
    &["nz", "normal_z"],
    &["red", "r", "diffuse_red"],
    &["green", "g", "diffuse_green"],
    &["blue", "b", "diffuse_blue"],
    &["s", "u", "texture_u", "texture_s"],
    &["t", "v", "texture_v", "texture_t"],
    &["texnumber"],
];
pub(super) const POSITION: usize = 0;
pub(super) const NORMAL: usize = 3;
pub(super) const COLOR: usize = 6;
pub(super) const UV: usize = 9;
pub(super) const TEXTURE: usize = 11;

/// What a property is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Slot(usize),
    /// A coordinate of a model that is far from zero, with that of its own origin.
    Far(usize, f32),
    /// A vertex's value that means nothing to us, and becomes an attribute.
    Attribute,
    Unused,
    /// This and the next two are lists, with the type of their length.
    Corners(Type),
    CornerUvs(Type),
    UnusedList(Type),
}

impl Role {
    pub fn of(property: &Property, element: &str) -> Self {
        let name = property.name.as_str();
        let slot = SLOTS.iter().position(|names| names.contains(&name));
        match (property.length, element, slot) {
            (Some(length), "face" | "tristrips", _) if matches!(name, "vertex_indices" | "vertex_index") => {
                Self::Corners(length)
            }
            (Some(length), "face", _) if name == "texcoord" => Self::CornerUvs(length),
            (Some(length), ..) => Self::UnusedList(length),
            (None, "vertex", Some(slot)) | (None, "face", Some(slot @ (COLOR..UV | TEXTURE))) => Self::Slot(slot),
            (None, "vertex", None) => Self::Attribute,
            _ => Self::Unused,
        }
    }
}

/// One element's layout, and the record that was read last.
pub(super) struct Record {
    pub fields: Vec<(Role, Type)>,
    /// The indices that a corner may have.
    pub allowed: std::ops::Range<i64>,
    pub slots: [f32; SLOTS.len()],
    pub corners: Vec<u32>,
    pub uvs: Vec<f32>,
    pub attributes: Vec<f32>,
}

impl Record {
    #[inline(always)]
    pub fn read(&mut self, values: &mut impl Values) -> Result<()> {
        const LENGTHS: std::ops::Range<i64> = 0..1 << 32;
        self.attributes.clear();
        for &(role, kind) in &self.fields {
            match role {
                Role::Slot(slot @ POSITION..NORMAL) => self.slots[slot] = values.number(kind)?,
                Role::Slot(slot) => self.slots[slot] = values.number_or(kind, f32::NAN)?,
                Role::Far(slot, origin) => self.slots[slot] = (values.precise(kind)? - f64::from(origin)) as f32,
                Role::Attribute => self.attributes.push(values.number_or(kind, 0.0)?),
                Role::Unused => values.skip(kind)?,
                Role::Corners(length) => {
                    self.corners.clear();
                    for _ in 0..values.integer(length, LENGTHS, "a length")? {
                        self.corners.push(values.integer(kind, self.allowed.clone(), "a vertex index")? as u32);
                    }
                }
                Role::CornerUvs(length) => {
                    self.uvs.clear();
                    for _ in 0..values.integer(length, LENGTHS, "a length")? {
                        self.uvs.push(values.number_or(kind, f32::NAN)?);
                    }
                }
                Role::UnusedList(length) => {
                    (0..values.integer(length, LENGTHS, "a length")?).try_for_each(|_| values.skip(kind))?;
                }
            }
        }
        Ok(())
    }

    /// Makes positions count from `origin`.
    pub fn read_around(&mut self, origin: Vec3) {
        for (role, _) in &mut self.fields {
            if let Role::Slot(slot @ POSITION..NORMAL) = *role {
                *role = Role::Far(slot, origin[slot - POSITION]);
            }
        }
    }

    /// The type of the first of `count` slots, if the element has them all.
    pub fn has(&self, first: usize, count: usize) -> Option<Type> {
        let kind = |slot| self.fields.iter().find(|field| field.0 == Role::Slot(slot)).map(|field| field.1);
        kind(first).filter(|_| (first..first + count).all(|slot| kind(slot).is_some()))
    }

    /// What colour values are multiplied by to run from 0 to 1, if there are any.
    pub fn color_scale(&self) -> Option<f32> {
        self.has(COLOR, 3).map(|kind| match kind {
            Type::F32 | Type::F64 => 1.0,
            Type::U16 => 1.0 / 65535.0,
            _ => 1.0 / 255.0,
        })
    }

    #[inline(always)]
    pub fn vector(&self, first: usize) -> Vec3 {
        Vec3::new(self.slots[first], self.slots[first + 1], self.slots[first + 2])
    }
}
