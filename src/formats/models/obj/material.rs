//! An MTL material, written for Phong shading, as physical components.

use hecs::EntityBuilder;

use super::library::Definition;
use super::map::Map;
use crate::diagnostic::{Error, Result, Source};
use crate::formats::models::{maps, parts};
use crate::light::Emissive;
use crate::material::{Cutout, Diffuse, Glass, Metal, Pbr};
use crate::math::Vec3;
use crate::params::rule::not_levels;
use crate::registry::Loading;
use crate::shape::Mesh;
use crate::texture::{ImageTexture, Paint, TextureRef};

/// Adds `mesh` and the components of its material to `entity`.
pub(super) fn dress(
    mut mesh: Mesh,
    definition: &Definition,
    library: &Source,
    loading: &mut Loading,
    entity: &mut EntityBuilder,
) -> Result<()> {
    let has_maps = definition.diffuse_map.is_some() || definition.bump_map.is_some();
    let glows = definition.emission_map.is_some() || definition.emission.is_some_and(|own| own != Vec3::zero());
    let is_revised = definition.alpha_map.is_some() || definition.from_blender && (has_maps || glows);
    loading.loaded.revised.extend(is_revised.then_some("mtl_conventions"));
    let mut translator = Translator { definition, library, loading, is_textured: false };
    translator.surface(entity)?;
    translator.emission(entity)?;
    translator.cutout(entity)?;
    translator.relief(&mesh, entity)?;
    if definition.diffuse_map.is_some() && mesh.colors().is_some() {
        mesh = mesh.uncolored();
    }
    entity.add(if translator.is_textured { parts::mapped(mesh)? } else { mesh });
    Ok(())
}

struct Translator<'a, 'b> {
    definition: &'a Definition<'a>,
    library: &'a Source<'a>,
    loading: &'a mut Loading<'b>,
    is_textured: bool,
}

impl Translator<'_, '_> {
    fn image(&mut self, map: &Map, srgb: bool) -> Result<Option<ImageTexture>> {
        map.load(self.library, self.loading, srgb).inspect(|image| self.is_textured |= image.is_some())
    }

    /// A colour times a map. Programs that let the map replace the colour write black or nothing.
    fn paint(&mut self, color: Option<Vec3>, map: &Option<Map>, default: f32) -> Result<Paint> {
        let Some(map) = map else { return Ok(color.unwrap_or(Vec3::broadcast(default)).into()) };
        let color = color.filter(|color| color.component_max() > 0.0);
        Ok(match self.image(map, true)? {
            Some(image) => Paint { color: color.unwrap_or(Vec3::one()), ..Paint::textured(image) },
            None => (color.unwrap_or(Vec3::one()) * default).into(),
        })
    }

    /// The channel of a map that `-imfchan` names, or else what `usual` makes of its image.
    fn channel(&mut self, map: &Map, usual: impl FnOnce(ImageTexture) -> TextureRef) -> Result<Option<TextureRef>> {
        Ok(self.image(map, false)?.map(|image| match map.channel {
            Some(b'r') => maps::channel(image, Some(Vec3::unit_x())),
            Some(b'g') => maps::channel(image, Some(Vec3::unit_y())),
            Some(b'b') => maps::channel(image, Some(Vec3::unit_z())),
            Some(b'm') => maps::channel(image, None),
            Some(_) => maps::grey(image),
            None => usual(image),
        }))
    }

    /// A map, or else a number from 0 to 1.
    fn fraction(&mut self, value: f32, map: &Option<Map>) -> Result<Paint> {
        let texture = map.as_ref().map_or(Ok(None), |map| self.channel(map, maps::grey))?;
        Ok(Paint { color: Vec3::broadcast(if texture.is_some() { 1.0 } else { value.clamp(0.0, 1.0) }), texture })
    }

