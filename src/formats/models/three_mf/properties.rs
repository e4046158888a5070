//! The resources that colour a model's triangles.

use std::collections::HashMap;

use super::xml::{Tag, Value};
use crate::diagnostic::{Error, Result};
use crate::math::Vec2;
use crate::texture::Wrap;

/// A group's id, and a place in that group.
pub(super) type Reference = (u32, u32);

/// What a reference leads to.
#[derive(Clone, Copy)]
pub(super) enum Property {
    /// How a material is displayed, in sRGB with an alpha.
    Material([u8; 4]),
    /// An sRGB colour, which blends across a triangle.
    Color([u8; 3]),
    /// A texture's id, and a point on it.
    Texel(u32, Vec2),
}

pub(super) struct Texture {
    pub part: String,
    pub wrap: [Wrap; 2],
}

#[derive(Default)]
pub(super) struct Properties {
    groups: HashMap<u32, Vec<Property>>,
    pub textures: HashMap<u32, Texture>,
    /// Whether any property is the topmost of several layers.
    pub has_layers: bool,
    /// The id of the group that is being read.
    current: u32,
    /// What its entries refer to: a texture, the materials that are mixed, or the group of each layer.
    sources: Vec<Reference>,
}

/// `#RRGGBB` or `#RRGGBBAA`.
fn color(value: &Value) -> Result<[u8; 4]> {
    value.required("a colour such as `#FF8000`", |text| {
        let digits = text.strip_prefix('#')?;
        let number = u32::from_str_radix(digits, 16).ok()?;
        matches!(digits.len(), 6 | 8).then(|| if digits.len() == 6 { number << 8 | 255 } else { number }.to_be_bytes())
    })
}

fn wrap(value: &Value) -> Result<Wrap> {
    let style = |text: &str| match text {
        "wrap" => Some(Wrap::Repeat),
        "mirror" => Some(Wrap::Mirror),
        "clamp" | "none" => Some(Wrap::Clamp),
        _ => None,
    };
    Ok(value.optional("`wrap`, `mirror`, `clamp` or `none`", style)?.unwrap_or(Wrap::Repeat))
}

impl Properties {
    pub fn get(&self, (group, index): Reference) -> Option<Property> {
        self.groups.get(&group)?.get(index as usize).copied()
    }

    /// Takes in a tag, if it is one of theirs.
    pub fn read(&mut self, tag: &Tag) -> Result<()> {
        let property = match (tag.parent, tag.name()) {
            ("resources", _) => return self.begin(tag),
            ("basematerials", "base") => Property::Material(color(&tag.values(["displaycolor"])?[0])?),
            ("colorgroup", "color") => {
                let [red, green, blue, _] = color(&tag.values(["color"])?[0])?;
                Property::Color([red, green, blue])
            }
            ("texture2dgroup", "tex2coord") if let [(texture, _)] = self.sources[..] => {
                let [u, v] = tag.values(["u", "v"])?.map(|value| value.number().unwrap_or(0.0) as f32);
                Property::Texel(texture, Vec2::new(u, 1.0 - v))
            }
            ("compositematerials", "composite") => self.mixture(&tag.values(["values"])?[0].list()?)?,
            ("multiproperties", "multi") => {
                let indices: Vec<u32> = tag.values(["pindices"])?[0].list()?;
                let index = |layer: usize| indices.get(layer).copied().unwrap_or(0);
                let mut layers = self.sources.iter().enumerate().rev();
                self.has_layers |= self.sources.len() > 1;
                layers.find_map(|(layer, source)| self.get((source.0, index(layer)))).ok_or_else(undefined)?
            }
            _ => return Ok(()),
        };
        self.groups.entry(self.current).or_default().push(property);
        Ok(())
    }

    fn begin(&mut self, tag: &Tag) -> Result<()> {
        let [id, texture, materials, mixed, layers] = tag.values(["id", "texid", "matid", "matindices", "pids"])?;
        self.sources = match tag.name() {
            "basematerials" | "colorgroup" => Vec::new(),
            "texture2dgroup" => vec![(texture.index()?, 0)],
            "compositematerials" => std::iter::repeat(materials.index()?).zip(mixed.list()?).collect(),
            "multiproperties" => layers.list()?.into_iter().map(|group| (group, 0)).collect(),
            "texture2d" => {
                let (part, [u, v]) = (tag.text("path")?.unwrap_or_default(), tag.values(["tilestyleu", "tilestylev"])?);
                self.textures.insert(id.index()?, Texture { part, wrap: [wrap(&u)?, wrap(&v)?] });
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.current = id.index()?;
        Ok(())
    }

    /// The mean of the current group's materials, by their shares.
    fn mixture(&self, shares: &[f32]) -> Result<Property> {
        let (mut sums, mut total) = ([0.0; 4], 0.0);
        for (&source, &share) in self.sources.iter().zip(shares) {
            let Some(Property::Material(color)) = self.get(source) else { return Err(undefined()) };
            // Shares that are all 0 count as equal.
            let share = share.max(1e-9);
            sums.iter_mut().zip(color).for_each(|(sum, level)| *sum += share * f32::from(level));
            total += share;
        }
        Ok(Property::Material(sums.map(|sum| (sum / total).round() as u8)))
    }
}

fn undefined() -> Error {
    Error::new("this refers to a material or a colour that has not been defined")
}
