//! FBX materials as entities. ufbx has already given each program's own shader the same properties.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use hecs::{Entity, EntityBuilder};
use ufbx::{Material, MaterialMap, Ref, ShaderType};

use super::texture;
use crate::diagnostic::{Result, Source};
use crate::formats::models::hierarchy::Piece;
use crate::formats::models::numbers::known;
use crate::formats::models::{maps, parts};
use crate::image::Image;
use crate::light::Emissive;
use crate::material::{Cutout, Diffuse, Pbr};
use crate::math::Vec3;
use crate::registry::Loading;
use crate::scene::Name;
use crate::shape::Mesh;
use crate::texture::{ImageTexture, Paint};

/// The materials that have been spawned, by their ids. Each has whether its colour is a texture.
#[derive(Default)]
pub(super) struct Materials(HashMap<u32, (Entity, bool)>);

impl Materials {
    pub fn dress(
        &mut self,
        mut mesh: Mesh,
        material: Option<&Ref<Material>>,
        source: &Source,
        loading: &mut Loading,
    ) -> Result<Piece> {
        let Some(material) = material else { return Ok(Piece::new(mesh, None)) };
        let (entity, has_color_map) = match self.0.entry(material.element.typed_id) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(Translator { material, source, loading }.spawn(&mesh)?),
        };
        // Beside a texture, vertex colours are weights for a game's own shader.
        if has_color_map {
            mesh = mesh.uncolored();
        }
        Ok(Piece::new(if material.textures.is_empty() { mesh } else { parts::mapped(mesh)? }, Some(entity)))
    }
}

fn vector(map: &MaterialMap) -> Option<Vec3> {
    let own = map.value_vec4;
    let numbers = if map.value_components == 1 { [own.x; 3] } else { [own.x, own.y, own.z] };
    map.has_value.then(|| Vec3::from(known(numbers.map(|number| number as f32))).max_by_component(Vec3::zero()))
}

fn number(map: &MaterialMap) -> Option<f32> {
    vector(map).map(|own| own.x)
}

struct Translator<'a, 'l> {
    material: &'a Material,
    source: &'a Source<'a>,
    loading: &'a mut Loading<'l>,
}

impl Translator<'_, '_> {
    fn spawn(&mut self, mesh: &Mesh) -> Result<(Entity, bool)> {
        let (own, mut entity) = (&self.material.pbr, EntityBuilder::new());
        let image = self.image(&own.base_color, true)?;
        let colors = image.as_ref().and_then(|image| image.file.clone());
        self.cutout(colors.as_ref(), &mut entity)?;
        // A texture takes the place of the colour, which programs leave at its default.
        let stated = vector(&own.base_color).map(|color| color * number(&own.base_factor).unwrap_or(1.0));
        let plain = stated.unwrap_or(Vec3::broadcast(0.8)).min_by_component(Vec3::one());
        self.surface(image.map_or(plain.into(), Paint::textured), &mut entity)?;
        self.emission(&mut entity)?;
        self.relief(mesh, &mut entity)?;
        entity.add(Name::from(&*self.material.element.name));
        Ok((self.loading.world.spawn(entity.build()), colors.is_some()))
    }

    fn image(&mut self, map: &MaterialMap, srgb: bool) -> Result<Option<ImageTexture>> {
        texture::read(map, srgb, self.source, self.loading)
    }

    /// A texture's grey, or else a number from 0 to 1.
    fn fraction(&mut self, map: &MaterialMap, default: f32) -> Result<Paint> {
        let plain = number(map).unwrap_or(default).min(1.0).into();
        Ok(self
            .image(map, false)?
            .map_or(plain, |image| Paint { color: Vec3::one(), texture: Some(maps::grey(image)) }))
    }

