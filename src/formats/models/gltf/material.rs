//! glTF materials as components. They are read from their JSON, which an animation may change at each frame.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use gltf::json::mesh::Semantic;
use hecs::EntityBuilder;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::{finite, light_color, typed};
use super::gloss::Glossy;
use super::texture::Textures;
use super::vertex_alpha::VertexAlpha;
use crate::diagnostic::{Error, Result};
use crate::light::Emissive;
use crate::material::{
    Anisotropy, Clearcoat, Cutout, DiffuseTransmission, Iridescence, NormalMap, Pbr, Sheen, SingleSided, Specular,
    Unlit,
};
use crate::math::{Vec2, Vec3};
use crate::scene::Name;
use crate::texture::{AttributeRef, ImageTexture, Paint, TextureRef};

/// The attribute that holds the alpha of vertex colours.
pub(super) const VERTEX_ALPHA: &str = "COLOR_0.alpha";

/// What a material reads, from the file and from the meshes that use it.
#[derive(Clone, Default)]
pub(super) struct Needs {
    /// Occlusion and thickness are not among them: tracing finds the real thing.
    pub textures: BTreeSet<u32>,
    /// The texture coordinates that are the mesh's own. The others become attributes.
    pub uv_set: Option<u32>,
    pub other_sets: BTreeSet<u32>,
    /// If it needs tangents: from the mesh's texture coordinates to those that they follow.
    pub frame: Option<[Vec3; 2]>,
    /// Whether the alpha of vertex colours counts.
    pub alpha: bool,
}

/// Reads a material without its images, to see what it asks for.
pub(super) fn needs(material: &Value) -> Result<Needs> {
    let needs = RefCell::default();
    Part { json: material, textures: None, needs: &needs }.components(false).map(|_| needs.into_inner())
}

/// The components of a material's entity, for meshes with or without [`VERTEX_ALPHA`].
pub(super) fn read(material: &Value, textures: &Textures, vertex_alpha: bool) -> Result<EntityBuilder> {
    Part { json: material, textures: Some(textures), needs: &RefCell::default() }.components(vertex_alpha)
}

fn shared(image: ImageTexture) -> Option<TextureRef> {
    image.file.is_some().then(|| Arc::new(image) as _)
}

fn unit_color(color: [f32; 3]) -> Vec3 {
    Vec3::from(color).clamped(Vec3::zero(), Vec3::one())
}

/// How a texture's texels are read.
#[derive(Clone, Copy, PartialEq)]
enum Texels {
    Colors,
    Numbers,
    Alpha,
    /// Numbers in the tangent frame.
    Directions,
}

/// A material, or an object within it.
#[derive(Clone, Copy)]
struct Part<'a> {
    json: &'a Value,
    textures: Option<&'a Textures>,
    needs: &'a RefCell<Needs>,
}

