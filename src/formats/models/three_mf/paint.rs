//! An object's triangles, sorted by the material that they need.

use std::collections::HashMap;

use hecs::{Entity, EntityBuilder};

use super::model::Object;
use super::package::Package;
use super::properties::{Properties, Property};
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::formats::models::faces::{Faces, attribute};
use crate::formats::models::hierarchy::Piece;
use crate::formats::models::numbers::linear_colors;
use crate::formats::models::parts;
use crate::material::{Cutout, Pbr};
use crate::math::{Vec2, Vec3};
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::texture::{ImageTexture, Paint};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) enum Look {
    #[default]
    Unstated,
    /// One sRGB colour and its alpha.
    Flat([u8; 4]),
    /// The colours of its corners.
    Blended,
    /// The id of a texture.
    Textured(u32),
}

impl Look {
    /// For a whole object.
    pub fn of(property: Option<Property>) -> Self {
        match property {
            None => Self::Unstated,
            Some(Property::Material(color)) => Self::Flat(color),
            Some(Property::Color([red, green, blue])) => Self::Flat([red, green, blue, 255]),
            Some(Property::Texel(texture, _)) => Self::Textured(texture),
        }
    }
}

/// One model part's properties, and the materials that have been made of them.
pub(super) struct Painter {
    pub properties: Properties,
    materials: HashMap<Look, Option<Entity>>,
}

fn levels(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}

impl Painter {
    pub fn new(properties: Properties) -> Self {
        Self { properties, materials: HashMap::new() }
    }

    /// Takes the geometry out of an object.
    pub fn pieces(&mut self, object: &mut Object, package: &mut Package, loading: &mut Loading) -> Result<Vec<Piece>> {
        let (mut faces, points) = (Faces::default(), std::mem::take(&mut object.points));
        faces.triangles = std::mem::take(&mut object.triangles);
        if faces.triangles.is_empty() {
            return Ok(Vec::new());
        }
        let mut mesh = faces.take_mesh(points.len(), |index| points[index])?;
        let (count, mut is_sound) = (mesh.triangle_count(), true);
        let mut find = |reference| self.properties.get(reference).or_else(|| (is_sound = false, None).1);
        let usual = object.property.and_then(&mut find);
        let (mut changes, mut colors, mut uvs) = (vec![(0, Look::of(usual))], Vec::new(), Vec::new());
        // One more than there are makes the rest take the object's own.
        for (triangle, own) in object.properties.iter().chain([&None]).take(count).enumerate() {
            let corners = own.map_or([usual; 3], |(group, places)| places.map(|place| find((group, place))));
            let look = match corners {
                [Some(Property::Color(a)), Some(Property::Color(b)), Some(Property::Color(c))] if own.is_some() => {
                    colors.resize(3 * count, Vec3::one());
                    colors[3 * triangle..][..3].copy_from_slice(&[a, b, c].map(levels));
                    Look::Blended
                }
                [Some(Property::Texel(texture, a)), Some(Property::Texel(_, b)), Some(Property::Texel(_, c))] => {
                    uvs.resize(3 * count, if let Some(Property::Texel(_, uv)) = usual { uv } else { Vec2::zero() });
                    uvs[3 * triangle..][..3].copy_from_slice(&[a, b, c]);
                    Look::Textured(texture)
                }
                [first, ..] => Look::of(first),
            };
            changes.extend(changes.last().is_some_and(|last| last.1 != look).then_some((triangle, look)));
        }
        if !is_sound {
            let warning = Error::new("some triangles name a material or a colour that is not defined, and are neutral");
            loading.warn(&Source::decode(package.path, &[]), warning);
        }
        let own_corners = || (0..count as u32).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
        if !colors.is_empty() {
            mesh = mesh.clone().with_colors(attribute(&mesh, linear_colors(colors), own_corners()))?;
        }
        if !uvs.is_empty() {
            mesh = mesh.clone().with_uvs(attribute(&mesh, uvs, own_corners()))?;
        }
        let piece = |(look, mesh): (Look, Mesh)| {
            let mesh = if look == Look::Blended { mesh } else { mesh.uncolored() };
            let mesh = if matches!(look, Look::Textured(_)) { parts::mapped(mesh)? } else { mesh };
            Ok(Piece::new(mesh, self.material(look, package, loading)?))
        };
        parts::split(&mesh, changes)?.into_iter().map(piece).collect()
    }

    /// The entity of a look's material, unless that is the neutral one.
    pub fn material(&mut self, look: Look, package: &mut Package, loading: &mut Loading) -> Result<Option<Entity>> {
        if let Some(&known) = self.materials.get(&look) {
            return Ok(known);
        }
        let mut entity = EntityBuilder::new();
        let color: Option<Paint> = match look {
            Look::Unstated => None,
            Look::Flat([red, green, blue, alpha]) => {
                // Nothing that is printed is invisible: an alpha of 0 is one that was never set.
                if (1..255).contains(&alpha) {
                    entity.add(Cutout { alpha: f32::from(alpha) / 255.0, ..Cutout::default() });
                }
                Some(linear_colors(vec![levels([red, green, blue])])[0].min_by_component(Vec3::one()).into())
            }
            Look::Blended => Some(1.0.into()),
            Look::Textured(id) => self.texture(id, package, loading)?.map(Paint::textured),
        };
        let material = color.map(|color| loading.world.spawn(entity.add(Pbr { color, ..Pbr::default() }).build()));
        self.materials.insert(look, material);
        Ok(material)
    }

    fn texture(&self, id: u32, package: &mut Package, loading: &mut Loading) -> Result<Option<ImageTexture>> {
        let Some(texture) = self.properties.textures.get(&id).filter(|texture| package.has(&texture.part)) else {
            let warning = Error::new(format!("texture {id} is left out, since the archive does not have it"));
            loading.warn(&Source::decode(package.path, &[]), warning);
            return Ok(None);
        };
        let image = loading.images([&texture.part], |_, part| package.read(part)).remove(0);
        let image = image.map_err(|error| error.context(format_args!("`{}`", shortened(&texture.part))))?;
        Ok(Some(ImageTexture { wrap: texture.wrap, ..ImageTexture::new(image) }))
    }
}