    /// Whether it has only FBX's own properties, which were made for Phong shading.
    fn is_classic(&self) -> bool {
        matches!(self.material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
    }

    fn surface(&mut self, color: Paint, entity: &mut EntityBuilder) -> Result<()> {
        let own = &self.material.pbr;
        if self.is_classic() {
            let specular =
                vector(&own.specular_color).unwrap_or_default() * number(&own.specular_factor).unwrap_or(1.0);
            if specular == Vec3::zero() {
                entity.add(Diffuse::new(color));
            } else {
                let roughness = number(&self.material.fbx.specular_exponent).map_or(0.5, maps::roughness_of_exponent);
                entity.add(Pbr { color, roughness: roughness.into(), ..Pbr::default() });
            }
            return Ok(());
        }
        let mut roughness = self.fraction(&own.roughness, 0.5)?;
        if let Some(gloss) = self.image(&own.glossiness, false)? {
            let inverse = ImageTexture { scale: -Vec3::one(), offset: Vec3::one(), ..gloss };
            roughness = Paint { color: Vec3::one(), texture: Some(maps::grey(inverse)) };
        }
        let (metallic, transmission) =
            (self.fraction(&own.metalness, 0.0)?, self.fraction(&own.transmission_factor, 0.0)?);
        let ior = number(&own.specular_ior).filter(|&ior| ior > 1.0).unwrap_or(1.5).min(10.0);
        let solid = transmission.color != Vec3::zero() && !self.material.features.thin_walled.enabled;
        // Glass has a colour of its own, and its base is often black.
        let tint = vector(&own.transmission_color).filter(|_| number(&own.transmission_factor) >= Some(0.5));
        let color = tint.map_or(color, |tint| tint.min_by_component(Vec3::one()).into());
        entity.add(Pbr { color, metallic, roughness, transmission, ior, solid, ..Pbr::default() });
        Ok(())
    }

    fn emission(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let own = &self.material.pbr;
        let radiance = match self.image(&own.emission_color, true)? {
            Some(image) => Paint::textured(image).scaled(number(&own.emission_factor).unwrap_or(1.0)),
            // Without its texture, the whole surface would shine.
            None if own.emission_color.texture.is_some() => return Ok(()),
            None => {
                (vector(&own.emission_color).unwrap_or_default() * number(&own.emission_factor).unwrap_or(1.0)).into()
            }
        };
        if radiance.color != Vec3::zero() && radiance.color.mag_sq().is_finite() {
            entity.add(Emissive { two_sided: true, ..Emissive::new(radiance) });
        }
        Ok(())
    }

    /// Programs disagree on which of a factor and a colour they set, but those that write `Opacity` mean it.
    fn classic_opacity(&self) -> f32 {
        let own = &self.material.fbx;
        let stated = self.material.element.props.props.iter().find(|property| property.name == "Opacity");
        let clear = vector(&own.transparency_color).map_or(0.0, |color| color.dot(Vec3::one()) / 3.0);
        let product = clear * number(&own.transparency_factor).unwrap_or(0.0);
        stated.map_or(1.0 - product, |stated| known([stated.value_vec4.x as f32])[0])
    }

    fn cutout(&mut self, colors: Option<&Arc<Image>>, entity: &mut EntityBuilder) -> Result<()> {
        let Material { pbr, fbx, .. } = self.material;
        let masks = [&pbr.opacity, &fbx.transparency_color, &fbx.transparency_factor];
        if let Some(mask) = masks.into_iter().find(|map| map.texture.is_some()) {
            let texture = self.image(mask, false)?.map(|image| maps::opacity(image, colors));
            texture.is_some().then(|| entity.add(Cutout { texture, ..Cutout::default() }));
            return Ok(());
        }
        let alpha = if self.is_classic() { self.classic_opacity() } else { number(&pbr.opacity).unwrap_or(1.0) };
        if alpha < 1.0 {
            entity.add(Cutout { alpha: alpha.max(0.0), ..Cutout::default() });
        }
        Ok(())
    }

    fn relief(&mut self, mesh: &Mesh, entity: &mut EntityBuilder) -> Result<()> {
        let Material { pbr, fbx, .. } = self.material;
        for (map, is_for_normals) in [(&pbr.normal_map, true), (&fbx.bump, false)] {
            let Some(image) = self.image(map, false)? else { continue };
            let test = if is_for_normals { maps::is_colored } else { maps::holds_normals };
            let is_normals = image.file.as_deref().is_some_and(test);
            return maps::add_relief(entity, (image, is_normals), number(&fbx.bump_factor).unwrap_or(1.0), mesh);
        }
        Ok(())
    }
}