impl Part<'_> {
    fn part(self, name: &str) -> Self {
        Self { json: &self.json[name], ..self }
    }

    fn extension(self, name: &str) -> Option<Self> {
        Some(self.part("extensions").part(name)).filter(|own| own.json.is_object())
    }

    fn layer<T>(self, name: &str, read: impl FnOnce(Self) -> Result<Option<T>>) -> Result<Option<T>> {
        let name = format!("KHR_materials_{name}");
        self.extension(&name).map_or(Ok(None), read).map_err(|error| error.context(name))
    }

    fn get<T: DeserializeOwned>(self, name: &str, default: T) -> Result<T> {
        typed::<Option<T>>(self.json[name].clone())
            .map(|own| own.unwrap_or(default))
            .map_err(|error| error.context(name))
    }

    fn numbers<const N: usize>(self, name: &str, default: [f32; N]) -> Result<[f32; N]>
    where
        [f32; N]: DeserializeOwned,
    {
        self.get(name, default).and_then(|numbers| finite(&numbers).map(|()| numbers))
    }

    fn number(self, name: &str, default: f32) -> Result<f32> {
        self.get(name, default).and_then(|number| finite([&number]).map(|()| number))
    }

    /// White if there is none. The first that is asked for decides which texture coordinates are the mesh's own.
    fn image(self, name: &str, texels: Texels) -> Result<ImageTexture> {
        let info = self.part(name);
        let Some(number) = info.get::<Option<u32>>("index", None)? else { return Ok(ImageTexture::default()) };
        let transform = info.part("extensions").part("KHR_texture_transform");
        let ([u, v], [x, y]) = (transform.numbers("offset", [0.0; 2])?, transform.numbers("scale", [1.0; 2])?);
        let ((sin, cos), set) =
            (transform.number("rotation", 0.0)?.sin_cos(), transform.get("texCoord", info.get("texCoord", 0)?)?);
        let mapping = [Vec3::new(cos * x, sin * y, u), Vec3::new(-sin * x, cos * y, v)];

        let needs = &mut *self.needs.borrow_mut();
        needs.textures.insert(number);
        needs.frame = needs.frame.or((texels == Texels::Directions).then_some(mapping));
        let other_set = Some(set).filter(|&set| *needs.uv_set.get_or_insert(set) != set);
        needs.other_sets.extend(other_set);
        let unknown = || Error::new(format!("there is no textures[{number}]")).context(name);
        let plain = self.textures.map(|all| all.get(&number).cloned().ok_or_else(unknown)).transpose()?;
        Ok(ImageTexture {
            srgb: texels == Texels::Colors,
            alpha_as_color: texels == Texels::Alpha,
            mapping,
            coordinates: other_set.map(|set| AttributeRef::new(Semantic::TexCoords(set).to_string())),
            ..plain.unwrap_or_default()
        })
    }

    fn texture(self, name: &str, texels: Texels) -> Result<Option<TextureRef>> {
        self.image(name, texels).map(shared)
    }

    /// `NAMEFactor` times `NAMETexture`, from 0 to 1.
    fn share(self, name: &str, default: f32, texels: Texels) -> Result<Paint> {
        let color = unit_color([self.number(&format!("{name}Factor"), default)?; 3]);
        Ok(Paint { color, texture: self.texture(&format!("{name}Texture"), texels)? })
    }

    /// Likewise for a colour, up to `most`.
    fn color(self, name: &str, default: f32, most: f32) -> Result<Paint> {
        let color = Vec3::from(self.numbers(&format!("{name}Factor"), [default; 3])?).map(|part| part.clamp(0.0, most));
        Ok(Paint { color, texture: self.texture(&format!("{name}Texture"), Texels::Colors)? })
    }

    fn components(self, vertex_alpha: bool) -> Result<EntityBuilder> {
        let (mut entity, is_unlit) = (EntityBuilder::new(), self.extension("KHR_materials_unlit").is_some());
        let (mut pbr, double_sided) = (Pbr::default(), self.get("doubleSided", false)?);
        if !is_unlit {
            // Maps in the tangent frame are asked for first, since there is a frame for only one set of coordinates.
            self.normal_map(&mut entity)?;
            pbr = self.layers()?;
            self.emission(double_sided, &mut entity)?;
        }
        let glossy = self.extension("KHR_materials_pbrSpecularGlossiness").filter(|_| !is_unlit);
        let (holder, name) =
            glossy.map_or((self.part("pbrMetallicRoughness"), "baseColor"), |glossy| (glossy, "diffuse"));
        let [red, green, blue, alpha] = holder.numbers(&format!("{name}Factor"), [1.0; 4])?;
        let (color, image) = (unit_color([red, green, blue]), holder.image(&format!("{name}Texture"), Texels::Colors)?);
        self.cutout(alpha.clamp(0.0, 1.0), &image, vertex_alpha, &mut entity)?;
        // A volume's inside is never a back.
        let is_clear_solid = pbr.solid && pbr.transmission.color.x > 0.0;
        if !double_sided && !is_clear_solid {
            entity.add(SingleSided {});
        }
        match glossy {
            _ if is_unlit => entity.add(Unlit { color: Paint { color, texture: shared(image) } }),
            Some(own) => entity.add(own.glossy(ImageTexture { scale: color, ..image })?.into_pbr(pbr)),
            None => entity.add(holder.metal_roughness(Pbr { color: Paint { color, texture: shared(image) }, ..pbr })?),
        };
        self.get("name", None)?.map(|name| entity.add(Name(name)));
        Ok(entity)
    }

    fn metal_roughness(self, pbr: Pbr) -> Result<Pbr> {
        let packed = self.texture("metallicRoughnessTexture", Texels::Numbers)?;
        let factor = |name| Ok(Paint { color: unit_color([self.number(name, 1.0)?; 3]), texture: packed.clone() });
        Ok(Pbr { metallic: factor("metallicFactor")?, roughness: factor("roughnessFactor")?, ..pbr })
    }

    fn glossy(self, diffuse: ImageTexture) -> Result<Glossy> {
        let scale = unit_color(self.numbers("specularFactor", [1.0; 3])?);
        let specular = ImageTexture { scale, ..self.image("specularGlossinessTexture", Texels::Colors)? };
        Ok(Glossy { diffuse, specular, glossiness: self.number("glossinessFactor", 1.0)?.clamp(0.0, 1.0) })
    }

    fn cutout(self, alpha: f32, image: &ImageTexture, vertex_alpha: bool, entity: &mut EntityBuilder) -> Result<()> {
        let threshold = match self.get("alphaMode", "OPAQUE".to_owned())?.as_str() {
            "OPAQUE" => return Ok(()),
            "MASK" => Some(self.number("alphaCutoff", 0.5)?.max(0.0)),
            "BLEND" => None,
            _ => return Err(Error::new("`alphaMode` has a value that glTF does not define")),
        };
        self.needs.borrow_mut().alpha = true;
        let image = Some(image.clone()).filter(|image| image.file.as_ref().is_some_and(|file| file.has_alpha()));
        let texture = match vertex_alpha {
            true => Some(Arc::new(VertexAlpha {
                image: image.unwrap_or_default(),
                vertices: AttributeRef::new(VERTEX_ALPHA),
            }) as _),
            false => image.and_then(shared),
        };
        if texture.is_some() || alpha < threshold.unwrap_or(1.0) {
            entity.add(Cutout { alpha, texture, threshold });
        }
        Ok(())
    }

    fn normal_map(self, entity: &mut EntityBuilder) -> Result<()> {
        let scale = self.part("normalTexture").number("scale", 1.0)?;
        if let texture @ Some(_) = self.texture("normalTexture", Texels::Directions)? {
            entity.add(NormalMap { texture, strength: Vec2::new(scale, -scale), ..NormalMap::default() });
        }
        Ok(())
    }

    fn emission(self, two_sided: bool, entity: &mut EntityBuilder) -> Result<()> {
        let strength = self.layer("emissive_strength", |own| own.number("emissiveStrength", 1.0).map(Some))?;
        let color = light_color(self.numbers("emissiveFactor", [0.0; 3])?, strength.unwrap_or(1.0))?;
        let texture = self.texture("emissiveTexture", Texels::Colors)?;
        // Without its texture, the whole surface would shine.
        if color != Vec3::zero() && texture.is_some() == self.json["emissiveTexture"].is_object() {
            entity.add(Emissive { radiance: Paint { color, texture }, two_sided, lamp: true });
        }
        Ok(())
    }

    /// All that the extensions say of the surface. A layer that changes nothing is left out, and so costs nothing.
    fn layers(self) -> Result<Pbr> {
        let (anisotropy, clearcoat) =
            (self.layer("anisotropy", Self::anisotropy)?, self.layer("clearcoat", Self::clearcoat)?);
        // An index of 0 stands for an infinite one.
        let index = |ior: f32| Some(if ior == 0.0 { 1000.0 } else { ior.clamp(1.0, 1000.0) });
        let absorption = self.layer("volume", Self::absorption)?;
        let dispersion = self.layer("dispersion", |own| own.number("dispersion", 0.0).map(Some))?;
        let transmission =
            self.layer("transmission", |own| own.share("transmission", 0.0, Texels::Numbers).map(Some))?;
        Ok(Pbr {
            transmission: transmission.unwrap_or_default(),
            ior: self.layer("ior", |own| own.number("ior", 1.5).map(index))?.unwrap_or(1.5),
            solid: absorption.is_some(),
            absorption: absorption.unwrap_or_default(),
            dispersion: absorption.and(dispersion).unwrap_or(0.0).max(0.0),
            specular: self.layer("specular", Self::specular)?,
            anisotropy,
            iridescence: self.layer("iridescence", Self::iridescence)?,
            diffuse_transmission: self.layer("diffuse_transmission", Self::diffuse_transmission)?,
            sheen: self.layer("sheen", Self::sheen)?,
            clearcoat,
            ..Pbr::default()
        })
    }

    /// `None` for a thin sheet.
    fn absorption(self) -> Result<Option<Vec3>> {
        let depth = unit_color(self.numbers("attenuationColor", [1.0; 3])?).map(|share| -share.max(1e-6).ln());
        let distance = self.get("attenuationDistance", f32::INFINITY)?.max(1e-12);
        Ok((self.number("thicknessFactor", 0.0)? > 0.0).then(|| depth / distance))
    }

    fn specular(self) -> Result<Option<Specular>> {
        let own = Specular {
            weight: self.share("specular", 1.0, Texels::Alpha)?,
            color: self.color("specularColor", 1.0, f32::MAX)?,
        };
        let changes =
            [&own.weight, &own.color].iter().any(|paint| paint.color != Vec3::one() || paint.texture.is_some());
        Ok(changes.then_some(own))
    }

    fn anisotropy(self) -> Result<Option<Anisotropy>> {
        let own = Anisotropy {
            strength: self.number("anisotropyStrength", 0.0)?.clamp(0.0, 1.0),
            rotation: (self.number("anisotropyRotation", 0.0)? % std::f32::consts::TAU).to_degrees(),
            texture: self.texture("anisotropyTexture", Texels::Directions)?,
        };
        let needs = &mut *self.needs.borrow_mut();
        (needs.uv_set, needs.frame) = (needs.uv_set.or(Some(0)), needs.frame.or(Some(ImageTexture::default().mapping)));
        Ok(Some(own).filter(|own| own.strength > 0.0))
    }

    fn iridescence(self) -> Result<Option<Iridescence>> {
        let thickness =
            [self.number("iridescenceThicknessMinimum", 100.0)?, self.number("iridescenceThicknessMaximum", 400.0)?];
        let own = Iridescence {
            weight: self.share("iridescence", 0.0, Texels::Numbers)?,
            ior: self.number("iridescenceIor", 1.3)?.clamp(1.0, 1000.0),
            thickness: thickness.map(|nanometres| nanometres.clamp(0.0, 1e6)),
            texture: self.texture("iridescenceThicknessTexture", Texels::Numbers)?,
        };
        Ok(Some(own).filter(|own| own.weight.color.x > 0.0))
    }

    fn diffuse_transmission(self) -> Result<Option<DiffuseTransmission>> {
        let (weight, color) =
            (self.share("diffuseTransmission", 0.0, Texels::Alpha)?, self.color("diffuseTransmissionColor", 1.0, 1.0)?);
        Ok((weight.color.x > 0.0).then_some(DiffuseTransmission { weight, color }))
    }

    fn sheen(self) -> Result<Option<Sheen>> {
        let (color, roughness) =
            (self.color("sheenColor", 0.0, 1.0)?, self.share("sheenRoughness", 0.0, Texels::Alpha)?);
        Ok((color.color != Vec3::zero()).then_some(Sheen { color, roughness }))
    }

    fn clearcoat(self) -> Result<Option<Clearcoat>> {
        let own = Clearcoat {
            normal_map: self.texture("clearcoatNormalTexture", Texels::Directions)?,
            normal_strength: self.part("clearcoatNormalTexture").number("scale", 1.0)?,
            weight: self.share("clearcoat", 0.0, Texels::Numbers)?,
            roughness: self.share("clearcoatRoughness", 0.0, Texels::Numbers)?,
        };
        Ok(Some(own).filter(|own| own.weight.color.x > 0.0))
    }
}