    fn surface(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let illum = own.illum.unwrap_or(2);
        let mut color = self.paint(own.diffuse, &own.diffuse_map, 0.7)?;
        if own.from_blender && color.texture.is_some() {
            // Older versions write the colour that the texture has replaced.
            color.color = Vec3::one();
        } else if not_levels(&color).is_err() {
            let warning = Error::at(own.diffuse_span.clone(), "`Kd` is far above 1, and is taken to run to 255");
            self.loading.warn(self.library, warning);
            color.color /= 255.0;
        }
        // Some programs write values somewhat over 1.
        color.color = color.color.min_by_component(Vec3::one());
        let has_maps = own.roughness_map.is_some() || own.metallic_map.is_some();
        let is_physical = own.from_blender || has_maps || own.roughness.or(own.metallic).is_some();
        let is_glass = matches!(illum, 6 | 7) && !own.from_blender;
        let shines = own.specular.map_or(is_physical || is_glass, |specular| specular.component_max() > 0.0);
        let ior = own.ior.filter(|&ior| ior > 1.0).unwrap_or(1.5).min(10.0);
        if illum < 2 || !shines {
            entity.add(Diffuse::new(color));
        } else if is_glass {
            // Programs disagree on whether `Tf` is what passes or what is lost, so only its hue is used.
            let filter = own.filter.filter(|filter| filter.component_max() > 0.0).unwrap_or(Vec3::one());
            let (tint, roughness) = ((filter / filter.component_max()).into(), own.roughness.unwrap_or(0.0));
            entity.add(Glass { ior, tint, roughness: roughness.clamp(0.0, 1.0), ..Glass::default() });
        } else if matches!(illum, 3 | 5 | 8) && !is_physical {
            self.mirror(color, entity)?;
        } else {
            let blender_metal =
                own.ambient.filter(|_| own.from_blender && matches!(illum, 3 | 6)).map(|ambient| ambient.x);
            let metallic = self.fraction(own.metallic.or(blender_metal).unwrap_or(0.0), &own.metallic_map)?;
            let roughness = self.fraction(roughness(own).unwrap_or(0.5), &own.roughness_map)?;
            entity.add(Pbr { color, metallic, roughness, ior, ..Pbr::default() });
        }
        Ok(())
    }

    /// A metal if `Ks` far outweighs `Kd`, and otherwise a blend in their proportion.
    fn mirror(&mut self, mut color: Paint, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let specular = own.specular.unwrap_or_default().min_by_component(Vec3::one());
        let share = specular.component_max() / (specular.component_max() + color.color.component_max());
        let roughness = roughness(own).filter(|_| own.exponent < Some(1000.0)).unwrap_or(0.0);
        if share > 0.9 || own.diffuse.is_none() && color.texture.is_none() {
            entity.add(Metal::new(self.paint(Some(specular), &own.specular_map, 1.0)?, roughness));
        } else {
            color.color = (color.color + specular * share).min_by_component(Vec3::one());
            entity.add(Pbr { color, metallic: share.into(), roughness: roughness.into(), ..Pbr::default() });
        }
        Ok(())
    }

    fn emission(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let radiance = self.paint(self.definition.emission, &self.definition.emission_map, 0.0)?;
        if radiance.color.component_max() > 0.0 {
            entity.add(Emissive { two_sided: self.definition.from_blender, ..Emissive::new(radiance) });
        }
        Ok(())
    }

    fn cutout(&mut self, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let alpha = match (own.dissolve.clone(), own.transparency.clone()) {
            // `d` and `Tr` describe glass too, for programs that cannot refract.
            _ if entity.has::<Glass>() => 1.0,
            (Some((dissolve, _)), _) => dissolve.clamp(0.0, 1.0),
            (None, Some((1.0.., span))) => {
                let warning = Error::at(span, "`Tr 1` would hide the material, and is taken to mean opaque");
                self.loading.warn(self.library, warning.help("write `d 1` for opaque, or `d 0` for invisible"));
                1.0
            }
            (None, Some((transparency, _))) => 1.0 - transparency.max(0.0),
            (None, None) => 1.0,
        };
        if let Some(map) = &own.alpha_map {
            let colors = own.diffuse_map.as_ref().map_or(Ok(None), |map| self.image(map, true))?;
            let colors = colors.and_then(|colors| colors.file);
            let texture = self.channel(map, |image| maps::opacity(image, colors.as_ref()))?;
            let is_replaced = alpha == 0.0 || own.from_blender && texture.is_some();
            entity.add(Cutout { alpha: if is_replaced { 1.0 } else { alpha }, texture, ..Cutout::default() });
        } else if alpha < 1.0 {
            entity.add(Cutout { alpha, ..Cutout::default() });
        }
        Ok(())
    }

    fn relief(&mut self, mesh: &Mesh, entity: &mut EntityBuilder) -> Result<()> {
        let own = self.definition;
        let Some(map) = own.normal_map.as_ref().or(own.bump_map.as_ref()) else { return Ok(()) };
        let Some(image) = self.image(map, false)? else { return Ok(()) };
        // Blender writes normal maps so, and only its oldest versions wrote heights, which are grey.
        let test = if own.from_blender { maps::is_colored } else { maps::holds_normals };
        let is_normals = own.normal_map.is_some() || image.file.as_deref().is_some_and(test);
        maps::add_relief(entity, (image, is_normals), map.strength, mesh)
            .map_err(|error| error.context("-bm").or_at(self.library.span_of(map.file)))
    }
}

/// `Pr`, or else the roughness whose highlight is as wide as that of `Ns`.
fn roughness(definition: &Definition) -> Option<f32> {
    let of_exponent = |exponent: f32| {
        if definition.from_blender { 1.0 - (exponent / 1000.0).sqrt() } else { maps::roughness_of_exponent(exponent) }
    };
    definition.roughness.or(definition.exponent.map(|exponent| of_exponent(exponent.max(0.0))))
}
