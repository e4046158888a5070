//! glTF materials as entities.

use std::sync::Arc;

use gltf::json::Material;
use gltf::json::extensions::material::{Material as Extensions, PbrSpecularGlossiness};
use gltf::json::material::AlphaMode;
use gltf::json::texture::Info;
use hecs::EntityBuilder;

use super::document::{finite, light_color, valid};
use super::gloss::Glossy;
use super::texture::{Images, Slot};
use crate::diagnostic::{Error, Result};
use crate::light::Emissive;
use crate::material::{Cutout, Diffuse, NormalMap, Pbr};
use crate::math::{Vec2, Vec3};
use crate::scene::Name;
use crate::texture::{ImageTexture, Paint, TextureRef};

/// What a material reads from the meshes that use it.
#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// Which texture coordinates, if it has any texture.
    pub uv_set: Option<u32>,
    /// Whether the alpha of vertex colours counts.
    pub alpha: bool,
}

/// The textures that [`read`] may ask for. Occlusion is not among them: tracing finds the real thing.
pub(super) fn slots(material: &Material) -> Result<Vec<Slot>> {
    let (base, more) = (&material.pbr_metallic_roughness, material.extensions.as_ref());
    let pair = match more.and_then(|more| more.pbr_specular_glossiness.as_ref()) {
        Some(glossy) => [&glossy.diffuse_texture, &glossy.specular_glossiness_texture],
        None => [&base.base_color_texture, &base.metallic_roughness_texture],
    };
    let transmission = more.and_then(|more| more.transmission.as_ref()).map(|own| &own.transmission_texture);
    let infos = pair.into_iter().chain([&material.emissive_texture]).chain(transmission).flatten();
    infos.map(|info| Ok(Slot::of(info))).chain(material.normal_texture.as_ref().map(Slot::of_normals)).collect()
}

/// The components of a material's entity.
pub(super) fn read(material: &Material, images: &Images) -> Result<(EntityBuilder, Needs)> {
    let (mut entity, none) = (EntityBuilder::new(), Extensions::default());
    let reader = Reader { material, more: material.extensions.as_ref().unwrap_or(&none), images };
    let (color, alpha, image) = reader.base_color()?;
    reader.cutout(alpha, &image, &mut entity)?;
    let color = Paint { color, texture: shared(image) };
    if reader.more.unlit.is_some() {
        entity.add(Diffuse::new(color));
    } else {
        entity.add(reader.surface(color)?);
        reader.finishes(&mut entity)?;
    }
    if let Some(name) = &material.name {
        entity.add(Name(name.clone()));
    }
    let sets: Vec<_> = slots(material)?.iter().map(|slot| slot.uv_set).collect();
    if sets.iter().any(|&set| set != sets[0]) {
        let error = Error::new("its textures use different sets of texture coordinates, which is not supported");
        return Err(error.help("bake them onto one set"));
    }
    let alpha = valid(&material.alpha_mode, "alphaMode")? != AlphaMode::Opaque;
    Ok((entity, Needs { uv_set: sets.first().copied(), alpha }))
}

fn shared(image: ImageTexture) -> Option<TextureRef> {
    image.file.is_some().then(|| Arc::new(image) as _)
}

fn unit_color(color: [f32; 3]) -> Vec3 {
    Vec3::from(color).clamped(Vec3::zero(), Vec3::one())
}

struct Reader<'a> {
    material: &'a Material,
    more: &'a Extensions,
    images: &'a Images<'a>,
}

impl Reader<'_> {
    /// White if there is none.
    fn image(&self, info: &Option<Info>, srgb: bool) -> Result<ImageTexture> {
        info.as_ref().map_or(Ok(ImageTexture::default()), |info| self.images.texture(&Slot::of(info), srgb))
    }

    fn texture(&self, info: &Option<Info>, srgb: bool) -> Result<Option<TextureRef>> {
        self.image(info, srgb).map(shared)
    }

    fn base_color(&self) -> Result<(Vec3, f32, ImageTexture)> {
        let base = &self.material.pbr_metallic_roughness;
        let ([red, green, blue, alpha], info) = match &self.more.pbr_specular_glossiness {
            Some(glossy) => (glossy.diffuse_factor.0, &glossy.diffuse_texture),
            None => (base.base_color_factor.0, &base.base_color_texture),
        };
        Ok((unit_color([red, green, blue]), alpha.clamp(0.0, 1.0), self.image(info, true)?))
    }

    fn cutout(&self, alpha: f32, image: &ImageTexture, entity: &mut EntityBuilder) -> Result<()> {
        let threshold = match valid(&self.material.alpha_mode, "alphaMode")? {
            AlphaMode::Opaque => return Ok(()),
            AlphaMode::Mask => Some(self.material.alpha_cutoff.unwrap_or_default().0.max(0.0)),
            AlphaMode::Blend => None,
        };
        let texture = image.file.as_ref().is_some_and(|file| file.has_alpha()).then(|| Arc::new(image.clone()) as _);
        if texture.is_some() || alpha < threshold.unwrap_or(1.0) {
            entity.add(Cutout { alpha, texture, threshold });
        }
        Ok(())
    }

    fn surface(&self, color: Paint) -> Result<Pbr> {
        if let Some(glossy) = &self.more.pbr_specular_glossiness {
            return self.glossy(glossy, color.color);
        }
        let base = &self.material.pbr_metallic_roughness;
        let factor = |value: f32, texture| Paint { color: unit_color([value; 3]), texture };
        let packed = self.texture(&base.metallic_roughness_texture, false)?;
        let (metallic, roughness) =
            (factor(base.metallic_factor.0, packed.clone()), factor(base.roughness_factor.0, packed));
        let mut pbr = Pbr { color, metallic, roughness, ..Pbr::default() };
        if let Some(own) = &self.more.ior {
            // An index of 0 stands for an infinite one.
            pbr.ior = if own.ior.0 == 0.0 { 1000.0 } else { own.ior.0.clamp(1.0, 1000.0) };
        }
        if let Some(own) = &self.more.transmission {
            pbr.transmission = factor(own.transmission_factor.0, self.texture(&own.transmission_texture, false)?);
        }
        if let Some(volume) = self.more.volume.as_ref().filter(|volume| volume.thickness_factor.0 > 0.0) {
            let depth = unit_color(volume.attenuation_color.0).map(|share| -share.max(1e-6).ln());
            (pbr.solid, pbr.absorption) = (true, depth / volume.attenuation_distance.0.max(1e-12));
        }
        Ok(pbr)
    }

    fn glossy(&self, own: &PbrSpecularGlossiness, diffuse: Vec3) -> Result<Pbr> {
        let scaled = |info, scale| self.image(info, true).map(|image| ImageTexture { scale, ..image });
        let glossy = Glossy {
            diffuse: scaled(&own.diffuse_texture, diffuse)?,
            specular: scaled(&own.specular_glossiness_texture, unit_color(own.specular_factor.0))?,
            glossiness: own.glossiness_factor.0.clamp(0.0, 1.0),
        };
        Ok(glossy.into_pbr())
    }

    fn finishes(&self, entity: &mut EntityBuilder) -> Result<()> {
        let strength = self.more.emissive_strength.as_ref().map_or(1.0, |own| own.emissive_strength.0);
        let color = light_color(self.material.emissive_factor.0, strength)?;
        let (info, texture) = (&self.material.emissive_texture, self.texture(&self.material.emissive_texture, true)?);
        // Without its texture, the whole surface would shine.
        if color != Vec3::zero() && texture.is_some() == info.is_some() {
            let radiance = Paint { color, texture };
            entity.add(Emissive { radiance, two_sided: self.material.double_sided, lamp: true });
        }
        if let Some(info) = &self.material.normal_texture {
            finite([&info.scale])?;
            if let texture @ Some(_) = shared(self.images.texture(&Slot::of_normals(info)?, false)?) {
                entity.add(NormalMap { texture, strength: Vec2::new(info.scale, -info.scale) });
            }
        }
        Ok(())
    }
}
